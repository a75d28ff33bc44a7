"""Looks at the arguments of the constructor and of each call before the rest of the class does."""

from __future__ import annotations

from typing import Any

from templates.kept.arguments import _without_fixed

_ENCODING_METHODS = ("__call__", "encode", "encode_plus", "batch_encode_plus", "tokenize")
_DECODING_METHODS = ("decode", "batch_decode", "convert_tokens_to_string")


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
    setattr(_KeptChecks, _name, _checked_method(_name))
