"""A method, attribute or argument that the new tokenizer lacks, or that answers otherwise there."""

from dataclasses import dataclass

from hubtok.observing.uses.sources import Place

MISSING = "missing"
"""What stands for the value of a name that is gone."""


@dataclass(frozen=True)
class Change:
    """`kind` is that of the difference. `places` are the lines that would break; there are none if nothing uses it."""

    kind: str
    name: str
    summary: str
    example: str
    old: str
    new: str
    places: tuple[Place, ...] = ()

    @property
    def is_gone(self) -> bool:
        return self.new == MISSING
