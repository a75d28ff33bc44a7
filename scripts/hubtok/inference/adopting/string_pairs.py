"""Finds the strings that stand side by side in a tokenizer's code. One may be replaced by the other."""

import ast
import warnings
from collections.abc import Iterator
from pathlib import Path

_MOST_PAIRS = 2000


def string_pairs(files: list[Path]) -> list[tuple[str, str]]:
    """In the order of the code, which is most often the order in which they apply. Nothing is run."""
    pairs = [pair for path in files for pair in _Pairs(_parsed(path)).in_order()]
    return list(dict.fromkeys(pairs))[:_MOST_PAIRS]


def _parsed(path: Path) -> ast.Module:
    """A file that this Python cannot read has none."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(path.read_bytes())
    except (SyntaxError, ValueError, RecursionError):
        return ast.Module([], [])


class _Pairs:
    def __init__(self, module: ast.Module) -> None:
        self.module = module
        self.constants: dict[str, str] = {}
        """The strings and compiled patterns that have a name."""
        for node in ast.walk(module):
            if isinstance(node, ast.Assign) and (value := self._string(node.value)) is not None:
                self.constants[_last_name(node.targets[0])] = value

    def in_order(self) -> Iterator[tuple[str, str]]:
        neighbours = [pair for node in ast.walk(self.module) for pair in _neighbours(node)]
        for first, second in sorted(neighbours, key=lambda pair: (pair[1].lineno, pair[1].col_offset)):
            old, new = self._string(first), self._string(second)
            if old is not None and new is not None and not has_surrogate(old + new):
                yield old, new

    def _string(self, node: ast.expr) -> str | None:
        match node:
            case ast.Constant(value=str(value)):
                return value
            case ast.Call(func=ast.Attribute(attr="compile"), args=[pattern]):
                return self._string(pattern)
            case ast.Name() | ast.Attribute():
                return self.constants.get(_last_name(node))
        return None


def _neighbours(node: ast.AST) -> list[tuple[ast.expr, ast.expr]]:
    match node:
        case ast.Call(func=ast.Attribute(attr="replace"), args=[old, new]):
            return [(old, new)]
        case ast.Call(func=ast.Attribute(attr="sub"), args=[pattern, new, _]):
            return [(pattern, new)]
        case ast.Call(func=ast.Attribute(attr="sub", value=pattern), args=[new, _]):
            return [(pattern, new)]
        case ast.Tuple(elts=[old, new]):
            return [(old, new)]
        case ast.Dict(keys=keys, values=values):
            return [(key, value) for key, value in zip(keys, values, strict=True) if key is not None]
    return []


def _last_name(node: ast.expr) -> str:
    """`SPACES` and `self.SPACES` are taken for the same."""
    return ast.unparse(node).rpartition(".")[2]


def has_surrogate(text: str) -> bool:
    return any("\ud800" <= char <= "\udfff" for char in text)
