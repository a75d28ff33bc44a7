"""Half a character decodes as INVALID_UTF8 says, and spoils no text around it."""

from __future__ import annotations

from templates.core.added_tokens import _AddedTokens
from templates.stand_ins import INVALID_UTF8


class _InvalidUtf8(_AddedTokens):
    """The section after this one says how the vocabulary spells bytes."""

    _byte_tokens: list[str]  # What the backend's decoder reads as each of the 256 bytes.

    def _bytes_of_token(self, token: str) -> bytes:
        raise NotImplementedError

    def _needs_mending(self, text: str) -> bool:
        return "\ufffd" in text

    def _valid_text(self, data: bytes) -> str:
        return data.decode("utf-8", INVALID_UTF8)

    def _spell(self, text: str) -> list[str]:
        return [self._byte_tokens[byte] for byte in text.encode()]

    def _text_of(self, ids: list[int], skip_special_tokens: bool) -> str:
        text = super()._text_of(ids, skip_special_tokens)
        if not self._needs_mending(text):
            return text
        # The backend may have replaced the valid bytes around an invalid one too. So it gets the row again, mended.
        literal = self._literal_tokens()
        if skip_special_tokens:
            ids = [i for i in ids if i not in literal.special_ids]
        data = bytearray()
        for token_id in ids:
            if token_id in literal.texts:
                data += self._literal_text(token_id).encode()
            else:
                data += self._bytes_of_token(self._tokenizer.id_to_token(token_id) or "")
        return self._tokenizer.decoder.decode(self._spell(self._valid_text(bytes(data))))
