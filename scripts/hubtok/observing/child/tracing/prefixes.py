"""A longest match may compare a token's id with its prefix's. The vocabulary tells how that can go, for any text."""

from __future__ import annotations

import ast
from functools import cached_property

from .rewriting import Site

_LEAST_PAIRS = 8  # Fewer pairs of numbers, such as a count and its limit, may be such ids by chance.


class Prefixes:
    def __init__(self, vocab: dict[str, int], special: list[str]) -> None:
        """transformers finds the special tokens before the class sees a text, so they are in no match."""
        left_out = set(special)
        self._tokens = {number: token for token, number in vocab.items() if token not in left_out}

    def decide(self, site: Site) -> bool:
        """Whether the site compared only such ids, and all such ids are in one order."""
        if not isinstance(site.node, ast.Compare) or len(site.node.ops) > 1:
            return False
        pairs = site.compared_integers
        if pairs is None or len(pairs) < _LEAST_PAIRS:
            return False
        prefix_is_left = all(self._is_prefix(left, right) for left, right in pairs)
        prefix_is_right = all(self._is_prefix(right, left) for left, right in pairs)
        return (prefix_is_left or prefix_is_right) and self._are_in_one_order

    def _is_prefix(self, prefix_id: int, token_id: int) -> bool:
        prefix, token = self._tokens.get(prefix_id), self._tokens.get(token_id)
        return prefix is not None and token is not None and prefix != token and token.startswith(prefix)

    @cached_property
    def _are_in_one_order(self) -> bool:
        ids = {token: number for number, token in self._tokens.items()}
        orders = {
            ids[token[:end]] < number
            for token, number in ids.items()
            for end in range(1, len(token))
            if token[:end] in ids
        }
        return len(orders) == 1
