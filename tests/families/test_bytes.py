"""The decoder in the tokenizer.json of `bytes`, which servers and the stock class use."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import AddedToken, Tokenizer
from tokenizers.decoders import DecodeStream

from hubtok.rendering import build
from hubtok.rendering.trial import backend_of_sources
from reference.contracts import BUNDLES
from reference.drawing import quick
from sources import BYTES, problems, write

FRAGMENTS = [
    b"<0x41>",
    b"<0x--",
    b"<0x00",
    b"\0",
    b"49",
    b"\xe4",
    b"\xff",
    b"\x80",
    *(char.encode() for char in "éĀ中😀"),
]
ADDED = ["<é>", "中 é", "a b", "café"]


def streamed(backend, ids):
    stream = DecodeStream(skip_special_tokens=False)
    return [chunk for token_id in ids if (chunk := stream.step(backend, token_id))]


def test_bet_streams_an_invalid_byte_that_follows_a_character_of_two():
    bet = Tokenizer.from_file(str(BUNDLES / "bet/tokenizer.json"))
    assert streamed(bet, [0xC3, 0xA9, 0xE4, 0x6F]) == ["é", "\ufffdo"]


@pytest.mark.parametrize("key", ["streams = true", "spelling = 'char'"])
def test_any_bytes_decode_and_stream_as_in_python(tmp_path, key):
    backend = backend_of_sources(write(tmp_path, BYTES + key))
    assert b"Invalid prefix" not in build(tmp_path).files["README.md"].data
    assert backend.decode(list(range(256))) == bytes(range(256)).decode(errors="replace")

    @quick(30)
    @given(st.lists(st.sampled_from(FRAGMENTS), max_size=6).map(b"".join))
    def check(data):
        assert backend.decode(list(data)) == data.decode(errors="replace")
        assert "".join(streamed(backend, data + b".")) == (data + b".").decode(errors="replace")

    check()


def test_tokens_of_the_spec_and_of_a_user_are_not_taken_for_bytes(tmp_path):
    spec = f"{BYTES}streams = true\n[added_tokens]\n'{ADDED[0]}' = 256\n'{ADDED[1]}' = 257\n"
    backend = backend_of_sources(write(tmp_path, spec))
    backend.add_tokens([AddedToken(token, normalized=False) for token in ADDED[2:]])
    assert backend.decode([0xC3, 0xA9, 256, 257, 258, 259, 0xC3, 0xA9]) == f"é{''.join(ADDED)}é"


@pytest.mark.parametrize("spelling", ["hex", "decimal"])
def test_another_stream_goes_on_only_after_ascii_and_the_card_says_so(tmp_path, spelling):
    backend = backend_of_sources(write(tmp_path, f"{BYTES}spelling = '{spelling}'"))
    assert "".join(streamed(backend, b"Hi \xe4o")) == "Hi \ufffdo"
    with pytest.raises(Exception, match="Invalid prefix"):
        streamed(backend, b"\xc3\xa9\xe4o")
    assert b"Invalid prefix" in build(tmp_path).files["README.md"].data


def test_streams_is_refused_for_another_spelling(tmp_path):
    (problem,) = problems(tmp_path, f"{BYTES}spelling = 'decimal'\nstreams = true")
    assert 'vocab.streams: needs spelling = "hex"' in problem
