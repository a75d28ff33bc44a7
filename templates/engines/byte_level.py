"""For engines whose tokens are byte strings, spelled as GPT-2 spells them."""

from __future__ import annotations

from templates.core.byte_strings import _RESPELLED

_BYTE_OF_CODE = {ord(letter): byte for byte, letter in _RESPELLED.items()}


def _bytes_of(spelling: str) -> bytes:
    return spelling.translate(_BYTE_OF_CODE).encode("latin-1")


def _spelling_of(data: bytes) -> str:
    return data.decode("latin-1").translate(_RESPELLED)
