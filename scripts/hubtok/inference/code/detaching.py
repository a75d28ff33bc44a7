"""From the original's modules to one kept file, with the packages and data files that it needs."""

import ast
import sys
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hubtok.hub.repo.tree import Tree
from hubtok.inference.code.library import Defined, Library
from hubtok.inference.code.modules import Imported, Module, is_of_transformers
from hubtok.inference.code.scopes import Function, ImportStatement, in_own_scope
from hubtok.inference.code.selecting import LOADING, PLUMBING, Selection
from hubtok.inference.code.writing import kept_source

_OLDEST_PYTHON = (3, 9)
LONGEST_ARGUMENTS = 4000  # In characters. More is a vocabulary, which is better left in its file.


@dataclass
class Origins:
    """What the running original tells of itself. See observing/child/origins.py."""

    classes: list[list[str]]
    """The module and name of its class and of each base, up to transformers' PreTrainedTokenizer."""
    names: list[str]
    """Its methods and attributes, inherited ones too."""
    properties: list[str]
    """The public ones that transformers does not have."""
    base_names: list[str]
    transformers: str
    """The folder of that package."""
    search_path: list[str]
    imported: list[str]
    added_tokens: list[dict[str, Any]]
    keyword_defaults: dict[str, Any]
    """Those of the keywords of its own `encode`, `decode` and so on."""
    files: dict[str, str]
    """The constructor's arguments that are files of the repo."""
    arguments: dict[str, Any]
    objects: list[str]
    """The arguments that are neither files nor data."""


@dataclass
class Detached:
    source: str
    class_name: str
    parameters: set[str]
    """Those that its constructors name."""
    required_modules: set[str]
    """The other packages' modules that are imported with the file."""
    optional_modules: set[str]
    """Those that a function or a `try` imports."""
    strings: set[str]
    """Its string literals. Some may name data files."""
    has_loader: bool
    """Whether its own `from_pretrained` is kept, and builds it."""
    obstacles: list[str]
    """Each names a line that a person must mend."""
    notes: list[str]


class NoSource(Exception):
    """The class has no source that could be kept."""


def detach(
    repo: Tree,
    origins: Origins,
    version: str,
    *,
    is_fast: bool = False,
    keep: Collection[str] = (),
    drop: Collection[str] = (),
) -> Detached:
    """`version` is the transformers that the original ran on. `keep` and `drop` name members of its class."""
    stock_bases = {name: module for module, name in origins.classes if is_of_transformers(module)}
    library = Library(repo, Path(origins.transformers), stock_bases, is_fast, origins.search_path)
    classes = _classes(library, origins)
    has_loader = not is_fast and _needs_its_loader(classes, origins)
    plumbing = PLUMBING - LOADING if has_loader else PLUMBING
    selection = Selection(library, classes, {*origins.base_names, *keep}, drop, plumbing)
    selection.complete()
    source = kept_source(selection, version)

    required, optional = _imported_packages(selection)
    nodes = [node for module in list(selection.statements) for node in selection.kept_nodes(module)]
    members = [member for member in _members(classes) if member not in selection.left_out]
    constructors = [each for each in members if isinstance(each, Function) and each.name == "__init__"]
    return Detached(
        source=source,
        class_name=selection.classes[0].name,
        parameters={each.arg for init in constructors for each in [*init.args.args[1:], *init.args.kwonlyargs]},
        required_modules=required,
        optional_modules=optional,
        strings={node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)},
        has_loader=has_loader,
        obstacles=list(dict.fromkeys(selection.obstacles)),
        notes=list(_newer_syntax(source)),
    )


def _imported_packages(selection: Selection) -> tuple[set[str], set[str]]:
    """Those that are imported with the file, and the others."""
    required = {symbol.package for symbol in selection.symbols if isinstance(symbol, Imported)}
    optional: set[str] = set()
    for module in list(selection.statements):
        for node in selection.kept_nodes(module):
            if isinstance(node, ImportStatement):
                packages = required if node in module.tree.body else optional
                packages.update(imported.package for _, imported in module.imports_in(node))
    always_there = {*sys.stdlib_module_names, "transformers"}
    return required - always_there, optional - required - always_there


def _members(classes: list[Defined]) -> Iterator[ast.stmt]:
    """Those of the tokenizer's class and its bases, kept or not."""
    for module, name in classes:
        for statement in module.definitions[name]:
            if isinstance(statement, ast.ClassDef):
                yield from statement.body


def _classes(library: Library, origins: Origins) -> list[Defined]:
    """A fast class's stock bases are not kept: its backend does their work."""
    classes = []
    for module_name, name in origins.classes:
        if is_of_transformers(module_name) and library.is_fast:
            continue
        module = _module_named(library, module_name)
        if module is not None and name in module.definitions:
            classes.append(Defined(module, name))
        elif not classes:
            raise NoSource(f"The class {name} is not defined at the top level of a file, so its code cannot be kept.")
    if not classes:
        raise NoSource("The tokenizer is one of transformers' fast classes, and has no code of its own to keep.")
    return classes


def _module_named(library: Library, name: str) -> Module | None:
    """transformers loads a repo's module into a package whose name differs from version to version."""
    if is_of_transformers(name):
        return library.module(name)
    parts = name.split(".")
    return next(filter(None, (library.module(".".join(parts[start:])) for start in range(len(parts)))), None)


def _needs_its_loader(classes: list[Defined], origins: Origins) -> bool:
    """Whether its `from_pretrained` does more than hand the constructor a few values, which a spec can hold."""
    own_classes = [each for each in classes if not each.module.is_borrowed]
    loaders = [each for each in _members(own_classes) if isinstance(each, Function) and each.name == "from_pretrained"]
    if not loaders:
        return False
    returned = [node.value for node in in_own_scope(loaders[0].body) if isinstance(node, ast.Return)]
    builds_at_once = all(isinstance(value, ast.Call) and _is_construction(value, classes) for value in returned)
    return not builds_at_once or bool(origins.objects) or len(repr(origins.arguments)) > LONGEST_ARGUMENTS


def _is_construction(call: ast.Call, classes: list[Defined]) -> bool:
    callee = ast.unparse(call.func)
    return callee in ("cls", *(each.name for each in classes)) or callee.startswith("super(")


def _newer_syntax(source: str) -> Iterator[str]:
    try:
        ast.parse(source, feature_version=_OLDEST_PYTHON)
    except SyntaxError as error:
        yield f"Like the original, the kept code does not run on Python 3.9: {error.msg} (near line {error.lineno})."
