"""One way to ask a tokenizer for something."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple


class Route(NamedTuple):
    """`call` spells `run` in Python, with {0} for the input."""

    call: str
    run: Callable[[Any, Any], Any]


def on_side(tok: Any, setting: str, side: str, action: Callable[[], Any]) -> Any:
    before = getattr(tok, setting)
    setattr(tok, setting, side)
    try:
        return action()
    finally:
        setattr(tok, setting, before)
