"""For engines that change characters, such as to upper case, before they split a text."""

from __future__ import annotations

from typing import Any

from templates.engines.base import Row, _BaseEngine


class _ChangingEngine(_BaseEngine):
    """`changes` is what characters become. With `ascii_only`, any text outside ASCII is left to the backend."""

    def __init__(self, *args: Any, changes: dict[str, str], ascii_only: bool) -> None:
        super().__init__(*args)
        self.changes = {ord(character): outcome for character, outcome in changes.items()}
        self.ascii_only = ascii_only

    def encode(self, texts: list[bytes]) -> list[Row]:
        if not self.ascii_only:
            return self.cut(texts)
        ascii_rows = iter(self.cut([text for text in texts if text.isascii()]))
        other_rows = iter(self.encode_by_backend([text for text in texts if not text.isascii()]))
        return [next(ascii_rows if text.isascii() else other_rows) for text in texts]

    def cut(self, texts: list[bytes]) -> list[Row]:
        """The ids of texts that are not left to the backend. The changes are not yet made."""
        raise NotImplementedError

    def changed(self, text: bytes) -> bytes:
        if not self.changes:
            return text
        return text.decode().translate(self.changes).encode()
