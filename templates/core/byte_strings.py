"""Each token is a string of bytes, spelled as GPT-2 spells them."""

from __future__ import annotations

from templates.core.invalid_utf8 import _InvalidUtf8
from templates.core.loading import _Loading
from templates.stand_ins import INVALID_UTF8, MISSING_BYTES, MODEL_TYPE

# A visible byte is spelled as the character of that code. The others are spelled U+0100 and on, in their order.
_RESPELLED = {byte: chr(256 + place) for place, byte in enumerate([*range(33), *range(127, 161), 173])}
_BYTE_OF_LETTER = {_RESPELLED.get(byte, chr(byte)): byte for byte in range(256)}


class _ByteStrings(_InvalidUtf8, _Loading):
    _byte_tokens = list(_BYTE_OF_LETTER)

    def _bytes_of_token(self, token: str) -> bytes:
        return b"".join(bytes([_BYTE_OF_LETTER[char]]) if char in _BYTE_OF_LETTER else char.encode() for char in token)

    def _needs_mending(self, text: str) -> bool:
        """This backend replaces invalid bytes just as Python does."""
        return INVALID_UTF8 != "replace" and super()._needs_mending(text)

    def _fault_of_file(self) -> str | None:
        if fault := super()._fault_of_file():
            return fault
        # RWKV's own tokenizer refuses this too. BPE is spared the wait, since its vocabularies are large.
        if MODEL_TYPE != "BPE" and None in map(self._tokenizer.id_to_token, range(self.vocab_size)):
            return "its ids have a gap or a repeat"
        for byte, token in enumerate(self._byte_tokens):
            if byte not in MISSING_BYTES and self._tokenizer.token_to_id(token) is None:
                return f"it lacks the single byte {byte:#04x}"
        return None
