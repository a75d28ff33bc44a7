"""One thing that a line of a repo does with its tokenizer."""

from dataclasses import dataclass, field
from enum import Enum
from typing import Any, Literal

from hubtok.observing.uses.sources import Place

Action = Literal["read", "call", "set", "load", "isinstance"]


class Unknown(Enum):
    ARGUMENT = "..."


UNKNOWN = Unknown.ARGUMENT
"""An argument that is no literal, so that only running the code would show it."""


@dataclass(frozen=True)
class Use:
    """`path` is the attributes that are taken, one after the other: ("sp_model", "encode").

    A plain call has the path ("__call__",), and loading has ("from_pretrained",). To set an attribute has its value
    as the one argument. To test the tokenizer's class with isinstance has that class's name as its path.
    """

    action: Action
    path: tuple[str, ...]
    place: Place
    arguments: tuple[Any, ...] = ()
    keywords: dict[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.path[0]
