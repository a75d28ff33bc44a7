"""Turns a pattern into the two automata with which the module cuts a text. See templates/engines/cutting.py.

A regex engine takes the first of its ways that leads to a match. Reading a text backwards tells, at each place, which
positions in the pattern can still lead to one. Knowing that, reading forwards never has to take a step back.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain
from string import ascii_lowercase
from typing import NamedTuple, TypeVar

from hubtok.families.bpe.classes import END_OF_TEXT, Classified
from hubtok.pipeline.patterns.tree import Atomic, Chars, Choice, Look, Node, Repeat, Series, can_be_empty, walk

T = TypeVar("T")

_MOST_STATES = 200  # The module holds a state's number in one byte.

_Position = tuple[Node, ...]
"""What of the pattern is still to be matched."""

_NOTHING: _Position = ()


class _Unsupported(Exception):
    """The pattern is left to the backend."""


class _View(NamedTuple):
    """What is known at a character: its class, and the positions that lead to a match from the next one on."""

    char_class: int
    viable_later: frozenset[_Position]


class _State(NamedTuple):
    """Where the forward reading is after a character. With no position, the character is in no piece."""

    position: _Position | None
    starts_piece: bool


_AT_END = _State(None, starts_piece=True)
_SKIPPING = _State(None, starts_piece=False)


class _Effect(NamedTuple):
    """All that the forward reading can tell of a view."""

    is_end: bool
    first_steps: list[tuple[int, _Position | None]]
    """The number of each position that can lead to a match, with the step that it takes."""


@dataclass(frozen=True)
class Automata:
    """In both tables, a row is a state, and state 0 is that at the end of a text."""

    backward: list[list[int]]
    """A column is a class."""
    forward: list[list[int]]
    """A column is a state of `backward`."""
    starting_states: list[int]
    skipping_states: list[int]
    cuts_before_spaces: bool
    """Whether a text can be cut in two between a small ASCII letter and a space, with no effect on its pieces."""


def automata_of(pattern: Classified) -> Automata | None:
    """None for a pattern that looks behind, or far ahead, or would need too many states."""
    repeated = [node.body for node in walk(pattern.tree) if isinstance(node, Repeat)]
    matches_nothing = any(map(can_be_empty, [pattern.tree, *repeated]))
    if matches_nothing or not pattern.is_exact or len(pattern.signatures) > _MOST_STATES:
        return None
    try:
        return _Builder(pattern).automata()
    except _Unsupported:
        return None


def _steps(position: _Position, char_class: int) -> Iterator[_Position | None]:
    """The positions after a character of that class, in the order in which they are tried. None ends the match."""
    if not position:
        yield None
        return
    node = position[0]
    rest = position[1:]
    if isinstance(node, Chars):
        if chr(char_class) in node:
            yield rest
        return
    for way in _ways(node, char_class):
        yield from _steps(way + rest, char_class)


def _ways(node: Node, char_class: int) -> list[_Position]:
    """What may stand in the node's place before a character of that class, in the order in which it is tried."""
    match node:
        case Series(parts):
            return [parts]
        case Choice(options):
            return [(option,) for option in options]
        case Repeat():
            return _ways_of_repeat(node)
        case Look(body=Chars() as chars, is_ahead=True, negated=negated):
            is_in_set = chr(char_class) in chars
            if is_in_set == negated:
                return []
            return [_NOTHING]
        case Atomic(body=Repeat(body=Chars() as chars, is_greedy=True) as repeat):
            # Such a repeat takes every character that it can, so there is never a second way.
            if repeat.most != 0 and chr(char_class) in chars:
                return [(chars, Atomic(_one_fewer(repeat)))]
            if repeat.least > 0:
                return []
            return [_NOTHING]
    raise _Unsupported


def _ways_of_repeat(repeat: Repeat) -> list[_Position]:
    if repeat.most == 0:
        return [_NOTHING]
    once_more = (repeat.body, _one_fewer(repeat))
    if repeat.least > 0:
        return [once_more]
    if repeat.is_greedy:
        return [once_more, _NOTHING]
    return [_NOTHING, once_more]


def _one_fewer(repeat: Repeat) -> Repeat:
    """What is left of a repeat once its body has matched."""
    least = max(repeat.least - 1, 0)
    if repeat.most is None:
        return replace(repeat, least=least)
    return replace(repeat, least=least, most=repeat.most - 1)


class _Builder:
    """Each table is found by a search, in which a list of positions, views or states grows while it is read."""

    def __init__(self, pattern: Classified) -> None:
        self.samples = pattern.samples
        self.classes = range(len(pattern.signatures) + 1)
        self.start: _Position = (pattern.tree,)
        self.steps = self._all_steps()

    def automata(self) -> Automata:
        views, backward = self._backward()
        states, forward = self._forward(views)
        starting = [number for number, state in enumerate(states) if state.starts_piece]
        skipping = [number for number, state in enumerate(states) if state == _SKIPPING]
        return Automata(backward, forward, starting, skipping, self._cuts_before_spaces(backward, forward, starting))

    def _all_steps(self) -> dict[_Position, list[list[_Position | None]]]:
        """For each position that can be reached, its steps on each class."""
        steps = {}
        positions = [self.start]
        for position in positions:
            steps[position] = [list(_steps(position, char_class)) for char_class in self.classes]
            for step in chain.from_iterable(steps[position]):
                if step is not None:
                    _add_if_new(step, positions)
        return steps

    def _backward(self) -> tuple[list[_View], list[list[int]]]:
        """A view for each state, and the table. Views from which every position takes the same step are one state."""
        views = [_View(END_OF_TEXT, frozenset())]
        effects = [self._effect(views[0])]
        table = []
        for view in views:
            viable = frozenset(position for position in self.steps if self._viable_steps(position, view))
            row = []
            for char_class in self.classes:
                earlier_view = _View(char_class, viable)
                effect = self._effect(earlier_view)
                if effect not in effects:
                    _add_if_new(effect, effects)
                    views.append(earlier_view)
                row.append(effects.index(effect))
            table.append(row)
        return views, table

    def _forward(self, views: list[_View]) -> tuple[list[_State], list[list[int]]]:
        """The states, and the table."""
        states = [_AT_END]
        table = []
        for state in states:
            row = []
            for view in views:
                next_state = self._next_state(state, view)
                _add_if_new(next_state, states)
                row.append(states.index(next_state))
            table.append(row)
        return states, table

    def _effect(self, view: _View) -> _Effect:
        first_steps = []
        for number, position in enumerate(self.steps):
            steps = self._viable_steps(position, view)
            if steps:
                first_steps.append((number, steps[0]))
        return _Effect(is_end=view.char_class == END_OF_TEXT, first_steps=first_steps)

    def _viable_steps(self, position: _Position, view: _View) -> list[_Position | None]:
        """The steps that end the match, or that can still lead to one."""
        steps = self.steps[position][view.char_class]
        return [step for step in steps if step is None or step in view.viable_later]

    def _next_state(self, state: _State, view: _View) -> _State:
        """The character goes on with the open piece if it can. Otherwise it starts a piece, or is skipped."""
        if view.char_class == END_OF_TEXT:
            return _AT_END
        if state.position is not None:
            steps = self._viable_steps(state.position, view)
            if steps and steps[0] is not None:
                return _State(steps[0], starts_piece=False)
        first_steps = self._viable_steps(self.start, view)
        if first_steps:
            return _State(first_steps[0], starts_piece=True)
        return _SKIPPING

    def _cuts_before_spaces(self, backward: list[list[int]], forward: list[list[int]], starting: list[int]) -> bool:
        """The letter must not see whether a space follows or the text ends, and the space must start a piece."""
        views_of_space = {row[self.samples[" "]] for row in backward}
        for letter in {self.samples[char] for char in ascii_lowercase}:
            view_of_letter = backward[0][letter]
            if any(backward[view][letter] != view_of_letter for view in views_of_space):
                return False
            after_letter = {row[view_of_letter] for row in forward}
            if any(forward[state][view] not in starting for state in after_letter for view in views_of_space):
                return False
        return True


def _add_if_new(item: T, items: list[T]) -> None:
    """Raises _Unsupported if the list grows too long."""
    if item not in items:
        items.append(item)
    if len(items) > _MOST_STATES:
        raise _Unsupported
