"""Small model repos whose tokenizers are hand-written."""

import json
from textwrap import dedent, indent

TOKENS = ["<pad>", "<unk>", "A", "C", "G", "T", "<user>", "<bot>"]
MODULE = """\
from transformers import PreTrainedTokenizer

TOKENS = {tokens!r}


class Base(PreTrainedTokenizer):
    model_input_names = ["input_ids", "attention_mask"]

    @property
    def vocab_size(self):
        return len(TOKENS)

    def get_vocab(self):
        return {{token: number for number, token in enumerate(TOKENS)}}

    def _tokenize(self, text, **kwargs):
        return list(text)

    def _convert_token_to_id(self, token):
        return TOKENS.index(token) if token in TOKENS else 1

    def _convert_id_to_token(self, index):
        return TOKENS[index]

    def convert_tokens_to_string(self, tokens):
        return "".join(tokens)

    def build_inputs_with_special_tokens(self, token_ids_0, token_ids_1=None):
        return token_ids_0 + (token_ids_1 or [])


class OldTokenizer(Base):
{body}
"""


def hand_written(body="pass", files=None, **config):
    """The files of a repo whose tokenizer for DNA has `body` in its class."""
    config |= {"pad_token": "<pad>", "unk_token": "<unk>", "additional_special_tokens": ["<user>", "<bot>"]}
    config |= {
        "tokenizer_class": "OldTokenizer",
        "auto_map": {"AutoTokenizer": ["tokenization_old.OldTokenizer", None]},
    }
    module = MODULE.format(tokens=TOKENS, body=indent(dedent(body), "    "))
    return {"tokenization_old.py": module, "tokenizer_config.json": json.dumps(config), **(files or {})}


def write(folder, files):
    folder.mkdir()
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder
