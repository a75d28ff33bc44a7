"""Keeps a method that is tried on made-up arguments from writing files, starting programs or using the network.

It stops accidents in Python code. It is no sandbox: compiled code is not seen, and hostile code can undo it.
"""

from __future__ import annotations

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

_REFUSED_EVENTS = (
    *("socket.connect", "socket.bind", "socket.getaddrinfo", "socket.gethostby", "socket.send", "webbrowser."),
    *("subprocess.", "os.system", "os.exec", "os.spawn", "os.posix_spawn", "os.fork", "os.kill", "os.startfile"),
)
# By event, the arguments that are paths which it changes.
_CHANGED_PATHS = {
    **dict.fromkeys(["os.remove", "os.rmdir", "os.mkdir", "os.truncate", "os.chmod", "os.chown", "os.utime"], (0,)),
    **dict.fromkeys(["shutil.rmtree", "sqlite3.connect"], (0,)),
    **dict.fromkeys(["os.rename", "os.link", "os.symlink"], (0, 1)),
}
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_TRUNC


class _Fence:
    """An audit hook cannot be removed, so it does nothing while there is no `writable` folder."""

    def __init__(self) -> None:
        self.writable: str | None = None

    def __call__(self, event: str, arguments: tuple[Any, ...]) -> None:
        if self.writable is None:
            return
        if event.startswith(_REFUSED_EVENTS):
            raise PermissionError(f"hubtok does not let a method that it tries use {event}")
        positions = _CHANGED_PATHS.get(event, ())
        if event == "open" and arguments[2] & _WRITING:
            positions = (0,)
        for path in (arguments[position] for position in positions):
            if not isinstance(path, int) and not self._may_change(os.fsdecode(path)):
                raise PermissionError(f"hubtok does not let a method that it tries change {path}")

    def _may_change(self, path: str) -> bool:
        return path == os.devnull or os.path.realpath(path).startswith(f"{self.writable}{os.sep}")


@cache
def _fence() -> _Fence:
    fence = _Fence()
    sys.addaudithook(fence)
    return fence


@contextmanager
def harmless() -> Iterator[None]:
    """Work in a new folder. Only this process's own temporary folder, which hubtok removes, may be written to."""
    before = os.getcwd()
    os.chdir(tempfile.mkdtemp(prefix="tried_"))
    _fence().writable = os.path.realpath(tempfile.gettempdir())
    try:
        yield
    finally:
        _fence().writable = None
        os.chdir(before)
