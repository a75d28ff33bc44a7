"""Finds patterns that can take exponential time.

A regex engine tries every way to match before it gives up. If a loop can go round on the same text in two ways, as in
(a+)+b, then n rounds have 2**n ways. This looks for such a loop in the graph of which character may follow which.
"""

from collections import Counter, defaultdict
from itertools import product
from typing import NamedTuple

from hubtok.pipeline.patterns.tree import (
    LAST_CODE,
    Atomic,
    Chars,
    Choice,
    Look,
    Node,
    PatternError,
    Repeat,
    Series,
    sets_in,
    walk,
)
from hubtok.spec.limits import MAX_PATTERN_SIZE

_MOST_COPIES = 8  # A repeat with a higher count is taken for a loop.
_MOST_STEPS = 2_000_000
ONE_OF_EACH_CATEGORY = "Àßǅʰ漢\u0301\u0903\u20dd٣Ⅷ½‿–「」«»¡×€¨©\xa0\u2028\u2029\x85\xad\ue000\U0010ffff"

_Pair = tuple[int, int]


class _Ends(NamedTuple):
    """How a part of the pattern starts and stops. A place is one set of characters in it; each is counted by ways."""

    first: Counter[int]
    last: Counter[int]
    empty_ways: int


def refuse_exponential(tree: Node) -> None:
    conditions = [node.body for node in walk(tree) if isinstance(node, Look)]
    for pattern in (tree, *conditions):
        if _Graph(pattern).has_ambiguous_loop():
            raise PatternError(
                "can take exponential time, since a repeated group in it can match the same text in two ways, as in "
                "(a+)+b. Rewrite that group so that it has one way."
            )


class _Graph:
    def __init__(self, tree: Node) -> None:
        self.samples = _samples(tree)
        self.characters: list[frozenset[str]] = []
        self.successors: dict[int, Counter[int]] = defaultdict(Counter)
        self.steps = 0
        self.conditions_pass = False
        sure_ends = set(self._add(tree).last)
        # The same places again, now with the ways that lead through a condition.
        self.characters.clear()
        self.successors.clear()
        self.conditions_pass = True
        self._add(tree)
        # From a sure end the engine never comes back to try another way.
        self.open_places = set(range(len(self.characters))) - sure_ends

    def _add(self, node: Node) -> _Ends:
        match node:
            case Chars():
                return self._add_place(node)
            case Series(parts):
                return self._add_series(list(parts))
            case Choice(options):
                ends = [self._add(option) for option in options]
                first = sum((option.first for option in ends), Counter[int]())
                last = sum((option.last for option in ends), Counter[int]())
                return _Ends(first, last, sum(option.empty_ways for option in ends))
            case Repeat():
                return self._add_repeat(node)
            case Atomic(body):
                return self._add(body)
        return _Ends(Counter(), Counter(), int(self.conditions_pass))

    def _add_place(self, chars: Chars) -> _Ends:
        place = len(self.characters)
        if place > MAX_PATTERN_SIZE:
            raise PatternError(f"has more than {MAX_PATTERN_SIZE:,} parts, which is the limit. Make it shorter.")
        self.characters.append(frozenset(filter(chars.__contains__, self.samples)))
        return _Ends(Counter([place]), Counter([place]), 0)

    def _add_series(self, parts: list[Node]) -> _Ends:
        whole = _Ends(Counter(), Counter(), 1)
        for part in map(self._add, parts):
            self._link(whole.last, part.first)
            first = whole.first + _times(part.first, whole.empty_ways)
            last = part.last + _times(whole.last, part.empty_ways)
            whole = _Ends(first, last, min(whole.empty_ways * part.empty_ways, 2))
        return whole

    def _add_repeat(self, repeat: Repeat) -> _Ends:
        if repeat.most is None or repeat.most > _MOST_COPIES:
            body = self._add(repeat.body)
            self._link(body.last, body.first)
            return body._replace(empty_ways=int(repeat.least == 0 or body.empty_ways > 0))
        optional_rest: Node = Series(())
        for _ in range(repeat.most - repeat.least):
            optional_rest = Choice((Series((repeat.body, optional_rest)), Series(())))
        return self._add_series([*[repeat.body] * repeat.least, optional_rest])

    def _link(self, lasts: Counter[int], firsts: Counter[int]) -> None:
        for place, ways in lasts.items():
            self.successors[place] += _times(firsts, ways)

    def has_ambiguous_loop(self) -> bool:
        """Whether two walks over one text can leave a place together, part, and be back at it together."""
        for place in self.open_places:
            partings = [(one, other) for one, other in self._next_pairs((place, place)) if one != other]
            partings += [(one, one) for one, ways in self.successors[place].items() if ways > 1]
            if self._reaches([pair for pair in partings if self.open_places.issuperset(pair)], (place, place)):
                return True
        return False

    def _next_pairs(self, pair: _Pair) -> list[_Pair]:
        candidates = list(product(*(self.successors[place].keys() & self.open_places for place in pair)))
        self.steps += len(candidates)
        if self.steps > _MOST_STEPS:
            raise PatternError("is too involved to check for exponential time. Make it simpler.")
        return [(one, other) for one, other in candidates if self.characters[one] & self.characters[other]]

    def _reaches(self, starts: list[_Pair], goal: _Pair) -> bool:
        seen = set(starts)
        unvisited = list(starts)
        while unvisited and goal not in seen:
            new_pairs = set(self._next_pairs(unvisited.pop())) - seen
            seen |= new_pairs
            unvisited += new_pairs
        return goal in seen


def _times(ways: Counter[int], factor: int) -> Counter[int]:
    """Two ways are as bad as more."""
    return +Counter({place: min(count * factor, 2) for place, count in ways.items()})


def _samples(tree: Node) -> set[str]:
    """Enough characters that two sets of the pattern which overlap have one of them in common."""
    codes = set(range(128))
    for chars in sets_in(tree):
        for first, last in chars.ranges:
            codes.update([max(first - 1, 0), first, last, min(last + 1, LAST_CODE)])
    return {*map(chr, codes), *ONE_OF_EACH_CATEGORY}
