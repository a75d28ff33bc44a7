"""An added token is found in a text as it was given, and decodes as it was given.

The stock class would normalize it, which can make two different tokens equal.
"""

from __future__ import annotations

from typing import Any

from tokenizers import AddedToken, Tokenizer

from templates.core.decoding import _Decoding
from templates.core.encoding import _Encoding
from templates.stand_ins import ORDINARY_IDS, RESERVED_IDS, SKIP_SPECIAL_TOKENS


class _LiteralTokens:
    """The added and reserved tokens that a backend has. Each stands for its own text."""

    def __init__(self, backend: Tokenizer, before_normalized: str) -> None:
        added = backend.get_added_tokens_decoder()
        self.backend = backend
        self.next_id = max([backend.get_vocab_size(with_added_tokens=False) - 1, *added]) + 1
        self.special_ids = {i for i, token in added.items() if token.special}
        self.normalized = {i: token.content for i, token in added.items() if token.normalized and not _is_ordinary(i)}
        self.texts = {i: backend.id_to_token(i) or "" for first, last in RESERVED_IDS for i in range(first, last + 1)}
        self.texts |= {i: token.content for i, token in added.items() if not _is_ordinary(i)}
        self.texts |= {i: before_normalized + text for i, text in self.normalized.items()}
        # The backend's decoder may take these for something else.
        self.misread_ids = {i for i, text in self.texts.items() if i in self.normalized or not text.isascii()}


class _AddedTokens(_Decoding, _Encoding):
    _before_normalized_token = ""  # What a token with normalized=True matches before itself.

    def add_tokens(self, new_tokens: Any, special_tokens: bool = False) -> int:
        if not isinstance(new_tokens, (list, tuple)):
            new_tokens = [new_tokens] if new_tokens else []
        with self._backend_to_itself():
            count = super().add_tokens(self._tokens_to_add(new_tokens, special_tokens), special_tokens)
            self.cache.pop("literal tokens", None)
        return count

    def _tokens_to_add(self, new_tokens: Any, special: bool) -> list[AddedToken]:
        # A special token stays special. Otherwise the backend would treat it as both, and a saved copy as neither.
        stay_special = {token.content for token in self.added_tokens_decoder.values() if token.special}
        tokens = []
        for token in new_tokens:
            flags = token.__getstate__() if isinstance(token, AddedToken) else {"content": token, "special": False}
            flags["special"] = flags["special"] or special or flags["content"] in stay_special
            tokens.append(AddedToken(**{**flags, "normalized": False}))
        return tokens

    def _literal_tokens(self) -> _LiteralTokens:
        backend = self._tokenizer
        tokens: _LiteralTokens | None = self.cache.get("literal tokens")
        if tokens is None or tokens.backend is not backend or backend.id_to_token(tokens.next_id) is not None:
            tokens = self.cache["literal tokens"] = _LiteralTokens(backend, self._before_normalized_token)
        return tokens

    def _tokens_of(self, ids: list[int]) -> list[str]:
        return list(map(self._literal_tokens().normalized.get, ids, super()._tokens_of(ids)))

    def _text_of(self, ids: list[int], skip_special_tokens: bool) -> str:
        literal = self._literal_tokens()
        if literal.misread_ids.isdisjoint(ids):
            return super()._text_of(ids, skip_special_tokens)
        if skip_special_tokens:
            ids = [i for i in ids if i not in literal.special_ids]
        tokens = []
        for token_id, token in zip(ids, self._tokens_of(ids)):
            if token_id in literal.misread_ids:
                tokens += self._spell(literal.texts[token_id])
            elif token is not None:
                tokens.append(token)
        return self._tokenizer.decoder.decode(tokens)

    def convert_tokens_to_string(self, tokens: list[str]) -> str:
        """A string that is no token is taken for text, since pipelines pass whole words."""
        ids = list(map(self._tokenizer.token_to_id, tokens))
        if None not in ids:
            return self._texts_of([ids], SKIP_SPECIAL_TOKENS)[0]
        spelled = [self._spell(token) if token_id is None else [token] for token, token_id in zip(tokens, ids)]
        return self._tokenizer.decoder.decode([token for tokens in spelled for token in tokens])

    def _spell(self, text: str) -> list[str]:
        """Tokens that the backend's decoder turns into that text."""
        return [text]


def _is_ordinary(token_id: int | None) -> bool:
    return token_id is not None and any(first <= token_id <= last for first, last in ORDINARY_IDS)
