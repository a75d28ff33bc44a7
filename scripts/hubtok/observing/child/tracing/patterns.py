"""Texts that a regular expression matches. The pattern is only parsed, and never run."""

from __future__ import annotations

import random
import re
import string
import sys
import warnings
from importlib import import_module
from typing import Any

# Python has no public parser of patterns. This one has had the same tree since Python 2.
_parser = import_module("re._parser" if sys.version_info >= (3, 11) else "sre_parse")

_MOST_EXAMPLES = 100
_LONGEST_EXAMPLE = 5000
_AHEAD = 1
_TRIES = 12
_COMMON = string.ascii_letters + string.digits + " .,-\n\u00e9\u4e2d"
_CATEGORIES = {"DIGIT": r"\d", "NOT_DIGIT": r"\D", "SPACE": r"\s", "NOT_SPACE": r"\S", "WORD": r"\w", "NOT_WORD": r"\W"}
_PROPERTY = re.compile(r"\\([pP])\{(\w+)\}")
_OF_PROPERTY = {"L": r"\w", "N": r"\d", "Z": r"\s", "Han": "\u4e2d", "M": "\u0301"}


def examples_of(pattern: str, letters: str = "", flags: int = 0) -> list[str]:
    """Enough to go through most alternatives. Where a class leaves a choice, `letters` are mostly preferred."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = _parser.parse(_PROPERTY.sub(_stand_in, pattern), flags & re.VERBOSE)
    except (re.error, OverflowError, RecursionError, ValueError):
        return []
    count = min(_MOST_EXAMPLES, 6 + 4 * pattern.count("|") + 2 * pattern.count("["))
    examples = [_Writer(letters, seed).write(tree) for seed in range(count)]
    if "!" in pattern:
        examples += [_Writer(letters, seed, is_contrary=True).write(tree) for seed in range(count // 2)]
    return [example for example in dict.fromkeys(examples) if 0 < len(example) <= _LONGEST_EXAMPLE]


def _stand_in(found: re.Match[str]) -> str:
    """The module `regex` knows properties, and Python's parser does not. Each becomes something that has it."""
    name = found[2]
    if found[1] == "P":
        return "!"
    return _OF_PROPERTY.get(name) or _OF_PROPERTY.get(name[0], "!")


class _Writer:
    def __init__(self, letters: str, seed: int, is_contrary: bool = False) -> None:
        """A contrary one writes just what the pattern forbids, since that may be a rule too."""
        self._is_contrary = is_contrary
        self._seed = seed
        self._draw = random.Random(seed)
        self._letters = "" if seed % 4 == 3 else letters
        self._groups: dict[int, str] = {}
        self._has_branched = False
        self._room = 4 * _LONGEST_EXAMPLE

    def write(self, tree: Any) -> str:
        nodes = [(str(operator), argument) for operator, argument in tree]
        parts = []
        for at, (operator, argument) in enumerate(nodes):
            if operator == "ASSERT_NOT" and self._is_contrary:
                parts.append(self.write(argument[1]))
            elif operator == "ASSERT_NOT" and argument[0] == _AHEAD:
                return "".join(parts) + self._write_avoiding(argument[1], nodes[at + 1 :])
            elif operator == "ASSERT" and argument[0] == _AHEAD and self._draw.random() < 0.5:
                return "".join(parts) + self.write(nodes[at + 1 :]) + self.write(argument[1])
            else:
                parts.append(self._write_node(operator, argument))
        return "".join(parts)

    def _write_avoiding(self, forbidden: Any, rest: Any) -> str:
        """What follows a `(?!...)` is drawn again while it starts like an example of that."""
        starts = tuple(self.write(forbidden) for _ in range(_TRIES))
        texts = (self.write(rest) for _ in range(_TRIES))
        return next((text for text in texts if not text.startswith(starts)), "")

    def _write_node(self, operator: str, argument: Any) -> str:
        self._room -= 1
        if self._room < 0:
            return ""
        if operator == "LITERAL":
            return chr(argument)
        if operator == "NOT_LITERAL":
            return self._character([("NEGATE", None), ("LITERAL", argument)])
        if operator == "ANY":
            return self._character([("NEGATE", None), ("LITERAL", ord("\n"))])
        if operator == "IN":
            return self._character([(str(kind), value) for kind, value in argument])
        if operator == "BRANCH":
            return self.write(self._alternative(argument[1]))
        if operator.endswith("_REPEAT"):
            least, most, repeated = argument
            return "".join(self.write(repeated) for _ in range(self._count(least, most)))
        if operator == "SUBPATTERN":
            self._groups[argument[0]] = self.write(argument[-1])
            return self._groups[argument[0]]
        if operator == "GROUPREF":
            self._room -= len(self._groups.get(argument, ""))
            return self._groups.get(argument, "")
        if operator == "ASSERT":  # What must stand before or after is simply put there.
            return self.write(argument[1])
        if operator == "ATOMIC_GROUP":
            return self.write(argument)
        return ""

    def _alternative(self, alternatives: list[Any]) -> Any:
        """The first choice goes round, so that none of its alternatives is left to chance."""
        if self._has_branched:
            return self._draw.choice(alternatives)
        self._has_branched = True
        return alternatives[self._seed % len(alternatives)]

    def _count(self, least: int, most: int) -> int:
        counts = [least, least + 1, least + 3]
        if most <= _LONGEST_EXAMPLE:
            counts.append(most)
        return min(self._draw.choice(counts), most, _LONGEST_EXAMPLE)

    def _character(self, members: list[tuple[str, Any]]) -> str:
        is_negated = members[0][0] == "NEGATE"
        named = "".join(chr(value) for kind, value in members if kind == "LITERAL")
        named += "".join(chr(end) for kind, value in members if kind == "RANGE" for end in value)
        for candidates in (self._letters, named + _COMMON):
            fitting = [char for char in candidates if any(_has(member, char) for member in members) != is_negated]
            if fitting:
                return self._draw.choice(fitting)
        return ""


def _has(member: tuple[str, Any], char: str) -> bool:
    kind, value = member
    if kind == "LITERAL":
        return ord(char) == value
    if kind == "RANGE":
        return value[0] <= ord(char) <= value[1]
    if kind == "CATEGORY":
        return bool(re.match(_CATEGORIES[str(value).removeprefix("CATEGORY_")], char))
    return False
