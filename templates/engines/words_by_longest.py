"""The longest word at each place. A character that starts none is unknown, unless `drops_unmatched`."""

from __future__ import annotations

from typing import Any

import numpy as np

from templates.engines.base import Row
from templates.engines.letters import _LetterEngine
from templates.engines.longest_match import _LongestMatch

_DROPPED = -1


class _Engine(_LetterEngine):
    """Words are matched as bytes. Each byte that is no word gets a stand-in for an id."""

    def __init__(self, *args: Any, drops_unmatched: bool, **settings: Any) -> None:
        super().__init__(*args, **settings)
        pieces = dict(self.token_bytes)
        outcomes = list(range(max(pieces) + 1))
        for byte in range(256):
            if byte >= 0x80 or chr(byte) not in self.ids:
                pieces[len(outcomes)] = bytes([byte])
                continues_character = 0x80 <= byte < 0xC0
                outcomes.append(_DROPPED if continues_character or drops_unmatched else self.unknown_id)
        self.matcher = _LongestMatch(pieces)
        self.outcome_of = np.array(outcomes, np.int32)

    def look_up(self, texts: list[bytes]) -> list[Row]:
        rows = [self.outcome_of.take(np.asarray(row, np.intp)) for row in self.matcher.cut(texts)]
        return [row[row != _DROPPED] for row in rows]
