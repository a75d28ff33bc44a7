"""Folders for the tests of kept code."""

import json
from itertools import product
from pathlib import Path

from hubtok.rendering.bundle import build

RULES = Path(__file__).with_name("rules")
TOKENS = ["<pad>", "<unk>", "<s>", "</s>", " ", *"abc.\nασ", *map("".join, product("abc ", repeat=2))]
VOCAB = {token: index for index, token in enumerate(TOKENS)}


def rule(name):
    return (RULES / f"{name}.py").read_text("utf-8")


def sources(folder, code, keys="", rest="", class_name="KeptTokenizer", vocab='family = "python"'):
    """`keys` are more of [code], and `rest` more tables."""
    folder.mkdir(exist_ok=True)
    (folder / "kept.py").write_text(code, "utf-8")
    (folder / "vocab.json").write_text(json.dumps(VOCAB))
    head = f'format = 1\nclass_name = "{class_name}"\n[vocab]\n{vocab}\n'
    table = f'[code]\nfile = "kept.py"\nfiles = {{ vocab_file = "vocab.json" }}\n{keys}\n'
    (folder / "hubtok.toml").write_text(head + table + rest, "utf-8")
    return folder


def bundle(folder, *args, **kwargs):
    return rendered(sources(folder, *args, **kwargs))


def rendered(folder):
    for name, file in build(folder).files.items():
        (folder / name).write_bytes(file.data)
    return folder


def original(folder, name, **config):
    """The rule on transformers' own base class."""
    folder.mkdir()
    (folder / f"{name}.py").write_text(rule(name), "utf-8")
    (folder / "vocab.json").write_text(json.dumps(VOCAB))
    class_name = f"{name.title()}Tokenizer"
    config |= {"tokenizer_class": class_name, "auto_map": {"AutoTokenizer": [f"{name}.{class_name}", None]}}
    (folder / "tokenizer_config.json").write_text(json.dumps(config))
    return folder
