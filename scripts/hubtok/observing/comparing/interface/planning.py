"""The calls that show whether an interface has stayed the same: those of the repo's code, and drawn ones."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import takewhile
from typing import Any

from hubtok.observing.child.behaviour import SETTINGS
from hubtok.observing.child.calls.call import SWITCHES
from hubtok.observing.child.interface import ENTRY_POINTS
from hubtok.observing.child.keywords import STOCK_ARGUMENTS, STOCK_KEYWORDS
from hubtok.observing.child.trying import Call
from hubtok.observing.comparing.interface.drawing import Material, distinct, names_a_place
from hubtok.observing.comparing.interface.members import Members, Parameter
from hubtok.observing.comparing.interface.methods import Method
from hubtok.observing.comparing.interface.trials import Trial, places_of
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
_MOST_VALUES_OF_A_KEYWORD = 4
_LARGE_VOCABULARY = 20_000  # Loading one takes a second, so each argument gets one other value and not three.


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
            if use.name in (*self.old.attributes, *SWITCHES):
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
        if not any("value" in answer for answer in self.old.answers(self._chats, [])):
            self.uncalled.append(method)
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

    def of_stock_calls(self) -> Iterator[Trial]:
        """The repo's calls that encode or decode. Other comparisons judge their ids, so here they must only work.

        The exception is a class that gives the positional arguments a meaning of its own, as in `encode(text, True)`.
        """
        for use in self._uses("call"):
            if use.name not in self.old.keywords or use.name == "apply_chat_template" or len(use.path) > 1:
                continue
            first, *others = use.arguments or (UNKNOWN,)
            is_list = use.name == "encode" and isinstance(first, list)
            if not is_list:
                first = self.plain_calls(use.name)[0].arguments[0]
            others = list(takewhile(lambda value: value is not UNKNOWN, others))
            given = {name: value for name, value in use.keywords.items() if value is not UNKNOWN}
            keywords = {name: value for name, value in given.items() if name in STOCK_KEYWORDS}
            if "return_tensors" in keywords:
                keywords["return_tensors"] = "np"
            is_own_way = use.name in self.old.overrides and (is_list or bool(others))
            call = Call("call", use.path, (first, *others), keywords)
            yield Trial("method", use.name, call, (use.place,), is_own_way)

    def of_methods(self) -> Iterator[Trial]:
        """Every own method, and those of transformers' that the repo calls."""
        called = [use.name for use in self._uses("call") if len(use.path) == 1]
        names = [*self.old.methods, *(name for name in called if not _ONLY_PRESENT.fullmatch(name))]
        names = [
            name for name in distinct(names) if name in self.old.signatures and not _WRITES_OR_FETCHES.search(name)
        ]
        methods = [Method(name, self.old, self.material, self.uses) for name in names]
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


def _literal(source: str | None) -> str | None:
    """A description cuts long values short, and what is left of those is no literal."""
    return source if source and re.fullmatch(r"True|False|-?[\d.]+|'[^'\\]*'", source) else None
