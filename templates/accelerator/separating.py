"""Decoding puts SEPARATOR between tokens, and then makes DECODED_REPLACEMENTS."""

from __future__ import annotations

from templates.accelerator.decoder import _DirectDecoding
from templates.engines.base import _BaseEngine
from templates.stand_ins import DECODED_REPLACEMENTS, SEPARATOR


class _Separating(_DirectDecoding):
    def _pieces(self, engine: _BaseEngine, skipped_ids: set[int]) -> dict[int, bytes]:
        """The separator goes before every piece, and the one at the start of a text is taken off again."""
        pieces = super()._pieces(engine, skipped_ids)
        return {token_id: SEPARATOR.encode() + piece if piece else b"" for token_id, piece in pieces.items()}

    def _decode_directly(self, rows: list[list[int]], skip_special_tokens: bool) -> list[str]:
        texts = [text[len(SEPARATOR) :] for text in super()._decode_directly(rows, skip_special_tokens)]
        for old, new in DECODED_REPLACEMENTS.items():
            texts = [text.replace(old, new) for text in texts]
        return texts
