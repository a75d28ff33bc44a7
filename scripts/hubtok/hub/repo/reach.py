"""The code that the `auto_map` of either config can reach."""

import posixpath
from dataclasses import dataclass
from typing import Any

from hubtok.hub.repo.auto_map import AUTO_TOKENIZER, auto_map, references
from hubtok.hub.repo.imports import with_imports
from hubtok.hub.repo.names import MODEL_CONFIG, TOKENIZER_CONFIG
from hubtok.hub.repo.tree import Tree


@dataclass(frozen=True)
class Reached:
    """A module that an `auto_map` entry names or imports. One in another repo is written org/name--module.py."""

    file: str
    config: str
    entry: str
    loads_with_tokenizer: bool


def model_configs(tree: Tree) -> list[str]:
    """config.json, and the files that it tells some versions of transformers to read in its place."""
    names = [MODEL_CONFIG]
    config = tree.table(MODEL_CONFIG) or {}
    others = config.get("configuration_files")
    if isinstance(others, list | dict):
        names += [posixpath.normpath(name) for name in others if isinstance(name, str)]
    return [name for name in names if name in tree]


def reachable(tree: Tree) -> list[Reached]:
    """Each module once; if any route to it is taken by loading the tokenizer, that is the one given."""
    found: dict[str, Reached] = {}
    for config in (TOKENIZER_CONFIG, *model_configs(tree)):
        for entry, classes in auto_map(tree.table(config)).items():
            is_loaded = _loads_with_tokenizer(config, entry)
            for file in _files_of(tree, classes):
                if file not in found or (is_loaded and not found[file].loads_with_tokenizer):
                    found[file] = Reached(file, config, entry, is_loaded)
    return list(found.values())


def _loads_with_tokenizer(config: str, entry: str) -> bool:
    if config == TOKENIZER_CONFIG:
        return entry == AUTO_TOKENIZER
    # From transformers 5, AutoTokenizer loads the model's config first, with the same trust_remote_code.
    return entry == "AutoConfig"


def _files_of(tree: Tree, classes: Any) -> list[str]:
    named = references(classes)
    elsewhere = [f"{each.repo_id}--{each.file}" for each in named if each.repo_id]
    here = [each.file for each in named if not each.repo_id]
    return [*elsewhere, *with_imports(tree, here)]
