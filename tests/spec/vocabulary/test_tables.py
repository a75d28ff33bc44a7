"""Vocabularies that were saved as tables, and files that only look like a token a line."""

import csv
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hubtok import HubtokError, new
from hubtok.errors import SpecError
from hubtok.spec.vocabulary.found import FoundFile

IDS = {"<unk>": 2, "alpha": 3, "beta": 4, "gamma": 5, "7": 6}


def read(folder, content, name="vocab.txt"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return FoundFile.read(folder / name).texts


def table(row, header="", order=IDS):
    return header + "".join(row.format(token=token, id=IDS[token]) + "\n" for token in order)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\n\n"])
@pytest.mark.parametrize(
    "content",
    [
        table("{id}\t{token}"),
        table("{id}\t\t{token}\t"),
        table("{id} {token}"),
        table("   {id}  {token}"),
        table("{id},{token}"),
        table("{token};{id}"),
        table("{token}\t{id}"),
        table("{token} {id}", order=sorted(IDS)),
        table("{id},{token}", "id,token\n"),
        table("{token}\t{id}", "Token\tToken ID\n", order=reversed(IDS)),
        table("{token} {id}", "token id\n"),
        table("{token},{id}", "gene,id\n"),
        table("{id},{token}", ",token\n"),
        table('"{token}","{id}"', '"token","id"\n'),
        table('"{token}"\t{id}'),
        table("{id}\t{token}\t90"),
        table("1{id},{token},{id},a note", ",token,id,remark\n") + ",,,\n",
        json.dumps({token_id: token for token, token_id in IDS.items()}),
        json.dumps({"vocab": IDS}),
    ],
    ids=repr,
)
def test_a_table_gives_its_tokens_their_ids(tmp_path, content, line_end):
    assert read(tmp_path, content.replace("\n", line_end)) == IDS


def test_a_header_lets_ids_have_gaps(tmp_path):
    assert read(tmp_path, "token,id\na,90\nb,7\n") == {"a": 90, "b": 7}


@pytest.mark.parametrize("tokens", [['"', "a", "b"], ['"a"', "b", "c", "d"], ['"', "a", 'b"', "c"], ['""', "a", "b"]])
def test_quotes_between_tabs_are_text_unless_a_writer_put_them_there(tmp_path, tokens):
    content = "".join(f"{number}\t{token}\n" for number, token in enumerate(tokens))
    assert list(read(tmp_path, content)) == tokens


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    tokens=st.lists(st.text("ab ,;\t\"'é\n", min_size=1, max_size=4), min_size=2, max_size=8, unique=True),
    delimiter=st.sampled_from("\t,;"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
    id_is_first=st.booleans(),
)
def test_what_csv_writes_is_read_rightly_or_refused(tmp_path_factory, tokens, delimiter, quoting, id_is_first):
    rows = [["token", "id"], *([token, number] for number, token in enumerate(tokens))]
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, quoting=quoting).writerows(row[::-1] if id_is_first else row for row in rows)
    try:
        found = read(tmp_path_factory.getbasetemp(), text.getvalue())
    except SpecError:
        assert "\n" in "".join(tokens) or all(" " in (token[0], token[-1]) for token in tokens)
    else:
        assert found == {token: number for number, token in enumerate(tokens)}


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("<unk>\t0\nalpha\t-3.1\nbeta\t-4.25\ngamma\t-5\n", "SentencePiece's .vocab"),
        ('"alpha"\n"beta"\n', "in quotes"),
        ('token\n"alpha"\n"beta"\n', "in quotes"),
        ("- alpha\n- beta\n", "YAML"),
        ("vocab:\n  alpha: 0\n  beta: 1\n", "YAML"),
        ("alpha: 0\nbeta: 1\n", "YAML"),
        ("alpha: 1\nbeta: 2\n", "YAML"),
        ("['alpha', 'beta']", "Python"),
        ("VOCAB = [\n    'alpha',\n    'beta',\n]\n", "Python"),
        ("{0: 'alpha', 1: 'beta'}", "Python"),
        ("alpha, beta, gamma\n", "the only line"),
        ("token\nalpha\nbeta\n", "line 1: 'token' looks like a header"),
        ("Symbol\nTP53\nMYC\n", "looks like a header"),
        ("  90 the\n  40 of\n  40 a\n", "no column surely holds ids"),
        ("token,count\nthe,90\nof,40\na,7\n", "no column surely holds ids"),
        ("the\tarticle\nof\tpreposition\n", "no column surely holds ids"),
        ("Genes of 2020\nid,token\n0,a\n1,b\n2,c\n3,d\n4,e\n", "has the header 'id,token'"),
        ("A title,\n,\ntoken,id\na,0\nb,1\n", "has the header 'token,id'"),
        ("id, token\n0, a\n1, b\n", "line 2: every token has a space beside it"),
        ('0, "a"\n1, "b"\n2, "c"\n', "line 1: every token has a space beside it"),
        ("alpha ;0\nbeta  ;1\ngamma ;2\n", "line 1: every token has a space beside it"),
        ("index,token,id\n0,a,1\n1,b,2\n", "may both be ids"),
        ("0,a\n1,,\n2,c\n3,d\n", "line 2: has 3 columns"),
        ("token,id\na,0\nb,1\nc,2\nd,x\n", "line 5: the id 'x' is no whole number"),
        ("token,id\na,0\n,1\n", "line 3: the id 1 has no token"),
        ('{"token": "a", "score": -1.5}\n{"token": "b", "score": -2}\n', "JSON Lines"),
        ('["a", -1.5]\n["b", -2]\n', "JSON Lines"),
        ('[["a", -1.5], ["b", -2]]', "a list of records"),
        ('{"a": -1.5, "b": -2.0}', "a score"),
        ('{"0": "1", "1": "0"}', "in quotes on both sides"),
        ('{"vocab": {"a": 0}, "merges": []}', "'vocab': holds a list or an object"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_new_refuses_by_name_what_is_no_list_of_tokens(tmp_path, content, words):
    (tmp_path / "vocab.txt").write_text(content)
    with pytest.raises(HubtokError, match=words):
        new(tmp_path / "bundle", vocab=tmp_path / "vocab.txt")
    assert not (tmp_path / "bundle").exists()


@pytest.mark.parametrize(
    "tokens",
    [["0", "1", "2"], ["New York", "Rio de Janeiro"], ["[", "'", ",", "]"], ["-", "--", "a:"], ['"', "'", "a", "word"]],
)
def test_odd_tokens_are_still_tokens(tmp_path, tokens):
    assert list(read(tmp_path, "\n".join(tokens))) == tokens


STARTS = [b"", b"\x0a\x0e\x0a\x05<unk>\x15\0\0\0\0", b'{"model": {"vocab": ', b'{"vocab": ', b"token,id\n", b"\xff\xfe"]
PIECES = [*b'a b YQ== 0 1 2 -1.5 " \' , ; : [ ] { } \\ \0 \xff null "a" "0" #version: b\'\\x00\''.split(), b" ", b"\t"]
JSON = st.recursive(
    st.none() | st.integers(-1, 3) | st.floats() | st.sampled_from(["a", "0", "", "\ud800", "Unigram"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["model", "vocab", "config", "added_tokens", "id", "content", "0"]), inner)
    ),
)
ANY_FILE = st.one_of(
    st.tuples(st.sampled_from(STARTS), st.binary()).map(b"".join),
    st.tuples(st.sampled_from(STARTS), st.lists(st.sampled_from([*PIECES, b"\n", b"\r"])).map(b"".join)).map(b"".join),
    st.lists(st.lists(st.sampled_from(PIECES), max_size=3).map(b"".join)).map(b"\n".join),
    JSON.map(lambda value: json.dumps(value).encode()),
)


@settings(max_examples=600, derandomize=True, deadline=None, database=None)
@given(content=ANY_FILE, name=st.sampled_from(["vocab.txt", "vocab.json"]))
def test_any_bytes_give_tokens_or_a_refusal(tmp_path_factory, content, name):
    path = tmp_path_factory.getbasetemp() / name
    path.write_bytes(content)
    try:
        entries = FoundFile.read(path).file.entries
    except SpecError as refusal:
        assert refusal.problems[0].startswith(f"{path}: ")
    else:
        assert 0 < len(entries) == len({entry.id for entry in entries}) == len({entry.token for entry in entries})
