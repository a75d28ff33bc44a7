"""Streaming the ids of `bytes`, as servers do."""

import pytest
from tokenizers.decoders import DecodeStream

from hubtok.rendering import build
from hubtok.rendering.trial import backend_of_sources
from sources import BYTES, write

INVALID_AFTER_VALID = [0xC3, 0xA9, 0xE4, 0x6F]


def streamed(folder, ids):
    backend, stream = backend_of_sources(folder), DecodeStream(skip_special_tokens=False)
    return "".join(stream.step(backend, token_id) or "" for token_id in ids)


@pytest.mark.parametrize("spelling", ["hex", "decimal", "char"])
def test_a_stream_goes_on_after_an_invalid_byte(tmp_path, spelling):
    assert streamed(write(tmp_path, f"{BYTES}spelling = '{spelling}'"), b"Hi \xe4o") == "Hi \ufffdo"


def test_only_the_spelling_char_goes_on_if_that_follows_a_character_of_two_bytes(tmp_path):
    assert streamed(write(tmp_path, f"{BYTES}spelling = 'char'"), INVALID_AFTER_VALID) == "é\ufffdo"
    assert b"Invalid prefix" not in build(tmp_path).files["README.md"].data


@pytest.mark.parametrize("spelling", ["hex", "decimal"])
def test_the_card_of_the_others_says_that_they_do_not(tmp_path, spelling):
    with pytest.raises(Exception, match="Invalid prefix"):
        streamed(write(tmp_path, f"{BYTES}spelling = '{spelling}'"), INVALID_AFTER_VALID)
    assert b"Invalid prefix" in build(tmp_path).files["README.md"].data
