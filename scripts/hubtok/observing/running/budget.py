"""How many probes a comparison uses. Tests set HUBTOK_PROBES=few, so that hundreds of comparisons fit in minutes."""

import os
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from hubtok.errors import UsageError

T = TypeVar("T")

VARIABLE = "HUBTOK_PROBES"
FEW_PROBES = f"{VARIABLE}=few is set, so only a few of the probes were tried. Unset it before you trust the result."


class Budget(NamedTuple):
    is_whole: bool
    one_in: int
    """Of a long list of probes, only every so-manieth is tried."""
    longest_text: int
    steps: int
    """How many tests a tokenizer's code may make while it is searched for branches."""
    varied: int
    """How many of the texts that take a branch are also tried with changes."""

    def share_of(self, probes: Sequence[T]) -> list[T]:
        return list(probes[:: self.one_in])


WHOLE = Budget(is_whole=True, one_in=1, longest_text=1_100_000, steps=2_000_000, varied=60)
FEW = Budget(is_whole=False, one_in=7, longest_text=2500, steps=150_000, varied=4)


def chosen_budget() -> Budget:
    name = os.environ.get(VARIABLE, "").strip().lower()
    if name == "few":
        return FEW
    if name in ("", "all"):
        return WHOLE
    raise UsageError(f"{VARIABLE} is {name!r}. Set it to few or all, or unset it.")
