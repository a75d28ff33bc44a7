"""What rewritten code reports to, and the loading of a tokenizer with its code rewritten."""

from __future__ import annotations

import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib.machinery import SourceFileLoader
from importlib.util import decode_source
from typing import Any, NamedTuple

from .rewriting import RECORDER, Function, Rewriter, Site

OWN_MODULES = "transformers_modules."

_HINTS_FOR_A_SITE = 6
_NEEDLES_FOR_A_SITE = 300


class TooManySteps(BaseException):
    """Ends a call that may never end by itself."""


class Hint(NamedTuple):
    """A site had `seen` where it looked for `wanted`: a string, a number, a pattern, or a container of those."""

    site: int
    seen: Any
    wanted: Any


class Trace:
    """What one call did."""

    def __init__(self, name: str, most_steps: int) -> None:
        self.name = name
        self.most_steps = most_steps
        self.steps = 0
        self.events: set[tuple[int, Any]] = set()
        """A site with its outcome, or with what it replaced."""
        self.hints: list[Hint] = []
        self.is_closer = False
        """Whether two numbers, whose comparison has only ever gone one way, were nearer than ever before."""
        self.hint_counts: Counter[int] = Counter()


class Recorder:
    """Each method that the rewritten code calls gives back the value that the code would have had without it."""

    def __init__(self) -> None:
        self.sites: list[Site] = []
        self.functions: list[Function] = []
        self.trace = Trace("", most_steps=sys.maxsize)
        self._left: dict[int, Any] = {}
        self._distances: dict[int, float] = {}
        self._first_values: dict[tuple[int, str], tuple[Any, ...]] = {}
        self._first_operands: dict[tuple[int, str], list[Any]] = {}
        self._needles: dict[int, set[Any]] = {}

    def enter(self, number: int, *values: Any) -> None:
        if not self.trace.name:
            return
        function = self.functions[number]
        function.entries += 1
        if function.options:
            values = (*values[:-1], dict(values[-1]))  # The function may change it.
        first_values = self._first_values.setdefault((number, self.trace.name), values)
        for name, first, value in zip(function.parameters, first_values, values):
            if name == function.options:
                function.varied_options.update(key for key in value if not _are_equal(first.get(key), value[key]))
            elif first is not value and name not in function.varied and not _are_equal(first, value):
                function.varied.add(name)

    def outcome(self, number: int, value: Any) -> Any:
        trace = self.trace
        trace.steps += 1
        if trace.steps > trace.most_steps:
            raise TooManySteps
        if value is True or value is False:
            trace.events.add((number, value))
        else:
            self.sites[number].tests_length = isinstance(value, (str, bytes, list, tuple))
            with suppress(Exception):  # An array of many values is neither true nor false.
                trace.events.add((number, bool(value)))
        return value

    def left(self, number: int, value: Any) -> Any:
        self._left[number] = value
        return value

    def right(self, number: int, value: Any) -> Any:
        site = self.sites[number]
        if not site.is_settled:
            left = self._left[number]
            self._left[number] = value  # In `a < b < c`, b is next compared with c.
            site.can_find = site.can_find or not _is_empty_table(value)
            site.sees_only_encodings = site.sees_only_encodings and _is_encoding(value)
            _note_integers(site, left, value)
            self._hint(number, left, value)
            if type(left) in (int, float) and type(value) in (int, float):
                self._measure(number, left, value)
        return value

    def remainder(self, number: int, left: Any, right: Any) -> Any:
        if self._watches_division(number, left, right):
            self.outcome(number, left % right == 0)
        return left % right

    def quotient(self, number: int, left: Any, right: Any) -> Any:
        if self._watches_division(number, left, right):
            self.outcome(number, left // right != 0)
        return left // right

    def _watches_division(self, number: int, left: Any, right: Any) -> bool:
        if self.sites[number].is_settled or not (type(left) is type(right) is int and left and right):
            return False
        self._hint(number, left, right)
        return True

    @contextmanager
    def attempt(self, number: int) -> Iterator[None]:
        try:
            yield
        except Exception:
            self.outcome(number, False)
            raise
        self.outcome(number, True)

    def search(self, number: int, method: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
        text, needle = _text_and_needle(method, arguments)
        self.trace.steps += 1
        if needle is None or _is_empty_table(needle):
            return method(*arguments, **options)
        self._hint(number, text, needle)
        result = method(*arguments, **options)
        self.sites[number].seeks_word |= not isinstance(needle, (str, bytes)) or len(needle) > 1
        self._note_finding(number, needle, _has_found(method, text, needle, result))
        return result

    def replace(self, number: int, method: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
        result = method(*arguments, **options)
        text, needle = _text_and_needle(method, arguments)
        if not isinstance(text, (str, bytes)) or _is_empty_table(needle):
            return result
        self._hint(number, text, needle)
        changed = result[0] if isinstance(result, tuple) else result
        self._note_finding(number, needle, changed != text)
        return result

    def _note_finding(self, number: int, needle: Any, has_found: bool) -> None:
        if self.outcome(number, has_found) and isinstance(needle, (str, bytes)):
            needles = self._needles.setdefault(number, set())  # A loop may apply many rules in one place.
            if len(needles) < _NEEDLES_FOR_A_SITE:
                needles.add(needle)
                self.trace.events.add((number, needle))

    def _hint(self, number: int, seen: Any, wanted: Any) -> None:
        trace = self.trace
        count = trace.hint_counts[number]
        if count == 0:
            plain = [each for each in (seen, wanted) if type(each) in (str, bytes, int, float)]
            self.sites[number].varies |= self._first_operands.setdefault((number, trace.name), plain) != plain
        if count < _HINTS_FOR_A_SITE:
            trace.hint_counts[number] += 1
            trace.hints.append(Hint(number, seen, wanted))

    def _measure(self, number: int, left: float, right: float) -> None:
        distance = abs(left - right)
        if self.trace.name and distance < self._distances.get(number, float("inf")):
            self._distances[number] = distance
            self.trace.is_closer = True
            self.trace.hints.append(Hint(number, left, right))


def _are_equal(first: Any, second: Any) -> bool:
    with suppress(Exception):
        return bool(first == second)
    return False


def _is_empty_table(value: Any) -> bool:
    return isinstance(value, (dict, set, frozenset, list, tuple)) and not value


def _note_integers(site: Site, left: Any, right: Any) -> None:
    if site.compared_integers is not None and type(left) is type(right) is int:
        site.compared_integers.add((left, right))
    else:
        site.compared_integers = None


def _is_encoding(value: Any) -> bool:
    return isinstance(value, Mapping) and "input_ids" in value


def _has_found(method: Any, text: Any, needle: Any, result: Any) -> bool:
    if isinstance(needle, dict):
        return text in needle
    if method.__name__ in ("find", "rfind"):
        return bool(result >= 0)
    if method.__name__.endswith("strip"):
        return bool(result != text)
    if method.__name__.endswith("split"):
        return len(result) > 1
    if method.__name__.endswith("partition"):
        return bool(result[1])
    return method.__name__ == "index" or bool(result)


def _text_and_needle(method: Any, arguments: tuple[Any, ...]) -> tuple[Any, Any]:
    """What a method of a string, a table, a pattern, or the module `re` looks in, and what it looks for."""
    owner = getattr(method, "__self__", None)
    if not arguments:
        return None, None
    if isinstance(owner, dict):
        return arguments[0], owner
    if isinstance(owner, (str, bytes, list, tuple)):
        return owner, arguments[0]
    text_at = 1 if getattr(method, "__name__", "") in ("sub", "subn") else 0
    if type(owner).__name__ == "Pattern":
        return _item(arguments, text_at), owner
    if str(getattr(method, "__module__", "")).partition(".")[0] in ("re", "regex"):
        return _item(arguments, text_at + 1), arguments[0]
    return None, None


def _item(arguments: tuple[Any, ...], place: int) -> Any:
    return arguments[place] if place < len(arguments) else None


@contextmanager
def rewritten_modules(recorder: Recorder, folder: str) -> Iterator[None]:
    """Meanwhile, a repo's modules are loaded anew and report to `recorder`. The ones loaded before are kept apart."""
    stock_exec = SourceFileLoader.exec_module

    def exec_module(loader: SourceFileLoader, module: Any) -> None:
        if not module.__name__.startswith(OWN_MODULES) and not loader.path.startswith(folder + os.sep):
            stock_exec(loader, module)
            return
        source = decode_source(loader.get_data(loader.path))
        tree = Rewriter(recorder.sites, recorder.functions, os.path.basename(loader.path), source).rewritten()
        vars(module)[RECORDER] = recorder
        exec(compile(tree, loader.path, "exec", dont_inherit=True), vars(module))

    def take_own_modules() -> dict[str, Any]:
        return {name: sys.modules.pop(name) for name in list(sys.modules) if name.startswith(OWN_MODULES)}

    loaded_before = take_own_modules()
    SourceFileLoader.exec_module = exec_module  # type: ignore[assignment, method-assign]
    try:
        yield
    finally:
        del SourceFileLoader.exec_module  # It was inherited.
        take_own_modules()
        sys.modules.update(loaded_before)
