"""Compares the calls of the table. What goes wrong is counted on the simplest call that shows it, and only there."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from enum import Flag, auto
from typing import Any

from hubtok.observing.child.calls import CALLS
from hubtok.observing.child.calls.call import IDS, PYTHON_CLASS, TWO, Call
from hubtok.observing.comparing.descriptions import UNLIMITED, Description
from hubtok.observing.comparing.judging import Case, Judge
from hubtok.observing.comparing.pairing import Answers
from hubtok.observing.comparing.probes import spread

_MOST_TOKENS_WITH_OPTIONS = 30  # Cutting a long pair takes a Python class seconds.


class Wrong(Flag):
    NOTHING = 0
    VALUES = auto()
    OLD_RAISES = auto()
    NEW_RAISES = auto()
    EVERYTHING = VALUES | OLD_RAISES | NEW_RAISES


class Table:
    """Remembers what went wrong for each input, so a corpus gets a new one for each batch."""

    def __init__(self, judge: Judge, places: Mapping[str, str] | None = None) -> None:
        """`places` says where texts are in the corpus."""
        self._judge = judge
        self._pairing = judge.pairing
        self._places = places or {}
        self._wrong: dict[tuple[str, Hashable], Wrong] = {}
        """On that call and input, or on a call that it depends on."""
        self._answers: dict[tuple[str, Hashable], Answers] = {}

    def compare_all(self, takes: str, inputs: list[Any]) -> None:
        """Every call that takes such inputs. The first input should be a plain one: some calls get only that."""
        for name, call in CALLS.items():
            if call.takes == takes and self._applies(call):
                self.compare(name, self._enough_of(call, inputs))

    def compare(self, name: str, inputs: list[Any]) -> None:
        call = CALLS[name]
        inputs = [given for given in inputs if (name, _key(given)) not in self._wrong]
        if not self._applies(call):
            return
        if call.is_optional:
            inputs = [given for given in inputs if min(self._token_counts(call, given)) > 0]
        all_known = self._wrong_before(call, inputs)
        for given, known, answers in zip(inputs, all_known, self._pairing.ask(name, inputs), strict=True):
            wrong = _what_is_wrong(call, answers)
            self._wrong[name, _key(given)] = known | wrong
            self._answers[name, _key(given)] = answers
            if wrong and not wrong & known:
                self._judge.count(Case(name, given, self._places.get(_key(given), "")), answers)

    def answers(self, name: str, inputs: list[Any]) -> list[Answers]:
        """Those of a call that every tokenizer has. It is compared first, where it has not been."""
        self.compare(name, inputs)
        return [self._answers[name, _key(given)] for given in inputs]

    def _wrong_before(self, call: Call, inputs: list[Any]) -> list[Wrong]:
        """For each input, what goes wrong in the calls that this one depends on."""
        found = [Wrong.NOTHING] * len(inputs)
        for name in call.after:
            all_parts = [call.inputs_of(CALLS[name], given) for given in inputs]
            self.compare(name, list({_key(part): part for parts in all_parts for part in parts}.values()))
            for number, parts in enumerate(all_parts):
                for part in parts:
                    found[number] |= self._wrong.get((name, _key(part)), Wrong.EVERYTHING)
        return found

    def _applies(self, call: Call) -> bool:
        old, new = self._pairing.old, self._pairing.new
        if call.only_for and call.only_for not in _traits(old):
            return False
        if not all(_has_same(setting, old, new) for setting in call.settings):
            return False
        return all(self._applies(CALLS[name]) for name in call.after)

    def _enough_of(self, call: Call, inputs: list[Any]) -> list[Any]:
        """Some of each scope, of the shortest and of those with a few tokens. On each, the simpler calls agree."""
        if call.most is None:
            return inputs
        groups = defaultdict(list)
        for given in inputs:
            counts = self._token_counts(call, given)
            if min(counts) > 0 and max(counts) <= _MOST_TOKENS_WITH_OPTIONS and not self._is_spoiled(call, given):
                scope = None if call.takes == IDS else self._pairing.repertoire.scope_of("".join(given))
                groups[scope, min(counts) > 2].append(given)
        chosen = [given for group in groups.values() for given in spread(group, call.most)[: call.most]]
        return chosen[:1] if call.most == 1 else chosen

    def _is_spoiled(self, call: Call, given: Any) -> bool:
        """Whether a simpler call is known to give other values already."""
        for name in call.after:
            for part in call.inputs_of(CALLS[name], given):
                wrong = self._wrong.get((name, _key(part)))
                if self._is_spoiled(CALLS[name], part) if wrong is None else Wrong.VALUES in wrong:
                    return True
        return False

    def _token_counts(self, call: Call, given: Any) -> list[int]:
        """Of each text, by the old one. Where that takes no add_special_tokens=False, characters stand in."""
        if call.takes == IDS:
            return [len(given)]
        texts = given if call.takes == TWO else [given]
        all_answers = self.answers("text", texts)
        return [len(answers.old.get("value", text)) for text, answers in zip(texts, all_answers, strict=True)]


def _key(given: Any) -> Any:
    return tuple(given) if isinstance(given, list) else given


def _what_is_wrong(call: Call, answers: Answers) -> Wrong:
    old, new = answers
    if call.is_optional and ("raises" in old or {"value": None} in answers):
        return Wrong.NOTHING
    wrong = Wrong.NOTHING
    if "raises" in old:
        wrong |= Wrong.OLD_RAISES
    if "raises" in new:
        wrong |= Wrong.NEW_RAISES
    if not wrong and old != new:
        return Wrong.VALUES
    return wrong


def _traits(tokenizer: Description) -> set[str]:
    """What a call may be only for."""
    traits = set(tokenizer.switches)
    if not tokenizer.is_fast:
        traits.add(PYTHON_CLASS)
    return traits


def _has_same(setting: str, old: Description, new: Description) -> bool:
    values = old.settings[setting], new.settings[setting]
    return values[0] == values[1] or all(isinstance(each, int | float) and each > UNLIMITED for each in values)
