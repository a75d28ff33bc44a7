"""Finds arguments that a method accepts."""

from collections.abc import Iterable
from typing import Any

from hubtok.observing.child.trying import Call
from hubtok.observing.comparing.interface.drawing import Material, distinct, names_a_place
from hubtok.observing.comparing.interface.members import Members, Parameter
from hubtok.observing.comparing.interface.trials import Trial, places_of
from hubtok.observing.uses.use import UNKNOWN, Use

_MOST_VALUES = 64
_MOST_VALUES_FOR_A_STOCK_METHOD = 3


class Method:
    """The calls of one method. They vary `base`, the first call that it accepts, one argument at a time."""

    def __init__(self, name: str, old: Members, material: Material, uses: list[Use]) -> None:
        self.name = name
        self.is_own = name in old.methods
        self.parameters = parameters = old.signatures[name]
        self.required = [parameter for parameter in parameters if parameter.is_required]
        self.uses = [use for use in uses if use.path == (name,) and use.action in ("call", "read")]
        self.base: Trial | None = None
        words = old.strings.get(name, [])
        most = _MOST_VALUES if self.is_own else _MOST_VALUES_FOR_A_STOCK_METHOD
        self.values = {}
        for parameter in parameters:
            given = [self._given(use).get(parameter.name, UNKNOWN) for use in self.uses]
            literals = [value for value in given if value is not UNKNOWN and not names_a_place(parameter)]
            self.values[parameter.name] = distinct([*literals, *material.values(parameter, words)[:most]])

    def _given(self, call: Use | Call) -> dict[str, Any]:
        """The arguments by their parameters' names."""
        names = [parameter.name for parameter in self.parameters if parameter.is_positional]
        return dict(zip(names, call.arguments, strict=False)) | call.keywords

    def _trial(self, given: dict[str, Any], uses: Iterable[Use] = ()) -> Trial:
        positional = [parameter.name for parameter in self.required if parameter.is_positional]
        keywords = {name: value for name, value in given.items() if name not in positional}
        call = Call("call", (self.name,), tuple(given[name] for name in positional), keywords)
        return Trial("method", self.name, call, places_of(uses))

    def guesses(self) -> list[Trial]:
        """Values for the required parameters: the likeliest of each, and then others in turn."""
        choices = {parameter.name: self.values[parameter.name] for parameter in self.required}
        if not all(choices.values()):
            return []
        likeliest = {name: values[0] for name, values in choices.items()}
        guesses = [likeliest]
        for rank in range(1, max(map(len, choices.values()), default=0)):
            others = {name: values[rank] for name, values in choices.items() if rank < len(values)}
            guesses += [likeliest | {name: value} for name, value in others.items()]
            guesses.append(likeliest | others)
        return [self._trial(given) for given in distinct(guesses)]

    def trials(self) -> list[Trial]:
        exact = [use for use in self.uses if use.action == "call" and self._is_literal(use)]
        trials = [self._as_written(use) for use in exact]
        if self.base is None:
            return trials
        base = self._given(self.base.call)
        open_uses = [use for use in self.uses if use not in exact]
        for use in open_uses:
            literals = {name: value for name, value in self._given(use).items() if value is not UNKNOWN}
            if not any(names_a_place(Parameter(name)) for name in literals):
                trials.append(self._trial(base | literals, [use]))
        trials.append(self._trial(base, open_uses))
        for parameter in self.parameters if self.is_own else self.required:
            affected = [use for use in open_uses if use.action == "read" or parameter.name in self._given(use)]
            trials += [self._trial(base | {parameter.name: value}, affected) for value in self.values[parameter.name]]
        return trials

    def _is_literal(self, use: Use) -> bool:
        given = self._given(use)
        is_complete = all(parameter.name in given for parameter in self.required)
        has_place = any(names_a_place(Parameter(name)) for name in given)
        return is_complete and not has_place and UNKNOWN not in [*use.arguments, *use.keywords.values()]

    def _as_written(self, use: Use) -> Trial:
        return Trial("method", self.name, Call("call", use.path, use.arguments, use.keywords), (use.place,))
