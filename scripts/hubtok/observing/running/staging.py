"""The copy of a tokenizer that a subprocess loads."""

import json
from contextlib import AbstractContextManager
from pathlib import Path

from hubtok.hub.repo.auto_map import AUTO_TOKENIZER, auto_map, local_entry, references
from hubtok.hub.repo.names import MODEL_CONFIG, TOKENIZER_CONFIG
from hubtok.hub.repo.selection import tokenizer_files
from hubtok.hub.repo.targets import Target
from hubtok.hub.repo.tree import Tree

# These keys of config.json make transformers run the model's code, or read another config that may.
_KEYS_THAT_REACH_CODE = ("auto_map", "configuration_files")


def staged(target: Target) -> AbstractContextManager[Path]:
    """The target's tokenizer, alone in a temporary folder."""
    return tokenizer_alone(target.tree).on_disk()


def tokenizer_alone(tree: Tree) -> Tree:
    """The tokenizer's files, with nothing in `config.json` that would run the model's code.

    The AutoTokenizer entry ends up in the tokenizer's config, and names its module as a folder does.
    """
    rewritten = {}
    model = tree.loose_table(MODEL_CONFIG)
    if any(key in model for key in _KEYS_THAT_REACH_CODE):
        rewritten[MODEL_CONFIG] = {key: value for key, value in model.items() if key not in _KEYS_THAT_REACH_CODE}
    config = tree.loose_table(TOKENIZER_CONFIG)
    entry = local_entry(tree)
    if entry != auto_map(config).get(AUTO_TOKENIZER):
        rewritten[TOKENIZER_CONFIG] = {**config, "auto_map": {AUTO_TOKENIZER: entry}}
    if MODEL_CONFIG in rewritten and "tokenizer_class" not in config and (named := references(entry)):
        # Without that key transformers 4 reads the model's config, whose code is no longer there.
        rewritten[TOKENIZER_CONFIG] = rewritten.get(TOKENIZER_CONFIG, config) | {"tokenizer_class": named[0].class_name}
    files = {name: json.dumps(table).encode() for name, table in rewritten.items()}
    return tree.only(tokenizer_files(tree)).with_files(files)
