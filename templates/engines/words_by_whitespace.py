"""What stands between whitespace is looked up whole."""

from __future__ import annotations

from itertools import repeat

from templates.engines.base import Row
from templates.engines.letters import _LetterEngine


class _Engine(_LetterEngine):
    def look_up(self, texts: list[bytes]) -> list[Row]:
        return [list(map(self.ids.get, text.decode().split(), repeat(self.unknown_id))) for text in texts]
