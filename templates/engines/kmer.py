"""For engines that look up windows of k letters."""

from __future__ import annotations

from typing import Any

import numpy as np

from templates.engines.base import Row, _built_on_first_use
from templates.engines.letters import _code_points, _LetterEngine, _table_by_code_point

_FEWEST_WINDOWS_FOR_NUMPY = 200
_LETTERS_AT_ONCE = 2**18  # The arrays of this many stay in the processor's cache.
_MOST_NUMBERS = 2**24  # The size of the largest table of k-mers.


class _KmerEngine(_LetterEngine):
    """For numpy a k-mer is a number, with the letters as its digits, and a table has its id."""

    def __init__(self, *args: Any, k: int, stride: int, **settings: Any) -> None:
        super().__init__(*args, **settings)
        self.k = k
        self.stride = stride
        self.kmers = [word for word in self.ids if len(word) == k]
        self.letters = "".join(sorted(set("".join(self.kmers))))
        self.base = self.foreign_digit = len(self.letters)
        self.foreign_letter = next(chr(code) for code in range(self.base + 1) if chr(code) not in self.letters)
        digits = {ord(letter): digit for digit, letter in enumerate(self.letters)}
        digit_type = np.min_scalar_type(self.foreign_digit).type
        self.digit_of = _table_by_code_point(digits, default=self.foreign_digit, dtype=digit_type)
        self.suits_table = self.base**k <= _MOST_NUMBERS

    # An engine provides these two.
    def cut_plainly(self, sequence: str) -> list[int]:
        """The rule itself."""
        raise NotImplementedError

    def cut_in_numpy(self, sequences: list[str]) -> list[Row]:
        """The same ids, faster."""
        raise NotImplementedError

    def look_up(self, texts: list[bytes]) -> list[Row]:
        size = sum(map(len, texts))
        if not self.suits_table or size < _FEWEST_WINDOWS_FOR_NUMPY * self.stride:
            return [self.cut_plainly(text.decode()) for text in texts]
        rows: list[Row] = []
        at_once = _LETTERS_AT_ONCE * len(texts) // size + 1
        for start in range(0, len(texts), at_once):
            rows += self.cut_in_numpy([text.decode() for text in texts[start : start + at_once]])
        return rows

    @_built_on_first_use
    def id_of_number(self) -> np.ndarray:
        fits_int16 = max(self.unknown_id, *self.ids.values()) < 2**15  # Lists are made faster from those.
        table = np.full(self.base**self.k, self.unknown_id, np.int16 if fits_int16 else np.int32)
        table[self.numbers(self.digits("".join(self.kmers)), self.k)] = [self.ids[kmer] for kmer in self.kmers]
        return table

    def digits(self, sequence: str) -> np.ndarray:
        return self.digit_of.take(_code_points(sequence), mode="clip")

    def numbers(self, digits: np.ndarray, stride: int) -> np.ndarray:
        """The number of each whole window. That of one with a foreign digit means nothing."""
        count = max((len(digits) - self.k) // stride + 1, 0)
        numbers = np.zeros(count, np.int32)
        for place in range(self.k):
            numbers *= self.base
            numbers += digits[place::stride][:count]
        return numbers
