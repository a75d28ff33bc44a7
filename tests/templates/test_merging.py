"""The steps of the merging engines, each against its plain rule."""

import json
from itertools import accumulate, pairwise
from unittest.mock import patch

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from reference.drawing import quick
from templates.engines import piece_cache
from templates.engines.base import _strings_in
from templates.engines.flat_rows import _FlatRows
from templates.engines.free_cuts import _FreeCuts
from templates.engines.merging import _Merger
from templates.engines.segments import _Segments


def words(most):
    return st.text("ab\0", min_size=1, max_size=most).map(str.encode)


PIECES_AT_THE_EDGES_OF_A_KEY = st.builds(bytes.__add__, st.sampled_from([b"", bytes(7), bytes(14)]), words(3))


@st.composite
def merges(draw):
    """{(left, right): merged}, in the order of the ranks, over the letters 0, 1 and 2."""
    table = {}
    for merged in range(3, draw(st.integers(3, 12))):
        table.setdefault((draw(st.integers(0, merged - 1)), draw(st.integers(0, merged - 1))), merged)
    return table


def merged_one_by_one(row, table):
    ranks = {pair: rank for rank, pair in enumerate(table)}
    while found := [(ranks[pair], place) for place, pair in enumerate(pairwise(row)) if pair in ranks]:
        _, place = min(found)
        row = [*row[:place], table[row[place], row[place + 1]], *row[place + 2 :]]
    return row


def as_lists(rows):
    return [row.tolist() for row in np.split(rows.ids, rows.lengths.cumsum())[:-1]]


@quick(200)
@given(merges(), st.lists(st.lists(st.integers(0, 2), min_size=1, max_size=40), min_size=1, max_size=4), st.data())
def test_merging_in_lanes(in_order, rows, data):
    table = data.draw(st.just(in_order) | st.permutations(list(in_order.items())).map(dict))
    left, right, merged = np.array([[*pair, new] for pair, new in table.items()], np.int64).reshape(-1, 3).T
    merger = _Merger(left_ids=left, right_ids=right, merged_ids=merged)
    found = merger.merge(_FlatRows(np.concatenate(rows), np.array([len(row) for row in rows])))
    assert as_lists(found) == [merged_one_by_one(row, table) for row in rows]


@quick(100)
@given(st.lists(st.lists(PIECES_AT_THE_EDGES_OF_A_KEY, min_size=1), min_size=1))
def test_the_cache_gives_each_piece_its_own_ids_and_asks_for_them_once(batches):
    """A piece's ids here are its bytes."""
    cache, asked = piece_cache._PieceCache(), []
    for pieces in batches:
        bounds, known_count = np.array([0, *accumulate(map(len, pieces))]), len(cache.number_of)
        with patch.object(piece_cache, "_CHUNK", 3):
            numbers, new = cache.number(b"".join(pieces), _Segments(bounds[:-1], bounds[1:]))
            rows = _FlatRows(np.frombuffer(b"".join(new), np.uint8), np.array(list(map(len, new)), int))
            cache.store(known_count + np.arange(len(new)), rows)
            assert cache.ids_of(numbers).tolist() == list(b"".join(pieces))
        asked += new
    assert asked == list(dict.fromkeys(piece for pieces in batches for piece in pieces))


@quick(100)
@given(st.lists(st.text('"\\,[]u\n')))
def test_the_strings_in_json(strings):
    assert [json.loads(b'"%s"' % found) for found in _strings_in(json.dumps(strings).encode())] == strings


@quick(200)
@given(st.lists(words(9), min_size=1, max_size=6), st.data())
def test_no_token_lies_across_a_free_cut(tokens, data):
    text = b"".join(data.draw(st.lists(st.sampled_from(tokens) | words(2), min_size=1, max_size=8)))
    cuts = np.flatnonzero(_FreeCuts(tokens).find(text)).tolist()
    spans = [(at, at + len(token)) for token in tokens for at in range(len(text)) if text.startswith(token, at)]
    assert [cut for cut in cuts if any(start < cut < stop for start, stop in spans)] == []


def test_chinese_is_cut_between_characters_that_share_no_token():
    """The pairs "中文" and "中本" both have the bytes 0xAD 0xE6 in their middle."""
    cuts = _FreeCuts([token.encode() for token in ("中", "文", "本", "中文")]).find("中文中本".encode())
    assert np.flatnonzero(cuts).tolist() == [0, 6, 9]
