"""Rows of different lengths, held in one array."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np


class _FlatRows(NamedTuple):
    """The rows [[7, 8], [9]] have the ids [7, 8, 9] and the lengths [2, 1]."""

    ids: np.ndarray
    lengths: np.ndarray

    def starts(self) -> np.ndarray:
        return self.lengths.cumsum() - self.lengths

    def only(self, is_kept: np.ndarray) -> _FlatRows:
        """The rows with only some of their ids. No row may be empty beforehand."""
        if is_kept.all():
            return self
        return _FlatRows(self.ids[is_kept], np.add.reduceat(is_kept, self.starts(), dtype=np.intp))
