"""Building one field of a result, as lists or as a matrix."""

from __future__ import annotations

from array import array
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from templates.engines.base import Row


class _Run(NamedTuple):
    """One part of every row of a field, such as the BOS tokens, the texts or the padding.

    The rows [[1, 7, 8], [1, 9, 0]] are three runs:

        _Run([1, 1], value=1), _Run([2, 1], rows=[[7, 8], [9]]), _Run([0, 1], value=0)
    """

    lengths: list[int]  # How long this part is in each row.
    value: int = 0  # What it repeats, if it has no rows.
    rows: list[Row] | None = None


def _with_padding(runs: list[_Run], missing: list[int], filler: int, side: str) -> list[_Run]:
    if not any(missing):
        return runs
    if side == "left":
        return [_Run(missing, filler), *runs]
    return [*runs, _Run(missing, filler)]


def _fill_lists(lists: list[list[int]], runs: list[_Run]) -> None:
    """Add each run to the list of each row."""
    for run in runs:
        if run.rows is not None:
            as_list = _list_maker(run.rows)
            for number, row in enumerate(run.rows):
                if isinstance(row, bytes):
                    lists[number] += row
                else:  # Copying the few ids before this row is faster than copying the row.
                    ids = as_list(row)
                    ids[:0] = lists[number]
                    lists[number] = ids
        elif len(runs) == 1:
            for ids, length in zip(lists, run.lengths):
                ids.append(run.value)
                ids *= length
        else:
            for ids, length in zip(lists, run.lengths):
                ids += [run.value] * length


def _as_list(row: Row) -> list[int]:
    return row.tolist() if isinstance(row, np.ndarray) else list(row)


def _list_maker(rows: list[Row]) -> Callable[[Any], list[int]]:
    """`tolist` makes a new Python number for each id. For many ids of int16, as k-mers have, sharing them is faster."""
    if any(getattr(row, "dtype", None) != np.int16 for row in rows) or sum(map(len, rows)) < 100_000:
        return _as_list
    numbers = np.arange(2**15).astype(object)
    return lambda row: numbers.take(row, mode="wrap").tolist()


def _as_matrix(runs: list[_Run]) -> np.ndarray:
    """For rows of one length. It is made as one long row, to spare a Python loop: first the values, then the ids."""
    row_count = len(runs[0].lengths)
    if len(runs) == 1 and runs[0].rows is not None:
        return _concatenated(runs[0].rows).astype(np.int64).reshape(row_count, -1)
    part_lengths = np.array([run.lengths for run in runs]).T.ravel()
    cells = np.tile(np.array([run.value for run in runs], np.int64), row_count).repeat(part_lengths)
    for run in runs:
        if run.rows is not None:
            part_is_of_run = np.tile([other is run for other in runs], row_count)
            cells[part_is_of_run.repeat(part_lengths)] = _concatenated(run.rows)
    return cells.reshape(row_count, -1)


def _concatenated(rows: list[Any]) -> np.ndarray:
    kinds = set(map(type, rows))
    if kinds == {bytes}:
        return np.frombuffer(b"".join(rows), np.uint8)
    if kinds == {list}:
        numbers = array("q")  # It reads a list faster than numpy does.
        for row in rows:
            numbers.fromlist(row)
        return np.frombuffer(numbers, np.int64)
    arrays = [np.frombuffer(row, np.uint8) if isinstance(row, bytes) else np.asarray(row, np.int32) for row in rows]
    return np.concatenate(arrays)
