"""One token for each byte of UTF-8."""

from __future__ import annotations

from typing import Any

import numpy as np

from templates.engines.base import Row
from templates.engines.changing import _ChangingEngine

_HIGHEST_UTF8_BYTE = 0xF4


class _Engine(_ChangingEngine):
    """A byte's id is its value plus `first_id`: with `first_id` 4, "hi" is [108, 109]."""

    def __init__(self, *args: Any, first_id: int, **changes: Any) -> None:
        super().__init__(*args, **changes)
        self.first_id = first_id
        # A table for bytes.translate. It is used only if no byte of UTF-8 has an id that wraps around.
        self.id_of_byte = bytes((byte + first_id) % 256 for byte in range(256))

    def cut(self, texts: list[bytes]) -> list[Row]:
        if self.changes:
            texts = list(map(self.changed, texts))
        if self.first_id == 0:
            return list(texts)
        if self.first_id + _HIGHEST_UTF8_BYTE < 256:
            return [text.translate(self.id_of_byte) for text in texts]
        return [np.frombuffer(text, np.uint8).astype(np.int32) + self.first_id for text in texts]

    def bytes_of(self, spellings: list[str]) -> list[bytes]:
        return [bytes([byte]) for byte in range(256)]
