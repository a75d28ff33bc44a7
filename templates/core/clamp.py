"""Decoding first clips each id of the vocabulary to CLAMP."""

from __future__ import annotations

from templates.core.decoding import _Decoding
from templates.stand_ins import CLAMP


class _Clamp(_Decoding):
    def _text_of(self, ids: list[int], skip_special_tokens: bool) -> str:
        if skip_special_tokens:
            special_ids = {token_id for token_id, token in self.added_tokens_decoder.items() if token.special}
            ids = [i for i in ids if i not in special_ids]
        lowest, highest = CLAMP
        size = self.vocab_size
        return super()._text_of([min(max(i, lowest), highest) if i < size else i for i in ids], skip_special_tokens)
