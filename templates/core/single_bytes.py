"""Each token is one byte, spelled as BYTE_SPELLING says."""

from __future__ import annotations

from templates.core.invalid_utf8 import _InvalidUtf8
from templates.core.loading import _Loading
from templates.stand_ins import BYTE_SPELLING

_BYTE_OF_TOKEN = {BYTE_SPELLING.format(byte): byte for byte in range(256)}


class _SingleBytes(_InvalidUtf8, _Loading):
    _byte_tokens = list(_BYTE_OF_TOKEN)

    def _bytes_of_token(self, token: str) -> bytes:
        if token in _BYTE_OF_TOKEN:
            return bytes([_BYTE_OF_TOKEN[token]])
        return token.encode()

    def _fault_of_file(self) -> str | None:
        for token in self._byte_tokens:
            if self._tokenizer.token_to_id(token) is None:
                return f"it lacks the token {token!r}"
        return super()._fault_of_file()
