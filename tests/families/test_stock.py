"""The family `stock`, against the tokenizer.json that it is given."""

import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import AddedToken, Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, processors

import hubtok
from hubtok.errors import UsageError
from hubtok.families import load_spec
from hubtok.pipeline.backend import ids_of
from hubtok.rendering.trial import backend_of_sources
from reference.drawing import quick
from reference.loading import load, load_bare
from sources import HEAD, problems, write

SPEC = f"{HEAD}[vocab]\nfamily = 'stock'\nfile = 't.json'\n"
WORDS = {"<unk>": 0, "<s>": 1, "a": 2, "b": 3, "ab": 4}
TEXTS = ["", "a b ab", "AB  ab<s>b", " a?b ", "xNEWx new New", "a new", "é中", "aa|<pad>", "a--b"]


def by_words(vocab=WORDS):
    tokenizer = Tokenizer(models.WordLevel(vocab, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.add_special_tokens(["<unk>", "<s>"])
    return tokenizer


def unigram():
    pieces = [("<unk>", 0.0), ("▁", -1.1), ("a", -2.3), ("b", -2.7), ("▁ab", -0.30000001192092896)]
    tokenizer = Tokenizer(models.Unigram(pieces, 0, False))
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
    tokenizer.add_special_tokens(["<unk>", "<s>"])
    tokenizer.add_tokens([AddedToken("new", single_word=True, lstrip=True)])
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A", "<s> $A <s>:1 $B:1", [("<s>", 5)])
    tokenizer.enable_padding(length=30)
    tokenizer.enable_truncation(2)
    return tokenizer


def end_marked_bpe_without_unknown():
    vocab = {"a": 0, "b": 1, "a</w>": 2, "b</w>": 3, "ab</w>": 4}
    tokenizer = Tokenizer(models.BPE(vocab, [("a", "b</w>")], end_of_word_suffix="</w>"))
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.Whitespace(), decoders.BPEDecoder()
    return tokenizer


def letters_with_ctc():
    tokenizer = Tokenizer(models.WordLevel({"<pad>": 0, "<unk>": 1, "a": 2, "b": 3, "|": 4}, "<unk>"))
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.Split(Regex("."), "isolated"), decoders.CTC()
    tokenizer.add_special_tokens(["<pad>", "<unk>"])
    return tokenizer


def words_with_a_rare_rule():
    tokenizer = by_words()
    tokenizer.normalizer = normalizers.Replace("--", " ")
    return tokenizer


def ids_with_gaps():
    tokenizer = Tokenizer(models.WordLevel({"<unk>": 0, "<s>": 1, "a": 5, "b": 9}, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("<s>", 1), ("<s>", 1))
    return tokenizer


def started(folder, tokenizer):
    tokenizer.save(str(folder / "tokenizer.json"))
    return hubtok.new(folder / "bundle", vocab=folder / "tokenizer.json")


@pytest.mark.parametrize(
    "make", [unigram, end_marked_bpe_without_unknown, letters_with_ctc, words_with_a_rare_rule, ids_with_gaps]
)
def test_what_no_other_family_says_is_taken_as_it_is(tmp_path, make):
    theirs = make()
    result = started(tmp_path, theirs)
    assert result.family == "stock"
    hubtok.render(result.folder)
    theirs.no_padding()
    theirs.no_truncation()
    ours, bare = load(result.folder), load_bare(result.folder, split=False)
    assert ours.get_vocab() == theirs.get_vocab()
    for text in TEXTS:
        ids = theirs.encode(text).ids
        assert ours.encode(text) == bare.encode(text).ids == ids
        assert ours.decode(ids, skip_special_tokens=True) == theirs.decode(ids)
        pair, wanted = ours("a", text or "b", return_token_type_ids=True), theirs.encode("a", text or "b")
        assert (pair["input_ids"], pair["token_type_ids"]) == (wanted.ids, wanted.type_ids)


def by_letters():
    tokenizer = Tokenizer(models.WordLevel({"<unk>": 0, "a": 1, "b": 2}, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(r"[\s\S]"), "isolated")
    tokenizer.add_special_tokens(["<unk>"])
    return tokenizer


def like_gpt2(bytes_left_out=0):
    tokens = [*sorted(pre_tokenizers.ByteLevel.alphabet())[bytes_left_out:], "ab", "Ġab"]
    tokenizer = Tokenizer(models.BPE({token: rank for rank, token in enumerate(tokens)}, [("a", "b"), ("Ġ", "ab")]))
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    return tokenizer


def with_missing_bytes():
    return like_gpt2(bytes_left_out=3)


@pytest.mark.parametrize(
    ("make", "family"), [(by_words, "words"), (by_letters, "alphabet"), (like_gpt2, "bpe"), (with_missing_bytes, "bpe")]
)
def test_what_another_family_says_exactly_gets_that_family(tmp_path, make, family):
    result = started(tmp_path, make())
    assert result.family == family
    backend = backend_of_sources(result.folder)
    assert [backend.encode(text).ids for text in [*TEXTS, "a!b"]] == [
        make().encode(text).ids for text in [*TEXTS, "a!b"]
    ]


PARTS = {
    "normalizer": [normalizers.NFKC(), normalizers.Strip(), normalizers.Prepend("▁"), normalizers.BertNormalizer()],
    "pre_tokenizer": [pre_tokenizers.Metaspace(), pre_tokenizers.Digits(), pre_tokenizers.ByteLevel()],
    "decoder": [decoders.ByteFallback(), decoders.WordPiece(), decoders.Fuse(), decoders.Strip(" ", 1, 0)],
    "post_processor": [
        processors.RobertaProcessing(("b", 1), ("a", 0)),
        processors.ByteLevel(),
        processors.BertProcessing(("<not a token>", 900), ("a", 0)),
        processors.TemplateProcessing("$A:1 x", "$B x $A", [{"id": "x", "ids": [0, 1], "tokens": ["a", "b"]}]),
    ],
}
ODD_TOKENS = ["<s>", "[PAD]", "a", "a b", " ", "\n", "$A", "x:1", "<x_{n}>", "'\"\\", "é", "<0x41>"]


@st.composite
def drawn_tokenizers(draw):
    makers = [by_words, by_letters, like_gpt2, unigram, end_marked_bpe_without_unknown, ids_with_gaps]
    tokenizer = draw(st.sampled_from(makers))()
    for name in draw(st.sets(st.sampled_from(list(PARTS)))):
        setattr(tokenizer, name, draw(st.sampled_from([None, *PARTS[name]])))
    flags = dict.fromkeys(["special", "normalized", "lstrip", "single_word"], st.booleans())
    tokenizer.add_tokens(draw(st.lists(st.builds(AddedToken, st.sampled_from(ODD_TOKENS), **flags), max_size=3)))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return Tokenizer.from_str(tokenizer.to_str())


@pytest.mark.slow
def test_new_takes_any_drawn_tokenizer_json(tmp_path):
    texts = [*TEXTS, *(f"a{token}b {token}" for token in ODD_TOKENS)]

    @quick(60)
    @given(drawn_tokenizers())
    def check(theirs):
        folder = started(Path(tempfile.mkdtemp(dir=tmp_path)), theirs).folder
        hubtok.render(folder)
        ours = load(folder)
        assert ours.get_vocab() == theirs.get_vocab()
        for text in texts:
            if text and ids_of(theirs, text) is not None:
                assert ours.encode(text) == theirs.encode(text).ids
                assert ours.encode(text, text) == theirs.encode(text, text).ids

    check()


def test_the_spec_sees_the_tokens_and_the_template_of_the_file(tmp_path):
    spec = load_spec(write(tmp_path, f"{SPEC}[config]\nbos_token = '<s>'\n", {"t.json": unigram().to_str()}))
    assert (spec.declared_ids, list(spec.added_tokens)) == ({"<unk>": 0, "<s>": 5, "new": 6}, ["new"])
    assert (spec.encode.single, spec.encode.pair) == ("<s> $A", "<s> $A <s>:1 $B:1")


def test_the_spec_reads_without_its_file(tmp_path):
    spec = f"{SPEC}[config]\nbos_token = '<s>'\n[encode]\nsingle = '<s> $A'\n"
    assert load_spec(write(tmp_path, spec)).vocab.file == "t.json"
    (problem,) = problems(tmp_path, spec)
    assert "vocab.file: 't.json' is not a file" in problem


def test_the_spec_may_add_tokens_steps_and_a_template(tmp_path):
    more = "[special_tokens]\n'<e>' = 5\n[encode]\nsteps = ['lower']\nsingle = '<s> $A <e>'\n"
    backend = backend_of_sources(write(tmp_path, SPEC + more, {"t.json": by_words().to_str()}))
    assert backend.encode("AB<e>").ids == [1, 4, 5, 5]


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("size = 9", 'vocab.size: does not apply to family "stock"'),
        ("[reserved_tokens]\nx = 5", 'reserved_tokens: does not apply to family "stock"'),
        ("[decode]\nreplace = { a = 'b' }", 'decode.replace: does not apply to family "stock"'),
        ("[special_tokens]\n'<e>' = 7", "t.json gives '<e>' the id 5"),
        ("[special_tokens]\n'<s>' = 3", "t.json gives '<s>' the id 1"),
        ("[config]\npad_token = '<pad>'", "'<pad>' is not in [special_tokens]"),
    ],
)
def test_a_key_that_contradicts_the_file_is_refused(tmp_path, more, message):
    (problem,) = problems(tmp_path, SPEC + more, {"t.json": by_words().to_str()})
    assert message in problem


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("{", "is not valid JSON"),
        ('{"a": 0}', 'has no "model"'),
        ('{"model": {"type": "Other"}}', "cannot be loaded by tokenizers"),
        ('{"model": {"type": "WordLevel", "unk_token": "a", "vocab": {"a": 4000000}}}', "ids below 2,000,000"),
    ],
)
def test_a_file_that_cannot_be_run_is_refused(tmp_path, content, message):
    (problem,) = problems(tmp_path, SPEC, {"t.json": content})
    assert problem.startswith("t.json: ")
    assert message in problem


def test_a_file_as_an_editor_saves_it(tmp_path):
    text = json.dumps(json.loads(unigram().to_str()), indent=1, ensure_ascii=False).replace("\n", "\r\n")
    Path(tmp_path, "t.json").write_bytes(text.encode("utf-8-sig"))
    folder = hubtok.new(tmp_path / "b", vocab=tmp_path / "t.json").folder
    assert backend_of_sources(folder).encode("ab").ids == [5, 4]


def test_a_list_is_no_tokenizer_json(tmp_path):
    (tmp_path / "v.txt").write_text("a\nb\n")
    with pytest.raises(UsageError, match=r"is no tokenizer\.json"):
        hubtok.new(tmp_path / "b", family="stock", vocab=tmp_path / "v.txt")


@pytest.mark.slow
def test_what_its_own_file_decodes_badly_is_only_a_warning(tmp_path):
    backend = Tokenizer(models.WordLevel({"<unk>": 0, "A": 1, "C": 2}, "<unk>"))
    backend.pre_tokenizer = pre_tokenizers.Split(Regex("."), "isolated")
    backend.add_special_tokens(["<unk>"])
    backend.save(str(tmp_path / "letters.json"))
    hubtok.new(tmp_path / "bundle", vocab=tmp_path / "letters.json", family="stock")
    hubtok.render(tmp_path / "bundle")
    report = hubtok.validate(tmp_path / "bundle")
    assert report.ok
    assert ("decode.round-trip", "warning") in [(each.check, each.severity) for each in report.findings]
