"""The values of arguments, and the parameters that take them."""

from __future__ import annotations

import inspect
from typing import Any

from transformers import AddedToken


def _argument_value(written: Any, folder: str) -> Any:
    """A fresh copy of a value in the settings. A table with a `__type` stands for what has no literal."""
    if isinstance(written, (list, tuple)):
        return type(written)(_argument_value(item, folder) for item in written)
    if not isinstance(written, dict):
        return written
    if written.get("__type") == "Folder":
        return folder
    if written.get("__type") == "AddedToken":
        return AddedToken(**{key: value for key, value in written.items() if key != "__type"})
    return {key: _argument_value(item, folder) for key, item in written.items()}


def _comparable(value: Any) -> Any:
    """A value without what loading may change: a token is its text, and any collection is a list."""
    if isinstance(value, AddedToken):
        return value.content
    if isinstance(value, dict) and value.get("__type") == "AddedToken":
        return value["content"]
    if isinstance(value, dict):
        return {key: _comparable(item) for key, item in value.items()}
    if isinstance(value, (set, frozenset)):
        return sorted(value, key=repr)
    if isinstance(value, (list, tuple)):
        return [_comparable(item) for item in value]
    return value


def _parameters_of(method: Any) -> tuple[list[str], bool]:
    """The names of a method's parameters, and whether it takes any other name too."""
    parameters = inspect.signature(method).parameters.values()
    names = [each.name for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    return names, any(each.kind == each.VAR_KEYWORD for each in parameters)


def _accepts(method: Any, name: str) -> bool:
    names, takes_any = _parameters_of(method)
    return takes_any or name in names


def _accepted_by(method: Any, arguments: dict[str, Any]) -> dict[str, Any]:
    names, takes_any = _parameters_of(method)
    return {name: value for name, value in arguments.items() if takes_any or name in names}
