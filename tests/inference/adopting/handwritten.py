"""A small hand-written DNA tokenizer, and whatever a test adds to its class."""

import tomllib

import hubtok
from observing.validating.handwritten import tiny_files, write
from reference.loading import load

MODULE = """\
import os
import re
import time

from transformers import PreTrainedTokenizer

TOKENS = ["[PAD]", "[UNK]", "[SEP]", *"ACGTN"]


class Dna(PreTrainedTokenizer):
    model_input_names = ["input_ids", "attention_mask"]

    def __init__(self, **kwargs):
        super().__init__(**{"pad_token": "[PAD]", "unk_token": "[UNK]", "sep_token": "[SEP]", **kwargs})

    @property
    def vocab_size(self):
        return len(TOKENS)

    def get_vocab(self):
        return {token: number for number, token in enumerate(TOKENS)}

    def _prepared(self, text):
        return text

    def _tokenize(self, text):
        return list(self._prepared(text))

    def _convert_token_to_id(self, token):
        return TOKENS.index(token) if token in TOKENS else 1

    def _convert_id_to_token(self, index):
        return TOKENS[index]

    def convert_tokens_to_string(self, tokens):
        return "".join(tokens)

    def build_inputs_with_special_tokens(self, token_ids_0, token_ids_1=None):
        return [*token_ids_0, 2] + ([] if token_ids_1 is None else [*token_ids_1, 2])


class TinyTokenizer(Dna):
"""


def preparing(expression):
    """A method that changes `text` before it is cut."""
    return f"def _prepared(self, text):\n    return {expression}"


def dna_files(body="pass", module=MODULE, **options):
    return tiny_files(body, module=module, **options)


def dna(folder, body="pass", **options):
    return write(folder, dna_files(body, **options))


def with_tokens(*tokens):
    """The module, with more tokens from id 8 on."""
    return MODULE.replace('*"ACGTN"]', f'*"ACGTN", *{list(tokens)!r}]')


def adopted(tmp_path, body="pass", *, module=MODULE, config=None, files=None, **flags):
    original = dna(tmp_path / "old", body, module=module, config=config, files=files)
    return hubtok.adopt(original, tmp_path / "new", **flags)


def loaded(result, family, **options):
    """The bundle of an adoption that needs no flag."""
    assert (result.ok, result.family) == (True, family), result
    return load(result.folder, **options)


def spec_of(result):
    return tomllib.loads((result.folder / "hubtok.toml").read_text("utf-8"))
