"""The family `wordpiece`, against BERT's algorithm written plainly, and against that of tokenizers."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import BertWordPieceTokenizer

import hubtok
from hubtok.rendering.trial import backend_of_sources
from reference.drawing import TRICKY, quick
from reference.loading import load
from sources import HEAD, UNKNOWN, problems, write

SPEC = f"{HEAD}[vocab]\nfamily = 'wordpiece'\nfile = 'v.txt'\n"
BERT = [
    "[PAD]",
    "[unused0]",
    "[UNK]",
    "[CLS]",
    "[SEP]",
    "[MASK]",
    *'",.[]#中σ',
    "a",
    "b",
    "e",
    "ab",
    "##a",
    "##b",
    "##ab",
]
WORDS = {
    "whitespace": r"[^ \n]+",
    "punctuation": r"[,#]|[^ \n,#]+",
    "bert": r"[,#中]|[^ \n,#中]+",
}


def naive_ids(word, ids, prefix, longest_word):
    found, rest = [], word
    while rest and len(word) <= longest_word:
        mark = prefix if found else ""
        length = max((length for length in range(1, len(rest) + 1) if mark + rest[:length] in ids), default=0)
        if not length:
            break
        found.append(ids[mark + rest[:length]])
        rest = rest[length:]
    return [0] if rest else found


def test_drawn_vocabularies(tmp_path):
    parts = st.text("ab,#中", min_size=1, max_size=3)

    @quick(40)
    @given(
        st.lists(st.tuples(st.booleans(), parts), min_size=1, max_size=25),
        st.sampled_from(["##", "@", ""]),
        st.sampled_from(list(WORDS)),
        st.integers(1, 8),
        st.lists(st.text("aabb,#中x \n", max_size=14), min_size=10),
    )
    def check(marked_parts, prefix, split, longest_word, texts):
        tokens = dict.fromkeys(["<unk>", *(prefix * is_marked + part for is_marked, part in marked_parts)])
        ids = {token: number for number, token in enumerate(tokens)}
        spec = f"{SPEC}split = '{split}'\nprefix = '{prefix}'\nlongest_word = {longest_word}\n{UNKNOWN}"
        backend = backend_of_sources(write(tmp_path, spec, {"v.txt": "\n".join(tokens)}))
        for text in texts:
            words = re.findall(WORDS[split], text)
            assert backend.encode(text).ids == [i for word in words for i in naive_ids(word, ids, prefix, longest_word)]

    check()


@pytest.mark.parametrize("capitals", [[], ["A", "É"]], ids=["uncased", "cased"])
def test_a_vocab_txt_gives_bert(tmp_path, capitals):
    vocab = write(tmp_path, "", {"vocab.txt": "\n".join([*BERT, *capitals, ""])}) / "vocab.txt"
    result = hubtok.new(tmp_path / "b", vocab=vocab)
    assert result.family == "wordpiece"
    hubtok.render(result.folder)
    ours, theirs = load(result.folder), BertWordPieceTokenizer(str(vocab), lowercase=not capitals)
    texts = st.lists(st.sampled_from([*BERT, *TRICKY, " ", "A", "É", "a" * 99]), min_size=1).map("".join)

    @quick(100)
    @given(texts, texts)
    def check(first, second):
        got, wanted = ours(first, second), theirs.encode(first, second)
        assert (got["input_ids"], got["token_type_ids"]) == (wanted.ids, wanted.type_ids)
        assert ours.decode(wanted.ids, skip_special_tokens=True) == theirs.decode(wanted.ids)

    check()


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("[special_tokens]\n'<unk>' = 0", "config.unk_token: is required"),
        (f"{UNKNOWN}[reserved_tokens]\nword = 2", "'word' would be found in ordinary text"),
        (f"size = 3\nsplit = 'whitespace'\n{UNKNOWN}", "vocab.placeholder: '<unused2>' would be found"),
        (f"spelling = 'hex'\n{UNKNOWN}", 'vocab.spelling: does not apply to family "wordpiece"'),
        (f"{UNKNOWN}[decode]\nerrors = 'ignore'", 'decode.errors: does not apply to family "wordpiece"'),
    ],
)
def test_refusals(tmp_path, more, message):
    (problem,) = problems(tmp_path, SPEC + more, {"v.txt": "<unk>\na\n"})
    assert message in problem
