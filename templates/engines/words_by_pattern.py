"""Each match of a pattern is looked up whole."""

from __future__ import annotations

import re
from itertools import repeat
from typing import Any

from templates.engines.base import Row
from templates.engines.letters import _LetterEngine


class _Engine(_LetterEngine):
    """Each stretch between two matches is unknown, unless `drops_unmatched`."""

    def __init__(self, *args: Any, pattern: str, drops_unmatched: bool, **settings: Any) -> None:
        super().__init__(*args, **settings)
        self.pattern = re.compile(pattern)
        self.drops_unmatched = drops_unmatched

    def look_up(self, texts: list[bytes]) -> list[Row]:
        return [self._ids_of(text.decode()) for text in texts]

    def _ids_of(self, text: str) -> list[int]:
        words = self.pattern.findall(text)
        if self.drops_unmatched or len("".join(words)) == len(text):
            return list(map(self.ids.get, words, repeat(self.unknown_id)))
        ids = []
        last_end = 0
        for match in self.pattern.finditer(text):
            if match.start() > last_end:
                ids.append(self.unknown_id)
            ids.append(self.ids.get(match[0], self.unknown_id))
            last_end = match.end()
        if last_end < len(text):
            ids.append(self.unknown_id)
        return ids
