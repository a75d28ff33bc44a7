"""The copy of a tokenizer that a subprocess loads."""

import json
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from hubtok.hub.repo.auto_map import AUTO_TOKENIZER, auto_map, tokenizer_entry
from hubtok.hub.repo.names import MODEL_CONFIG, TOKENIZER_CONFIG
from hubtok.hub.repo.selection import tokenizer_files
from hubtok.hub.repo.targets import Target
from hubtok.hub.repo.tree import Tree

# These keys of config.json make transformers run the model's code, or read another config that may.
_KEYS_THAT_REACH_CODE = ("auto_map", "configuration_files")


def staged(target: Target) -> AbstractContextManager[Path]:
    """The target's tokenizer, alone in a temporary folder."""
    return tokenizer_alone(target.tree, target.repo_id).on_disk()


def tokenizer_alone(tree: Tree, repo_id: str | None = None) -> Tree:
    """The tokenizer's files, with nothing in `config.json` that would run the model's code.

    The AutoTokenizer entry ends up in the tokenizer's config, and names the code of `repo_id` as a folder does.
    """
    rewritten = {}
    model = tree.loose_table(MODEL_CONFIG)
    if any(key in model for key in _KEYS_THAT_REACH_CODE):
        rewritten[MODEL_CONFIG] = {key: value for key, value in model.items() if key not in _KEYS_THAT_REACH_CODE}
    config = tree.loose_table(TOKENIZER_CONFIG)
    entry = _without_own_repo(tokenizer_entry(tree), repo_id)
    if entry != auto_map(config).get(AUTO_TOKENIZER):
        rewritten[TOKENIZER_CONFIG] = {**config, "auto_map": {AUTO_TOKENIZER: entry}}
    files = {name: json.dumps(table).encode() for name, table in rewritten.items()}
    return tree.only(tokenizer_files(tree)).with_files(files)


def _without_own_repo(entry: Any, repo_id: str | None) -> Any:
    """A repo may name its own code as org/name--module.Class, which a folder cannot load."""
    if repo_id is None or not isinstance(entry, list):
        return entry
    local = []
    for name in entry:
        if isinstance(name, str):
            name = name.removeprefix(f"{repo_id}--")
        local.append(name)
    return local
