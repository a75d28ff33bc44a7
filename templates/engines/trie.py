"""A trie of byte strings, which finds the longest one at a place in a text."""

from __future__ import annotations

import numpy as np

from templates.engines.segments import _CHUNK, _END

_ROOT = 0


class _Trie:
    """The trie is three arrays with an entry for each node.

    From `node`, a byte leads to `child = base[node] + byte`, provided that `parent[child] == node`. `best[node]` is
    the id of the longest token on the way to the node. Every single byte is a token, so there always is one.
    """

    def __init__(self, tokens: list[bytes], ids: np.ndarray, sizes: np.ndarray) -> None:
        """`tokens` are sorted, and `ids` and `sizes` are theirs."""
        self.size_of = np.zeros(ids.max() + 1, np.intp)
        self.size_of[ids] = sizes
        self.longest_size = int(sizes.max())
        self.base = np.zeros(1, np.intp)
        self.parent = np.full(1, -1)
        self.best = np.zeros(1, np.intp)
        self._add_tokens(np.frombuffer(b"".join(tokens), np.uint8), ids, sizes)
        self.base = self.base.astype(np.int32)
        self.parent = self.parent.astype(np.int32)
        self.best = self.best.astype(np.int32)
        # Python reads one item of a memoryview much faster than one of an array.
        self.views = (self.base.data, self.parent.data, self.best.data, self.size_of.data)

    def _add_tokens(self, all_bytes: np.ndarray, ids: np.ndarray, sizes: np.ndarray) -> None:
        """Add the first byte of every token, then the second of those that have one, and so on."""
        starts = sizes.cumsum() - sizes
        nodes = np.full(len(ids), _ROOT, np.intp)
        for depth in range(self.longest_size):
            nodes = self._add_children(nodes, all_bytes[starts + depth].astype(np.intp))
            ends_here = sizes == depth + 1
            self.best[nodes[ends_here]] = ids[ends_here]
            goes_on = ~ends_here
            nodes, ids, sizes, starts = nodes[goes_on], ids[goes_on], sizes[goes_on], starts[goes_on]

    def _add_children(self, nodes: np.ndarray, next_bytes: np.ndarray) -> np.ndarray:
        """Give each node a block of new entries, from its lowest next byte to its highest. Returns the children."""
        firsts = np.flatnonzero(np.diff(nodes, prepend=-1))
        lasts = np.append(firsts[1:], len(nodes)) - 1
        block_sizes = next_bytes[lasts] - next_bytes[firsts] + 1
        first_free = int(self.base.max()) + 256
        self._grow_to(first_free + int(block_sizes.sum()) + 256)
        block_starts = first_free + block_sizes.cumsum() - block_sizes
        self.base[nodes[firsts]] = block_starts - next_bytes[firsts]
        children = self.base[nodes] + next_bytes
        self.parent[children] = nodes
        self.best[children] = self.best[nodes]
        return children

    def _grow_to(self, size: int) -> None:
        if size > len(self.base):
            extra = (0, size - len(self.base) + _CHUNK)
            self.base = np.pad(self.base, extra)
            self.parent = np.pad(self.parent, extra, constant_values=-1)
            self.best = np.pad(self.best, extra)

    def walk(self, text: bytes, start: int, stop: int) -> list[int]:
        """The rule itself: take the longest token, again and again, until one ends at `stop` or past it.

        `text` ends in _END, which is a token too, and so ends any match.
        """
        base, parent, best, size_of = self.views
        root_base = base[_ROOT]
        ids = []
        while start < stop:
            node = root_base + text[start]
            place = start + 1
            while parent[(child := base[node] + text[place])] == node:
                node = child
                place += 1
            token_id = best[node]
            ids.append(token_id)
            start += size_of[token_id]
        return ids

    def longest_at(self, text: bytes, starts: np.ndarray) -> np.ndarray:
        """The id of the longest token at each of `starts`. All searches step down the trie together."""
        shifted_text = np.frombuffer(text, np.uint8)  # Item `start` is the byte that the search from there is at.
        nodes = shifted_text.take(starts).astype(np.int32) + self.base[_ROOT]
        deepest_nodes = nodes
        unfinished = np.arange(len(starts))
        while len(unfinished) > 8:
            shifted_text = shifted_text[1:]
            children = self.base.take(nodes) + shifted_text.take(starts)
            (going_on,) = (self.parent.take(children) == nodes).nonzero()
            unfinished = unfinished.take(going_on)
            nodes = children.take(going_on)
            starts = starts.take(going_on)
            deepest_nodes[unfinished] = nodes
        ids = self.best.take(deepest_nodes)
        # For the last few, a loop is faster than more steps of numpy.
        ids[unfinished] = [self.walk(text, start, start + 1)[0] for start in starts.tolist()]
        return ids

    def hop(self, text: bytes, stop: int) -> np.ndarray:
        """As `walk` from 0, and faster where tokens are short: match at every byte, then follow the matches."""
        places = np.arange(stop)
        id_at = self.longest_at(text, places)
        after_one_token = np.append(np.minimum(places + self.size_of.take(id_at), stop), stop)
        after_16_tokens = after_one_token
        for _ in range(4):
            after_16_tokens = after_16_tokens.take(after_16_tokens)

        # Python visits every 16th token, and numpy fills in the 15 that follow each.
        every_16th_start = []
        start = 0
        while start < stop:
            every_16th_start.append(start)
            start = after_16_tokens.item(start)
        columns = [np.array(every_16th_start)]
        for _ in range(15):
            columns.append(after_one_token.take(columns[-1]))
        starts = np.array(columns).T.ravel()
        return id_at.take(starts[starts < stop])

    def cut_long_text(self, text: bytes) -> np.ndarray:
        """The ids of a text that cannot be split first, such as DNA or spaces. A chunk that repeats is cut once."""
        chunk_ids = [np.zeros(0, np.intp)]
        known_chunks: dict[bytes, tuple[np.ndarray, int]] = {}
        tokens_are_short = False
        start = 0
        while start < len(text):
            chunk = text[start : start + _CHUNK + self.longest_size]
            if chunk not in known_chunks:
                stop = min(len(chunk), _CHUNK)
                if tokens_are_short:
                    ids = self.hop(chunk + _END, stop)
                else:
                    ids = np.array(self.walk(chunk + _END, 0, stop))
                known_chunks[chunk] = ids, int(self.size_of.take(ids).sum())
            ids, bytes_covered = known_chunks[chunk]
            chunk_ids.append(ids)
            start += bytes_covered
            tokens_are_short = bytes_covered < 8 * len(ids)
        return np.concatenate(chunk_ids)
