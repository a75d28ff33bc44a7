"""The bpe family against tiktoken itself."""

import inspect
import json
import random

import pytest
import tiktoken
from huggingface_hub import hf_hub_download
from hypothesis import given
from hypothesis import strategies as st

import hubtok
from hubtok.spec.vocabulary.spelling import unspell
from reference.drawing import TRICKY, quick
from reference.loading import load
from sources import HEAD, SINGLE_BYTES, as_ranks, problems, write

PATTERNS = {
    "gpt2": r"""'(?:[sdmt]|ll|ve|re)| ?\p{L}++| ?\p{N}++| ?[^\s\p{L}\p{N}]++|\s++$|\s+(?!\S)|\s""",
    "cl100k": r"""'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]++[\r\n]*+|\s++$|\s*[\r\n]|\s+(?!\S)|\s""",  # noqa: E501
    "with gaps": r"^a|(ab|\pN){2}?|[\xe9b]{1,2}+b|[^]a]$",
}


def bundle(folder, tokens, pattern):
    spec = f'{HEAD}[vocab]\nfamily = "bpe"\nfile = "v"\npattern = {json.dumps(pattern)}\n'
    hubtok.render(write(folder, spec, {"v": as_ranks(tokens)}))
    ranks = {token: rank for rank, token in enumerate(tokens)}
    return load(folder), tiktoken.Encoding("test", pat_str=pattern, mergeable_ranks=ranks, special_tokens={})


@pytest.mark.parametrize("pattern", PATTERNS)
@pytest.mark.parametrize("seed", range(6))
def test_random_ranks(tmp_path, pattern, seed):
    """Ranks in any order, with tokens that merging reaches in two ways or not at all."""
    rng, letters = random.Random(seed), ["ab", "aab1", "ab1 \né'S"][seed % 3]
    words = sorted({"".join(rng.choices(letters, k=rng.randint(2, 5))).encode() for _ in range(80)})
    tokens = rng.sample([*SINGLE_BYTES, *words], 256 + len(words))
    ours, theirs = bundle(tmp_path, tokens, PATTERNS[pattern])
    texts = ["".join(rng.choices(letters, k=rng.randint(0, 30))) for _ in range(400)]
    assert ours(texts)["input_ids"] == [theirs.encode_ordinary(text) for text in texts]


def test_a_tokenizer_json_whose_merges_are_not_its_ids_is_refused(tmp_path):
    vocab = {**{f"<0x{byte:02X}>": byte for byte in range(256)}, "ab": 256, "bc": 257}
    content = json.dumps({"model": {"vocab": vocab, "merges": ["b c", "a b"]}})
    (found,) = problems(tmp_path, HEAD + "[vocab]\nfamily = 'bpe'\nfile = 'v'\npattern = '.+'", {"v": content})
    assert found.startswith("v: model.merges: are not those that its ids give as ranks")


@pytest.mark.exhaustive
def test_gpt2(tmp_path):
    source = hf_hub_download("openai-community/gpt2", "tokenizer.json")
    with open(source, "rb") as file:
        vocab = json.load(file)["model"]["vocab"]
    tokens = [unspell(token) for token in sorted(vocab, key=vocab.get)[:-1]]
    ours, theirs = bundle(tmp_path / "ranks", tokens, PATTERNS["gpt2"])
    hubtok.render(hubtok.new(tmp_path / "json", vocab=source).folder)
    from_json, code = load(tmp_path / "json"), inspect.getsource(inspect)
    assert ours.encode("Hello world") == [15496, 995]
    assert ours.encode(code) == from_json.encode(code) == theirs.encode_ordinary(code)
    assert from_json.encode("<|endoftext|>") == [from_json.eos_token_id] == [50256]

    @quick(500)
    @given(st.lists(st.one_of(st.sampled_from(TRICKY), st.text(st.characters(max_codepoint=0x52F)))).map("".join))
    def check(text):
        assert ours.encode(text) == from_json.encode(text) == theirs.encode_ordinary(text)
        assert ours.decode(ours.encode(text)) == text

    check()


@pytest.mark.parametrize("astral", [r"\U00020000-\U0002A6DF", r"\u{20000}-\U{2A6DF}", r"\x{20000}-\x{2A6DF}"])
def test_a_range_beyond_the_basic_plane(tmp_path, astral):
    ours, theirs = bundle(tmp_path, [*SINGLE_BYTES, b"AB", b"00", b"\xf0\xa0"], rf"[{astral}]+|[\s\S]")
    texts = ["AB00", "\U00020000\U00020001AB", "U0002"]
    assert ours(texts)["input_ids"] == list(map(theirs.encode_ordinary, texts))


@pytest.mark.parametrize("pattern", [r"(?i)\p{Lu}+|.", r"(?i:a|[(\P{Ll}])", r"(?i:(b)\p{Uppercase})"])
def test_a_case_property_is_refused_where_case_is_ignored(tmp_path, pattern):
    spec = f"{HEAD}[vocab]\nfamily = 'bpe'\nfile = 'v'\npattern = '{pattern}'\n"
    (problem,) = problems(tmp_path, spec, {"v": as_ranks(SINGLE_BYTES)})
    assert "under (?i) means something else" in problem


def test_a_case_property_may_follow_a_group_that_ignores_case(tmp_path):
    ours, theirs = bundle(tmp_path, [*SINGLE_BYTES, b"AB", b"ab"], r"(?i:'s|[(])|\p{Lu}+|[\s\S]")
    assert ours.encode("ABab'S") == theirs.encode_ordinary("ABab'S")
