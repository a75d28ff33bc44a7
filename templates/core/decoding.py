"""`decode` takes lists, tensors and batches, and leaves out an id that no token has, such as -100."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from templates.core.sharing import _Sharing
from templates.stand_ins import SKIP_SPECIAL_TOKENS

# `clean_up_tokenization_spaces` removes the space before each of these, and the one after a lone apostrophe.
_ENDINGS_WITHOUT_SPACE = (".", "?", "!", ",", "' ", "n't", "'m", "'s", "'ve", "'re")


class _Decoding(_Sharing):
    def decode(
        self,
        token_ids: Any,
        skip_special_tokens: bool = SKIP_SPECIAL_TOKENS,
        clean_up_tokenization_spaces: bool | None = None,
        *args: Any,
        **kwargs: Any,
    ) -> Any:
        if isinstance(token_ids, Mapping):
            token_ids = token_ids["input_ids"]
        ids = _plain_list(token_ids)
        if _holds_rows(ids):
            return self._decode_rows(ids, skip_special_tokens, clean_up_tokenization_spaces)
        return self._decode_rows([ids], skip_special_tokens, clean_up_tokenization_spaces)[0]

    def batch_decode(
        self,
        sequences: Any,
        skip_special_tokens: bool = SKIP_SPECIAL_TOKENS,
        clean_up_tokenization_spaces: bool | None = None,
        *args: Any,
        **kwargs: Any,
    ) -> list[str]:
        rows = _plain_list(sequences)
        if rows and not _holds_rows(rows):  # What a flat list of ids means here depends on the version of transformers.
            return super().batch_decode(rows, skip_special_tokens, clean_up_tokenization_spaces, **kwargs)
        overrides_decode = type(self).decode is not _Decoding.decode
        overrides_batch_decode = type(self).batch_decode is not _Decoding.batch_decode
        if overrides_batch_decode or not overrides_decode:
            return self._decode_rows(rows, skip_special_tokens, clean_up_tokenization_spaces)
        # A subclass has changed `decode` alone, and expects each row to go through it.
        if clean_up_tokenization_spaces is not None:
            kwargs["clean_up_tokenization_spaces"] = clean_up_tokenization_spaces
        return [self.decode(row, skip_special_tokens=skip_special_tokens, **kwargs) for row in rows]

    def _decode_rows(self, rows: list[Any], skip_special_tokens: bool, clean_up_spaces: bool | None) -> list[str]:
        texts = self._texts_of(list(map(_plain_list, rows)), bool(skip_special_tokens))
        if clean_up_spaces is None:
            clean_up_spaces = self.clean_up_tokenization_spaces
        if clean_up_spaces:
            for ending in _ENDINGS_WITHOUT_SPACE:
                texts = [text.replace(" " + ending, ending.strip()) for text in texts]
        return texts

    def _texts_of(self, rows: list[list[int]], skip_special_tokens: bool) -> list[str]:
        return [self._text_of([i for i in row if 0 <= i < 2**32], skip_special_tokens) for row in rows]

    def _text_of(self, ids: list[int], skip_special_tokens: bool) -> str:
        return self._tokenizer.decode(ids, skip_special_tokens=skip_special_tokens)


def _plain_list(ids: Any) -> list[Any]:
    """A list, from a list, an array, a tensor, any other iterable, or one id."""
    if type(ids) is list:
        return ids
    if hasattr(ids, "tolist"):
        return _plain_list(ids.tolist())
    if isinstance(ids, int):
        return [ids]
    return list(ids)


def _holds_rows(items: list[Any]) -> bool:
    return len(items) > 0 and (isinstance(items[0], (list, tuple)) or getattr(items[0], "ndim", 0) > 0)
