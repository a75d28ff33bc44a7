"""Damaged specs and vocabularies are refused or rendered. Any other exception fails, and so does a hang."""

import faulthandler
import json
import random

import pytest

import hubtok
from hubtok.errors import SpecError, UsageError
from hubtok.rendering import build
from reference.contracts import BUNDLES
from sources import HEAD, SINGLE_BYTES, UNKNOWN, as_ranks, write

pytestmark = pytest.mark.slow

BITS = [
    *(bytes([byte]) for byte in b"\0\n\r\t \"'\\[]{},=.#:-$\xff\xc3"),
    *(b"\xef\xbb\xbf", b"\xff\xfe", b"\\ud800", b"\\u0000", b"\\U00110000", b"-1", b"1e999", b"9" * 5000, b"[" * 3000),
    *(b"true", b"null", b"[]", b"{}", b'""', b"'''", b"../", b"1979-05-27", b"{id}", b"{char}", b"[[a]]", b"nan"),
]
VALUES = [
    b"0",
    b"1",
    b"-1",
    b"true",
    b'""',
    b'" "',
    b'"."',
    b'"\\u0000"',
    b"[]",
    b"[[]]",
    b"{}",
    b"1.5",
    b"[1, 2]",
    b'["a"]',
]
TOKENIZER = {
    "added_tokens": [{"id": 0, "content": "<unk>", "special": True}],
    "pre_tokenizer": {"pattern": {"Regex": "."}},
    "model": {"vocab": {"<unk>": 0, "A": 1, "C": 2}, "merges": []},
}
VOCABULARIES = [
    ("alphabet", b"<unk>\nA\nC\n"),
    ("alphabet", b'{"<unk>": 0, "A": 1, "\\u00e9": 2}'),
    ("alphabet", b'["<unk>", "A", "C"]'),
    ("alphabet", json.dumps(TOKENIZER, indent=0).encode()),
    ("greedy", "".join(f"{n + 1} {token!r} {len(token)}\n" for n, token in enumerate([*SINGLE_BYTES, b"ab"])).encode()),
    ("bpe", as_ranks([b"<unk>", *SINGLE_BYTES, b"ab"])),
]


@pytest.fixture(autouse=True)
def _no_hang():
    faulthandler.dump_traceback_later(240, exit=True, file=2)
    yield
    faulthandler.cancel_dump_traceback_later()


def damaged(data, rng):
    for _ in range(rng.randint(1, 3)):
        at, lines = rng.randrange(len(data) + 1), data.split(b"\n")
        line = rng.randrange(len(lines))
        key, sign, _ = lines[line].partition(b"=" if b"=" in lines[line] else b":")
        data = rng.choice(
            [
                data[:at] + rng.choice(BITS) + data[at + rng.randint(0, 4) :],
                data[:at] + data[at + rng.randint(1, 20) :],
                b"\n".join([*lines[:line], rng.choice(lines), *lines[line + rng.randint(0, 1) :]]),
                *[b"\n".join([*lines[:line], key + sign + rng.choice(VALUES), *lines[line + 1 :]])] * 3 * bool(sign),
            ]
        )
    return data


def outcome(folder):
    try:
        build(folder)
    except SpecError as error:
        assert all(problem.startswith((str(folder), "...")) for problem in error.problems)
        return "refused"
    return "rendered"


@pytest.mark.parametrize("name", ["bet", "rinalmo", "esm2"])
def test_damaged_specs(tmp_path, name):
    rng, spec = random.Random(name), (BUNDLES / name / "hubtok.toml").read_bytes()
    write(tmp_path, spec, {"extras.py": "class Extras: pass"})
    assert {outcome(write(tmp_path, damaged(spec, rng))) for _ in range(250)} == {"refused", "rendered"}


@pytest.mark.parametrize(("family", "content"), VOCABULARIES, ids=range(len(VOCABULARIES)))
def test_damaged_vocabularies(tmp_path, family, content):
    rng, seen = random.Random(content), set()
    spec = f'{HEAD}[vocab]\nfamily = "{family}"\nfile = "v"\n' + "pattern = '.'\n" * (family == "bpe") + UNKNOWN
    for n in range(120):
        seen.add(outcome(write(tmp_path, spec, {"v": damaged(content, rng) if n else content})))
        try:
            hubtok.new(tmp_path / str(n), vocab=tmp_path / "v")
        except UsageError:
            assert not (tmp_path / str(n)).exists()
    assert seen == {"refused", "rendered"}
