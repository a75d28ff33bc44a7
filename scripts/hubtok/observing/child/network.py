"""Keeps a probe from being taken for an address. Some tokenizers download what a text names, such as an image."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .faults import brief

_LOOKING_UP = ("socket.getaddrinfo", "socket.gethostbyname")
_EVENTS = {*_LOOKING_UP, "socket.connect", "socket.sendto"}


class Gate:
    """Once closed, it lets Python's sockets reach only the addresses that they had reached before."""

    def __init__(self) -> None:
        self.is_closed = False
        self._reached: set[tuple[Any, ...]] = set()

        def hook(event: str, arguments: tuple[Any, ...]) -> None:
            """Python calls this for each `id(x)`, so it must be quick."""
            if event in _EVENTS:
                self._audit(event, arguments)

        sys.addaudithook(hook)

    @contextmanager
    def opened(self) -> Iterator[None]:
        was_closed, self.is_closed = self.is_closed, False
        try:
            yield
        finally:
            self.is_closed = was_closed

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in _LOOKING_UP:
            address = arguments[:2]
        elif isinstance(arguments[1], tuple):
            address = arguments[1][:2]
        else:
            return
        if not self.is_closed:
            self._reached.add(address)
        elif address not in self._reached:
            raise PermissionError(f"hubtok does not let a tokenizer reach {brief(address[0], 80)} for a probe")
