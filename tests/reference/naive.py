"""Tokenizers written to be obviously right, however slowly."""

from __future__ import annotations

import unicodedata
from dataclasses import dataclass, field
from typing import Callable


def by_bytes(first_id):
    return lambda text: [first_id + byte for byte in text.encode()]


def by_letters(ids, unknown, *, fuse=False):
    def cut(text):
        found = [ids.get(char, unknown) for char in text]
        return [i for n, i in enumerate(found) if not (fuse and n and i == found[n - 1] == unknown)]

    return cut


def by_kmers(ids, k, unknown, *, restart):
    def cut(text):
        found, at = [], 0
        while at < len(text):
            word = text[at : at + k]
            if restart and not (len(word) == k and word in ids):
                word = text[at]
            found.append(ids.get(word, unknown))
            at += len(word)
        return found

    return cut


def by_longest(ids):
    longest = max(map(len, ids))

    def cut(text):
        data, found, at = text.encode(), [], 0
        while at < len(data):
            token = data[at : at + longest]
            while token not in ids:
                token = token[:-1]
            found.append(ids[token])
            at += len(token)
        return found

    return cut


def is_strippable(char):
    """Unicode's White_Space, which is what a token with lstrip or rstrip swallows."""
    return char.isspace() and char not in "\x1c\x1d\x1e\x1f"


@dataclass
class Naive:
    cut: Callable
    pieces: dict  # id: bytes, of the ordinary tokens
    size: int
    special: dict = field(default_factory=dict)
    added: dict = field(default_factory=dict)
    lstrip: set = field(default_factory=set)
    rstrip: set = field(default_factory=set)
    single: tuple = (("A", 0),)
    pair: tuple = (("A", 0), ("B", 0))
    split: bool = False
    unicode: str | None = None
    case: str = "keep"
    replace: dict = field(default_factory=dict)
    whitespace: str = "keep"  # or "drop", or "gap" where dropped whitespace ends a run of unknowns
    surrogates: str = "strict"
    errors: str = "replace"
    separator: str = ""
    skip: bool = False
    clamp: tuple | None = None

    def ordinary(self, text):
        text = unicodedata.normalize(self.unicode, text) if self.unicode else text
        text = "".join(char if self.case == "keep" else getattr(char, self.case)() for char in text)
        text = "".join(self.replace.get(char, char) for char in text)
        words = {"keep": [text], "drop": ["".join(text.split())], "gap": text.split()}[self.whitespace]
        return [index for word in words for index in self.cut(word)]

    def bare(self, text, split=None):
        """The ids of a text, with nothing around them."""
        text, tokens = text.encode("utf-8", self.surrogates).decode(), {**self.special, **self.added}
        ids, pending, at = [], "", 0
        while at < len(text):
            token = max((token for token in tokens if text.startswith(token, at)), key=len, default=None)
            at += len(token or " ")
            if token is None or (token in self.special and (self.split if split is None else split)):
                pending += token or text[at - 1]
                continue
            while token in self.lstrip and is_strippable(pending[-1:]):
                pending = pending[:-1]
            while token in self.rstrip and is_strippable(text[at : at + 1]):
                at += 1
            ids, pending = [*ids, *self.ordinary(pending), tokens[token]], ""
        return ids + self.ordinary(pending)

    def typed(self, text, pair=None, split=None):
        """The (id, type id) of each token of a call."""
        texts = {"A": self.bare(text, split), "B": self.bare(pair or "", split)}
        template = self.single if pair is None else self.pair
        return [(index, type_id) for piece, type_id in template for index in texts.get(piece, [piece])]

    def ids(self, text, pair=None, split=None):
        return [index for index, _ in self.typed(text, pair, split)]

    def decode(self, ids, skip=None):
        skipped = set(self.special.values()) if (self.skip if skip is None else skip) else set()
        known = {index: token.encode() for token, index in {**self.special, **self.added}.items()}
        pieces = []
        for index in ids:
            if self.clamp and 0 <= index < self.size and index not in skipped:
                index = min(max(index, self.clamp[0]), self.clamp[1])
            if index not in skipped and (index in self.pieces or index in known):
                pieces.append(self.pieces.get(index) or known[index])
        return self.separator.encode().join(pieces).decode("utf-8", self.errors)
