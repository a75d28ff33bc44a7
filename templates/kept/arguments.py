"""The values of arguments. One that can no longer be set raises if it is given another value: it is never ignored."""

from __future__ import annotations

from typing import Any

from transformers import AddedToken

from templates.kept.stand_ins import FIXED_ARGUMENTS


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


def _without_fixed(arguments: dict[str, Any]) -> dict[str, Any]:
    if FIXED_ARGUMENTS.keys().isdisjoint(arguments):
        return arguments
    for name, fixed in FIXED_ARGUMENTS.items():
        if name in arguments and _comparable(arguments[name]) != _comparable(fixed):
            raise ValueError(f"{name} is always {fixed!r} in this tokenizer, and cannot be {arguments[name]!r}.")
    return {name: value for name, value in arguments.items() if name not in FIXED_ARGUMENTS}
