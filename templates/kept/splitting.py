"""Finds added tokens in a text, as transformers does, but with a regular expression where that gives the same."""

from __future__ import annotations

import re as stdlib_re
import sys
from typing import Any

import transformers

from templates.kept.stand_ins import KEPT_WRITTEN_FOR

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
        self._finder = stdlib_re.compile(_any_of(tokens))
        return self._finder

    def __getstate__(self) -> dict[str, Any]:
        """What is built on first use stays out, since `datasets` fingerprints a tokenizer by its state."""
        return {name: value for name, value in vars(self).items() if name not in ("_finder", "_tokens_can_overlap")}


def _any_of(tokens: list[str]) -> str:
    return "(" + "|".join(map(stdlib_re.escape, tokens)) + ")"


def _lower_case_except(tokens: list[str], text: str) -> str:
    """transformers lowers one character at a time, so a sigma at the end of a word is like any other."""
    parts = stdlib_re.split(_any_of(tokens), text) if tokens else [text]
    parts[::2] = [part.replace("\u03a3", "\u03c3").lower() for part in parts[::2]]
    return "".join(parts)


def _apply_token_options(parts: list[str], place: int, token: Any) -> None:
    """Follow `lstrip`, `rstrip` and `single_word` of the added token that `parts` has at this place."""
    left = parts[place - 1] if place > 0 else ""
    right = parts[place + 1] if place + 1 < len(parts) else ""
    if token.rstrip and right:
        parts[place + 1] = right.lstrip()
    if token.lstrip and left:
        parts[place - 1] = left.rstrip()
    if not token.single_word or KEPT_WRITTEN_FOR == "4.33":  # That version ignored it.
        return
    if left and not left.endswith(" "):
        parts[place - 1] += parts[place]
        parts[place] = ""
    elif right and not right.startswith(" "):
        parts[place + 1] = parts[place] + parts[place + 1]
        parts[place] = ""
