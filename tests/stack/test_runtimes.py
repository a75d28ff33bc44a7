"""tokenizer.json in tokenizers 1.0 and in JavaScript."""

import json
import random
import sys
from pathlib import Path

import pytest

from stack.contracts import ALL, BET, BLT, BYT5, EVO1, OF_SEQUENCES, PROSE, RWKV7
from stack.kit import copy_of, in_new_process, only

ODD = [
    "acgu ß x",
    "\u1f80a\u0390\u0390\ufb00",  # Upper case makes two or three letters of each of these.
    "MJJK",
    "MJ JK",
    "ACNGTACGTACxx😀A",
    "a\x1c\x85b",
    " " * 200,
    "\x00\x7f\x80\xa0\xad\xff ĀĠ \ue000 $&",
]
RANGES = [(2, 0x80), (2, 0x800), (0x4E00, 0x9FFF), (0x1F600, 0x1F640)]


def texts_for(bundle):
    draw = random.Random(0)
    drawn = ["".join(chr(draw.randrange(*draw.choice(RANGES))) for _ in range(30)) for _ in range(40)]
    special = [] if bundle.splits_special_tokens else [f"A {token} C" for token in bundle.reference.special]
    return [*bundle.texts, *PROSE, *ODD, *drawn, *special]


def job(bundle, folder=None, texts=None):
    texts = texts or texts_for(bundle)
    return {"folder": folder or bundle.folder, "texts": texts, "rows": list(map(bundle.ids, texts))}


def assert_exact(answer, bundle, job):
    assert answer["ids"] == job["rows"]
    if bundle is EVO1:  # Only its class clips ids.
        assert answer["texts"] == [text.replace("\x01", "") for text in job["texts"]]
    else:
        assert answer["texts"] == [bundle.reference.decode(ids, skip=True) for ids in job["rows"]]


@pytest.fixture(scope="module")
def version_1():
    jobs = {bundle.name: job(bundle) | {"split": bundle.splits_special_tokens} for bundle in ALL}
    for bundle in (BET, BLT):
        jobs[bundle.name] |= job(bundle, texts=[*texts_for(bundle), *bundle.reference.special])
    return jobs, in_new_process("tokenizers_1.py", jobs, PYTHONPATH=Path(sys.prefix, "tokenizers-1"))


def test_tokenizers_1_is_exact(bundle, version_1):
    jobs, answers = version_1
    assert answers[bundle.name]["version"].startswith("1.")
    assert_exact(answers[bundle.name], bundle, jobs[bundle.name])


def javascript(job):
    return in_new_process("javascript.mjs", job, STACK_ENV=sys.prefix)


@only(BET, *OF_SEQUENCES)
def test_javascript_is_exact(bundle):
    assert_exact(javascript(job(bundle)), bundle, job(bundle))


@only(BET)
def test_gap_javascript_ignores_split_special_tokens(bundle):
    answer = javascript(job(bundle, texts=["<eos>", "\ufeffa"]))
    assert answer["ids"] == [[bundle.eos], bundle.ids("\ufeffa")]
    assert answer["texts"][1] == "\ufeffa"


@only(BLT, EVO1, BYT5, RWKV7)
def test_gap_javascript_refuses_to_load_and_the_card_says_so(bundle):
    assert javascript(job(bundle)) == {"error": "Unknown Normalizer type: ByteLevel"}
    assert "JavaScript cannot load" in (bundle.folder / "README.md").read_text("utf-8")


@only(RWKV7)
def test_byte_level_as_a_pre_tokenizer_suits_javascript_but_not_tokenizers_1(bundle, tmp_path):
    path = copy_of(bundle, tmp_path) / "tokenizer.json"
    parts = json.loads(path.read_bytes())
    steps = [{"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False, "use_regex": False}]
    parts |= {
        "normalizer": None,
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": [*steps, parts["pre_tokenizer"]]},
    }
    path.write_text(json.dumps(parts))
    edited = job(bundle, path.parent)
    assert_exact(javascript(edited), bundle, edited)
    with pytest.raises(AssertionError, match="`ByteLevel` pre-tokenizer needs a BPE model"):
        in_new_process("tokenizers_1.py", {"": edited | {"split": False}}, PYTHONPATH=Path(sys.prefix, "tokenizers-1"))
