"""Faster decoding for tokens of one byte: a row is read as bytes, and translated with a table."""

from __future__ import annotations

from typing import Any

from templates.accelerator.decoder import _Decoder, _DirectDecoding

_LONGER_PIECE = b"\xff"  # What the table gives for any other piece, such as "<s>". UTF-8 has no such byte.


class _TranslatingDecoder(_Decoder):
    def __init__(self, piece_of_id: dict[int, bytes]) -> None:
        super().__init__(piece_of_id)
        self.pieces += [b""] * (256 - len(self.pieces))
        self.table = b"".join(piece if len(piece) == 1 else _LONGER_PIECE for piece in self.pieces[:256])

    def join(self, rows: list[list[int]]) -> list[bytes]:
        return list(map(self._join_row, rows))

    def _join_row(self, row: list[int]) -> Any:
        try:
            translated = bytearray(row).translate(self.table)
        except ValueError:  # An id does not fit a byte.
            return super().join([row])[0]
        if _LONGER_PIECE not in translated:
            return translated
        first_part, *later_parts = translated.split(_LONGER_PIECE)
        parts: list[Any] = [first_part]
        place = len(first_part)
        for part in later_parts:
            parts += (self.pieces[row[place]], part)
            place += 1 + len(part)
        return b"".join(parts)


class _Translating(_DirectDecoding):
    _decoder_class = _TranslatingDecoder
