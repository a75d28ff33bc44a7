"""A placeholder only fills an id that no token has, so it decodes to nothing."""

from __future__ import annotations

from templates.core.decoding import _Decoding
from templates.stand_ins import PLACEHOLDER, PLACEHOLDER_IDS


class _Placeholders(_Decoding):
    def _text_of(self, ids: list[int], skip_special_tokens: bool) -> str:
        candidates = {i for first, last in PLACEHOLDER_IDS for i in ids if first <= i <= last}
        # One that a user has renamed, or made an added token, is no placeholder any more.
        placeholders = {i for i in candidates if self._tokenizer.id_to_token(i) == _placeholder_of(i)}
        if placeholders:
            placeholders.difference_update(self.added_tokens_decoder)
            ids = [i for i in ids if i not in placeholders]
        return super()._text_of(ids, skip_special_tokens)


def _placeholder_of(token_id: int) -> str:
    character = f"\ufffd{token_id}"
    if token_id < 0xD800 or 0xE000 <= token_id < 0x110000:
        character = chr(token_id)
    return PLACEHOLDER.replace("{id}", str(token_id)).replace("{char}", character)
