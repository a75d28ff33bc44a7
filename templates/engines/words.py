"""Pieces of text, each looked up whole."""

from __future__ import annotations

import re
from itertools import repeat
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from templates.engines.base import Row
from templates.engines.letters import _LetterEngine
from templates.engines.longest_match import _LongestMatch

_DROPPED = -1


class _LongestWord:
    """Longest match over characters, done over their bytes. Each byte that is no word gets a stand-in for an id."""

    def __init__(self, ids: dict[str, int], id_of_unmatched: int) -> None:
        pieces = {token_id: word.encode() for word, token_id in ids.items()}
        outcomes = list(range(max(pieces) + 1))
        for byte in range(256):
            if byte >= 0x80 or chr(byte) not in ids:
                pieces[len(outcomes)] = bytes([byte])
                continues_character = 0x80 <= byte < 0xC0
                outcomes.append(_DROPPED if continues_character else id_of_unmatched)
        self.matcher = _LongestMatch(pieces)
        self.outcome_of = np.array(outcomes, np.int32)

    def cut(self, texts: list[bytes]) -> list[Row]:
        rows = [self.outcome_of.take(np.asarray(row, np.intp)) for row in self.matcher.cut(texts)]
        return [row[row != _DROPPED] for row in rows]


class _Engine(_LetterEngine):
    """`split` says what the pieces are:

    "whitespace"   What stands between whitespace.
    "pattern"      The matches of `pattern`. Each stretch between two is unknown, unless `drops_unmatched`.
    "longest"      The longest word at each place. A character that starts none is unknown, unless `drops_unmatched`.
    """

    def __init__(
        self,
        backend: Tokenizer,
        ordinary_ids: list[range],
        *,
        split: str,
        pattern: str,
        drops_unmatched: bool,
        **settings: Any,
    ) -> None:
        super().__init__(backend, ordinary_ids, **settings)
        self.split = split
        self.pattern = re.compile(pattern)
        self.drops_unmatched = drops_unmatched
        self.ids: dict[str, int] = {}
        self.longest_word: _LongestWord | None = None

    def look_up(self, texts: list[bytes]) -> list[Row]:
        if not self.ids:
            self.ids = {word: token_id for token_id, word in self.spellings().items()}
        if self.split == "whitespace":
            return [self._ids_of(text.decode().split()) for text in texts]
        if self.split == "pattern":
            return [self._cut_by_pattern(text.decode()) for text in texts]
        if self.longest_word is None:
            self.longest_word = _LongestWord(self.ids, _DROPPED if self.drops_unmatched else self.unknown_id)
        return self.longest_word.cut(texts)

    def _ids_of(self, words: list[str]) -> list[int]:
        return list(map(self.ids.get, words, repeat(self.unknown_id)))

    def _cut_by_pattern(self, text: str) -> list[int]:
        words = self.pattern.findall(text)
        if self.drops_unmatched or len("".join(words)) == len(text):
            return self._ids_of(words)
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
