"""Reads a regex into a tree, with the parser of Python's `re`."""

import re
import warnings
from collections.abc import Iterable
from importlib import import_module
from typing import Any

from hubtok.pipeline.characters import WHITESPACE, cased_characters
from hubtok.pipeline.patterns.tree import (
    ANY_CHARACTER,
    Atomic,
    Chars,
    Choice,
    Look,
    Node,
    PatternError,
    Repeat,
    Series,
    gaps_between,
    ranges_of,
)

# The parser has no public name. Its output has been the same lists of (operation, arguments) since Python 2.
_PARSER: Any = import_module("re._parser")

_NEWLINE = Chars(ranges_of("\n"))
_ASCII_SETS = {
    "DIGIT": Chars(((0x30, 0x39),)),
    "SPACE": Chars(ranges_of(" \t\n\r\f\v")),
    "WORD": Chars(((0x30, 0x39), (0x41, 0x5A), (0x5F, 0x5F), (0x61, 0x7A))),
}
_UNICODE_SETS = {
    "DIGIT": Chars(categories=("Nd",)),
    "SPACE": Chars(ranges_of(WHITESPACE)),
    "WORD": Chars(ranges_of("_"), ("L", "N")),
}
_START = Look(ANY_CHARACTER, is_ahead=False, negated=True)
_END = Look(ANY_CHARACTER, is_ahead=True, negated=True)


def read_pattern(pattern: str) -> Node:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", FutureWarning)  # About what [[ and || may mean one day.
            re.compile(pattern)
            parsed = _PARSER.parse(pattern)
        return _Reader(parsed.state.flags).series(parsed)
    except (re.error, OverflowError, RecursionError) as error:
        fix = "Correct it; in TOML, a backslash needs '''quotes'''."
        raise PatternError(f"is not a valid regex of Python's `re` ({error}). {fix}") from None


class _Reader:
    def __init__(self, flags: int) -> None:
        self.flags = flags
        self.named_sets = _UNICODE_SETS
        if flags & re.ASCII:
            self.named_sets = _ASCII_SETS

    def series(self, items: Iterable[tuple[Any, Any]]) -> Node:
        parts = tuple(self._node(str(operation), arguments) for operation, arguments in items)
        if len(parts) == 1:
            return parts[0]
        return Series(parts)

    def _node(self, operation: str, arguments: Any) -> Node:
        match operation:
            case "LITERAL":
                return self._set([("LITERAL", arguments)])
            case "NOT_LITERAL":
                return self._set([("NEGATE", None), ("LITERAL", arguments)])
            case "IN":
                return self._set([(str(kind), value) for kind, value in arguments])
            case "ANY":
                return ANY_CHARACTER if self.flags & re.DOTALL else _opposite(_NEWLINE)
            case "BRANCH":
                return Choice(tuple(map(self.series, arguments[1])))
            case "SUBPATTERN":
                _, added_flags, removed_flags, items = arguments
                return _Reader((self.flags | added_flags) & ~removed_flags).series(items)
            case "MAX_REPEAT" | "MIN_REPEAT":
                least, most, items = arguments
                limit = None if most == _PARSER.MAXREPEAT else most
                return Repeat(self.series(items), least, limit, is_greedy=operation == "MAX_REPEAT")
            case "POSSESSIVE_REPEAT":
                return Atomic(self._node("MAX_REPEAT", arguments))
            case "ATOMIC_GROUP":
                return Atomic(self.series(arguments))
            case "ASSERT" | "ASSERT_NOT":
                direction, items = arguments
                return Look(self.series(items), is_ahead=direction > 0, negated=operation == "ASSERT_NOT")
            case "AT":
                return self._anchor(str(arguments))
            case "FAILURE":
                return Look(Series(()), is_ahead=True, negated=True)
        raise PatternError("refers back to a group, which tokenizers would read differently. Write the cases out.")

    def _set(self, items: list[tuple[str, Any]]) -> Node:
        ranges: list[tuple[int, int]] = []
        whole_sets = []
        for kind, value in items:
            if kind == "LITERAL":
                ranges.append((value, value))
            elif kind == "RANGE":
                ranges.append(value)
            elif kind == "CATEGORY":
                whole_sets.append(self._named_set(str(value)))
        if self.flags & re.IGNORECASE and ranges:
            ranges += self._other_cases(ranges)
        return _union([Chars(tuple(ranges)), *whole_sets], negated=items[0][0] == "NEGATE")

    def _named_set(self, name: str) -> Chars:
        """`name` is like CATEGORY_DIGIT or CATEGORY_NOT_DIGIT."""
        chars = self.named_sets[name.rpartition("_")[2]]
        if "_NOT_" in name:
            return _opposite(chars)
        return chars

    def _other_cases(self, ranges: list[tuple[int, int]]) -> tuple[tuple[int, int], ...]:
        members = "".join(f"\\U{first:08x}-\\U{last:08x}" for first, last in ranges)
        matches = re.findall(f"[{members}]", cased_characters(), self.flags & (re.IGNORECASE | re.ASCII))
        return ranges_of(char for char in matches if char not in Chars(tuple(ranges)))

    def _anchor(self, name: str) -> Node:
        by_lines = self.flags & re.MULTILINE
        word = self.named_sets["WORD"]
        after_word, after_other = (Look(word, is_ahead=False, negated=negated) for negated in (False, True))
        before_word, before_other = (Look(word, is_ahead=True, negated=negated) for negated in (False, True))
        match name:
            case "AT_BEGINNING" if by_lines:
                return Look(_opposite(_NEWLINE), is_ahead=False, negated=True)
            case "AT_END" if by_lines:
                return Look(_opposite(_NEWLINE), is_ahead=True, negated=True)
            case "AT_END":
                return Look(Series((Repeat(_NEWLINE, 0, 1), _END)), is_ahead=True, negated=False)
            case "AT_END_STRING":
                return _END
            case "AT_BOUNDARY":
                return Choice((Series((after_word, before_other)), Series((after_other, before_word))))
            case "AT_NON_BOUNDARY":
                return Choice((Series((after_word, before_word)), Series((after_other, before_other))))
        return _START


def _opposite(chars: Chars) -> Chars:
    return Chars(chars.ranges, chars.categories, not chars.negated)


def _union(sets: list[Chars], *, negated: bool) -> Node:
    """A class such as [a\\S] holds a negated set. It is all characters but those that are in none of its sets."""
    if any(_opposite(chars) in sets for chars in sets):
        return Chars(negated=not negated)  # As in [\w\W], which is any character.
    plain_sets = [chars for chars in sets if not chars.negated]
    ranges = tuple(sorted({span for chars in plain_sets for span in chars.ranges}))
    categories = tuple(sorted({category for chars in plain_sets for category in chars.categories}))
    members = [chars for chars in sets if chars.negated]
    if ranges or categories:
        members.append(Chars(ranges, categories))
    if len(members) == 1:
        return _opposite(members[0]) if negated else members[0]
    if not any(chars.categories for chars in members):
        spans = [span for chars in members for span in _spans(chars)]
        return Chars(gaps_between(spans), negated=not negated)
    in_none = Series((*map(_unless, members[1:]), _opposite(members[0])))
    if negated:
        return in_none
    return Series((_unless(in_none), ANY_CHARACTER))


def _spans(chars: Chars) -> tuple[tuple[int, int], ...]:
    """The code points of a set that names no category."""
    if chars.negated:
        return gaps_between(chars.ranges)
    return chars.ranges


def _unless(one_character: Node) -> Look:
    return Look(one_character, is_ahead=True, negated=True, is_part_of_set=True)
