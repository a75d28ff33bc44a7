"""A SentencePiece model."""

from __future__ import annotations

import json
import re

import numpy as np
from tokenizers import Tokenizer, pre_tokenizers

from templates.engines.base import Row, _bare_copy
from templates.engines.flat_rows import _FlatRows
from templates.engines.piecewise import _PiecewiseEngine, _segments_from
from templates.engines.short_tokens import _Segments

_SPACE = "\u2581"  # How a piece spells a space.
_BYTE_PIECE = re.compile("<0x([0-9A-F+][0-9A-F])>")  # A model's second piece for the byte 0 is "<0x+0>".
_INVALID_BYTE = re.compile("[\udc80-\udcff]")  # As Python's "surrogateescape" decodes one.


class _Engine(_PiecewiseEngine):
    """In a BPE model each character is a token at first, or else its bytes are, and then they are merged.

    A small batch goes to the backend. A larger one is normalized and cut, and each piece is looked up or merged.
    The cuts are between characters, wherever no token can lie across. Unigram models, models without byte fallback,
    and texts that hold a user-defined piece are left to the backend.
    """

    def __init__(
        self,
        backend: Tokenizer,
        ordinary_ids: list[range],
        *,
        model_type: str,
        dummy_prefix: str,
        changes_characters: bool,
        user_pieces: str,
        unmade_ids: list[int],
        removes_extra_spaces: bool,
    ) -> None:
        super().__init__(backend, ordinary_ids)
        self.model_type = model_type
        self.dummy_prefix = dummy_prefix
        self.removes_extra_spaces = removes_extra_spaces
        self.needs_normalizer = changes_characters or removes_extra_spaces
        self.user_pieces = user_pieces
        self.unmade_ids = set(unmade_ids)
        self.id_of_character = self.id_of_byte = np.zeros(0, np.int32)

    def encode(self, texts: list[bytes]) -> list[Row]:
        if not self._suits_numpy(texts) or (self.needs_normalizer and self.dummy_prefix == "first"):
            return super().encode(texts)
        if self.needs_normalizer:
            normalized = [self.backend.normalizer.normalize_str(text.decode()).encode() for text in texts]
        elif self.dummy_prefix == "none":
            normalized = texts
        else:
            normalized = [text and b" " + text for text in texts]
        return self._encode_with(self.backend, texts, normalized)

    def encode_continuations(self, texts: list[bytes]) -> list[Row]:
        if self.dummy_prefix != "first":
            return self.encode(texts)
        backend = _without_first_step(self.backend)
        if self._suits_numpy(texts) and not self.needs_normalizer:
            return self._encode_with(backend, texts, normalized=texts)
        return [backend.encode(text.decode()).ids for text in texts]

    def _suits_numpy(self, texts: list[bytes]) -> bool:
        return self.model_type == "BPE" and self.is_worth_numpy(texts) and self.backend.model.byte_fallback

    def _encode_with(self, backend: Tokenizer, texts: list[bytes], normalized: list[bytes]) -> list[Row]:
        """`backend` is for the texts that hold a user-defined piece."""
        if len(self.id_of_character) == 0:
            self._build_tables()
        space = _SPACE.encode()
        normalized = [text.replace(space, b" ") for text in normalized]
        rows = self.encode_normalized(normalized)
        assert rows is not None  # This engine can cut any text.
        if self.user_pieces:
            user_piece = re.compile(self.user_pieces)
            for number, text in enumerate(normalized):
                if user_piece.search(text.decode()):
                    rows[number] = backend.encode(texts[number].decode()).ids
        return rows

    def _build_tables(self) -> None:
        letters_before_space = [bytes([letter]) + b" " for letter in b"abcdefghijklmnopqrstuvwxyz"]
        self.cuts_before_spaces = all(map(self.piece_encoder.free_cuts.is_always_between, letters_before_space))
        self.id_of_byte = np.array([self.backend.token_to_id(f"<0x{byte:02X}>") for byte in range(256)], np.int32)
        id_of_character = np.full(0x110000, -1, np.int32)
        for piece, token_id in self.piece_encoder.id_of.items():
            if len(text := piece.decode()) == 1:
                id_of_character[ord(text)] = token_id
        self.id_of_character = id_of_character

    def segments(self, text: bytes) -> _Segments:
        is_free = self.piece_encoder.free_cuts.find(text)
        return _segments_from(is_free & _starts_character(np.frombuffer(text, np.uint8)))

    def whole_pieces(self) -> dict[bytes, int]:
        return {
            _bytes_of_piece(spelling): token_id
            for token_id, spelling in self.spellings().items()
            if not _BYTE_PIECE.fullmatch(spelling) and token_id not in self.unmade_ids
        }

    def unmerged(self, pieces: _FlatRows) -> _FlatRows:
        code_points = np.frombuffer(pieces.ids.tobytes().decode().encode("utf-32-le"), "<i4")
        starts_character = _starts_character(pieces.ids)
        # Each byte gets the id of its character, of which the first is kept; or, if that is no token, its own id.
        character_ids = self.id_of_character.take(code_points).take(starts_character.cumsum() - 1)
        falls_back = character_ids < 0
        ids = np.where(falls_back, self.id_of_byte.take(pieces.ids), character_ids)
        return _FlatRows(ids, pieces.lengths).only(starts_character | falls_back)

    def spelled(self, piece: bytes) -> str:
        return piece.decode().replace(" ", _SPACE)

    def token_bytes(self) -> dict[int, bytes]:
        return {token_id: _bytes_of_piece(spelling) for token_id, spelling in self.spellings().items()}

    def to_text(self, joined_pieces: bytes | bytearray, errors: str) -> str:
        """As in SentencePiece, each invalid byte is one U+FFFD, and the dummy space is taken off."""
        try:
            text = joined_pieces.decode()
        except UnicodeDecodeError:
            stand_in = {"replace": "\ufffd", "ignore": ""}[errors]
            text = _INVALID_BYTE.sub(stand_in, joined_pieces.decode("utf-8", "surrogateescape"))
        if self.removes_extra_spaces:
            return text.lstrip(" ")
        if self.dummy_prefix != "none":
            return text.removeprefix(" ")
        return text


def _starts_character(utf8: np.ndarray) -> np.ndarray:
    return utf8 & 0b1100_0000 != 0b1000_0000


def _bytes_of_piece(spelling: str) -> bytes:
    byte = _BYTE_PIECE.fullmatch(spelling)
    if byte:
        return bytes([int(byte[1], 16)])
    return spelling.replace(_SPACE, " ").encode()


def _without_first_step(backend: Tokenizer) -> Tokenizer:
    """The pre-tokenizer's first step marks the start of a text. Without it, every text is taken for a continuation."""
    state = json.loads(backend.pre_tokenizer.__getstate__())
    del state["pretokenizers"][0]
    later_steps = pre_tokenizers.Sequence([])
    later_steps.__setstate__(json.dumps(state).encode())
    copy = _bare_copy(backend)
    copy.pre_tokenizer = later_steps
    return copy
