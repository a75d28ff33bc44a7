"""Vouches for a module that another release wrote: known code by its hash, and around that nothing that can run."""

import ast
import io
import re
import tokenize
from contextlib import suppress
from typing import NamedTuple

from hubtok.hub.auditing.releases import digests_of, releases
from hubtok.rendering.imports import imports_of
from hubtok.rendering.parts import MARKER, part_digest

_FUTURE_IMPORT = "from __future__ import annotations"
_NODES_OF_A_TYPE = (ast.Name, ast.Subscript, ast.Tuple, ast.Constant, ast.BinOp, ast.BitOr, ast.Load)


class _Module(NamedTuple):
    head: list[ast.stmt]
    """The imports and the settings."""
    sections: list[str]
    """What claims to be hubtok's code."""
    own_code: list[ast.stmt]
    """The maintainer's."""
    tokenizer_class: ast.stmt


def is_vouched_for(published: bytes, rendered: bytes) -> bool:
    """`rendered` is what this version makes of the same spec. The own code and the class's name must be those of it."""
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        theirs = _parts(published)
        ours = _parts(rendered)
        digests = set(map(part_digest, theirs.sections))
        for release in releases().values():
            if digests and digests <= digests_of(release):
                return (
                    _head_is_inert(theirs.head, ours.head, {*release["imports"], *_imports(ours.head)})
                    and list(map(ast.dump, theirs.own_code)) == list(map(ast.dump, ours.own_code))
                    and _class_only_joins(theirs, ours)
                )
    return False


def _parts(data: bytes) -> _Module:
    """Raises ValueError or SyntaxError. Each part is a program by itself, so none can swallow or extend another."""
    encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
    if encoding != "utf-8":
        raise ValueError("Python would read other characters than those that are checked")
    text = data.decode().replace("\r\n", "\n")
    if "\r" in text:
        raise ValueError("Python would end a line, such as a marker, where this check does not")
    head, *rest = MARKER.split(text)
    settings = ast.parse(head).body
    sections = []
    from_the_spec = []
    for name, source in zip(rest[::2], rest[1::2], strict=True):
        if ":" in name or name == "runtime":  # As "core: loading". 0.2.0 had one "runtime".
            sections.append(source)
        elif name.startswith("settings"):
            settings += ast.parse(source).body
        else:
            from_the_spec += ast.parse(source).body
    *own_code, tokenizer_class = from_the_spec
    return _Module(settings, sections, own_code, tokenizer_class)


def _imports(statements: list[ast.stmt]) -> set[str]:
    nodes = [node for node in statements if isinstance(node, ast.Import | ast.ImportFrom)]
    return {f"{each.module}:{each.name}:{each.alias}" for node in nodes for each in imports_of(node)}


def _head_is_inert(head: list[ast.stmt], our_head: list[ast.stmt], known_imports: set[str]) -> bool:
    if _FUTURE_IMPORT not in map(ast.unparse, head[:2]) or not _imports(head) <= known_imports:
        return False
    if any(isinstance(node, ast.ImportFrom) and node.level for node in head):
        return False
    others = [node for node in head if not isinstance(node, ast.Import | ast.ImportFrom) and not _is_docstring(node)]
    settings = _settings(others)
    has_only_settings = len(settings) == len(others)
    return has_only_settings and _files_named_in(settings) <= _files_named_in(_settings(our_head))


def _files_named_in(settings: dict[str, object]) -> set[str]:
    """The files that a module with these settings reads and writes. 0.2.0 named one, as EXPORT."""
    names = [settings.get("EXPORT")]
    for files in (settings.get("FILES", {}), settings.get("KEPT_FILES", {})):
        if not isinstance(files, dict):
            raise ValueError("the files are no table")
        names += files.values()
    return {repr(name) for name in names if name is not None}


def _settings(statements: list[ast.stmt]) -> dict[str, object]:
    """The statements that give a literal to a name in capitals, or to `__all__`. Raises ValueError on other values."""
    settings: dict[str, object] = {}
    for statement in statements:
        match statement:
            case ast.Assign(targets=[ast.Name(id="__all__")], value=value):
                settings["__all__"] = ast.literal_eval(value)
            case ast.AnnAssign(target=ast.Name(id=name), annotation=annotation, value=ast.expr() as value):
                is_plain_type = all(isinstance(node, _NODES_OF_A_TYPE) for node in ast.walk(annotation))
                if is_plain_type and re.fullmatch("[A-Z][A-Z0-9_]*", name):
                    settings[name] = ast.literal_eval(value)
    return settings


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _class_only_joins(theirs: _Module, ours: _Module) -> bool:
    """Whether it has our name and no code, and as bases the maintainer's classes and those of vouched sections."""
    match theirs.tokenizer_class, ours.tokenizer_class:
        case ast.ClassDef(keywords=[], decorator_list=[]) as their_class, ast.ClassDef() as our_class:
            return (
                their_class.name == our_class.name
                and all(map(_is_docstring, their_class.body))
                and _foreign_bases(their_class, theirs.sections) == _foreign_bases(our_class, ours.sections)
            )
    return False


def _foreign_bases(tokenizer_class: ast.ClassDef, sections: list[str]) -> list[str]:
    statements = [statement for source in sections for statement in ast.parse(source).body]
    mixins = {statement.name for statement in statements if isinstance(statement, ast.ClassDef)}
    return [base for base in map(ast.unparse, tokenizer_class.bases) if base not in mixins]
