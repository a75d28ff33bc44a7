"""The jobs that are timed, each in a new process. One is read as JSON from stdin, and its answer goes to stdout.

It runs in the peers' environments, and imports nothing until a job needs it."""

import base64
import ctypes
import gc
import json
import os
import re
import statistics
import sys
import time
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any

Texts = list[str]
_ROUNDS = 6
_SECONDS_FOR_MORE_ROUNDS = 0.4


class Peer:
    """A library that gives lists of ids and nothing else."""

    def __init__(self, encode: Callable[[Texts], Any], decode: Callable[[Any], Texts] | None = None) -> None:
        self.encode = encode
        self.batch_decode = decode

    def __call__(self, texts: Texts) -> dict[str, Any]:
        return {"input_ids": self.encode(texts)}


def _loader(kind: str) -> Callable[[Path], Any]:
    """Imports the library, which is not timed. Returns what loads a bundle's vocabulary with it."""
    if kind == "transformers":
        from transformers import AutoConfig, AutoTokenizer, PreTrainedTokenizer, PreTrainedTokenizerFast  # noqa: F401

        return partial(AutoTokenizer.from_pretrained, trust_remote_code=True)
    library = __import__({"tokenizers 1.0": "tokenizers", "pyrwkv": "pyrwkv_tokenizer"}.get(kind, kind))
    return partial(_peer, kind, library)


def _peer(kind: str, library: Any, folder: Path) -> Peer:
    file = str(folder / "tokenizer.json")
    if kind == "tiktoken":
        lines = map(bytes.split, folder.with_suffix(".tiktoken").read_bytes().splitlines())
        ranks = {base64.b64decode(token): int(rank) for token, rank in lines}
        pattern = folder.with_suffix(".pattern").read_text("utf-8")
        model = library.Encoding(folder.name, pat_str=pattern, mergeable_ranks=ranks, special_tokens={})
        return Peer(lambda texts: list(map(model.encode_ordinary, texts)), lambda rows: list(map(model.decode, rows)))
    if kind == "sentencepiece":
        model = library.SentencePieceProcessor(model_file=str(folder / "tokenizer.model"))
        return Peer(partial(model.encode, num_threads=1), partial(model.decode, num_threads=1))
    if kind == "pyrwkv":
        model = library.RWKVTokenizer()
        return Peer(model.encode_batch, lambda rows: list(map(model.decode, rows)))
    if kind == "gigatoken":
        return Peer(partial(library.Tokenizer(file).encode_batch_list, parallel=False))
    model = library.Tokenizer.from_file(file)
    if kind == "tokenizers 1.0":
        model = model.compile()
    return Peer(lambda texts: [encoding.ids for encoding in model.encode_batch(texts)])


def _timed(work: Callable[[], Any], clock: Callable[[], float] = time.process_time) -> tuple[float, Any]:
    """The garbage collector stays on, as it is for users. Freeing the result is not timed."""
    start = clock()
    result = work()
    return clock() - start, result


def _texts(corpus: str, megabytes: float) -> Texts:
    """If the corpus has too few, it is repeated."""
    size = int(megabytes * 10**6)
    with open(corpus, "rb") as file:
        texts = file.read(size + 1).decode(errors="ignore").split("\0")
    if size <= os.path.getsize(corpus):
        return texts[:-1] or texts
    return list(islice(cycle(texts), len(texts) * size // os.path.getsize(corpus)))


def _batches(texts: Texts, count: int) -> list[Texts]:
    return [texts[number * len(texts) // count : (number + 1) * len(texts) // count] for number in range(count)]


def _digest(rows: Any) -> int:
    """Of every tenth row. Contenders must agree on it."""
    return zlib.crc32(repr(rows[::10]).encode())


def _resident(field: str) -> float:
    """In MB. Only Linux tells."""
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1000


def stream(folder: str, corpus: str, batch: float, totals: list[float], kind: str = "transformers") -> dict[str, Any]:
    """The seconds that have been spent after loading and one short text, and then at each total of megabytes."""
    batches = _batches(_texts(corpus, totals[-1]), round(totals[-1] / batch))
    short, load = _texts(corpus, 0.01)[0][:50], _loader(kind)
    gc.collect()
    spent, tokenizer = _timed(lambda: load(Path(folder)))
    spent += _timed(lambda: tokenizer([short]))[0]
    seconds, digests = [spent], []
    for number, texts in enumerate(batches, 1):
        more, result = _timed(partial(tokenizer, texts))
        spent += more
        digests.append(_digest(result["input_ids"]))
        del result
        if number in [round(total / batch) for total in totals]:
            seconds.append(spent)
    return {"seconds": seconds, "digest": digests}


def one_call(folder: str, corpus: str, megabytes: float, form: str = "texts") -> dict[str, Any]:
    """The seconds of loading and of one call, and by how much the process grew at most: after loading, and in all."""
    texts, load = _texts(corpus, megabytes), _loader("transformers")
    texts = {"texts": texts, "one text": ["".join(texts)], "N": ["N" * int(megabytes * 10**6)]}[form]
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)  # Or the call would reuse, unseen, what has been freed.
    Path("/proc/self/clear_refs").write_text("5")
    before = _resident("VmRSS")
    loading, tokenizer = _timed(lambda: load(Path(folder)))
    loaded = _resident("VmRSS") - before
    calling, result = _timed(lambda: tokenizer(texts))
    peak = _resident("VmHWM") - before
    digest = _digest([row[:100_000] for row in result["input_ids"][:1000]])
    return {"loading": loading, "calling": calling, "loaded": loaded, "peak": peak, "digest": digest}


def _calls_on(texts: Texts, rows: list[list[int]], names: list[str]) -> Iterator[tuple[str, Callable[[Any], Any]]]:
    from transformers import DataCollatorWithPadding

    whole, shorts = "".join(texts), [text[:50] for text in texts]
    foreign = whole[:1000] + "é" + whole[1000:]
    examples = [{"input_ids": row[: 100 + number * 37 % 400]} for number, row in enumerate(rows[:256])]
    examples = [{**example, "attention_mask": [1] * len(example["input_ids"])} for example in examples]
    limit = {"truncation": True, "max_length": 512}
    calls = {
        "lists": lambda tokenizer: tokenizer(texts)["input_ids"],
        "decode": lambda tokenizer: tokenizer.batch_decode(rows),
        "short": lambda tokenizer: [tokenizer(text)["input_ids"] for text in shorts],
        "padded": lambda tokenizer: tokenizer(texts, padding="max_length", return_tensors="np", **limit)["input_ids"],
        "collator": lambda tokenizer: DataCollatorWithPadding(tokenizer, return_tensors="np")(examples)["input_ids"],
        "windows": lambda tokenizer: tokenizer(whole, stride=64, return_overflowing_tokens=True, **limit)["input_ids"],
        "foreign letter": lambda tokenizer: tokenizer(foreign)["input_ids"],
        "decode 1 KB": lambda tokenizer: list(map(tokenizer.decode, rows)),
        "encode 1 KB": lambda tokenizer: list(map(tokenizer.encode, texts)),
        "encode 50 characters": lambda tokenizer: list(map(tokenizer.encode, shorts)),
    }
    return ((name, calls[name]) for name in names)


def calls(
    contenders: dict[str, list[str]], corpus: str, names: list[str], megabytes: float = 1, wall: bool = False
) -> list[tuple[str, str, float, float]]:
    """For each call and each other contender, the median seconds of ours and of theirs. They take turns on new texts.

    A slow contender gets fewer turns.
    """
    loaded = {name: _loader(kind)(Path(folder)) for name, (kind, folder) in contenders.items()}
    clock = time.perf_counter if wall else time.process_time
    batches = _batches(_texts(corpus, 2 + _ROUNDS * megabytes)[::-1], round(2 / megabytes) + _ROUNDS)
    warm_up = [text for batch in batches[:-_ROUNDS] for text in batch]
    for name, tokenizer in loaded.items():
        if name in ("ours", "before"):
            tokenizer.batch_decode(tokenizer(warm_up)["input_ids"] * 4)
    gc.collect()
    gc.freeze()
    times: dict[tuple[str, str], list[float]] = {}
    for texts in batches[-_ROUNDS:]:
        loaded = dict(reversed(loaded.items()))  # Who comes later finds the input in the processor's cache.
        rows: list[list[int]] = []
        for call_name, call in _calls_on(texts, rows, names[:1]):
            rows = _take_turns(call_name, call, loaded, times, clock)
        for call_name, call in _calls_on(texts, rows, names[1:]):
            _take_turns(call_name, call, loaded, times, clock)
    medians = {key: statistics.median(seconds) for key, seconds in times.items()}
    return [(call, name, medians[call, "ours"], theirs) for (call, name), theirs in medians.items() if name != "ours"]


def _take_turns(
    call_name: str,
    call: Callable[[Any], Any],
    loaded: dict[str, Any],
    times: dict[tuple[str, str], list[float]],
    clock: Callable[[], float],
) -> Any:
    """Adds each contender's time to `times`, and returns our result."""
    results = {}
    for name, tokenizer in loaded.items():
        is_unable = isinstance(tokenizer, Peer) and call_name not in ("lists", "decode")
        if is_unable or (name != "ours" and sum(times.get((call_name, name), [])) > _SECONDS_FOR_MORE_ROUNDS):
            continue
        gc.collect()
        seconds, result = _timed(partial(call, tokenizer), clock)
        times.setdefault((call_name, name), []).append(seconds)
        results[name] = result.tolist() if hasattr(result, "tolist") else result
        gc.freeze()
    for name, result in results.items():
        if result != results["ours"] and "decode" not in call_name:  # The class decodes as its spec says.
            raise SystemExit(f"{name} gives other ids in the call {call_name!r}, so the times cannot be compared.")
    return results["ours"]


def edits(folder: str, corpus: str) -> dict[str, float]:
    """The seconds of work that mixes edits with calls, once the tokenizer is in full use."""
    tokenizer = _loader("transformers")(Path(folder))
    rows = tokenizer(_texts(corpus, 1))["input_ids"]
    tokenizer.batch_decode(rows * 4)
    tags = [f"<tag_{number}>" for number in range(5500)]
    work = {
        "read the backend, decode": lambda: [(tokenizer.backend_tokenizer, tokenizer.decode(row)) for row in rows],
        "add a token, decode": lambda: [(tokenizer.add_tokens(tag), tokenizer.decode(rows[0])) for tag in tags[:200]],
        "add 5,300 tokens": lambda: tokenizer.add_tokens(tags[200:]),
        "add 1,000 of them again": lambda: tokenizer.add_tokens(tags[-1000:]),
    }
    gc.collect()
    gc.freeze()
    return {name: _timed(each)[0] for name, each in work.items()}


if __name__ == "__main__":
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # What a library prints must not be taken for the answer.
    job, arguments = json.load(sys.stdin)
    json.dump(globals()[job](*arguments), answers)
    answers.flush()
    os._exit(0)  # To free a large result would take seconds.
