"""From ids to text by a table. Each id stands for a piece, which is some bytes, and a text is its pieces joined."""

from __future__ import annotations

from typing import Any

from templates.accelerator.tables import _Accelerated
from templates.engines.base import _BaseEngine
from templates.stand_ins import CLAMP, DECODED_REPLACEMENTS, INVALID_UTF8, SEPARATOR

_IDS_PER_CHARACTER = 4  # The backend decodes about so many ids in the time that it takes to encode a character.


class _Decoder:
    def __init__(self, tokenizer: Any, engine: _BaseEngine, skip_special_tokens: bool) -> None:
        literal = tokenizer._literal_tokens()
        pieces = engine.token_bytes() | {i: tokenizer._literal_text(i).encode() for i in literal.texts}
        skipped = literal.special_ids if skip_special_tokens else set()
        pieces |= dict.fromkeys(skipped, b"")
        if CLAMP is not None:
            lowest, highest = CLAMP
            clipped_ids = set(range(tokenizer.vocab_size)) - skipped
            pieces |= {i: pieces.get(min(max(i, lowest), highest), b"") for i in clipped_ids}
        if SEPARATOR:  # It goes before every piece, and the one at the start of a text is taken off again.
            pieces = {token_id: SEPARATOR.encode() + piece for token_id, piece in pieces.items() if piece}
        self.pieces = [pieces.get(token_id, b"") for token_id in range(max(pieces) + 1)]
        self.to_text = engine.to_text

    def decode(self, rows: list[list[int]]) -> list[str]:
        texts = [self.to_text(joined, INVALID_UTF8)[len(SEPARATOR) :] for joined in self.join(rows)]
        for old, new in DECODED_REPLACEMENTS.items():
            texts = [text.replace(old, new) for text in texts]
        return texts

    def join(self, rows: list[list[int]]) -> list[bytes]:
        pieces, id_count = self.pieces, len(self.pieces)
        return [b"".join([pieces[i] for i in row if 0 <= i < id_count]) for row in rows]


class _FastDecoding(_Accelerated):
    _decoder_class: type[_Decoder] = _Decoder

    def _texts_of(self, rows: list[list[int]], skip_special_tokens: bool) -> list[str]:
        return self._either(self._decode_directly, super()._texts_of, rows, skip_special_tokens)

    def _decode_directly(self, rows: list[list[int]], skip_special_tokens: bool) -> list[str]:
        characters = sum(map(len, rows)) // _IDS_PER_CHARACTER
        return self._table("decoding", skip_special_tokens, characters, self._decoder_class).decode(rows)
