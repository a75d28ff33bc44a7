"""Many texts are joined into one, so that numpy can work on stretches of them all at once."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

_END = b"\xff"  # UTF-8 never has this byte, so it can end a text.
_CHUNK = 2**14  # Long arrays are worked in chunks of this size, which stay in the processor's cache.
_SLOT_COUNT = 2**20


class _Segments(NamedTuple):
    """Stretches of one text."""

    starts: np.ndarray
    stops: np.ndarray

    def pick(self, numbers: np.ndarray) -> _Segments:
        return _Segments(self.starts.take(numbers), self.stops.take(numbers))

    def bytes_in(self, text: bytes) -> list[bytes]:
        return [text[start:stop] for start, stop in zip(self.starts.tolist(), self.stops.tolist())]


def _at_each_place(text: bytes, dtype: str) -> np.ndarray:
    """For each place in a text, the bytes that start there, as one item of that type. Nothing is copied."""
    return np.ndarray(len(text) - np.dtype(dtype).itemsize + 1, dtype, text, strides=(1,))


def _slots_of(keys: np.ndarray) -> np.ndarray:
    """Fibonacci hashing: the top 20 bits of the key times 2**64 divided by the golden ratio."""
    return (keys * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(44)).view(np.int64)


def _rows_ending_in(end_id: int, ids: np.ndarray) -> list[np.ndarray]:
    """With an `end_id` of 0, [7, 8, 0, 9, 0] gives [7, 8] and [9]."""
    ends = np.flatnonzero(ids == end_id).tolist()
    return [ids[previous_end + 1 : end] for previous_end, end in zip([-1, *ends], ends)]
