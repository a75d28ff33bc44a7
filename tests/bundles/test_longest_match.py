"""The numpy matcher of rwkv7, on texts that reach each of its paths."""

import inspect
import random

import pytest

pytestmark = pytest.mark.slow

CHOICES = random.Random(0).choices
TEXTS = {
    "source code": inspect.getsource(inspect)[:90_000],
    "chinese": "".join(map(chr, CHOICES(range(0x4E00, 0x5000), k=20_000))),
    "dna": "".join(CHOICES("ACGT", k=30_000)),
    "dna between words": "see " * 600 + "".join(CHOICES("acgt", k=20_000)) + " and so on",
    "many runs": "\0".join(char * size for char in " -=*a\n" for size in range(100, 160)),
    "whitespace": "".join(CHOICES([" " * 40, "\n", " ", "\t"], k=3000)),
    "spaces": " " * 40_001,
    "one token": "ing" * 12_000,
    "dna and then spaces": "".join(CHOICES("ACGT", k=9000)) + "A" * 9000 + " " * 9000,
    "nul": "\0" * 3000 + "a\0\0b" * 500,
}


@pytest.mark.parametrize("name", TEXTS)
def test_long_texts_equal_the_naive_match(loaded, name):
    rwkv7, text = loaded("rwkv7"), TEXTS[name]
    assert rwkv7.tokenizer.encode(text) == rwkv7.naive.ordinary(text)
    rows = ["", *(text[at : at + 37] for at in range(0, 6000, 37)), ""]
    assert rwkv7.tokenizer(rows)["input_ids"] == [rwkv7.naive.ordinary(row) for row in rows]


def test_each_token_that_is_text_encodes_to_itself(loaded):
    rwkv7 = loaded("rwkv7")
    whole = {i: p.decode() for i, p in rwkv7.naive.pieces.items() if p.decode(errors="ignore").encode() == p}
    assert rwkv7.tokenizer(list(whole.values()))["input_ids"] == [[index] for index in whole]
    assert [encoding.ids for encoding in rwkv7.bare.encode_batch(list(whole.values()))] == [[i] for i in whole]
