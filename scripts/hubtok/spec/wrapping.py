"""The notation of `encode.single` and `encode.pair`: "<s> $A </s> $B:1"."""

import re
from collections.abc import Container
from typing import NamedTuple

TEXTS = ("$A", "$B")


class Piece(NamedTuple):
    name: str
    type_id: int


def parse_wrapping(notation: str, tokens: Container[str]) -> list[Piece]:
    """A word that is itself a token keeps its colon."""
    pieces = []
    for word in filter(None, notation.split(" ")):
        typed = None if word in tokens else re.fullmatch(r"(.+):([0-9]{1,6})", word, re.DOTALL)
        name, type_id = (typed[1], int(typed[2])) if typed else (word, 0)
        pieces.append(Piece(name.upper() if name in ("$a", "$b") and name not in tokens else name, type_id))
    return pieces
