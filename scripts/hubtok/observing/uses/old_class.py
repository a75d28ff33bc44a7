"""The tokenizer classes that a repo loads by their own names, whatever its config tells AutoTokenizer.

Such a class reads the new tokenizer_config.json after a push, and must find there what it found before.
"""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from hubtok.hub.repo.names import TOKENIZER_CONFIG
from hubtok.hub.repo.tree import Tree
from hubtok.observing.child.keywords import STOCK_ARGUMENTS, keywords_taken
from hubtok.observing.uses.recognising import Identity, last_name, tokenizer_classes
from hubtok.observing.uses.sources import Place, Source, sources_of

_NAME_OF_A_FILE = re.compile(r"\w*_file")


@dataclass(frozen=True)
class OldClass:
    """`file` is None for a class of transformers. `place` is where the repo first imports it."""

    name: str
    file: str | None
    place: Place
    keys: dict[str, Any]
    """The keys of the config that its own code reads, where they do not have their defaults."""


def keys_of_old_class(tree: Tree) -> dict[str, Any]:
    """The keys that a new tokenizer_config.json must keep, with their values."""
    return {key: value for old in old_classes(tree) for key, value in old.keys.items()}


def places_that_name_old_class(tree: Tree) -> list[Place]:
    """Where it is imported or constructed. Those lines go on using it, whatever AutoTokenizer loads."""
    sources = sources_of(tree)
    identity = Identity.of(tree, sources)
    places = [old.place for old in old_classes(tree)]
    for source in sources:
        for node, block in source.nodes() if source.file not in identity.modules else ():
            if isinstance(node, ast.Call) and last_name(node.func) in identity.classes:
                places.append(Place(source.file, node.lineno, block.cell))
    return places


def old_classes(tree: Tree) -> list[OldClass]:
    sources = sources_of(tree)
    classes = tokenizer_classes(sources)
    defining_files = {file for definitions in classes.values() for file, _ in definitions}
    imported: dict[str, Place] = {}
    for source in sources:
        if source.file not in defining_files:
            for name, place in _imported_names(source):
                imported.setdefault(name, place)

    config = tree.loose_table(TOKENIZER_CONFIG)
    found = []
    for name in sorted(imported.keys() & classes.keys()):
        file = min((file for file, _ in classes[name]), key=lambda file: file.count("/"))
        found.append(OldClass(name, file, imported[name], _keys_read(name, classes, config)))
    stock = str(config.get("tokenizer_class"))
    if stock in imported and stock not in classes and not stock.startswith("PreTrainedTokenizer"):
        found.append(OldClass(stock, None, imported[stock], {}))
    return found


def _imported_names(source: Source) -> Iterator[tuple[str, Place]]:
    """By `from module import Name`, `module.Name`, `Name.from_pretrained`, or a processor's `tokenizer_class`."""
    for node, block in source.nodes():
        if isinstance(node, ast.ImportFrom):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.Attribute):
            names = [node.attr, last_name(node.value)]
        elif isinstance(node, ast.Assign) and last_name(node.targets[0]) == "tokenizer_class":
            names = [str(each.value) for each in ast.walk(node.value) if isinstance(each, ast.Constant)]
        else:
            continue
        for name in names:
            yield name, Place(source.file, node.lineno, block.cell)


def _keys_read(name: str, classes: dict[str, list[tuple[str, ast.ClassDef]]], config: dict[str, Any]) -> dict[str, Any]:
    lineage = [name]
    defaults: dict[str, Any] = {}
    for each in lineage:  # The list grows while it is read.
        for _, definition in classes[each]:
            lineage += [base for base in map(last_name, definition.bases) if base in classes and base not in lineage]
            for method in definition.body:
                if isinstance(method, ast.FunctionDef):
                    defaults = keywords_taken(method, with_parameters=method.name == "__init__") | defaults
    own = [key for key in defaults if key not in STOCK_ARGUMENTS and not _NAME_OF_A_FILE.fullmatch(key)]
    return {key: config[key] for key in own if key in config and config[key] != defaults[key]}
