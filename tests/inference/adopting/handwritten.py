"""A small hand-written DNA tokenizer, and whatever a test adds to its class."""

from observing.validating.handwritten import tiny_files, write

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

    def prepared(self, text):
        return text

    def _tokenize(self, text):
        return list(self.prepared(text))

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
    return f"def prepared(self, text):\n    return {expression}"


def dna_files(body="pass", **options):
    return tiny_files(body, module=MODULE, **options)


def dna(folder, body="pass", **options):
    return write(folder, dna_files(body, **options))
