"""Windows of k letters."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import accumulate, repeat
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from templates.engines.base import Row
from templates.engines.letters import _code_points, _LetterEngine, _table_by_code_point

_FEWEST_CHARACTERS_FOR_NUMPY = 200
_TEXTS_AT_ONCE = 64  # The arrays of this many texts stay in the processor's cache.
_LETTERS_AT_ONCE = 2**18  # Each letter that is in no k-mer takes some 60 bytes on the way.
_MOST_NUMBERS = 2**24  # The size of the largest table of k-mers.


class _KmerTable:
    """Looks k-mers up with numpy. A k-mer is a number, with the letters as its digits, and a table has its id."""

    def __init__(self, ids: dict[str, int], k: int, letters: list[str], unknown_id: int) -> None:
        self.k = k
        self.unknown_id = unknown_id
        self.letters = "".join(letters)
        self.base = len(letters)
        self.foreign_letter = next(chr(code) for code in range(len(letters) + 1) if chr(code) not in letters)
        self.foreign_digit = len(letters)
        digits = {ord(letter): digit for digit, letter in enumerate(letters)}
        digit_type = np.min_scalar_type(self.foreign_digit).type
        self.digit_of = _table_by_code_point(digits, default=self.foreign_digit, dtype=digit_type)
        single_ids = {ord(word): token_id for word, token_id in ids.items() if len(word) == 1}
        self.single_id_of = _table_by_code_point(single_ids, default=unknown_id)

        kmers = [word for word in ids if len(word) == k]
        self.id_of_number: np.ndarray = np.full(self.base**k, unknown_id, np.int32)
        if max(unknown_id, *ids.values()) < 2**15:
            self.id_of_number = self.id_of_number.astype(np.int16)  # Lists are made faster from these.
        self.id_of_number[self._numbers(self._digits("".join(kmers)), k)] = [ids[kmer] for kmer in kmers]

    def _digits(self, sequence: str) -> np.ndarray:
        return self.digit_of.take(_code_points(sequence), mode="clip")

    def _numbers(self, digits: np.ndarray, stride: int) -> np.ndarray:
        """The number of each whole window. That of one with a foreign digit means nothing."""
        count = max((len(digits) - self.k) // stride + 1, 0)
        numbers = np.zeros(count, np.int32)
        for place in range(self.k):
            numbers *= self.base
            numbers += digits[place::stride][:count]
        return numbers

    def cut_in_fixed_frame(self, sequences: list[str], stride: int, tail_is_unknown: bool) -> list[Row]:
        """Each sequence is filled up to whole strides with a foreign letter, which makes a short tail unknown."""
        filled = [sequence + self.foreign_letter * (-len(sequence) % stride) for sequence in sequences]
        digits = self._digits("".join(filled))
        ids = self.id_of_number.take(self._numbers(digits, stride), mode="clip")
        is_foreign = digits == self.foreign_digit
        if stride == self.k:
            ids[np.flatnonzero(is_foreign) // stride] = self.unknown_id
        elif is_foreign.any():
            for place in range(self.k):
                ids[is_foreign[place::stride][: len(ids)]] = self.unknown_id

        starts = accumulate((len(sequence) // stride for sequence in filled), initial=0)
        shortest_window = 1 if tail_is_unknown else self.k
        counts = [len(range(0, len(sequence) - shortest_window + 1, stride)) for sequence in sequences]
        return [ids[start : start + count] for start, count in zip(starts, counts)]

    def cut_in_parts(self, sequences: list[str]) -> list[Row]:
        """As `_cut_with_restarts`, in little memory."""
        if sum(map(len, sequences)) <= 2 * _LETTERS_AT_ONCE:
            return self._cut_with_restarts(sequences)
        return [
            np.concatenate([self._cut_with_restarts([part])[0] for part in self._parts(each)]) for each in sequences
        ]

    def _parts(self, sequence: str) -> Iterator[str]:
        """Each part ends where a window would start."""
        start = 0
        while len(sequence) - start > _LETTERS_AT_ONCE:
            part = sequence[start : start + _LETTERS_AT_ONCE]
            last_run = len(part) - len(part.rstrip(self.letters))
            size = len(part) - last_run % self.k
            yield part[:size]
            start += size
        yield sequence[start:]

    def _cut_with_restarts(self, sequences: list[str]) -> list[Row]:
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
        ids[token_is_kmer] = self.id_of_number.take(self._numbers(digits[letter_is_in_kmer], self.k), mode="clip")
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


class _Engine(_LetterEngine):
    """A window of `k` letters starts every `stride` letters. `leftover` says what becomes of one that is no k-mer:

    "unknown"   It is unknown, and so is a tail that is too short.
    "drop"      It is unknown, and a tail that is too short gives no token.
    "singles"   Its first letter is a token, and the next window starts right after that letter.
    """

    def __init__(
        self, backend: Tokenizer, ordinary_ids: list[range], *, k: int, stride: int, leftover: str, **settings: Any
    ) -> None:
        super().__init__(backend, ordinary_ids, **settings)
        self.k = k
        self.stride = stride
        self.leftover = leftover
        self.ids = {word: token_id for token_id, word in self.spellings().items()}
        self.table: _KmerTable | None = None

        kmers = [word for word in self.ids if len(word) == k]
        self.letters = sorted(set("".join(kmers)))
        possible_kmers = len(self.letters) ** k
        restarts_at_holes = leftover == "singles" and len(kmers) < possible_kmers
        self.suits_table = possible_kmers <= _MOST_NUMBERS and not restarts_at_holes

    def look_up(self, texts: list[bytes]) -> list[Row]:
        sequences = [text.decode() for text in texts]
        if not self.suits_table or sum(map(len, sequences)) < _FEWEST_CHARACTERS_FOR_NUMPY * self.stride:
            return [self._cut_plainly(sequence) for sequence in sequences]
        if self.table is None:
            self.table = _KmerTable(self.ids, self.k, self.letters, self.unknown_id)
        rows: list[Row] = []
        for start in range(0, len(sequences), _TEXTS_AT_ONCE):
            group = sequences[start : start + _TEXTS_AT_ONCE]
            if self.leftover == "singles":
                rows += self.table.cut_in_parts(group)
            else:
                rows += self.table.cut_in_fixed_frame(group, self.stride, self.leftover == "unknown")
        return rows

    def _cut_plainly(self, sequence: str) -> list[int]:
        """The rule itself. `_KmerTable` gives the same ids faster."""
        k = self.k
        if self.leftover == "singles":
            return self._cut_with_restarts(sequence)
        if self.leftover == "drop":
            words = [sequence[start : start + k] for start in range(0, len(sequence) - k + 1, self.stride)]
        else:
            words = [sequence[start : start + k] for start in range(0, len(sequence), k)]
        return [self.ids.get(word, self.unknown_id) for word in words]

    def _cut_with_restarts(self, sequence: str) -> list[int]:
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
