"""Messages to hubtok: JSON lines on stdout, marked so that whatever a tokenizer prints there can be told apart."""

from __future__ import annotations

import json
import os
from typing import IO, Any

MARK = b"\x1ehubtok-probe\x1e"

_stream: IO[bytes] | None = None


def connect() -> None:
    """Take a private handle on stdout, which a tokenizer cannot close or replace."""
    global _stream
    _stream = os.fdopen(os.dup(1), "wb")


def send(**message: Any) -> None:
    if _stream is not None:
        _stream.write(b"\n" + MARK + json.dumps(message, default=_plain).encode() + b"\n")
        _stream.flush()


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else repr(value)
