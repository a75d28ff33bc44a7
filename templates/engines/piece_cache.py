"""Remembers the ids of the pieces that have been met. Most pieces of a text have, so few are ever merged."""

from __future__ import annotations

from collections import defaultdict
from itertools import count, islice

import numpy as np

from templates.engines.flat_rows import _FlatRows
from templates.engines.segments import _CHUNK, _END, _SLOT_COUNT, _at_each_place, _Segments, _slots_of

_END_ID = -1
_KEY_SIZE = 16
_FILLINGS = b"".join(bytes(size).ljust(_KEY_SIZE, _END) for size in range(_KEY_SIZE + 1))
_FILLING_FOR_SIZE = np.frombuffer(_FILLINGS, np.uint64).reshape(-1, 2)


def _with_room(array: np.ndarray, length: int) -> np.ndarray:
    if length <= len(array):
        return array
    larger = np.zeros((2 * length, *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger


class _PieceCache:
    """Pieces are numbered as they come, and a dict has the numbers. _END is the piece 0, and has the id _END_ID.

    Before the dict stands a hash table that numpy can read, for the pieces of under 16 bytes. Its key is a piece's
    first 16 bytes, filled up with _END, as two numbers. So a longer piece's key is never one in the table.
    """

    def __init__(self) -> None:
        self.number_of = defaultdict(count(1).__next__, {_END: 0})
        self.number_in_slot = np.zeros(_SLOT_COUNT // 2, np.int32)
        self.key_of = _FILLING_FOR_SIZE[:1].copy()
        self.start_of = np.array([0])  # The place of a piece's ids in `ids`.
        self.length_of = np.array([1])
        self.ids = np.array([_END_ID], np.int32)
        self.id_count = 1
        self.byte_count = 0

    def number(self, text: bytes, segments: _Segments) -> tuple[np.ndarray, list[bytes]]:
        """The number of each segment; and the new pieces, which have the last numbers and must be `store`d."""
        known_count = len(self.number_of)
        text += _END * _KEY_SIZE
        numbers = [
            self._numbers_of(text, _Segments(*(bounds[first : first + _CHUNK] for bounds in segments)))
            for first in range(0, len(segments.starts), _CHUNK)
        ]
        new_pieces = list(islice(reversed(self.number_of), len(self.number_of) - known_count))[::-1]
        self.byte_count += sum(map(len, new_pieces))
        return np.concatenate(numbers, dtype=np.intp), new_pieces

    def _numbers_of(self, text: bytes, segments: _Segments) -> np.ndarray:
        sizes = segments.stops - segments.starts
        keys = _at_each_place(text, "<c16")[segments.starts].view(np.uint64).reshape(-1, 2)
        keys |= _FILLING_FOR_SIZE.take(sizes, axis=0, mode="clip")
        slots = _slots_of(keys[:, 1] * np.uint64(0x2545F4914F6CDD1D) + keys[:, 0]) >> 1
        numbers = self.number_in_slot.take(slots, mode="wrap")  # With a mode, numpy checks less, and is faster.
        half_differs = self.key_of.take(numbers, axis=0, mode="wrap") != keys
        misses = np.flatnonzero(half_differs.view(np.uint16) != 0)

        numbers[misses] = list(map(self.number_of.__getitem__, segments.pick(misses).bytes_in(text)))
        self.key_of = _with_room(self.key_of, len(self.number_of))
        short_misses = misses[sizes.take(misses) < _KEY_SIZE]
        self.number_in_slot[slots.take(short_misses)] = numbers.take(short_misses)
        self.key_of[numbers.take(short_misses)] = keys.take(short_misses, axis=0)
        return numbers

    def store(self, numbers: np.ndarray, rows: _FlatRows) -> None:
        self.start_of = _with_room(self.start_of, len(self.number_of))
        self.length_of = _with_room(self.length_of, len(self.number_of))
        self.ids = _with_room(self.ids, self.id_count + len(rows.ids))
        self.start_of[numbers] = self.id_count + rows.starts()
        self.length_of[numbers] = rows.lengths
        self.ids[self.id_count : self.id_count + len(rows.ids)] = rows.ids
        self.id_count += len(rows.ids)

    def ids_of(self, numbers: np.ndarray) -> np.ndarray:
        """The ids of those pieces, one after another."""
        chunks = []
        for first in range(0, len(numbers), _CHUNK):
            chunk = numbers[first : first + _CHUNK]
            lengths = self.length_of.take(chunk, mode="wrap")
            shifts = self.start_of.take(chunk, mode="wrap") - (lengths.cumsum() - lengths)
            places = shifts.repeat(lengths)
            places += np.arange(len(places))
            chunks.append(self.ids.take(places, mode="wrap"))
        return np.concatenate(chunks)
