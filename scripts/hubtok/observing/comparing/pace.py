"""Keeps the probes within the time that a tokenizer takes, since some take far longer on a text of twice the length."""

import random
import time
from collections.abc import Iterator
from itertools import groupby
from math import log
from typing import NamedTuple

_SHORT = 256
"""Texts up to this length are all tried."""
_STEEPEST_GROWTH = 3  # The worst that is seen in real tokenizers is cubic.
_SHARE_FOR_ONE_TEXT = 1 / 12
_SHARE_FOR_A_SIZE = 1 / 8
"""Of the timeout."""


class _Timing(NamedTuple):
    length: float
    seconds: float


class Pace:
    def __init__(self, timeout: float) -> None:
        self.left_out: list[int] = []
        """The lengths of the texts that there was no time for."""
        self._timeout = timeout
        self._timings: list[_Timing] = []

    def in_time(self, texts: list[str]) -> Iterator[list[str]]:
        """The texts in batches, from the shortest. What the caller does with a batch is timed."""
        for size, group in groupby(sorted(texts, key=len), key=_size_class):
            alike = list(group)
            if size == 0:
                yield alike
            elif self.allows(len(alike[-1])):
                yield from self._timed(alike)
            else:
                self.left_out += map(len, alike)

    def allows(self, length: int) -> bool:
        """Whether a text of that length will be done soon enough, going by how the time has grown so far."""
        if not self._timings:
            return True
        last = self._timings[-1]
        growth = 1.0
        if len(self._timings) > 1 and (earlier := self._timings[-2]).seconds > 0 and last.seconds > 0:
            growth = log(last.seconds / earlier.seconds) / log(last.length / earlier.length)
        growth = min(max(growth, 1), _STEEPEST_GROWTH)
        return bool(last.seconds * (length / last.length) ** growth < self._timeout * _SHARE_FOR_ONE_TEXT)

    def record(self, length: float, seconds: float) -> None:
        """Each length must be greater than the last."""
        self._timings.append(_Timing(length, seconds))

    def _timed(self, texts: list[str]) -> Iterator[list[str]]:
        random.Random(0).shuffle(texts)
        start = time.monotonic()
        done = 0
        while done < len(texts) and time.monotonic() - start < self._timeout * _SHARE_FOR_A_SIZE:
            batch = texts[done : 2 * done + 1]
            yield batch
            done += len(batch)
        self.left_out += map(len, texts[done:])
        self.record(sum(map(len, texts[:done])) / done, (time.monotonic() - start) / done)


def _size_class(text: str) -> int:
    """Texts of one class differ in length by a factor of four at most."""
    return (((len(text) - 1) // _SHORT).bit_length() + 1) // 2 if text else 0
