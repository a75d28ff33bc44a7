"""For engines that split a text of characters into pieces, and look each piece up whole."""

from __future__ import annotations

from typing import Any

import numpy as np

from templates.accelerator.runs import _concatenated
from templates.engines.base import Row
from templates.engines.changing import _ChangingEngine

_ASCII = bytes(range(128))


def _code_points(text: str) -> np.ndarray:
    if text.isascii():
        return np.frombuffer(text.encode(), np.uint8)
    return np.frombuffer(text.encode("utf-32-le"), "<i4")


def _table_by_code_point(values: dict[int, int], *, default: int, dtype: type = np.int32) -> np.ndarray:
    """A table to read with `take(code_points, mode="clip")`. Its last entry stands for all higher code points."""
    table: np.ndarray = np.full(max(values, default=0) + 2, default, dtype)
    table[list(values)] = list(values.values())
    return table


class _LetterEngine(_ChangingEngine):
    """A piece that is no token has `unknown_id`. With `fuse_unknown`, a run of such pieces has one.

    `gap`, if there is one, is the character that dropped whitespace has become. No piece and no run crosses it.
    `changes` is for ASCII. What another character becomes is asked of the backend, when it is first met.
    """

    def __init__(self, *args: Any, unknown_id: int, fuse_unknown: bool, gap: str, **changes: Any) -> None:
        super().__init__(*args, **changes)
        self.ids = {word: token_id for token_id, word in self.spellings().items()}
        self.unknown_id = unknown_id
        self.fuse_unknown = fuse_unknown
        self.gap = gap
        self.normalizer = self.backend.normalizer

        # The arguments of `bytes.translate`, which can make the changes if no character becomes several bytes.
        outcomes = [self.changes.get(code, chr(code)).encode() for code in range(128)]
        self.dropped_bytes = bytes(code for code, outcome in enumerate(outcomes) if not outcome)
        self.changed_bytes = None
        if max(map(len, outcomes)) <= 1:
            self.changed_bytes = b"".join(outcome or b"?" for outcome in outcomes) + bytes(range(128, 256))

    def changed(self, text: bytes) -> bytes:
        if self.normalizer is None:
            return text
        others = set() if text.isascii() else set(text.translate(None, _ASCII).decode())
        for character in others:
            if ord(character) not in self.changes:
                self.changes[ord(character)] = self.normalizer.normalize_str(character)
        if self.changed_bytes and all(self.changes[ord(character)] == character for character in others):
            return text.translate(self.changed_bytes, self.dropped_bytes)
        return super().changed(text)

    def cut(self, texts: list[bytes]) -> list[Row]:
        texts = list(map(self.changed, texts))
        if not self.fuse_unknown:
            return self.look_up(texts)
        if not self.gap:
            return list(map(self.fused, self.look_up(texts)))
        parts_of_texts = [text.split(self.gap.encode()) for text in texts]
        rows = map(self.fused, self.look_up([part for parts in parts_of_texts for part in parts]))
        return [_concatenated([next(rows) for _ in parts]) for parts in parts_of_texts]

    def look_up(self, texts: list[bytes]) -> list[Row]:
        """The id of each piece of each text. The changes are made, and no unknowns are fused."""
        raise NotImplementedError

    def fused(self, row: Row) -> Row:
        if self.unknown_id < 0 or self.unknown_id not in row:
            return row
        ids = _concatenated([row])
        is_unknown = ids == self.unknown_id
        return ids[~(is_unknown & np.append(False, is_unknown[:-1]))]
