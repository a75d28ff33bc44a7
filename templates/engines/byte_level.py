"""For engines whose tokens are byte strings, spelled as GPT-2 spells them."""

from __future__ import annotations

from itertools import accumulate

import numpy as np

from templates.core.byte_strings import _BYTE_OF_LETTER
from templates.engines.base import _BaseEngine

_LETTERS = "".join(_BYTE_OF_LETTER)  # That of each byte.


class _ByteLevelEngine(_BaseEngine):
    def bytes_of(self, spellings: list[str]) -> list[bytes]:
        """They are translated as one text, which is several times as fast."""
        byte_of_code = np.zeros(ord(max(_LETTERS)) + 1, np.uint8)
        byte_of_code[list(map(ord, _LETTERS))] = range(256)
        joined = byte_of_code.take(np.frombuffer("".join(spellings).encode("utf-16-le"), "<u2")).tobytes()
        ends = list(accumulate(map(len, spellings)))
        return [joined[start:end] for start, end in zip([0, *ends], ends)]
