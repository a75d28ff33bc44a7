"""A window of k letters starts every `stride` letters. One that is no k-mer is unknown."""

from __future__ import annotations

from itertools import accumulate
from typing import Any

from templates.engines.base import Row
from templates.engines.kmer import _KmerEngine


class _Engine(_KmerEngine):
    def __init__(self, *args: Any, drops_tail: bool, **settings: Any) -> None:
        super().__init__(*args, **settings)
        self.shortest_window = self.k if drops_tail else 1

    def _window_starts(self, sequence: str) -> range:
        return range(0, len(sequence) - self.shortest_window + 1, self.stride)

    def cut_plainly(self, sequence: str) -> list[int]:
        k, id_of, unknown_id = self.k, self.ids.get, self.unknown_id
        return [id_of(sequence[start : start + k], unknown_id) for start in self._window_starts(sequence)]

    def cut_in_numpy(self, sequences: list[str]) -> list[Row]:
        """Each sequence is filled up to whole strides with a foreign letter, which makes a short tail unknown."""
        stride = self.stride
        filled = [sequence + self.foreign_letter * (-len(sequence) % stride) for sequence in sequences]
        digits = self.digits("".join(filled))
        ids = self.id_of_number.take(self.numbers(digits, stride), mode="clip")
        is_foreign = digits == self.foreign_digit
        if is_foreign.any():
            for place in range(self.k):
                ids[is_foreign[place::stride][: len(ids)]] = self.unknown_id
        starts = accumulate((len(sequence) // stride for sequence in filled), initial=0)
        return [ids[start : start + len(self._window_starts(sequence))] for start, sequence in zip(starts, sequences)]
