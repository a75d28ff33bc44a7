"""Merging, for many pieces at once: again and again, the pair of neighbours with the lowest rank becomes one token."""

from __future__ import annotations

import numpy as np

from templates.engines.flat_rows import _FlatRows

_ID_BITS = 21  # Every id fits, and so does every rank.
_NO_MERGE = 2**_ID_BITS - 1  # The rank of a pair that is never merged.
_EMPTY = 2**_ID_BITS - 1  # An id that no token has.
_PLACE_BITS = 9  # Every place in a lane fits.
_LAST_PLACE = 2**_PLACE_BITS - 1


def _pair_keys(left_ids: np.ndarray, right_ids: np.ndarray) -> np.ndarray:
    return left_ids.astype(np.int64) << _ID_BITS | right_ids.astype(np.int64)


class _PairTable:
    """A hash table of ranks, with a key and its rank in one number, so that a look-up reads memory once.

    The keys come in the order of their ranks. Of those that share a slot, the first keeps it. The others are in a
    further, smaller table, and the slot's sign says so.
    """

    def __init__(self, keys: np.ndarray, ranks: np.ndarray, multiplier: int = 0x9E3779B97F4A7C15) -> None:
        bits = (3 * len(keys) + 1).bit_length()
        self.multiplier = np.uint64(multiplier)
        self.shift = np.uint64(64 - bits)
        slots = self._slots(keys)
        taken_slots, winners = np.unique(slots, return_index=True)
        self.entries = np.full(2**bits, 2**63 - 1, np.int64)
        self.entries[taken_slots] = keys[winners] << _ID_BITS | ranks[winners]
        losers = np.delete(np.arange(len(keys)), winners)
        self.entries[slots[losers]] |= np.int64(-(2**63))
        self.further_table = None
        if len(losers):
            self.further_table = _PairTable(keys[losers], ranks[losers], multiplier * 0x2545F4914F6CDD1D % 2**64)

    def _slots(self, keys: np.ndarray) -> np.ndarray:
        return (keys.view(np.uint64) * self.multiplier >> self.shift).view(np.int64)

    def ranks_of(self, keys: np.ndarray) -> np.ndarray:
        entries = self.entries.take(self._slots(keys), mode="wrap")
        # Where the key is the slot's, this leaves the rank. Any other key leaves something larger.
        ranks = np.minimum((entries & (2**63 - 1)) ^ (keys << _ID_BITS), _NO_MERGE)
        (elsewhere,) = ((entries < 0) & (ranks == _NO_MERGE)).nonzero()
        if self.further_table is not None and len(elsewhere):
            ranks[elsewhere] = self.further_table.ranks_of(keys.take(elsewhere))
        return ranks


class _Merger:
    def __init__(self, *, left_ids: np.ndarray, right_ids: np.ndarray, merged_ids: np.ndarray) -> None:
        """The three arrays have an entry for each merge, in the order of the ranks."""
        self.pairs = _PairTable(_pair_keys(left_ids, right_ids), np.arange(len(merged_ids)))
        self.merged_id_of_rank = merged_ids

    def merge(self, rows: _FlatRows) -> _FlatRows:
        """For many short rows. It is fastest with the longest row first."""
        lanes = _Lanes(rows, self.pairs)
        while lanes.unfinished:
            cells, ranks = lanes.best_pairs()
            lanes.join(cells, self.merged_id_of_rank.take(ranks))
        ids = lanes.ids.reshape(-1, lanes.count).T
        is_token = ids != _EMPTY
        return _FlatRows(ids[is_token], is_token.sum(axis=1))


class _Lanes:
    """Rows side by side, each a column of a matrix, so that one step of numpy makes a merge in every row.

    A token lies in the first of the cells that it covers, and the others are empty. So is the last cell of every lane.
    A cell's number is its place in the lane times `count`, plus the lane's number.
    """

    def __init__(self, rows: _FlatRows, pairs: _PairTable) -> None:
        self.pairs = pairs
        self.count = self.unfinished = len(rows.lengths)
        places = np.arange(rows.lengths.max() + 1, dtype=np.int32)
        is_filled = places < rows.lengths[:, np.newaxis]
        ids = np.full(is_filled.shape, _EMPTY, np.int32)
        ids[is_filled] = rows.ids
        ranks = np.full(is_filled.shape, _NO_MERGE, np.int32)
        ranks[is_filled] = pairs.ranks_of(_pair_keys(rows.ids, ids[:, 1:][is_filled[:, :-1]]))

        self.ids = ids.T.ravel()
        self.size = np.ones(len(self.ids), np.int16)  # The cells that the token here covers.
        self.size_before = np.ones(len(self.ids), np.int16)  # Those that the token before it covers.
        # The rank of the pair that starts here, and then its place. So the least of a lane is its leftmost best pair.
        self.priority = (ranks << _PLACE_BITS | places).T.ravel()

    def best_pairs(self) -> tuple[np.ndarray, np.ndarray]:
        """For each lane that has a merge left, the cell where its best pair starts, and that pair's rank."""
        best = self.priority.reshape(-1, self.count)[:, : self.unfinished].min(axis=0)
        (lanes,) = (best < _NO_MERGE << _PLACE_BITS).nonzero()
        self.unfinished = int(lanes.max(initial=-1)) + 1
        best = best.take(lanes).astype(np.intp)
        return (best & _LAST_PLACE) * self.count + lanes, best >> _PLACE_BITS

    def join(self, cells: np.ndarray, merged_ids: np.ndarray) -> None:
        """Join the token in each of the cells with the next, and rank the two pairs that the new token is in."""
        size = self.size.take(cells).astype(np.intp)
        joined = cells + size * self.count
        size += self.size.take(joined)
        after = cells + size * self.count
        # For a first token this is negative, and wraps round to its lane's last cell, which is empty.
        before = cells - self.size_before.take(cells).astype(np.intp) * self.count
        self.ids[cells] = merged_ids
        self.ids[joined] = _EMPTY
        self.priority[joined] = _NO_MERGE << _PLACE_BITS
        self.size[cells] = self.size_before[after] = size

        firsts, seconds = np.concatenate([before, cells]), np.concatenate([cells, after])
        ranks = self.pairs.ranks_of(_pair_keys(self.ids.take(firsts), self.ids.take(seconds)))
        self.priority[firsts] = ranks << _PLACE_BITS | self.priority.take(firsts) & _LAST_PLACE
