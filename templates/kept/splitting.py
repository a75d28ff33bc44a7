"""Finds added tokens in a text, as transformers does, but with a regular expression where that gives the same."""

from __future__ import annotations

import re as stdlib_re
import sys
from typing import Any

import transformers

# It is in the file of PreTrainedTokenizer, which transformers 5 has renamed.
_StockTrie: Any = sys.modules[transformers.PreTrainedTokenizer.__module__].Trie


class _AddedTokenTrie(_StockTrie):
    _finder: stdlib_re.Pattern[str] | None = None
    _tokens_can_overlap = False

    def add(self, word: str) -> None:
        super().add(word)
        self._finder = None

    def split(self, text: str) -> list[str]:
        if not self._tokens:
            return [text]
        parts = (self._finder or self._compile()).split(text)
        if len(parts) > 1 and self._tokens_can_overlap:
            return super().split(text)
        return [part for part in parts if part]

    def _compile(self) -> stdlib_re.Pattern[str]:
        tokens = sorted(self._tokens)
        first_characters = {token[0] for token in tokens}
        one_can_start_in_another = any(not first_characters.isdisjoint(token[1:]) for token in tokens)
        one_begins_another = any(longer.startswith(shorter) for shorter, longer in zip(tokens, tokens[1:]))
        self._tokens_can_overlap = one_can_start_in_another or one_begins_another
        self._finder = stdlib_re.compile(f"({_pattern_of(self.data)})")
        return self._finder

    def __getstate__(self) -> dict[str, Any]:
        """What is built on first use stays out, since `datasets` fingerprints a tokenizer by its state."""
        return {name: value for name, value in vars(self).items() if name not in ("_finder", "_tokens_can_overlap")}


def _pattern_of(node: dict[str, Any]) -> str:
    """It has the shape of the trie, so that its time does not grow with the number of tokens."""
    start = ""
    while len(node) == 1 and "" not in node:
        [(character, node)] = node.items()
        start += stdlib_re.escape(character)
    if "" in node:  # A token ends here.
        return start
    branches = [stdlib_re.escape(character) + _pattern_of(child) for character, child in node.items()]
    return f"{start}(?:{'|'.join(branches)})"


def _apply_token_options(parts: list[str], place: int, token: Any) -> None:
    """Follow `lstrip`, `rstrip` and `single_word` of the added token that `parts` has at this place."""
    left = parts[place - 1] if place > 0 else ""
    right = parts[place + 1] if place + 1 < len(parts) else ""
    if token.rstrip and right:
        parts[place + 1] = right.lstrip()
    if token.lstrip and left:
        parts[place - 1] = left.rstrip()
    if not token.single_word:
        return
    if left and not left.endswith(" "):
        parts[place - 1] += parts[place]
        parts[place] = ""
    elif right and not right.startswith(" "):
        parts[place + 1] = parts[place] + parts[place + 1]
        parts[place] = ""
