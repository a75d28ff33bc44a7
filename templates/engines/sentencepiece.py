"""A SentencePiece BPE model with byte fallback."""

from __future__ import annotations

import re
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from templates.engines.base import Row, _built_on_first_use, _ids_by
from templates.engines.flat_rows import _FlatRows
from templates.engines.free_cuts import _segments_from
from templates.engines.piecewise import _PiecewiseEngine
from templates.engines.segments import _Segments
from templates.engines.sentencepiece_model import _SPACE, _SentencePieceEngine


class _Engine(_SentencePieceEngine, _PiecewiseEngine):
    """Each character is a token at first, or else its bytes are, and then they are merged.

    A text is split between characters, wherever no token can lie across. One that holds a user-defined piece is left
    to the backend.
    """

    def __init__(
        self,
        backend: Tokenizer,
        model_json: bytes,
        *,
        changes_characters: bool,
        user_pieces: str,
        spare_character: str,
        cuts_before_spaces: bool,
        **spaces: Any,
    ) -> None:
        super().__init__(backend, model_json, **spaces)
        self.needs_normalizer = changes_characters or self.removes_extra_spaces
        self.user_piece = re.compile(user_pieces) if user_pieces else None
        self.spare_character = spare_character
        self.cuts_before_spaces = cuts_before_spaces
        self.id_of_byte = np.array([backend.model.token_to_id(f"<0x{byte:02X}>") for byte in range(256)], np.int32)

    def encode(self, texts: list[bytes]) -> list[Row]:
        return self._encode_with(self.backend, texts, has_prefix=self.dummy_prefix != "none")

    def encode_continuations(self, texts: list[bytes]) -> list[Row]:
        return self._encode_with(self.backend_of_continuations, texts, has_prefix=self.dummy_prefix == "every")

    def _encode_with(self, backend: Tokenizer, texts: list[bytes], has_prefix: bool) -> list[Row]:
        if not self.is_worth_numpy(texts) or (self.needs_normalizer and self.dummy_prefix == "first"):
            return list(_ids_by(backend, list(map(bytes.decode, texts))))
        normalized = [self._normalized(text, has_prefix) for text in texts]
        left_out = []
        if self.user_piece:
            left_out = [number for number, text in enumerate(normalized) if self.user_piece.search(text.decode())]
        for number in left_out:
            normalized[number] = b""
        rows = self.encode_normalized(normalized)
        assert rows is not None  # This engine can split any text.
        for number, ids in zip(left_out, _ids_by(backend, [texts[number].decode() for number in left_out])):
            rows[number] = ids
        return rows

    def _normalized(self, text: bytes, has_prefix: bool) -> bytes:
        """With plain spaces, which are shorter than the model's."""
        if self.needs_normalizer:
            text = self.backend.normalizer.normalize_str(text.decode()).encode()
        elif has_prefix and text:
            text = b" " + text
        return text.replace(_SPACE.encode(), b" ")

    def segments(self, text: bytes) -> _Segments:
        return _segments_from(self.free_cuts.find(text) & _starts_character(np.frombuffer(text, np.uint8)))

    @_built_on_first_use
    def id_of_character(self) -> np.ndarray:
        """By code point. It is -1 for one that is no token."""
        ids = np.full(0x110000, -1, np.int32)
        for token_id, spelling in self.spellings().items():
            if len(spelling) == 1:
                ids[ord(spelling)] = token_id
        ids[ord(" ")] = ids[ord(_SPACE)]
        return ids

    def unmerged(self, pieces: _FlatRows) -> _FlatRows:
        code_points = np.frombuffer(pieces.ids.tobytes().decode().encode("utf-32-le"), "<i4")
        starts_character = _starts_character(pieces.ids)
        # Each byte gets the id of its character, of which the first is kept; or, if that is no token, its own id.
        character_ids = self.id_of_character.take(code_points).take(starts_character.cumsum() - 1)
        falls_back = character_ids < 0
        ids = np.where(falls_back, self.id_of_byte.take(pieces.ids), character_ids)
        return _FlatRows(ids, pieces.lengths).only(starts_character | falls_back)

    def merged_by_backend(self, pieces: list[bytes]) -> list[list[int]]:
        """The spare character keeps the model from looking a piece up whole. The ids of its bytes are taken off."""
        spelled = [piece.decode().replace(" ", _SPACE) + self.spare_character for piece in pieces]
        spare_ids = len(self.spare_character.encode())
        return [ids[: len(ids) - spare_ids] for ids in _ids_by(self.model_alone, spelled)]


def _starts_character(utf8: np.ndarray) -> np.ndarray:
    return utf8 & 0b1100_0000 != 0b1000_0000
