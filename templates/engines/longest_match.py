"""Longest match over much text at once."""

from __future__ import annotations

import numpy as np

from templates.engines.base import Row
from templates.engines.segments import _CHUNK, _END, _at_each_place, _rows_ending_in, _Segments
from templates.engines.short_tokens import _KEY_SIZE, _ShortTokens
from templates.engines.trie import _Trie

_FEWEST_BYTES_FOR_NUMPY = 2000
_FEWEST_SEGMENTS_FOR_NUMPY = 100


class _LongestMatch:
    """Gives the ids of `_Trie.walk`, in three steps that numpy can take.

    1. Most pairs of bytes occur inside no token. A text is split between those, into segments that are independent.
    2. Most segments are one short token, which a hash table finds.
    3. The trie takes the first token off all the other segments at once, and their rests go back to step 2.
    """

    def __init__(self, pieces: dict[int, bytes]) -> None:
        id_of = {piece: token_id for token_id, piece in pieces.items() if piece == _END or _END not in piece}
        tokens = sorted(id_of)
        ids = np.array([id_of[token] for token in tokens])
        sizes = np.array([len(token) for token in tokens])
        self.end_id = id_of[_END]
        self.trie = _Trie(tokens, ids, sizes)
        self.short_tokens = _ShortTokens(tokens, ids, sizes, self.end_id)

        # It is indexed by the second byte and then the first, as a little-endian number of two bytes is.
        self.is_in_no_token = np.ones((256, 256), bool)
        all_bytes = np.frombuffer(_END.join(tokens), np.uint8)
        self.is_in_no_token[all_bytes[1:], all_bytes[:-1]] = False
        self.is_in_no_token[_END[0], :] = True
        self.is_in_no_token[:, _END[0]] = True

    def cut(self, texts: list[bytes]) -> list[Row]:
        if sum(map(len, texts)) < _FEWEST_BYTES_FOR_NUMPY:
            return [self.trie.walk(text + _END, 0, len(text)) for text in texts]
        # Each text is followed by _END. After the last come seven more, so that a key can be read at any place.
        spare_bytes = _END * (_KEY_SIZE - 1)
        joined = _END.join([*texts, spare_bytes])
        ids = self._cut_joined(joined, len(joined) - len(spare_bytes))
        return list(_rows_ending_in(self.end_id, ids))

    def _cut_joined(self, text: bytes, size: int) -> np.ndarray:
        """Each id is written at the place where its token starts. At the end they are gathered from there."""
        id_at = np.empty(size, self.short_tokens.id_in_slot.dtype)
        is_start = self._segment_starts(text, size)
        segments = self._settle_in_chunks(text, np.flatnonzero(is_start), id_at)
        while len(segments.starts) > _FEWEST_SEGMENTS_FOR_NUMPY:
            first_ids = self.trie.longest_at(text, segments.starts)
            id_at[segments.starts] = first_ids
            next_starts = segments.starts + self.trie.size_of.take(first_ids)
            is_start[next_starts] = True
            has_rest = next_starts < segments.stops
            rests = _Segments(next_starts.compress(has_rest), segments.stops.compress(has_rest))
            segments = self._settle(text, rests, id_at)
        places, ids = self._cut_last_segments(text, segments)
        id_at[places] = ids
        is_start[places] = True
        return id_at.compress(is_start[:size])

    def _segment_starts(self, text: bytes, size: int) -> np.ndarray:
        """Whether a segment starts at each place. The place past the end counts as a start."""
        is_start = np.ones(size + 1, bool)
        pair_at = _at_each_place(text, "<u2")[:size]
        for start in range(0, size, _CHUNK):
            pairs = pair_at[start : start + _CHUNK]
            self.is_in_no_token.take(pairs, out=is_start[start + 1 : start + 1 + _CHUNK], mode="wrap")
        return is_start

    def _settle(self, text: bytes, segments: _Segments, id_at: np.ndarray) -> _Segments:
        """Write the id of each segment that is one short token into `id_at`. Returns the other segments."""
        ids, others = self.short_tokens.look_up(text, segments)
        id_at[segments.starts] = ids  # The wrong ones among these are overwritten later.
        return segments.pick(others)

    def _settle_in_chunks(self, text: bytes, bounds: np.ndarray, id_at: np.ndarray) -> _Segments:
        unsettled = []
        for first in range(0, len(bounds) - 1, _CHUNK):
            chunk = bounds[first : first + _CHUNK + 1]
            unsettled.append(self._settle(text, _Segments(chunk[:-1], chunk[1:]), id_at))
        starts, stops = zip(*unsettled)
        return _Segments(np.concatenate(starts), np.concatenate(stops))

    def _cut_last_segments(self, text: bytes, segments: _Segments) -> tuple[np.ndarray, np.ndarray]:
        """The places and ids of the tokens in the few segments that are left. They are cut as one text."""
        starts, stops = segments
        joined = _END.join(segments.bytes_in(text))
        ids = self.trie.cut_long_text(joined)
        sizes = self.trie.size_of.take(ids)
        places_in_joined = sizes.cumsum() - sizes

        sizes_with_end = stops - starts + 1
        starts_in_joined = sizes_with_end.cumsum() - sizes_with_end
        is_end = ids == self.end_id
        segment_of_token = is_end.cumsum()
        places = places_in_joined + (starts - starts_in_joined).take(segment_of_token)
        return places[~is_end], ids[~is_end]
