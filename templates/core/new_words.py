"""An added word takes the space before it, as in the stock class.

That is since SentencePiece puts a space before the text after an added token. A tag such as "<tool>" is still found
anywhere.
"""

from __future__ import annotations

from typing import Any

from tokenizers import AddedToken

from templates.core.added_tokens import _AddedTokens


class _NewWords(_AddedTokens):
    def _tokens_to_add(self, new_tokens: Any, special: bool) -> list[AddedToken]:
        """A token that is there already stays as it is, and so does one that is given with normalized=False."""
        may_normalize = {str(token) for token in new_tokens if getattr(token, "normalized", True)}
        old_words = set(self._literal_tokens().normalized.values())
        tokens = []
        for token in super()._tokens_to_add(new_tokens, special):
            word = token.content
            is_new_word = word[:1].isalnum() and word in may_normalize and self._tokenizer.token_to_id(word) is None
            is_normalized = (is_new_word or word in old_words) and not token.special
            tokens.append(AddedToken(**{**token.__getstate__(), "normalized": is_normalized}))
        return tokens

    def _literal_text(self, token_id: int) -> str:
        space = " " if token_id in self._literal_tokens().normalized else ""
        return space + super()._literal_text(token_id)
