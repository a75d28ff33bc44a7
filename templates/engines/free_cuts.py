"""Finds the places in a text that no token can lie across. No merge joins anything there, so it can be cut there."""

from __future__ import annotations

import numpy as np

from templates.engines.segments import _END, _SLOT_COUNT, _at_each_place, _Segments, _slots_of

_REACH = 3  # The bytes that are looked at on each side of a place: one Chinese character.

# What the two bytes beside a place say about it.
_FREE = 0  # No token has that pair.
_DEPENDS = 1  # Tokens have it, but only with _REACH bytes on each side. So all those bytes decide.
_JOINED = 2


def _segments_from(is_start: np.ndarray) -> _Segments:
    bounds = np.flatnonzero(np.append(is_start, True))
    return _Segments(bounds[:-1], bounds[1:])


def _surroundings(text: bytes, places: np.ndarray) -> np.ndarray:
    """The _REACH bytes before each place and the _REACH bytes after it, as one number."""
    padded = _END * _REACH + text + _END * 8
    return _at_each_place(padded, "<u8")[places] & np.uint64(256 ** (2 * _REACH) - 1)


class _FreeCuts:
    """It may miss a place, but never names a wrong one."""

    def __init__(self, tokens: list[bytes]) -> None:
        joined = _END + _END.join(tokens) + _END
        is_end = np.frombuffer(joined, np.uint8) == _END[0]
        # The pair number n has the place n + 1 in its middle.
        is_end = np.pad(is_end, _REACH - 1)
        is_deep = ~np.any([is_end[shift:][: len(joined) - 1] for shift in range(2 * _REACH)], axis=0)
        pairs = _at_each_place(joined, "<u2")  # The first byte plus 256 times the second.

        self.kind_of_pair = np.full(2**16, _FREE, np.uint8)
        self.kind_of_pair[pairs[is_deep]] = _DEPENDS
        self.kind_of_pair[pairs[~is_deep]] = _JOINED
        by_second_and_first = self.kind_of_pair.reshape(256, 256)
        by_second_and_first[_END[0], :] = _FREE
        by_second_and_first[:, _END[0]] = _FREE

        self.slot_is_free = np.ones(_SLOT_COUNT, bool)
        self.slot_is_free[_slots_of(_surroundings(joined, np.flatnonzero(is_deep) + 1))] = False

    def find(self, text: bytes) -> np.ndarray:
        """Whether the text can be cut before each of its bytes."""
        kinds = np.full(len(text), _FREE, np.uint8)
        self.kind_of_pair.take(_at_each_place(text, "<u2"), out=kinds[1:], mode="wrap")
        is_free = kinds == _FREE
        places = np.flatnonzero(kinds == _DEPENDS)
        is_free[places] = self.slot_is_free.take(_slots_of(_surroundings(text, places)))
        return is_free
