"""An added token is found in a text, and decoded, exactly as it was given.

The stock class normalizes it. In a tokenizer that puts text in upper case, `add_tokens(["m6a"])` would then match
"M6A" too, and decode as that. Here "ordinary" tokens are the vocabulary's own, and "literal" ones are all others.
"""

from __future__ import annotations

from typing import Any

from tokenizers import AddedToken, Tokenizer

from templates.core.decoding import _Decoding
from templates.core.encoding import _Encoding
from templates.stand_ins import ORDINARY_IDS, RESERVED_IDS, SKIP_SPECIAL_TOKENS


class _LiteralTokens:
    """A cache of the added and reserved tokens, since asking the backend for thousands of them is slow."""

    def __init__(self, backend: Tokenizer) -> None:
        self.backend = backend
        self.next_id = backend.get_vocab_size(with_added_tokens=False)
        self.special_ids: set[int] = set()
        self.normalized: dict[int, str] = {}  # Those with normalized=True, which the stock class may have added.
        self.texts = {i: backend.id_to_token(i) or "" for first, last in RESERVED_IDS for i in range(first, last + 1)}
        # The backend may decode these wrongly: in their normalized form, or with "é" taken for the name of one byte.
        self.misread_ids = {i for i, text in self.texts.items() if not text.isascii()}
        for token_id, token in backend.get_added_tokens_decoder().items():
            self.note(token_id, token)

    def note(self, token_id: int, token: AddedToken) -> None:
        self.next_id = max(self.next_id, token_id + 1)
        if token.special:
            self.special_ids.add(token_id)
        if _is_ordinary(token_id):
            return
        self.texts[token_id] = token.content
        self.normalized.pop(token_id, None)
        if token.normalized:
            self.normalized[token_id] = token.content
        if token.normalized or not token.content.isascii():
            self.misread_ids.add(token_id)


class _AddedTokens(_Decoding, _Encoding):
    def add_tokens(self, new_tokens: Any, special_tokens: bool = False) -> int:
        if not isinstance(new_tokens, (list, tuple)):
            new_tokens = [new_tokens] if new_tokens else []
        with self._backend_lock():
            literal = self._literal_tokens()
            tokens = self._tokens_to_add(new_tokens, special_tokens)
            count = super().add_tokens(tokens, special_tokens)
            for token in tokens:
                if token.content:
                    literal.note(self._tokenizer.token_to_id(token.content), token)
        return count

    def _tokens_to_add(self, new_tokens: Any, special: bool) -> list[AddedToken]:
        # A special token that is added again stays special. The stock class would lose that on saving.
        special_ids = self._literal_tokens().special_ids
        tokens = []
        for token in new_tokens:
            flags = token.__getstate__() if isinstance(token, AddedToken) else {"content": token, "special": False}
            was_special = self._tokenizer.token_to_id(flags["content"]) in special_ids
            flags |= {"special": flags["special"] or special or was_special, "normalized": False}
            tokens.append(AddedToken(**flags))
        return tokens

    def _literal_tokens(self) -> _LiteralTokens:
        """They are read again if a token was added to the backend directly."""
        backend = self._tokenizer
        tokens: _LiteralTokens | None = self.cache.get("literal tokens")
        if tokens is None or tokens.backend is not backend or backend.id_to_token(tokens.next_id) is not None:
            tokens = self.cache["literal tokens"] = _LiteralTokens(backend)
        return tokens

    def _tokens_of(self, ids: list[int]) -> list[str]:
        as_given = self._literal_tokens().normalized
        return [as_given.get(i, token) for i, token in zip(ids, super()._tokens_of(ids))]

    def _text_of(self, ids: list[int], skip_special_tokens: bool) -> str:
        literal = self._literal_tokens()
        if literal.misread_ids.isdisjoint(ids):
            return super()._text_of(ids, skip_special_tokens)
        if skip_special_tokens:
            ids = [i for i in ids if i not in literal.special_ids]
        tokens = []
        for token_id, token in zip(ids, self._tokens_of(ids)):
            if token_id in literal.misread_ids:
                tokens += self._spell(self._literal_text(token_id))
            elif token is not None:
                tokens.append(token)
        return self._tokenizer.decoder.decode(tokens)

    def convert_tokens_to_string(self, tokens: list[str]) -> str:
        """Pipelines pass whole words too. A string that is not in the vocabulary is kept as it is."""
        ids = list(map(self._tokenizer.token_to_id, tokens))
        if None not in ids:
            return self._texts_of([ids], SKIP_SPECIAL_TOKENS)[0]
        spelled = [self._spell(token) if token_id is None else [token] for token, token_id in zip(tokens, ids)]
        return self._tokenizer.decoder.decode([token for tokens in spelled for token in tokens])

    def _literal_text(self, token_id: int) -> str:
        return self._literal_tokens().texts[token_id]

    def _spell(self, text: str) -> list[str]:
        """Tokens that the backend's decoder turns into that text. A vocabulary of bytes overrides this."""
        return [text]


def _is_ordinary(token_id: int | None) -> bool:
    return token_id is not None and any(first <= token_id <= last for first, last in ORDINARY_IDS)
