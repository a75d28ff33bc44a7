"""From ids to text by a table. Each id stands for a piece, which is some bytes, and a text is its pieces joined."""

from __future__ import annotations

from templates.accelerator.tables import _Accelerated
from templates.engines.base import _BaseEngine
from templates.stand_ins import CHARACTERS_PER_ID, INVALID_UTF8


class _Decoder:
    def __init__(self, piece_of_id: dict[int, bytes]) -> None:
        self.pieces = [piece_of_id.get(token_id, b"") for token_id in range(max(piece_of_id) + 1)]

    def join(self, rows: list[list[int]]) -> list[bytes]:
        pieces, id_count = self.pieces, len(self.pieces)
        return [b"".join([pieces[i] for i in row if 0 <= i < id_count]) for row in rows]


class _DirectDecoding(_Accelerated):
    _decoder_class: type[_Decoder] = _Decoder

    def _texts_of(self, rows: list[list[int]], skip_special_tokens: bool) -> list[str]:
        return self._direct_or_core(self._decode_directly, super()._texts_of, rows, skip_special_tokens)

    def _decode_directly(self, rows: list[list[int]], skip_special_tokens: bool) -> list[str]:
        characters = int(sum(map(len, rows)) * CHARACTERS_PER_ID)
        decoder = self._table("decoding", skip_special_tokens, characters, self._new_decoder)
        to_text = self._accelerator.engine.to_text
        return [to_text(joined, INVALID_UTF8) for joined in decoder.join(rows)]

    def _new_decoder(self, engine: _BaseEngine, skip_special_tokens: bool) -> _Decoder:
        skipped_ids = self._literal_tokens().special_ids if skip_special_tokens else set()
        return self._decoder_class(self._pieces(engine, skipped_ids))

    def _pieces(self, engine: _BaseEngine, skipped_ids: set[int]) -> dict[int, bytes]:
        literal_pieces = {i: self._literal_text(i).encode() for i in self._literal_tokens().texts}
        return engine.token_bytes | literal_pieces | dict.fromkeys(skipped_ids, b"")
