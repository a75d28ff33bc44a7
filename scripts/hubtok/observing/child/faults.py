"""Faults, and calls that become one when they raise."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

from . import channel

WIDTH = 300

_last_call = ""


class Fault(Exception):
    """What a check found. An empty `message` or `fix` is filled in by the case or the check that it arose in."""

    def __init__(self, message: str, got: str, wanted: str, *, call: str = "", warning: bool = False, fix: str = ""):
        super().__init__(message)
        self.message, self.got, self.wanted = message, got, wanted
        self.call, self.warning, self.fix = call or _last_call, warning, fix


class Raised(Fault):
    """The tokenizer raised."""

    def __init__(self, error: BaseException) -> None:
        super().__init__("", explain(error), "no exception")
        self.error = error


class Skip(Exception):
    """The check does not apply. The message is the reason."""


def shorten(text: str, width: int = WIDTH) -> str:
    return text if len(text) <= width else f"{text[: width * 2 // 3]} ... {text[-(width // 3) :]}"


def brief(value: Any, width: int = WIDTH) -> str:
    return shorten(repr(value), width)


def contrast(first: Any, second: Any) -> tuple[str, str]:
    """Two unequal values for display; long ones from shortly before the place where they part."""
    if max(len(repr(first)), len(repr(second))) > WIDTH and type(first) is type(second) in (list, str):
        pairs = enumerate(zip(first, second))
        parting = next((index for index, (a, b) in pairs if a != b), min(len(first), len(second)))
        if start := max(0, parting - 8):
            return f"from item {start}: {brief(first[start:])}", f"from item {start}: {brief(second[start:])}"
    return brief(first), brief(second)


def explain(error: BaseException) -> str:
    """An exception in one line, with the place in the tokenizer's own module, if it passed through it."""
    if isinstance(error, ImportError) and "protobuf" in str(error) and error.__context__:
        error = error.__context__  # up to 5.0, transformers hides a constructor's error behind this one
    place, frame = "", error.__traceback__
    while frame:
        if str(frame.tb_frame.f_globals.get("__name__")).startswith("transformers_modules."):
            place = f" ({os.path.basename(frame.tb_frame.f_code.co_filename)}, line {frame.tb_lineno})"
        frame = frame.tb_next
    return shorten(f"{type(error).__name__}: {' '.join(str(error).split())}".rstrip(": "), 2 * WIDTH) + place


def guarded(action: Callable[[], Any]) -> Any:
    """Run `action`. Whatever it raises, a Rust panic included, becomes Raised; an exit stays an exit."""
    try:
        return action()
    except (SystemExit, Fault, Skip):
        raise
    except BaseException as error:
        raise Raised(error) from None


def attempt(call: str, action: Callable[[], Any]) -> Any:
    """Run `action`, which `call` spells in Python. hubtok is told first, in case it never returns."""
    global _last_call
    _last_call = call
    channel.send(trying=call)
    return guarded(action)


def expect(got: Any, wanted: Any, message: str, **details: Any) -> None:
    """Fail, by default naming the last call, unless the two are equal."""
    if got != wanted:
        raise Fault(message, *contrast(got, wanted), **details)


class Watched:
    """A tokenizer whose calls go through `attempt`, so that a fault can show the call that caused it."""

    raw: Any
    _name: str
    _changed: dict[str, Any]

    def __init__(self, target: Any, name: str = "tok") -> None:
        vars(self).update(raw=target, _name=name, _changed={})

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        words = [*(brief(value, 120) for value in arguments), *(f"{key}={options[key]!r}" for key in options)]
        changes = [f"{self._name}.{name} = {getattr(self.raw, name)!r}; " for name in self._changed]
        call = f"{''.join(changes)}{self._name}({', '.join(words)})"
        return attempt(call, lambda: self.raw(*arguments, **options))

    def __setattr__(self, attribute: str, value: Any) -> None:
        """Until it has its first value again, an attribute is shown before each call."""
        if self._changed.setdefault(attribute, getattr(self.raw, attribute)) == value:
            del self._changed[attribute]
        setattr(self.raw, attribute, value)

    def __getattr__(self, attribute: str) -> Any:
        name = f"{self._name}.{attribute}"
        try:
            value = getattr(self.raw, attribute)
        except Exception as error:
            raise Fault("", explain(error), "no exception", call=name) from None
        return Watched(value, name) if callable(value) else value
