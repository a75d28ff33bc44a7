"""One token for each character of an alphabet."""

from __future__ import annotations

from typing import Any

import numpy as np

from templates.engines.base import Row
from templates.engines.letters import _code_points, _LetterEngine, _table_by_code_point


class _Engine(_LetterEngine):
    """Each character is changed, and then has its own id or `unknown_id`."""

    def __init__(self, *args: Any, **settings: Any) -> None:
        super().__init__(*args, **settings)
        ids = {ord(letter): token_id for letter, token_id in self.ids.items() if len(letter) == 1}
        self.gap_id = max([self.unknown_id, *ids.values()]) + 1  # It keeps runs of unknowns apart, and is then removed.
        if self.gap:
            ids[ord(self.gap)] = self.gap_id
        self.ids_fit_bytes = self.gap_id < 256
        id_type = np.uint8 if self.ids_fit_bytes else np.int32
        self.id_of = _table_by_code_point(ids, default=self.unknown_id, dtype=id_type)

        # For ASCII, one `bytes.translate` can both change the characters and give their ids.
        self.id_of_ascii = None
        if self.ids_fit_bytes and self.changed_bytes is not None:
            self.id_of_ascii = self.id_of.take(list(self.changed_bytes), mode="clip").tobytes()

    def cut(self, texts: list[bytes]) -> list[Row]:
        rows: list[Row]
        if self.id_of_ascii and all(map(bytes.isascii, texts)):
            rows = [text.translate(self.id_of_ascii, self.dropped_bytes) for text in texts]
        else:
            rows = list(map(self._ids_of, texts))
        if self.fuse_unknown:
            return list(map(self._fused_without_gaps, rows))
        return rows

    def _ids_of(self, text: bytes) -> Row:
        if self.id_of_ascii and text.isascii():
            return text.translate(self.id_of_ascii, self.dropped_bytes)
        ids = self.id_of.take(_code_points(self.changed(text).decode()), mode="clip")
        return ids.tobytes() if self.ids_fit_bytes else ids  # A list is made from bytes three times as fast.

    def _fused_without_gaps(self, row: Row) -> Row:
        row = self.fused(row)
        if isinstance(row, bytes):
            return row.replace(bytes([self.gap_id]), b"")
        ids = np.asarray(row)
        return ids[ids != self.gap_id]
