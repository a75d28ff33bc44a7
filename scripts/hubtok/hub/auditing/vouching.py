"""Vouches for a module that another release wrote: known code by its hash, and around that nothing that can run."""

import ast
import io
import re
import tokenize
from contextlib import suppress
from typing import NamedTuple

from hubtok.hub.auditing.releases import releases
from hubtok.rendering.imports import imports_of
from hubtok.rendering.parts import part_digest

_MARKER = re.compile(r"^# --- (?:engine: \w+|runtime|this tokenizer) ---$", re.MULTILINE)
_FUTURE_IMPORT = "from __future__ import annotations"
_NODES_OF_A_TYPE = (ast.Name, ast.Subscript, ast.Tuple, ast.Constant, ast.BinOp, ast.BitOr, ast.Load)


class _Module(NamedTuple):
    head: list[ast.stmt]
    engine: str
    runtime: str
    tail: list[ast.stmt]


def is_vouched_for(published: bytes, rendered: bytes) -> bool:
    """`rendered` is what this version makes of the same spec. The extras and the class's name must be those of it."""
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        theirs = _parts(published)
        ours = _parts(rendered)
        runtime_digest = part_digest(theirs.runtime)
        engine_digest = part_digest(theirs.engine)
        for release in releases().values():
            if release["runtime"] == runtime_digest and engine_digest in release["engines"].values():
                known_imports = {*release["imports"], *_imports(ours.head)}
                return _head_is_inert(theirs.head, ours.head, known_imports) and _same_code(theirs.tail, ours.tail)
    return False


def _parts(data: bytes) -> _Module:
    """Raises ValueError or SyntaxError. Each part is a program by itself, so none can swallow or extend another."""
    encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
    if encoding != "utf-8":
        raise ValueError("Python would read other characters than those that are checked")
    head, engine, runtime, tail = _MARKER.split(data.decode().replace("\r\n", "\n"), maxsplit=3)
    return _Module(ast.parse(head).body, engine, runtime, ast.parse(tail).body)


def _imports(statements: list[ast.stmt]) -> set[str]:
    nodes = [node for node in statements if isinstance(node, ast.Import | ast.ImportFrom)]
    return {f"{each.module}:{each.name or ''}:{each.alias or ''}" for node in nodes for each in imports_of(node)}


def _head_is_inert(head: list[ast.stmt], our_head: list[ast.stmt], known_imports: set[str]) -> bool:
    if _FUTURE_IMPORT not in map(ast.unparse, head[:2]) or not _imports(head) <= known_imports:
        return False
    if any(isinstance(node, ast.ImportFrom) and node.level for node in head):
        return False
    others = [node for node in head if not isinstance(node, ast.Import | ast.ImportFrom) and not _is_docstring(node)]
    settings = _settings(others)
    our_settings = _settings(our_head)
    has_only_settings = len(settings) == len(others)
    writes_only_its_own_file = settings.get("EXPORT") == our_settings.get("EXPORT")
    return has_only_settings and writes_only_its_own_file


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


def _same_code(tail: list[ast.stmt], our_tail: list[ast.stmt]) -> bool:
    """The last statement is the named class, whose docstring may differ."""
    for statements in (tail, our_tail):
        if statements and isinstance(statements[-1], ast.ClassDef):
            statements[-1].body = [node for node in statements[-1].body if not _is_docstring(node)]
    return list(map(ast.dump, tail)) == list(map(ast.dump, our_tail))
