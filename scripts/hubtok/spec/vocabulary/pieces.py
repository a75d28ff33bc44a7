"""A SentencePiece model as data."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple


class Kind(IntEnum):
    NORMAL = 1
    UNKNOWN = 2
    CONTROL = 3
    USER_DEFINED = 4
    UNUSED = 5
    BYTE = 6


class Piece(NamedTuple):
    spelling: str
    score: float
    kind: Kind


@dataclass(frozen=True)
class SentencePieceModel:
    pieces: list[Piece]
    algorithm: str
    """One of unigram, bpe, word and char."""
    byte_fallback: bool
    adds_dummy_prefix: bool
    removes_extra_spaces: bool
    escapes_spaces: bool
    space_is_suffix: bool
    character_map: bytes
    has_denormalizer: bool

    def spellings(self, *kinds: Kind) -> list[str]:
        return [piece.spelling for piece in self.pieces if piece.kind in kinds]
