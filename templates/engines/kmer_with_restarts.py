"""Windows of k letters. Of one that is no k-mer, the first letter is a token, and the next starts after that letter."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import repeat
from typing import Any

import numpy as np

from templates.engines.base import Row
from templates.engines.kmer import _LETTERS_AT_ONCE, _KmerEngine
from templates.engines.letters import _code_points, _table_by_code_point


class _Engine(_KmerEngine):
    def __init__(self, *args: Any, k: int, **settings: Any) -> None:
        super().__init__(*args, k=k, stride=k, **settings)
        self.suits_table &= len(self.kmers) == self.base**k
        single_ids = {ord(word): token_id for word, token_id in self.ids.items() if len(word) == 1}
        self.single_id_of = _table_by_code_point(single_ids, default=self.unknown_id)

    def cut_plainly(self, sequence: str) -> list[int]:
        k, id_of, length = self.k, self.ids.get, len(sequence)
        ids = []
        start = 0
        while start <= length - k:
            kmer_id = id_of(sequence[start : start + k])
            if kmer_id is None:
                ids.append(id_of(sequence[start], self.unknown_id))
                start += 1
            else:
                ids.append(kmer_id)
                start += k
        ids += map(id_of, sequence[start:], repeat(self.unknown_id))
        return ids

    def cut_in_numpy(self, sequences: list[str]) -> list[Row]:
        """A long one is taken in parts, since each letter that is in no k-mer needs some 60 bytes on the way."""
        if max(map(len, sequences)) <= _LETTERS_AT_ONCE:
            return self._cut_runs(sequences)
        return [np.concatenate([self._cut_runs([part])[0] for part in self._parts(each)]) for each in sequences]

    def _parts(self, sequence: str) -> Iterator[str]:
        """Each part ends where a window would start."""
        start = 0
        while len(sequence) - start > _LETTERS_AT_ONCE:
            part = sequence[start : start + _LETTERS_AT_ONCE]
            foreign_places = np.flatnonzero(self.digits(part) == self.foreign_digit)
            last_run = len(part) - 1 - int(foreign_places.max(initial=-1))
            size = len(part) - last_run % self.k
            yield part[:size]
            start += size
        yield sequence[start:]

    def _cut_runs(self, sequences: list[str]) -> list[Row]:
        """Each run of letters is whole k-mers, then single letters: its rest, and the foreign letter that ends it."""
        code_points = _code_points(self.foreign_letter.join([*sequences, ""]))
        digits = self.digit_of.take(code_points, mode="clip")
        run_ends = np.flatnonzero(digits == self.foreign_digit)
        run_lengths = np.diff(run_ends, prepend=-1) - 1
        kmer_counts = run_lengths // self.k
        single_counts = run_lengths % self.k + 1

        letter_is_in_kmer = _alternating(kmer_counts * self.k, single_counts)
        token_is_kmer = _alternating(kmer_counts, single_counts)
        ids = np.empty(len(token_is_kmer), self.id_of_number.dtype)
        ids[token_is_kmer] = self.id_of_number.take(self.numbers(digits[letter_is_in_kmer], self.k), mode="clip")
        ids[~token_is_kmer] = self.single_id_of.take(code_points[~letter_is_in_kmer], mode="clip")

        # The last token of each row is the foreign letter that was put after its sequence, and is left out.
        joints = np.cumsum([len(sequence) + 1 for sequence in sequences]) - 1
        tokens_up_to_run = (kmer_counts + single_counts).cumsum()
        bounds = [0, *tokens_up_to_run[run_ends.searchsorted(joints)].tolist()]
        return [ids[start : stop - 1] for start, stop in zip(bounds, bounds[1:])]


def _alternating(true_counts: np.ndarray, false_counts: np.ndarray) -> np.ndarray:
    """A mask of runs: [2, 1] and [1, 1] give [True, True, False, True, False]."""
    values = np.tile([True, False], len(true_counts))
    return values.repeat(np.column_stack([true_counts, false_counts]).ravel())
