"""Faster decoding for longer tokens: numpy copies the bytes of many rows at once, out of one array of all pieces."""

from __future__ import annotations

from array import array

import numpy as np

from templates.accelerator.decoder import _Decoder, _DirectDecoding

_FEWEST_IDS_FOR_NUMPY = 500
_IDS_AT_ONCE = 5000  # The arrays of this many ids stay in the processor's cache.


class _GatheringDecoder(_Decoder):
    def __init__(self, piece_of_id: dict[int, bytes]) -> None:
        super().__init__(piece_of_id)
        self.all_bytes = np.frombuffer(b"".join(self.pieces), np.uint8)
        self.size_of = np.array([*map(len, self.pieces), 0])  # The last entry is for all higher ids.
        self.start_of = self.size_of.cumsum() - self.size_of

    def join(self, rows: list[list[int]]) -> list[bytes]:
        id_count = sum(map(len, rows))
        if id_count < _FEWEST_IDS_FOR_NUMPY:
            return super().join(rows)
        joined = []
        rows_at_once = _IDS_AT_ONCE * len(rows) // id_count + 1
        for first in range(0, len(rows), rows_at_once):
            joined += self._gather(rows[first : first + rows_at_once])
        return joined

    def _gather(self, rows: list[list[int]]) -> list[bytes]:
        # The ids start with one that stands for nothing, so that even an empty first row has a last id.
        all_ids = array("I", [len(self.pieces)])
        last_places = []
        try:
            for row in rows:
                all_ids.fromlist(row)
                last_places.append(len(all_ids) - 1)
        except OverflowError:  # An id is negative or huge.
            return super().join(rows)
        ids = np.frombuffer(all_ids, np.uintc).astype(np.intp)

        sizes = self.size_of.take(ids, mode="clip")
        ends = sizes.cumsum()
        # Each byte of the result is copied from `all_bytes`, at its own place plus the shift of its piece.
        shifts = self.start_of.take(ids, mode="clip") - (ends - sizes)
        sources = shifts.repeat(sizes)
        sources += np.arange(len(sources))
        joined = self.all_bytes.take(sources, mode="wrap").tobytes()  # With a mode, numpy checks less.

        bounds = [0, *ends.take(last_places).tolist()]
        return [joined[start:end] for start, end in zip(bounds, bounds[1:])]


class _Gathering(_DirectDecoding):
    _decoder_class = _GatheringDecoder
