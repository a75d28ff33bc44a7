"""From ids to text."""

from __future__ import annotations

from typing import Any

from transformers.utils import to_py_obj

from templates.kept.arguments import _accepts
from templates.kept.tokens import _KeptTokens

# `clean_up_tokenization` removes the space before each of these, in this order. " ' " loses both of its spaces.
_SPACED = (" .", " ?", " !", " ,", " ' ", " n't", " 'm", " 's", " 've", " 're")


class _KeptDecoding(_KeptTokens):
    _kept_always_passes_clean_up = False

    def batch_decode(
        self, sequences: Any, skip_special_tokens: bool = False, clean_up_tokenization_spaces: Any = None, **kwargs: Any
    ) -> list[str]:
        if clean_up_tokenization_spaces is not None or _accepts(self.decode, "clean_up_tokenization_spaces"):
            kwargs["clean_up_tokenization_spaces"] = clean_up_tokenization_spaces
        return [self.decode(ids, skip_special_tokens=skip_special_tokens, **kwargs) for ids in sequences]

    def decode(
        self, token_ids: Any, skip_special_tokens: bool = False, clean_up_tokenization_spaces: Any = None, **kwargs: Any
    ) -> Any:
        options = {"skip_special_tokens": skip_special_tokens, **kwargs}
        if clean_up_tokenization_spaces is not None or self._kept_always_passes_clean_up:
            options["clean_up_tokenization_spaces"] = clean_up_tokenization_spaces
        is_plain_list = type(token_ids) is list and set(map(type, token_ids)) <= {int}
        ids = token_ids if is_plain_list else to_py_obj(token_ids)
        if isinstance(ids, list) and ids and isinstance(ids[0], list):
            return [self._kept_decode_known(row, options) for row in ids]
        return self._kept_decode_known(ids, options)

    def _kept_decode_known(self, ids: Any, options: dict[str, Any]) -> str:
        """If the kept class cannot decode an id that no token has, such as -100, that id is left out."""
        try:
            return self._decode(token_ids=ids, **options)
        except Exception:
            if not isinstance(ids, list):
                raise
            ids_in_use = {*self.get_vocab().values(), *self._added_tokens_decoder}
            if ids_in_use.issuperset(ids) or not set(map(type, ids)) <= {int}:
                raise
        return self._decode(token_ids=[token_id for token_id in ids if token_id in ids_in_use], **options)

    def _decode(
        self,
        token_ids: Any,
        skip_special_tokens: bool = False,
        clean_up_tokenization_spaces: Any = None,
        spaces_between_special_tokens: bool = True,
        **kwargs: Any,
    ) -> str:
        tokens = self.convert_ids_to_tokens(token_ids, skip_special_tokens=skip_special_tokens)
        if isinstance(tokens, (str, bytes)):
            tokens = [tokens]
        text = self._kept_text_of(tokens, skip_special_tokens, spaces_between_special_tokens)
        if clean_up_tokenization_spaces is None:
            clean_up_tokenization_spaces = self.clean_up_tokenization_spaces
        return self.clean_up_tokenization(text) if clean_up_tokenization_spaces else text

    def _kept_text_of(self, tokens: list[Any], skips_special_tokens: bool, adds_spaces: bool) -> str:
        return self.convert_tokens_to_string(tokens)

    def convert_ids_to_tokens(self, ids: Any, skip_special_tokens: bool = False) -> Any:
        if isinstance(ids, int) or getattr(ids, "ndim", None) == 0:
            return self._kept_token_of(int(ids))
        ids = list(map(int, ids))
        if skip_special_tokens:
            special_ids = set(self.all_special_ids)
            ids = [token_id for token_id in ids if token_id not in special_ids]
        tokens = {token_id: self._kept_token_of(token_id) for token_id in set(ids)}
        return list(map(tokens.__getitem__, ids))

    def _kept_token_of(self, token_id: int) -> Any:
        if token_id in self._added_tokens_decoder:
            return self._added_tokens_decoder[token_id].content
        return self._convert_id_to_token(token_id)

    @staticmethod
    def clean_up_tokenization(out_string: str) -> str:
        for spaced in _SPACED:
            out_string = out_string.replace(spaced, spaced.strip(" "))
        return out_string
