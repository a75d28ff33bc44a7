"""A regex as a tree. Flags, anchors and groups are resolved, so a node means the same wherever it stands."""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

LAST_CODE = 0x10FFFF


class PatternError(ValueError):
    """Why a pattern is refused, with the fix."""


@dataclass(frozen=True)
class Chars:
    """One character out of a set."""

    ranges: tuple[tuple[int, int], ...] = ()
    """Code points, as (first, last)."""
    categories: tuple[str, ...] = ()
    """General categories of Unicode, such as "L" or "Nd"."""
    negated: bool = False

    def __contains__(self, char: str) -> bool:
        code = ord(char)
        is_listed = any(first <= code <= last for first, last in self.ranges)
        return (is_listed or unicodedata.category(char).startswith(self.categories)) != self.negated


@dataclass(frozen=True)
class Series:
    parts: tuple["Node", ...]


@dataclass(frozen=True)
class Choice:
    """The first option that leads to a match wins."""

    options: tuple["Node", ...]


@dataclass(frozen=True)
class Repeat:
    body: "Node"
    least: int
    most: int | None
    is_greedy: bool = True


@dataclass(frozen=True)
class Look:
    """A condition on the text before or after a place. It takes no character."""

    body: "Node"
    is_ahead: bool
    negated: bool
    is_part_of_set: bool = False
    """Whether it only narrows the one character that is taken next, as those do that spell out [^\\W\\d]."""


@dataclass(frozen=True)
class Atomic:
    """Once its body has matched, no other way to match it is tried."""

    body: "Node"


Node = Chars | Series | Choice | Repeat | Look | Atomic

ANY_CHARACTER = Chars(negated=True)


def ranges_of(chars: Iterable[str]) -> tuple[tuple[int, int], ...]:
    codes = set(map(ord, chars))
    firsts = sorted(code for code in codes if code - 1 not in codes)
    lasts = sorted(code for code in codes if code + 1 not in codes)
    return tuple(zip(firsts, lasts, strict=True))


def gaps_between(ranges: Iterable[tuple[int, int]]) -> tuple[tuple[int, int], ...]:
    """The ranges of all code points that are in none of `ranges`."""
    gaps = []
    start = 0
    for first, last in sorted(ranges):
        if start < first:
            gaps.append((start, first - 1))
        start = max(start, last + 1)
    if start <= LAST_CODE:
        gaps.append((start, LAST_CODE))
    return tuple(gaps)


def walk(node: Node) -> Iterator[Node]:
    yield node
    match node:
        case Series(children) | Choice(children):
            for child in children:
                yield from walk(child)
        case Repeat(body) | Look(body) | Atomic(body):
            yield from walk(body)


def sets_in(node: Node) -> list[Chars]:
    return list(dict.fromkeys(part for part in walk(node) if isinstance(part, Chars)))


def looks_around(node: Node) -> bool:
    """Whether a match may depend on text that is no part of it."""
    return any(isinstance(part, Look) and not part.is_part_of_set for part in walk(node))


def can_be_empty(node: Node) -> bool:
    match node:
        case Chars():
            return False
        case Series(parts):
            return all(map(can_be_empty, parts))
        case Choice(options):
            return any(map(can_be_empty, options))
        case Repeat(body, least):
            return least == 0 or can_be_empty(body)
        case Atomic(body):
            return can_be_empty(body)
    return True
