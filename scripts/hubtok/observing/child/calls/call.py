"""What a row of the table of calls says."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

# What a call is given: a text, a list of two texts, or a row of ids.
TEXT, TWO, IDS = "text", "two texts", "ids"

# What a tokenizer may have, that a call is only for. So is each of the switches.
PYTHON_CLASS = "a Python class"
SWITCHES = ("add_bos_token", "add_eos_token")

_INPUTS_FOR_AN_OPTION = 12


class Call(NamedTuple):
    spelling: str
    """The call in Python, with {0} for its input."""
    run: Callable[[Any, Any], Any]
    kind: str = ""
    """The kind of difference that it shows."""
    takes: str = ""
    after: tuple[str, ...] = ()
    """The simpler calls that it depends on. What goes wrong in one of those is not reported again for this one."""
    settings: tuple[str, ...] = ()
    """The defaults that it depends on. Two tokenizers that differ in one of them are not compared on it."""
    is_optional: bool = False
    """Whether a tokenizer may lack it: then `run` raises or gives None, and there is nothing to compare."""
    most: int | None = None
    """How many inputs of each sort are enough, if not all."""
    only_for: str = ""

    def inputs_of(self, simpler: Call, given: Any) -> list[Any]:
        """What a call that this one depends on is given, when this one gets `given`."""
        if self.takes == TWO and simpler.takes == TEXT:
            return list(given)
        return [given]


def option(
    spelling: str,
    run: Callable[[Any, Any], Any],
    kind: str,
    takes: str,
    *after: str,
    settings: tuple[str, ...] = (),
    most: int | None = _INPUTS_FOR_AN_OPTION,
    only_for: str = "",
) -> Call:
    """A variant of a simpler call, which not every tokenizer has and a few inputs are enough for."""
    return Call(spelling, run, kind, takes, after, settings, is_optional=True, most=most, only_for=only_for)
