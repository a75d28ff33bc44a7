"""The calls that show whether an interface has stayed the same: those of the repo's code, and drawn ones."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from hubtok.observing.child.behaviour import SETTINGS
from hubtok.observing.child.interface import ENTRY_POINTS
from hubtok.observing.child.keywords import STOCK_ARGUMENTS, STOCK_KEYWORDS
from hubtok.observing.child.trying import Call
from hubtok.observing.comparing.interface.drawing import Material, distinct, names_a_place
from hubtok.observing.comparing.interface.members import Members, Parameter
from hubtok.observing.uses.sources import Place
from hubtok.observing.uses.use import UNKNOWN, Use

# Only the presence of these is checked here. Other comparisons cover their values, or those differ for good reason.
_ONLY_PRESENT = re.compile(
    "|".join([*ENTRY_POINTS, *SETTINGS])
    + r"|pad|is_fast|name_or_path|init_\w+|vocab_files_names|(get_)?(added_)?vocab|add_(special_)?tokens"
    + r"|(all|additional|extra)_special_\w+|special_tokens_map\w*|added_tokens_\w+|deprecation_warnings|__\w+__"
)
# Compiled code may write or fetch on behalf of these, unseen by Python. They are never called.
_WRITES_OR_FETCHES = re.compile(
    r"(^|_)(save|write|dump|export|delete|push|upload|download|fetch|train|register|pretrained)(_|$)"
)
_MOST_VALUES = 64
_MOST_VALUES_OF_A_KEYWORD = 4
_MOST_CALLS_OF_A_STOCK_METHOD = 3
_LARGE_VOCABULARY = 20_000  # Loading one takes a second, so each argument gets one other value and not three.

Subject = Literal["attribute", "method", "keyword", "argument", "script"]


@dataclass(frozen=True)
class Trial:
    """A call that tests one name. If the two answer otherwise, the lines at `places` break."""

    subject: Subject
    name: str
    call: Call
    places: tuple[Place, ...] = ()
    compares_value: bool = True
    baseline: Call | None = None
    """A simpler call. Where that one differs already, this one says nothing new."""


def places_of(uses: Iterable[Use]) -> tuple[Place, ...]:
    return tuple(dict.fromkeys(use.place for use in uses))


class Planner:
    """Asks the old tokenizer which drawn calls it accepts."""

    def __init__(self, old: Members, material: Material, uses: Iterable[Use]) -> None:
        self.old = old
        self.material = material
        self.uses = list(uses)
        self.uncalled: list[str] = []
        """The own methods that accepted no call."""

    def _uses(self, *actions: str, name: str | None = None) -> list[Use]:
        return [use for use in self.uses if use.action in actions and name in (None, use.name)]

    def of_attributes(self) -> Iterator[Trial]:
        """Each own name, and each chain of attributes that the repo takes, is read. What it sets is set."""
        own = [*self.old.attributes, *self.old.methods]
        uses = self._uses("read", "call")
        paths = [(name,) for name in own] + [use.path[:depth] for use in uses for depth in (1, len(use.path))]
        for path in dict.fromkeys(paths):
            places = places_of(use for use in uses if use.path[: len(path)] == path)
            has_value = path[0] in own or not any(map(_ONLY_PRESENT.fullmatch, path))
            yield Trial("attribute", path[0], Call("read", path), places, has_value)
        for use in self._uses("set"):
            if use.name in (*self.old.attributes, "add_bos_token", "add_eos_token"):
                now = self.material.old.attributes.get(use.name)
                for value in self._given_or_drawn(use.arguments[0], Parameter(use.name, default=_literal(now))):
                    yield Trial("argument", use.name, Call("set", use.path, (value,)), (use.place,))

    def _given_or_drawn(self, value: Any, parameter: Parameter) -> list[Any]:
        if value is UNKNOWN:
            return self.material.values(parameter, [])[:_MOST_VALUES_OF_A_KEYWORD]
        return [value]

    def of_arguments(self) -> Iterator[Trial]:
        """The tokenizer is loaded again, with another value for one argument of its constructor."""
        count = 1 if len(self.material.old.vocab) > _LARGE_VOCABULARY else 3
        for parameter, value, places in self._options(self.old.arguments, "from_pretrained", STOCK_ARGUMENTS, count):
            yield Trial(
                "argument", parameter.name, Call("load", (parameter.name,), (), {parameter.name: value}), places
            )

    def of_keywords(self) -> Iterator[Trial]:
        """The keywords that the class adds to `encode`, `decode` and their kin."""
        for method, own in self.old.keywords.items():
            for parameter, value, places in self._options(own, method, STOCK_KEYWORDS, _MOST_VALUES_OF_A_KEYWORD):
                for plain in self.plain_calls(method):
                    call = replace(plain, keywords=plain.keywords | {parameter.name: value})
                    yield Trial("keyword", parameter.name, call, places, baseline=plain)

    def _options(
        self, own: list[Parameter], method: str, stock: frozenset[str], count: int
    ) -> Iterator[tuple[Parameter, Any, tuple[Place, ...]]]:
        """The values to try for each own option, and for any other that the repo gives and transformers lacks."""
        uses = self._uses("call", "load", name=method)
        parameters = {name: Parameter(name) for use in uses for name in use.keywords if name not in stock}
        parameters |= {parameter.name: parameter for parameter in own}
        words = self.old.strings.get(method, self.old.strings["__init__"])
        for name, parameter in parameters.items():
            if names_a_place(parameter):
                continue
            giving = [use for use in uses if name in use.keywords]
            open_uses = [use for use in giving if use.keywords[name] is UNKNOWN]
            literals = [use.keywords[name] for use in giving if use not in open_uses]
            drawn = self.material.values(parameter, words)[:count] if parameter in own or open_uses else []
            for value in distinct([*literals, *drawn]):
                yield parameter, value, places_of(use for use in giving if use.keywords[name] in (value, UNKNOWN))

    def plain_calls(self, method: str) -> list[Call]:
        """Calls of one of transformers' methods, with no keyword of the class's own."""
        material = self.material
        if method == "apply_chat_template":
            return self._chats
        inputs: list[Any] = material.rows if method.endswith("decode") else material.varied_texts
        if method.startswith("batch_"):
            inputs = [inputs]
        return [Call("call", (method,), (each,)) for each in inputs]

    @cached_property
    def _chats(self) -> list[Call]:
        """They ask for the text, unless the class's own method has no such choice."""
        bare = [Call("call", ("apply_chat_template",), (chat,)) for chat in self.material.conversations]
        as_text = [replace(call, keywords={"tokenize": False}) for call in bare]
        return as_text if any("value" in answer for answer in self.old.answers(as_text, [])) else bare

    def of_chats(self) -> Iterator[Trial]:
        """A class may lay out a chat in Python, or rewrite its tools before the template sees them."""
        method = "apply_chat_template"
        if method not in self.old.overrides:
            return
        options: list[dict[str, Any]] = [{}, {"add_generation_prompt": True}]
        options += [{"tools": tools} for tools in self.material.tools]
        # What a call returns without these two depends on the version of transformers.
        options += [{"tokenize": True, "return_dict": False, "add_generation_prompt": True}]
        uses = self._uses("call", name=method)
        places = places_of(uses)
        for use in uses:
            if use.arguments and UNKNOWN not in use.arguments:
                known = {name: value for name, value in use.keywords.items() if value is not UNKNOWN}
                call = Call("call", (method,), use.arguments, known | self._chats[0].keywords)
                yield Trial("method", method, call, (use.place,))
        for plain in self.plain_calls(method):
            for option in options:
                yield Trial("method", method, replace(plain, keywords=plain.keywords | option), places)

    def of_methods(self) -> Iterator[Trial]:
        """Every own method, and those of transformers' that the repo calls."""
        called = [use.name for use in self._uses("call") if len(use.path) == 1]
        names = [*self.old.methods, *(name for name in called if not _ONLY_PRESENT.fullmatch(name))]
        signatures = {name: self.old.signatures.get(name) for name in names if not _WRITES_OR_FETCHES.search(name)}
        methods = [_Method(self, name, each) for name, each in signatures.items() if each is not None]
        methods = [method for method in methods if not any(map(names_a_place, method.required))]
        for method, accepted in zip(methods, self._accepted([each.guesses() for each in methods]), strict=True):
            method.base = next(iter(accepted), None)
        accepted_trials = self._accepted([method.trials() for method in methods])
        for method, trials in zip(methods, accepted_trials, strict=True):
            yield from trials
            if not trials and method.is_own:
                self.uncalled.append(method.name)

    def _accepted(self, groups: list[list[Trial]]) -> list[list[Trial]]:
        answers = iter(self.old.answers([trial.call for group in groups for trial in group], []))
        return [[trial for trial in group if "value" in next(answers)] for group in groups]


class _Method:
    """The calls of one method. They vary `base`, the first call that it accepts, one argument at a time."""

    def __init__(self, planner: Planner, name: str, parameters: list[Parameter]) -> None:
        self.name = name
        self.is_own = name in planner.old.methods
        self.parameters = parameters
        self.required = [parameter for parameter in parameters if parameter.is_required]
        self.uses = [use for use in planner.uses if use.path == (name,) and use.action in ("call", "read")]
        self.base: Trial | None = None
        words = planner.old.strings.get(name, [])
        most = _MOST_VALUES if self.is_own else _MOST_CALLS_OF_A_STOCK_METHOD
        self.values = {}
        for parameter in parameters:
            given = [self._given(use).get(parameter.name, UNKNOWN) for use in self.uses]
            literals = [value for value in given if value is not UNKNOWN and not names_a_place(parameter)]
            self.values[parameter.name] = distinct([*literals, *planner.material.values(parameter, words)[:most]])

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


def _literal(source: str | None) -> str | None:
    """A description cuts long values short, and what is left of those is no literal."""
    return source if source and re.fullmatch(r"True|False|-?[\d.]+|'[^'\\]*'", source) else None
