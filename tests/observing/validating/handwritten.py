"""Small hand-written tokenizers: a sound one, and whatever a test adds to its class."""

import io
import json
import sys
import textwrap
from contextlib import chdir, redirect_stderr, redirect_stdout

import pytest
from tokenizers import Tokenizer, decoders, models, processors

from hubtok.cli import main

MODULE = '''\
import os
import sys
import threading
import time

from transformers import PreTrainedTokenizer

SPECIAL = ["<pad>", "<s>", "</s>"]


class Sound(PreTrainedTokenizer):
    """<pad>, <s> and </s> are 0 to 2; a byte is its value plus 3."""

    model_input_names = ["input_ids", "attention_mask"]

    def __init__(self, pad_token="<pad>", bos_token="<s>", eos_token="</s>", **kwargs):
        self.table = self.make_table()
        self.spellings = {number: token for token, number in self.table.items()}
        kwargs["clean_up_tokenization_spaces"] = False
        super().__init__(pad_token=pad_token, bos_token=bos_token, eos_token=eos_token, **kwargs)

    def make_table(self):
        return {token: number for number, token in enumerate(SPECIAL + [f"<0x{byte:02X}>" for byte in range(256)])}

    @property
    def vocab_size(self):
        return len(self.table)

    def get_vocab(self):
        return {**self.table, **self.added_tokens_encoder}

    def _tokenize(self, text, **kwargs):
        return [f"<0x{byte:02X}>" for byte in text.encode()]

    def _convert_token_to_id(self, token):
        return self.table.get(token)

    def _convert_id_to_token(self, index):
        return self.spellings.get(index, "")

    def convert_tokens_to_string(self, tokens):
        return self.to_bytes(tokens).decode(errors="replace")

    def to_bytes(self, tokens):
        return b"".join(bytes.fromhex(each[3:5]) if each.startswith("<0x") else each.encode() for each in tokens)

    def build_inputs_with_special_tokens(self, token_ids_0, token_ids_1=None):
        return [1, *token_ids_0, 2] + ([] if token_ids_1 is None else [*token_ids_1, 2])

    def get_special_tokens_mask(self, token_ids_0, token_ids_1=None, already_has_special_tokens=False):
        return [1] + [0] * len(token_ids_0) + [1] + ([] if token_ids_1 is None else [0] * len(token_ids_1) + [1])

    def create_token_type_ids_from_sequences(self, token_ids_0, token_ids_1=None):
        return [0] * (len(token_ids_0) + 2) + ([] if token_ids_1 is None else [1] * (len(token_ids_1) + 1))

    def save_vocabulary(self, save_directory, filename_prefix=None):
        return ()


class TinyTokenizer(Sound):
'''
FAST_MODULE = """\
from transformers import PreTrainedTokenizerFast


class TinyTokenizer(PreTrainedTokenizerFast):
"""
CONFIG = {"tokenizer_class": "TinyTokenizer", "auto_map": {"AutoTokenizer": ["tokenization_tiny.TinyTokenizer", None]}}
VOCAB = {token: number for number, token in enumerate(["<pad>", "<s>", "</s>", *(f"<0x{b:02X}>" for b in range(256))])}
ROLES = {"pad_token": "<pad>", "bos_token": "<s>", "eos_token": "</s>"}
STOCK = {"tokenizer_class": "PreTrainedTokenizerFast", **ROLES, "model_input_names": ["input_ids", "attention_mask"]}


def write(folder, files):
    """Write files, given as bytes, text or JSON data; None leaves one out."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        if content is not None:
            text = content if isinstance(content, str | bytes) else json.dumps(content, indent=1)
            (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def tiny_files(body="pass", *, config=None, files=None, module=MODULE):
    code = module + textwrap.indent(textwrap.dedent(body).strip(), "    ") + "\n"
    return {"tokenization_tiny.py": code, "tokenizer_config.json": CONFIG | (config or {}), **(files or {})}


def tiny(folder, body="pass", **options):
    return write(folder, tiny_files(body, **options))


def backend(vocab=VOCAB, special=(), added=()):
    """The sound tokenizer as the data of a tokenizer.json."""
    tokenizer = Tokenizer(models.BPE(vocab, [], byte_fallback=True))
    tokenizer.decoder = decoders.Sequence([decoders.ByteFallback(), decoders.Fuse()])
    tokenizer.post_processor = processors.TemplateProcessing(
        "<s> $A </s>", "<s> $A </s> $B:1 </s>:1", [("<s>", 1), ("</s>", 2)]
    )
    tokenizer.add_special_tokens([*ROLES.values(), *special])
    tokenizer.add_tokens(list(added))
    return json.loads(tokenizer.to_str())


def stock_files(config=None, **options):
    """The sound tokenizer with no code of its own."""
    return {"tokenizer.json": backend(**options), "tokenizer_config.json": STOCK | (config or {})}


def hubtok(*arguments, stdin=b"", env=None, cwd="."):
    """Run the CLI in this process, and return its exit code, stdout and stderr."""
    out, errors = io.StringIO(), io.StringIO()
    with pytest.MonkeyPatch.context() as patch, redirect_stdout(out), redirect_stderr(errors), chdir(cwd):
        patch.setattr(sys, "argv", ["hubtok", *map(str, arguments)])
        patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        for name, value in (env or {}).items():
            patch.setenv(name, value)
        with pytest.raises(SystemExit) as stop:
            main()
    return stop.value.code, out.getvalue(), errors.getvalue()
