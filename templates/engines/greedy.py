"""The longest token that matches, again and again, over the bytes of UTF-8."""

from __future__ import annotations

from typing import Any

from templates.engines.base import Row
from templates.engines.byte_level import _ByteLevelEngine
from templates.engines.changing import _ChangingEngine
from templates.engines.longest_match import _LongestMatch


class _Engine(_ChangingEngine, _ByteLevelEngine):
    """With the tokens "th", "the" and "n", the text "then" is "the" and "n"."""

    def __init__(self, *args: Any, strips: bool, has_words: bool, longest_word: int | None, **changes: Any) -> None:
        super().__init__(*args, **changes)
        self.strips = strips
        self.has_words = has_words
        self.longest_word = longest_word
        self.matcher: _LongestMatch | None = None

    def cut(self, texts: list[bytes]) -> list[Row]:
        if self.matcher is None:
            self.matcher = _LongestMatch(self._matchable_tokens())
        prepared = list(map(self.changed, texts))
        if self.strips:
            prepared = [text.strip() for text in prepared]
        rows = self.matcher.cut(prepared)
        if self.longest_word is not None:
            for number, text in enumerate(prepared):
                if max(map(len, text.split(b" "))) >= self.longest_word:  # With its space, that may be too long.
                    rows[number] = self.encode_by_backend([texts[number]])[0]
        return rows

    def _matchable_tokens(self) -> dict[int, bytes]:
        """To cut a text into words comes to the same as to leave out the tokens that would span two."""
        if not self.has_words:
            return self.token_bytes
        return {token_id: token for token_id, token in self.token_bytes.items() if b" " not in token[1:]}
