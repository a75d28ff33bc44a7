"""Any answer of a tokenizer as plain data, which is equal in two processes if the answers mean the same."""

from __future__ import annotations

import dataclasses
import os
import re
from collections.abc import Iterator, Mapping, Set, ValuesView
from enum import Enum
from itertools import islice
from typing import Any

_STAGED_FOLDER = re.compile(r"^.*[/\\]hubtok-\w+[/\\]tokenizer\b")
_DEEPEST = 12
_MOST_ITEMS_OF_AN_ITERATOR = 1_000_000


class _Named(str):
    """Stands for an object, and is shown without quotes."""

    def __repr__(self) -> str:
        return str(self)


def plain(value: Any, tok: Any, depth: int = 0) -> Any:
    """Lists, dicts and scalars. A tuple counts as a list. An object that holds no data is its class's name."""

    def inner(item: Any) -> Any:
        return plain(item, tok, depth + 1)

    if isinstance(value, Enum):
        return inner(value.value)
    if value is None or isinstance(value, (bool, int, bytes)):
        return value
    if isinstance(value, (str, os.PathLike)):
        return _without_folder(str(value), tok)
    if value is tok or depth > _DEEPEST:
        return _Named("...")
    if hasattr(value, "tolist") and not isinstance(value, type):
        is_scalar = getattr(value, "ndim", 1) == 0
        return value.tolist() if is_scalar else _Named(f"array({inner(value.tolist())!r})")
    if isinstance(value, float):
        return value
    if isinstance(value, Mapping):
        return {_Named(key): inner(item) for key, item in sorted(_by_spelling(value, inner).items())}
    if isinstance(value, Set):
        return _Named("{" + ", ".join(sorted(repr(inner(item)) for item in value)) + "}")
    if isinstance(value, (list, tuple, range, bytearray, ValuesView, Iterator)):
        return [inner(item) for item in islice(value, _MOST_ITEMS_OF_AN_ITERATOR)]
    return _of_object(value, inner)


def _by_spelling(mapping: Mapping[Any, Any], inner: Any) -> dict[str, Any]:
    return {repr(inner(key)): item for key, item in mapping.items()}


def _without_folder(text: str, tok: Any) -> str:
    """Each side is loaded from a temporary folder of its own."""
    folder = getattr(tok, "name_or_path", "")  # A class with a from_pretrained of its own may have none.
    return text.replace(folder, "<folder>") if folder else _STAGED_FOLDER.sub("<folder>", text)


def _of_object(value: Any, inner: Any) -> Any:
    name = type(value).__name__
    if name == "AddedToken":
        return str(value)
    if isinstance(value, re.Pattern):
        return _Named(repr(value.pattern))
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return _Named(f"{name}({inner(fields)!r})")
    return _Named("a method" if callable(value) else f"a {name}")
