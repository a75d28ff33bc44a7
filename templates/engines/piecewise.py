"""For engines that split a text into independent pieces, and merge each."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import chain

import numpy as np
from tokenizers import Tokenizer

from templates.engines.base import Row, _BaseEngine, _built_on_first_use, _strings_in
from templates.engines.flat_rows import _FlatRows
from templates.engines.free_cuts import _FreeCuts
from templates.engines.merging import _Merger
from templates.engines.piece_cache import _END_ID, _PieceCache
from templates.engines.segments import _END, _rows_ending_in, _Segments

_FEWEST_BYTES_FOR_NUMPY = 2000
_BYTES_AT_ONCE = 2**20  # This bounds the memory that a call needs, except for a text that cannot be split in parts.
_BYTES_TO_REMEMBER = 2**22  # When the pieces in a cache have so many, a new one is begun.
_FEWEST_LANES = 100  # The backend merges fewer pieces faster than numpy does.
_WIDEST_LANE = 128  # And longer pieces, such as DNA.
_CELLS_AT_ONCE = 2**18  # The arrays of this many stay in the processor's cache.
_LETTER_BEFORE_SPACE = re.compile(b"[a-z](?= )")


class _PiecewiseEngine(_BaseEngine):
    """A little text goes to the backend. More is joined, about a megabyte at a time, and takes three steps.

    1. It is split into pieces: any stretches that can be merged on their own.
    2. The cache gives the ids of the pieces that have been met before.
    3. The others are merged, and put into the cache.
    """

    # Whether a long text may be split in two between a small ASCII letter and a space.
    cuts_before_spaces = False

    def __init__(self, backend: Tokenizer, model_json: bytes) -> None:
        super().__init__(backend, model_json)
        self.model_alone = Tokenizer(backend.model)
        # A call takes a cache from here, and puts it back if all went well. So no two threads ever share one.
        self.idle_caches: list[_PieceCache] = []
        # The merger takes as long to build as the backend takes for about so many bytes, which it gets first.
        self.bytes_before_merger = backend.get_vocab_size(False)

    # A family provides these three.
    def segments(self, text: bytes) -> _Segments | None:
        """The pieces of normalized texts that each end in _END, which is a piece too. None if it cannot tell."""
        raise NotImplementedError

    def unmerged(self, pieces: _FlatRows) -> _FlatRows:
        """The ids of each piece before anything is merged. The pieces are rows of bytes."""
        raise NotImplementedError

    def merged_by_backend(self, pieces: list[bytes]) -> list[list[int]]:
        raise NotImplementedError

    @_built_on_first_use
    def free_cuts(self) -> _FreeCuts:
        return _FreeCuts(list(self.token_bytes.values()))

    @_built_on_first_use
    def merger(self) -> _Merger:
        id_of = {token: token_id for token_id, token in enumerate(_strings_in(self.vocabulary_json))}
        halves = _strings_in(self.merges_json)
        half_ids = np.fromiter(map(id_of.__getitem__, halves), np.int64)
        merged_ids = np.fromiter(map(id_of.__getitem__, map(bytes.__add__, halves[::2], halves[1::2])), np.int64)
        return _Merger(left_ids=half_ids[::2], right_ids=half_ids[1::2], merged_ids=merged_ids)

    def is_worth_numpy(self, texts: list[bytes]) -> bool:
        return sum(map(len, texts)) >= _FEWEST_BYTES_FOR_NUMPY

    def encode_normalized(self, texts: list[bytes]) -> list[Row] | None:
        """None if the backend must do it."""
        parts_of_texts = [self._in_parts(text) for text in texts]
        rows = []
        for batch in _in_batches([part for parts in parts_of_texts for part in parts]):
            joined = _END.join([*batch, b""])
            segments = self.segments(joined)
            if segments is None:
                return None
            rows += _rows_ending_in(_END_ID, self._ids_of(joined, segments))
        if len(rows) == len(texts):
            return list(rows)
        next_row = iter(rows).__next__
        return [np.concatenate([next_row() for _ in parts]) for parts in parts_of_texts]

    def _in_parts(self, text: bytes) -> list[bytes]:
        if len(text) <= _BYTES_AT_ONCE or not self.cuts_before_spaces:
            return [text]
        cuts = [0]
        while letter := _LETTER_BEFORE_SPACE.search(text, cuts[-1] + _BYTES_AT_ONCE):
            cuts.append(letter.end())
        return [text[start:stop] for start, stop in zip(cuts, [*cuts[1:], len(text)])]

    def _ids_of(self, text: bytes, segments: _Segments) -> np.ndarray:
        try:
            cache = self.idle_caches.pop()
        except IndexError:
            cache = _PieceCache()
        first_new_number = len(cache.number_of)
        numbers, new_pieces = cache.number(text, segments)
        for places, rows in self._merged(new_pieces):
            cache.store(first_new_number + places, rows)
        ids = cache.ids_of(numbers)
        if cache.byte_count < _BYTES_TO_REMEMBER:
            self.idle_caches.append(cache)
        return ids

    def _merged(self, pieces: list[bytes]) -> Iterator[tuple[np.ndarray, _FlatRows]]:
        """Groups of places in `pieces`, each with the ids of the pieces there."""
        sizes = np.fromiter(map(len, pieces), np.intp)
        suits_merger = (sizes <= _WIDEST_LANE) & self.are_made_by_merging(pieces)
        self.bytes_before_merger -= int(sizes[suits_merger].sum())
        is_left = np.ones(len(pieces), bool)
        if self.bytes_before_merger < 0:
            for places in _groups_by_size(np.flatnonzero(suits_merger), sizes):
                joined = b"".join([pieces[place] for place in places.tolist()])
                unmerged = self.unmerged(_FlatRows(np.frombuffer(joined, np.uint8), sizes.take(places)))
                is_left[places] = False
                yield places, self.merger.merge(unmerged)
        places = np.flatnonzero(is_left)
        lists = self.merged_by_backend([pieces[place] for place in places.tolist()])
        lengths = np.fromiter(map(len, lists), np.intp)
        yield places, _FlatRows(np.fromiter(chain.from_iterable(lists), np.int32), lengths)

    def are_made_by_merging(self, pieces: list[bytes]) -> np.ndarray:
        """Some models look a piece up whole, and so find tokens that no merge makes."""
        return np.ones(len(pieces), bool)


def _in_batches(texts: list[bytes]) -> Iterator[list[bytes]]:
    ends = np.cumsum([len(text) + 1 for text in texts]).tolist()
    first = 0
    while first < len(texts):
        stop = bisect_right(ends, ends[first] + _BYTES_AT_ONCE)
        yield texts[first:stop]
        first = stop


def _groups_by_size(places: np.ndarray, sizes: np.ndarray) -> Iterator[np.ndarray]:
    """Each has its longest piece first, and takes a round for each merge of that. So the few longest are left out."""
    places = places.take(np.argsort(-sizes.take(places)))[_FEWEST_LANES:]
    while len(places) > _FEWEST_LANES:
        count = _CELLS_AT_ONCE // int(sizes[places[0]])
        yield places[:count]
        places = places[count:]
