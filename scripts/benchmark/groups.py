"""What is measured, on which bundles, and against which targets. Each group is one table."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import numpy

from benchmark import corpus, preparing
from benchmark.preparing import ENVS, ROOT, TEXT_OF
from benchmark.rows import Row, Target

AS_STOCK = Target(1.3, more=0.1)
AS_BEFORE = Target(1.2)
AHEAD = Target(1)
IN_MEMORY = Target(1.5)

_ROUNDS = 3
_SECONDS_FOR_MORE_ROUNDS = 40

PEERS = ["tiktoken", "sentencepiece==0.2.3", "pyrwkv-tokenizer==0.9.1", "gigatoken", "fastokens"]
_LIBRARY_OF = {"rwkv7": "pyrwkv", "mistral": "sentencepiece", **dict.fromkeys(["qwen", "tekken", "gpt2"], "tiktoken")}
_LARGE_FORMS = {"bet": ["one text"], "rwkv7": ["one text"], "dna-6mer": ["one text", "N"]}
_IN_CALLS = ["qwen", "tekken", "gpt2", "mistral", "rwkv7", "bet", "blt", "evo1", "rinalmo"]
_IN_CALLS += ["dna-6mer", "dna-6mer-overlap", "smiles", "genes"]


class OtherIdsError(Exception):
    pass


@dataclass
class Setup:
    python: Path
    """Of the environment that has transformers and the peers."""
    python_of_tokenizers_1: Path
    bundles: dict[str, Path]
    stock: dict[str, Path]
    """Each bundle's stock form. For the `python` family, which has none, it is the hand-written original."""
    before: dict[str, Path]

    @classmethod
    def prepare(cls, names: set[str], earlier: Path | None) -> "Setup":
        python = preparing.environment("bench", f"transformers=={version('transformers')}", "snownlp==0.12.3", *PEERS)
        other_python = preparing.environment("bench-tokenizers-1", "tokenizers==1.0.0")
        setup = cls(python, other_python, {}, {"rna-python": ROOT / "examples/rna-model"}, {})
        for kind in {"code", *map(TEXT_OF.__getitem__, names)}:  # Before two threads could both make one.
            setup.corpus(kind)

        def make(name: str) -> None:
            setup.bundles[name] = preparing.bundle(name)
            if name not in setup.stock:
                sample = Path(setup.corpus(TEXT_OF[name])).read_text("utf-8")[:50_000].split("\0")
                setup.stock[name] = preparing.stock_form(setup.bundles[name], sample)
            if earlier and name in _IN_CALLS:
                setup.before[name] = preparing.bundle(name, earlier.resolve())

        with ThreadPoolExecutor(2) as pool:
            outcomes = {name: pool.submit(make, name) for name in sorted(names)}
        for name, outcome in outcomes.items():
            if outcome.exception():
                print(f"{name}: FAILED to prepare: {outcome.exception()!r}", file=sys.stderr)
                setup.bundles.pop(name, None)
        return setup

    def corpus(self, kind: str) -> str:
        """A file of texts, with a NUL between two."""
        path = ENVS / "bench" / f"{kind}.texts"
        if not path.exists():
            packages = next(ENVS.glob("bench/[Ll]ib/**/site-packages"))
            texts = corpus.texts(kind, 31 if kind in ("mixed", "code") else 8, packages)
            path.write_bytes("\0".join(text.replace("\0", " ") for text in texts).encode())
        return str(path)

    def run(self, job: str, *arguments: Any, python: Path | None = None, all_cores: bool = False) -> Any:
        """One of the jobs in worker.py, in a new process that has not seen any bundle's module."""
        threads = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", *["RAYON_NUM_THREADS"] * (not all_cores)]
        with tempfile.TemporaryDirectory() as modules:
            settings = {"HF_MODULES_CACHE": modules, "TRANSFORMERS_VERBOSITY": "error", **dict.fromkeys(threads, "1")}
            command = [str(python or self.python), "-I", str(Path(__file__).with_name("worker.py"))]
            request = json.dumps([job, arguments], default=str)
            return json.loads(subprocess.check_output(command, input=request, env=os.environ | settings, text=True))

    def beside_stock(self, name: str, job: str, *arguments: Any) -> tuple[Any, Any]:
        folders = self.bundles[name], self.stock[name]
        ours, theirs = _least_in_turns([partial(self.run, job, folder, *arguments) for folder in folders])
        _require_same_ids("stock", ours, theirs)
        return ours, theirs


def _least_in_turns(contenders: Sequence[Callable[[], dict[str, Any]]]) -> list[dict[str, Any]]:
    """Each contender's least figures, since a shared machine only ever adds time. All get as many turns."""
    rounds: list[list[dict[str, Any]]] = []
    start = time.monotonic()
    while len(rounds) < _ROUNDS and time.monotonic() - start < _SECONDS_FOR_MORE_ROUNDS:
        rounds.append([run() for run in contenders])
    return [_least(answers) for answers in zip(*rounds, strict=True)]


def _least(answers: Sequence[dict[str, Any]]) -> dict[str, Any]:
    for answer in answers[1:]:  # Or the least digest could hide a run with wrong ids.
        _require_same_ids("a later run", answers[0], answer)
    return {key: numpy.min([answer[key] for answer in answers], axis=0).tolist() for key in answers[0]}


def _require_same_ids(peer: str, ours: dict[str, Any], theirs: dict[str, Any]) -> None:
    if ours.get("digest") != theirs.get("digest"):
        raise OtherIdsError(f"{peer} gives other ids, so the times cannot be compared.")


def start(setup: Setup, name: str) -> Iterator[Row]:
    """From a new process. The tables are built at about these sizes, which is when the class is at its worst."""
    texts, totals = setup.corpus(TEXT_OF[name]), [0.1, 1, 2, 4]
    ours, theirs = setup.beside_stock(name, "stream", texts, 0.1, totals)
    for place, label in enumerate(["one text", *map("{} MB".format, totals)]):
        yield Row(name, label, "stock", ours["seconds"][place], theirs["seconds"][place], AS_STOCK)
    ours, theirs = setup.beside_stock(name, "one_call", texts, 1.6)
    our_seconds, their_seconds = ours["loading"] + ours["calling"], theirs["loading"] + theirs["calling"]
    yield Row(name, "1.6 MB at once", "stock", our_seconds, their_seconds, AS_STOCK)
    yield Row(name, "its memory", "stock", ours["peak"], theirs["peak"], IN_MEMORY, "MB")


def large(setup: Setup, name: str) -> Iterator[Row]:
    """The stock class would need tens of gigabytes. So it gets 2 MB, and what that adds is taken 50 times."""
    texts = setup.corpus(TEXT_OF[name])
    for form in _LARGE_FORMS.get(name, ["texts"]):
        ours = setup.run("one_call", setup.bundles[name], texts, 100, form)
        theirs = setup.run("one_call", setup.stock[name], texts, 2, form)
        label = f"{name}, {form}"
        seconds = theirs["loading"] + 50 * theirs["calling"]
        yield Row(label, "time", "stock", ours["loading"] + ours["calling"], seconds, AS_STOCK)
        peak = theirs["loaded"] + 50 * (theirs["peak"] - theirs["loaded"])
        yield Row(label, "memory", "stock", ours["peak"], peak, IN_MEMORY, "MB")


def peers(setup: Setup, name: str) -> Iterator[Row]:
    libraries = [_LIBRARY_OF[name], "gigatoken", "fastokens", *["tokenizers 1.0"] * (name != "mistral")]
    for kind in ("mixed", "code"):
        arguments = setup.bundles[name], setup.corpus(kind), 1, [30]
        contenders = [partial(setup.run, "stream", *arguments)]
        for library in libraries:
            python = setup.python_of_tokenizers_1 if library == "tokenizers 1.0" else None
            contenders.append(partial(setup.run, "stream", *arguments, library, python=python))
        ours, *answers = _least_in_turns(contenders)
        for library, theirs in zip(libraries, answers, strict=True):
            _require_same_ids(library, ours, theirs)
            target = AHEAD if library == "tiktoken" else None
            yield Row(f"{name}, {kind}", "", library, ours["seconds"][-1], theirs["seconds"][-1], target)


def calls(setup: Setup, name: str) -> Iterator[Row]:
    folders = {"ours": setup.bundles[name], "stock": setup.stock[name], "before": setup.before.get(name)}
    contenders = {role: ("transformers", folder) for role, folder in folders.items() if folder}
    names = ["lists", "decode", "short"]
    if name in _LIBRARY_OF:
        contenders["library"] = (_LIBRARY_OF[name], setup.bundles[name])
    if name in ("bet", "blt", "evo1", "rinalmo", "dna-6mer"):
        names += ["collator", "windows", "foreign letter"]
    if name in ("bet", "blt", "evo1", "rinalmo"):
        names += ["padded"]
    for call, against, ours, theirs in setup.run("calls", contenders, setup.corpus(TEXT_OF[name]), names):
        yield Row(name, call, against, ours, theirs, {"stock": AS_STOCK, "before": AS_BEFORE}.get(against))


def cores(setup: Setup, name: str) -> Iterator[Row]:
    contenders = {"ours": ("transformers", setup.bundles[name]), "stock": ("transformers", setup.stock[name])}
    arguments = contenders, setup.corpus(TEXT_OF[name]), ["lists"], 1, True
    for call, against, ours, theirs in setup.run("calls", *arguments, all_cores=True):
        yield Row(name, call, against, ours, theirs)


def edits(setup: Setup, name: str) -> Iterator[Row]:
    ours, theirs = setup.beside_stock(name, "edits", setup.corpus(TEXT_OF[name]))
    for work in ours:
        yield Row(name, work, "stock", ours[work], theirs[work], AS_STOCK)


def originals(setup: Setup, original: Path, bundle: Path) -> Iterator[Row]:
    """Some hand-written classes fail on a batch, or add special tokens only in `encode`. So that is what is called."""
    contenders = {"ours": ("transformers", bundle), "the original": ("transformers", original)}
    texts = setup.corpus(TEXT_OF.get(bundle.name, "mixed"))
    names = ["encode 1 KB", "encode 50 characters", "decode 1 KB"]
    for call, against, ours, theirs in setup.run("calls", contenders, texts, names, 0.2):
        yield Row(bundle.name, call, against, ours, theirs)


class Group(NamedTuple):
    measure: Callable[[Setup, str], Iterator[Row]]
    bundles: Sequence[str]


GROUPS = {
    "start": Group(start, [name for name in TEXT_OF if name not in ("blt", "evo1", "byt5", "esm2", "genes")]),
    "large": Group(large, ["bet", "rinalmo", "dna-6mer", "rwkv7", "qwen", "mistral", "genes"]),
    "peers": Group(peers, ["qwen", "tekken", "gpt2", "mistral"]),
    "calls": Group(calls, _IN_CALLS),
    "edits": Group(edits, ["bet", "gpt2", "mistral"]),
    "cores": Group(cores, ["bet", "qwen"]),
}
