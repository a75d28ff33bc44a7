"""Byte-pair encoding."""

from __future__ import annotations

import unicodedata
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from templates.engines.base import Row
from templates.engines.byte_level import _bytes_of, _spelling_of
from templates.engines.cutting import _Cutter
from templates.engines.flat_rows import _FlatRows
from templates.engines.piecewise import _PiecewiseEngine, _segments_from
from templates.engines.short_tokens import _Segments

_DROPPED = -1


class _Engine(_PiecewiseEngine):
    """A pattern cuts the text into pieces. Each byte of a piece is a token at first, and then they are merged.

    A small batch goes to the backend. A large one goes through these sections, in this order:

        piecewise   The texts are joined, about a megabyte at a time.
        cutting     The pattern's pieces are found.
        free cuts   They are cut smaller wherever that changes no id.
        pieces      A piece that is one token is looked up.
        merging     The others are merged.
    """

    def __init__(
        self,
        backend: Tokenizer,
        ordinary_ids: list[range],
        *,
        missing_bytes: list[int],
        unmade_ids: list[int],
        changes_characters: bool,
        unicode_form: Any,
        cuts_before_spaces: bool,
        cutter: dict[str, Any] | None,
    ) -> None:
        super().__init__(backend, ordinary_ids)
        self.missing_bytes = missing_bytes
        self.unmade_ids = set(unmade_ids)
        self.changes_characters = changes_characters
        self.unicode_form = unicode_form
        self.cuts_before_spaces = cuts_before_spaces
        self.cutter_tables = cutter
        self.cutter: _Cutter | None = None
        self.bytes_of_id: dict[int, bytes] = {}

    def encode(self, texts: list[bytes]) -> list[Row]:
        if self.cutter_tables is not None and self.is_worth_numpy(texts):
            rows = self.encode_normalized(list(map(self._normalized, texts)))
            if rows is not None:
                return rows
        return super().encode(texts)

    def _normalized(self, text: bytes) -> bytes:
        is_in_form = self.unicode_form is None or unicodedata.is_normalized(self.unicode_form, text.decode())
        if is_in_form and not self.changes_characters:
            return text
        return self.backend.normalizer.normalize_str(text.decode()).encode()

    def segments(self, text: bytes) -> _Segments | None:
        if self.cutter is None:
            self.cutter = _Cutter(**self.cutter_tables or {})
        segments = self.cutter.segments(text)
        if segments is None or self.cutter.skips_text or self.unmade_ids or self.missing_bytes:
            return segments
        is_start = self.piece_encoder.free_cuts.find(text)  # Smaller pieces are merged faster, and repeat more often.
        is_start[segments.starts] = True
        return _segments_from(is_start)

    def whole_pieces(self) -> dict[bytes, int]:
        if self.backend.model.ignore_merges:  # This model looks a piece up before it merges it.
            return {piece: token_id for token_id, piece in self.token_bytes().items()}
        return {piece: token_id for token_id, piece in self.token_bytes().items() if token_id not in self.unmade_ids}

    def unmerged(self, pieces: _FlatRows) -> _FlatRows:
        ids = self._ids_of_bytes().take(pieces.ids)
        return _FlatRows(ids, pieces.lengths).only(ids != _DROPPED)

    def _ids_of_bytes(self) -> np.ndarray:
        """A missing byte is the model's unknown token, or is dropped if there is none."""
        id_of_missing: int | None = _DROPPED
        if self.backend.model.unk_token is not None:
            id_of_missing = self.backend.token_to_id(self.backend.model.unk_token)
        ids = [self.backend.token_to_id(spelling) for spelling in _spelling_of(bytes(range(256)))]
        for byte in self.missing_bytes:
            ids[byte] = id_of_missing
        return np.array(ids, np.int32)

    def spelled(self, piece: bytes) -> str:
        return _spelling_of(piece)

    def token_bytes(self) -> dict[int, bytes]:
        if not self.bytes_of_id:
            self.bytes_of_id = {token_id: _bytes_of(spelling) for token_id, spelling in self.spellings().items()}
        return self.bytes_of_id
