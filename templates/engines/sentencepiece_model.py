"""What all SentencePiece models share: how pieces are spelled, and the space before a text."""

from __future__ import annotations

import json
import re

from tokenizers import Tokenizer, pre_tokenizers

from templates.engines.base import Row, _bare_copy, _BaseEngine, _ids_by

_SPACE = "\u2581"  # How a piece spells a space.
_BYTE_PIECE = re.compile("<0x([0-9A-F+][0-9A-F])>")  # A model's second piece for the byte 0 is "<0x+0>".
_INVALID_BYTE = re.compile("[\udc80-\udcff]")  # As Python's "surrogateescape" decodes one.


class _SentencePieceEngine(_BaseEngine):
    def __init__(self, backend: Tokenizer, model_json: bytes, *, dummy_prefix: str, removes_extra_spaces: bool) -> None:
        super().__init__(backend, model_json)
        self.dummy_prefix = dummy_prefix
        self.removes_extra_spaces = removes_extra_spaces
        self.backend_of_continuations = _without_first_step(backend) if dummy_prefix == "first" else self.backend

    def encode_continuations(self, texts: list[bytes]) -> list[Row]:
        return list(_ids_by(self.backend_of_continuations, list(map(bytes.decode, texts))))

    def bytes_of(self, spellings: list[str]) -> list[bytes]:
        return [
            bytes([int(byte[1], 16)]) if byte else spelling.replace(_SPACE, " ").encode()
            for spelling, byte in zip(spellings, map(_BYTE_PIECE.fullmatch, spellings))
        ]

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


def _without_first_step(backend: Tokenizer) -> Tokenizer:
    """The pre-tokenizer's first step marks the start of a text. Without it, every text is taken for a continuation."""
    state = json.loads(backend.pre_tokenizer.__getstate__())
    del state["pretokenizers"][0]
    later_steps = pre_tokenizers.Sequence([])
    later_steps.__setstate__(json.dumps(state).encode())
    copy = _bare_copy(backend)
    copy.pre_tokenizer = later_steps
    return copy
