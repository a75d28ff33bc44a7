"""A longest match within words, by a class that spells parts of characters as U+FFFD."""

import tomllib

import pytest

import hubtok
from observing.validating.handwritten import tiny
from reference.loading import load

pytestmark = pytest.mark.exhaustive

MODULE = """\
import re

from transformers import PreTrainedTokenizer

TOKENS = [b"<unk>", *(bytes([byte]) for byte in range(256)), b" the", b"the", b"e t", b"  ", b"\\xe4\\xb8"]


class Matcher(PreTrainedTokenizer):
    model_input_names = ["input_ids", "attention_mask"]

    def __init__(self, **kwargs):
        self.ids = {token: number for number, token in enumerate(TOKENS)}
        super().__init__(**{"unk_token": "<unk>", **kwargs})

    @property
    def vocab_size(self):
        return len(TOKENS)

    def get_vocab(self):
        return {self._convert_id_to_token(number): number for number in range(len(TOKENS))}

    def _tokenize(self, text):
        tokens = []
        for word in re.split(b"(?= )", text.encode().strip()):
            tokens += [b"<unk>"] if len(word) > 12 else re.findall(rb"(?s) the|the|\\xe4\\xb8|.", word)
        return tokens

    def _convert_token_to_id(self, token):
        return self.ids.get(token.encode() if isinstance(token, str) else token, 0)

    def _convert_id_to_token(self, index):
        return TOKENS[index].decode(errors="replace")

    def convert_tokens_to_string(self, tokens):
        return "".join(tokens)


class TinyTokenizer(Matcher):
"""


def test_its_words_and_its_bytes_are_found(tmp_path):
    """No text gives "e t" or two spaces, since those span words."""
    result = hubtok.adopt(tiny(tmp_path / "old", "pass", module=MODULE), tmp_path / "new")
    assert (result.ok, result.family) == (True, "greedy"), result
    vocab = tomllib.loads((result.folder / "hubtok.toml").read_text("utf-8"))["vocab"]
    assert (vocab["strip"], vocab["split"], vocab["longest_word"]) == (True, "before-space", 12)
    assert load(result.folder).encode("\nthe the  中 overlong_word ") == [258, 257, 33, 33, 261, 0xAD + 1, 0]
