"""A call to make on both tokenizers, with the lines of the repo that depend on its answer."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from hubtok.observing.child.trying import Call
from hubtok.observing.uses.sources import Place
from hubtok.observing.uses.use import Use

Subject = Literal["attribute", "method", "keyword", "argument", "script"]


@dataclass(frozen=True)
class Trial:
    """A call that tests one name. If the two answer otherwise, the lines at `places` break."""

    subject: Subject
    name: str
    call: Call
    places: tuple[Place, ...] = ()
    compares_value: bool = True
    baseline: Call | None = None
    """A simpler call. Where that one differs already, this one says nothing new."""


def places_of(uses: Iterable[Use]) -> tuple[Place, ...]:
    return tuple(dict.fromkeys(use.place for use in uses))
