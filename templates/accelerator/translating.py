"""Faster decoding for tokens of one byte: a row is read as bytes, and translated with a table."""

from __future__ import annotations

from typing import Any

from templates.accelerator.decoder import _Decoder, _FastDecoding

_LONGER_PIECE = b"\xff"  # What the table gives for any other piece, such as "<s>". UTF-8 has no such byte.


class _TranslatingDecoder(_Decoder):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        low_pieces = (self.pieces + [b""] * 256)[:256]
        self.table = b"".join(piece if len(piece) == 1 else _LONGER_PIECE for piece in low_pieces)
        self.silent_ids = bytes(token_id for token_id, piece in enumerate(low_pieces) if not piece)

    def join(self, rows: list[list[int]]) -> list[bytes]:
        return list(map(self._join_row, rows))

    def _join_row(self, row: list[int]) -> bytes:
        try:
            ids = bytes(bytearray(row)).translate(None, self.silent_ids)
        except ValueError:  # An id does not fit a byte.
            return super().join([row])[0]
        first_part, *later_parts = ids.translate(self.table).split(_LONGER_PIECE)
        parts = [first_part]
        place = len(first_part)
        for part in later_parts:
            parts += (self.pieces[ids[place]], part)
            place += 1 + len(part)
        return b"".join(parts)


class _Translating(_FastDecoding):
    _decoder_class = _TranslatingDecoder
