"""Finds the stretches of a text that are one short token, many at once."""

from __future__ import annotations

import numpy as np

from templates.engines.segments import _END, _SLOT_COUNT, _at_each_place, _Segments, _slots_of

_KEY_SIZE = 8  # The bytes in a 64-bit number.
_FILLING_FOR_SIZE = np.array([2**64 - 256**size for size in range(_KEY_SIZE + 1)], np.uint64)


def _keys_of(text: bytes, starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The first eight bytes of each stretch, filled up with _END, as a number. `text` must go on for that long."""
    return _at_each_place(text, "<u8")[starts] | _FILLING_FOR_SIZE.take(sizes, mode="clip")


class _ShortTokens:
    """A hash table of the tokens of up to eight bytes."""

    def __init__(self, tokens: list[bytes], ids: np.ndarray, sizes: np.ndarray, end_id: int) -> None:
        self.key_of = np.zeros(ids.max() + 1, np.uint64)
        self.key_of[ids] = _keys_of(b"".join(tokens) + _END * _KEY_SIZE, sizes.cumsum() - sizes, sizes)
        # Of tokens that share a slot, the last one wins and the trie finds the others. _END must win its own.
        self.id_in_slot = np.full(_SLOT_COUNT, end_id, np.min_scalar_type(ids.max()))
        short_ids = ids[sizes <= _KEY_SIZE]
        self.id_in_slot[_slots_of(self.key_of[short_ids])] = short_ids
        self.id_in_slot[_slots_of(self.key_of[[end_id]])] = end_id

    def look_up(self, text: bytes, segments: _Segments) -> tuple[np.ndarray, np.ndarray]:
        """An id for each segment, and the numbers of those whose id is wrong, since they are no short token here."""
        starts, stops = segments
        sizes = stops - starts
        keys = _keys_of(text, starts, sizes)
        # No index is out of range. With a mode, numpy does not check that, and is faster.
        ids = self.id_in_slot.take(_slots_of(keys), mode="wrap")
        is_miss = self.key_of.take(ids, mode="wrap") != keys
        (others,) = (is_miss | (sizes > _KEY_SIZE)).nonzero()
        return ids, others
