"""The engines that merge in numpy, against their libraries and the backend, on vocabularies that stress them."""

import random
import re
import sys

import pytest
import tiktoken
from sentencepiece import SentencePieceProcessor

import hubtok
from benchmark.vocabularies import QWEN_PATTERN
from drawn.bpe import GPT2
from drawn.sentencepiece import trained
from reference.loading import is_direct, load, load_bare, warmed
from sources import HEAD, SINGLE_BYTES, as_ranks, write

PATTERNS = {
    "GPT-2": GPT2,
    "Qwen": QWEN_PATTERN,
    "possessive": r"'(?i:[sdmt]|ll)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]++|\s++$|\s+(?!\S)|\s",
    "cases": r"[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lo}\p{M}]*[\p{Ll}\p{Lo}\p{M}]+|[\p{Lu}\p{Lo}]+[\p{Ll}]*|\p{N}{1,3}|\s+|.",
    "with gaps": r"a+?s|[é中文]{2,}|\p{Lu}(?=\d)",
    "looking behind": r"(?<=a)s+|\S|\s",
}
PARTS = [
    *"aaass  \n\r'1A.é中文字😀ſ\u0301\xa0",
    "'ll",
    "'S",
    "1234567",
    " " * 40,
    "中文" * 20,
    "as" * 150,
    "\U00010d4a",
]


def drawn_texts(draw, count=300):
    return ["".join(draw.choices(PARTS, k=draw.randrange(25))) for _ in range(count)]


def drawn_tokens(draw, in_order):
    """Stretches of the texts' bytes, many of which cross the edge of a character."""
    data = "".join(drawn_texts(draw, 30)).encode()
    starts = [draw.randrange(len(data) - 9) for _ in range(600)]
    tokens = list(dict.fromkeys(data[start : start + draw.choice([2, 2, 2, 3, 3, 4, 5, 6, 9])] for start in starts))
    return [*SINGLE_BYTES, *(sorted(tokens, key=len) if in_order else tokens)]


def in_small_batches(folder, texts, monkeypatch):
    """The direct path's ids, with limits so low that these few texts pass them all."""
    tokenizer = warmed(load(folder))
    module = sys.modules[type(tokenizer).__module__]
    limits = {"_BYTES_AT_ONCE": 15_000, "_BYTES_TO_REMEMBER": 9000, "_FEWEST_LANES": 3, "_CELLS_AT_ONCE": 9000}
    if hasattr(module, "_Merger"):
        for name, value in limits.items():
            monkeypatch.setattr(module, name, value)
    result = tokenizer(texts)
    assert is_direct(result)
    return result["input_ids"]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", PATTERNS)
def test_bpe(tmp_path, monkeypatch, name, seed):
    draw, pattern = random.Random(seed), PATTERNS[name]
    tokens = drawn_tokens(draw, in_order=seed > 0)
    spec = f"{HEAD}[vocab]\nfamily = 'bpe'\nfile = 'r'\npattern = '''{pattern}'''"
    hubtok.render(write(tmp_path, spec, {"r": as_ranks(tokens)}))
    assert ("_Cutter" in (tmp_path / "tokenization_sample.py").read_text()) == (name != "looking behind")

    texts = drawn_texts(draw)
    texts.append("".join(texts))
    rows = in_small_batches(tmp_path, texts, monkeypatch)
    assert rows == [encoding.ids for encoding in load_bare(tmp_path, False).encode_batch(texts)]
    ranks = {token: rank for rank, token in enumerate(tokens)}
    assert rows == list(
        map(tiktoken.Encoding("", pat_str=pattern, mergeable_ranks=ranks, special_tokens={}).encode, texts)
    )


@pytest.mark.slow
@pytest.mark.parametrize("by_whitespace", [False, True])
@pytest.mark.parametrize("options", [{}, {"user_defined_symbols": "1234"}, {"normalization_rule_name": "nfkc"}])
def test_sentencepiece(tmp_path, monkeypatch, options, by_whitespace):
    plain = {"normalization_rule_name": "identity", "remove_extra_whitespaces": False}
    (tmp_path / "m").write_bytes(trained(byte_fallback=True, split_by_whitespace=by_whitespace, **plain | options))
    hubtok.render(hubtok.new(tmp_path / "bundle", vocab=tmp_path / "m").folder)
    texts = [re.sub("A", "cat GATTACA▁", text) for text in drawn_texts(random.Random(0))]
    texts.append("".join(texts).replace("1234", ""))
    rows = in_small_batches(tmp_path / "bundle", texts, monkeypatch)
    assert rows == SentencePieceProcessor(model_file=str(tmp_path / "m")).encode(texts)


@pytest.mark.parametrize("seed", range(2))
def test_long_pieces_of_few_letters(tmp_path, monkeypatch, seed):
    """With an odd seed, some tokens rank before their own parts."""
    draw = random.Random(seed)
    texts = ["".join(draw.choices(["A", "C", "GT", "A" * 9, "CA" * 7], k=draw.randrange(60, 200))) for _ in range(20)]
    stretches = [texts[0][start : start + draw.randrange(2, 7)].encode() for start in draw.choices(range(50), k=60)]
    if seed % 2 == 0:
        stretches.sort(key=len)
    tokens = [*SINGLE_BYTES, *dict.fromkeys(stretches)]
    spec = f"{HEAD}[vocab]\nfamily = 'bpe'\nfile = 'r'\npattern = '.+'"
    hubtok.render(write(tmp_path, spec, {"r": as_ranks(tokens)}))
    ranks = {token: rank for rank, token in enumerate(tokens)}
    theirs = tiktoken.Encoding("", pat_str=".+", mergeable_ranks=ranks, special_tokens={})
    assert in_small_batches(tmp_path, texts, monkeypatch) == list(map(theirs.encode, texts))


def test_a_kmer_sequence_that_is_taken_in_parts(tmp_path, monkeypatch):
    hubtok.render(hubtok.new(tmp_path, like="dna-6mer").folder)
    tokenizer = warmed(load(tmp_path))
    monkeypatch.setattr(sys.modules[type(tokenizer).__module__], "_LETTERS_AT_ONCE", 50)
    draw = random.Random(0)
    texts = ["".join(draw.choices([*"ACGT" * 9, "N", "N" * 60, "é"], k=length)) for length in (0, 5, 700, 3000)]
    result = tokenizer(texts)
    assert is_direct(result)
    assert result["input_ids"] == [encoding.ids for encoding in load_bare(tmp_path, False).encode_batch(texts)]
