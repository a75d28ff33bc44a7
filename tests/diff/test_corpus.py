"""Reading a corpus."""

import pytest

import hubtok
from hubtok.comparison.corpus import BATCH_LINES, MAX_LINE, open_corpus
from hubtok.errors import UsageError

TEXT = " é\u2028a\x0c \n\n中\x00\n"


def lines_of(path, data):
    path.write_bytes(data)
    with open_corpus(path) as batches:
        return [line for batch in batches for line in batch]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", [TEXT, TEXT.replace("\n", "\r\n"), TEXT.replace("\n", "\r"), TEXT[:-1], TEXT + "\n\n"])
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, encoding, text):
    assert lines_of(tmp_path / "corpus", text.encode(encoding)) == [(1, " é\u2028a\x0c "), (3, "中\x00")]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"a\ncaf\xe9\n", "line 2: the byte 0xE9 is not UTF-8"),
        (b"a\n" + b"b" * (MAX_LINE + 1), "line 2: longer than 1,000,000"),
        ("abc\n".encode("utf-16-le"), "UTF-16 without a byte order mark"),
        ("abc\n".encode("utf-16")[:-1], "not valid UTF-16"),
        (b"", "is empty"),
    ],
    ids=["latin-1", "long", "no mark", "cut", "empty"],
)
def test_a_bad_file_is_refused_with_its_line(tmp_path, data, words):
    with pytest.raises(UsageError, match=words):
        lines_of(tmp_path / "corpus", data)


def test_lines_are_handed_on_before_the_rest_is_read(tmp_path):
    (tmp_path / "corpus").write_bytes(b"line\n" * 100_000 + b"\xff")
    with open_corpus(tmp_path / "corpus") as batches:
        assert len(next(batches)) == BATCH_LINES


def test_a_missing_corpus_is_refused_first(tmp_path):
    with pytest.raises(UsageError, match="--corpus"):
        hubtok.diff(tmp_path / "old", tmp_path / "new", corpus=tmp_path / "missing")
