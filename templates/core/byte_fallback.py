"""The bytes of each token, for decoding.

As in SentencePiece, a token is text, with "▁" for a space, or one byte such as "<0x41>".
"""

from __future__ import annotations

import re

from templates.core.invalid_utf8 import _InvalidUtf8
from templates.core.loading import _Loading
from templates.stand_ins import INVALID_UTF8, ORDINARY_IDS


class _ByteFallback(_InvalidUtf8, _Loading):
    _byte_tokens = [f"<0x{byte:02X}>" for byte in range(256)]

    def _bytes_of_token(self, token: str) -> bytes:
        byte = re.fullmatch("<0x([0-9A-F+][0-9A-F])>", token)  # A model's second piece for the byte 0 is "<0x+0>".
        if byte:
            return bytes([int(byte[1], 16)])
        return token.replace("\u2581", " ").encode()

    def _valid_text(self, data: bytes) -> str:
        """As in SentencePiece, each invalid byte is one U+FFFD."""
        stand_in = {"replace": "\ufffd", "ignore": ""}[INVALID_UTF8]
        return re.sub("[\udc80-\udcff]", stand_in, data.decode("utf-8", "surrogateescape"))

    def _fault_of_file(self) -> str | None:
        _, last_id = ORDINARY_IDS[-1]
        if self._tokenizer.id_to_token(last_id) is None:
            return "it lacks some of the pieces"
        return super()._fault_of_file()
