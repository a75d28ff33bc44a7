"""An argument that can no longer be set raises if it is given another value. It is never ignored."""

from __future__ import annotations

from typing import Any

import transformers

from templates.kept.arguments import _comparable
from templates.kept.stand_ins import FIXED_ARGUMENTS

_ENCODING_METHODS = ("__call__", "encode", "encode_plus", "batch_encode_plus", "tokenize")
_DECODING_METHODS = ("decode", "batch_decode", "convert_tokens_to_string")


def _without_fixed(arguments: dict[str, Any]) -> dict[str, Any]:
    if FIXED_ARGUMENTS.keys().isdisjoint(arguments):
        return arguments
    for name, fixed in FIXED_ARGUMENTS.items():
        if name in arguments and _comparable(arguments[name]) != _comparable(fixed):
            raise ValueError(f"{name} is always {fixed!r} in this tokenizer, and cannot be {arguments[name]!r}.")
    return {name: value for name, value in arguments.items() if name not in FIXED_ARGUMENTS}


class _KeptChecks:
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **_without_fixed(kwargs))

    def _answer(self, method: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        return getattr(super(), method)(*args, **kwargs)


def _checked_method(name: str) -> Any:
    def method(self: Any, *args: Any, **kwargs: Any) -> Any:
        return self._answer(name, args, _without_fixed(kwargs))

    method.__name__ = method.__qualname__ = name
    return method


for _name in (*_ENCODING_METHODS, *_DECODING_METHODS):
    if hasattr(transformers.PreTrainedTokenizerFast, _name):  # transformers 5 has no `encode_plus`.
        setattr(_KeptChecks, _name, _checked_method(_name))
