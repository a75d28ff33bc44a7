"""Reading a corpus."""

import gzip

import pytest

import hubtok
from hubtok.errors import UsageError
from hubtok.observing.comparing.corpus import BATCH_LINES, Corpus
from hubtok.observing.comparing.records import MAX_TEXT

TEXT = " é\u2028a\x0c \n\n中\x00\n"


def lines_of(path, data, field=None):
    path.write_bytes(data)
    with Corpus.of(path, field).open() as batches:
        return [line for batch in batches for line in batch]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", [TEXT, TEXT.replace("\n", "\r\n"), TEXT.replace("\n", "\r"), TEXT[:-1], TEXT + "\n\n"])
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, encoding, text):
    assert lines_of(tmp_path / "corpus", text.encode(encoding)) == [(1, " é\u2028a\x0c "), (3, "中\x00")]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"a\ncaf\xe9\n", "line 2: the byte 0xE9 is not UTF-8"),
        (b"a\n" + b"b" * (MAX_TEXT + 1), "line 2: longer than 1,000,000"),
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
    with Corpus.of(tmp_path / "corpus").open() as batches:
        assert len(next(batches)) == BATCH_LINES


def test_a_missing_corpus_is_refused_first(tmp_path):
    with pytest.raises(UsageError, match="--corpus"):
        hubtok.diff(tmp_path / "old", tmp_path / "new", corpus=tmp_path / "missing")


RECORDS = {
    "a.fa": (">one x\nAC\ngt\n\n;remark\n>empty\n>two\nN\n", [(2, "ACgt"), (8, "N")]),
    "a.FASTQ": ("@one\nACGT\n+\n@III\n\n@two\nAC\nG\n+two\nII\n+\n", [(2, "ACGT"), (7, "ACG")]),
    "a.jsonl": ('{"text": "a\\nb", "n": 1}\n \n{"text": ""}\n{"text": "é"}', [(1, "a\nb"), (4, "é")]),
}


@pytest.mark.parametrize("name", RECORDS)
@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_each_format_gives_its_texts_gzipped_or_not(tmp_path, name, encoding, line_end):
    text, wanted = RECORDS[name]
    data = text.replace("\n", line_end).encode(encoding)
    assert lines_of(tmp_path / name, data) == lines_of(tmp_path / f"{name}.gz", gzip.compress(data)) == wanted


def test_a_chromosome_comes_in_parts(tmp_path):
    for lines in (b"ACGT" * 600_000, b"ACGTACGT\n" * 300_000):
        parts = [text for _, text in lines_of(tmp_path / "a.fna", b">chr1\n" + lines)]
        assert (len(parts), "".join(parts)) == (3, "ACGT" * 600_000)


def test_a_record_whose_text_is_null_is_passed_over(tmp_path):
    assert lines_of(tmp_path / "a.jsonl", b'{"text": null}\n{"text": "A"}\n') == [(2, "A")]


def test_another_field(tmp_path):
    assert lines_of(tmp_path / "a.jsonl", b'{"text": "a", "smiles": "CC"}', "smiles") == [(1, "CC")]


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("a.fa", b"\nACGT\n", "line 2: a sequence comes before any >header"),
        ("a.fa", b">one\n", "holds no text"),
        ("a.fq", b"@a\nAC\n+\nII\n@b\nACGT\n+\nII", "line 5: this record has 4 letters and 2 qualities"),
        ("a.fq", b"@a\nAC\n+\nII\nAC\n", "line 5: a FASTQ record starts with @"),
        ("a.fq", b"@a\nAC\n+\nII\n@b\n", "line 5: this record ends before its"),
        pytest.param("a.fa", b">" + b"x" * 1_000_005 + b"\nAC\n", "line 1: this header or comment is", id="header"),
        ("a.bam", b"x", "is not text, FASTA"),
        ("a.jsonl", b'{"text": "a"}\n{"text": ', "line 2: not valid JSON"),
        ("a.jsonl", b'{"smiles": "C", "n": 1}', 'line 1: has no text in "text". Give --field one of: "smiles"'),
        ("a.jsonl", b'["a"]', "line 1: is no object"),
        ("a.txt.gz", gzip.compress(b"line\n" * 1000, mtime=0)[:-12], "the gzip data is cut off"),
        ("a.txt.xz", b"x", "Unpack it"),
    ],
)
def test_a_bad_record_names_its_line(tmp_path, name, data, words):
    with pytest.raises(UsageError, match=words):
        lines_of(tmp_path / name, data)
