"""Byte-pair encoding."""

from __future__ import annotations

import unicodedata
from codecs import charmap_decode
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from templates.engines.base import Row, _ids_by
from templates.engines.byte_level import _LETTERS, _ByteLevelEngine
from templates.engines.cutting import _Cutter
from templates.engines.flat_rows import _FlatRows
from templates.engines.free_cuts import _segments_from
from templates.engines.piecewise import _PiecewiseEngine
from templates.engines.segments import _Segments

_DROPPED = -1


class _Engine(_PiecewiseEngine, _ByteLevelEngine):
    """A pattern splits the text into pieces. Each byte of a piece is a token at first, and then they are merged."""

    def __init__(
        self,
        backend: Tokenizer,
        model_json: bytes,
        *,
        unmade_ids: list[int],
        changes_characters: bool,
        unicode_form: Any,
        cuts_before_spaces: bool,
        cutter: dict[str, Any],
    ) -> None:
        super().__init__(backend, model_json)
        self.unmade_tokens = set(self.bytes_of([backend.id_to_token(token_id) or "" for token_id in unmade_ids]))
        self.changes_characters = changes_characters
        self.unicode_form = unicode_form
        self.cuts_before_spaces = cuts_before_spaces
        self.cutter = _Cutter(**cutter)

        # A byte that has no token is the model's unknown token, or is dropped if there is none.
        ids_of_bytes = self.merged_by_backend([bytes([byte]) for byte in range(256)])
        self.id_of_byte = np.array([ids[0] if ids else _DROPPED for ids in ids_of_bytes], np.int32)
        has_all_bytes = None not in map(backend.model.token_to_id, _LETTERS)
        self.may_cut_freely = has_all_bytes and not backend.model.ignore_merges and not self.cutter.skips_text

    def encode(self, texts: list[bytes]) -> list[Row]:
        if self.is_worth_numpy(texts):
            rows = self.encode_normalized(list(map(self._normalized, texts)))
            if rows is not None:
                return rows
        return self.encode_by_backend(texts)

    def _normalized(self, text: bytes) -> bytes:
        is_in_form = self.unicode_form is None or unicodedata.is_normalized(self.unicode_form, text.decode())
        if is_in_form and not self.changes_characters:
            return text
        return self.backend.normalizer.normalize_str(text.decode()).encode()

    def segments(self, text: bytes) -> _Segments | None:
        segments = self.cutter.segments(text)
        if segments is None or not self.may_cut_freely:
            return segments
        is_start = self.free_cuts.find(text)  # Smaller pieces are merged faster, and repeat more often.
        is_start[segments.starts] = True
        return _segments_from(is_start)

    def are_made_by_merging(self, pieces: list[bytes]) -> np.ndarray:
        return ~np.fromiter(map(self.unmade_tokens.__contains__, pieces), bool)

    def unmerged(self, pieces: _FlatRows) -> _FlatRows:
        ids = self.id_of_byte.take(pieces.ids)
        return _FlatRows(ids, pieces.lengths).only(ids != _DROPPED)

    def merged_by_backend(self, pieces: list[bytes]) -> list[list[int]]:
        return _ids_by(self.model_alone, [charmap_decode(piece, "strict", _LETTERS)[0] for piece in pieces])
