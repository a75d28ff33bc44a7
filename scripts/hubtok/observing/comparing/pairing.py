"""Gives both tokenizers the same inputs, and counts where their answers part."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from hubtok.observing.child.faults import brief, contrast
from hubtok.observing.child.routes import ROUTES
from hubtok.observing.comparing.descriptions import Description
from hubtok.observing.comparing.differences import Scope
from hubtok.observing.comparing.normal_forms import disputed_normal_forms
from hubtok.observing.comparing.probes import chunks
from hubtok.observing.comparing.repertoire import Repertoire
from hubtok.observing.comparing.shrinking import shrunk
from hubtok.observing.comparing.tally import Tally
from hubtok.observing.comparing.ties import TieJudge, may_break_ties_differently
from hubtok.observing.running.process import tidy
from hubtok.observing.running.sides import Answer
from hubtok.spec.vocabulary.special import looks_special

_CHUNK = 4096
_ROUTES_OF_IDS = ("text", "wrapped", "encode", "tokenize", "batch", "pair", "words")
_MARKUP = re.compile(r"\[/?[A-Z_]{4,}\d*]|<\|.+\|>")


class Answers(NamedTuple):
    old: Answer
    new: Answer

    @property
    def agree(self) -> bool:
        return "value" in self.old and self.old == self.new


def agreed_among(inputs: list[Any], all_answers: list[Answers]) -> list[Any]:
    return [given for given, answers in zip(inputs, all_answers, strict=True) if answers.agree]


Condition = Callable[[Answers], bool]


def always(answers: Answers) -> bool:
    return True


def one_raises(answers: Answers) -> bool:
    return "raises" in answers.old or "raises" in answers.new


def old_answers(answers: Answers) -> bool:
    """The old one does not raise, and neither lacks the field or the call."""
    return "value" in answers.old and {"value": None} not in answers


class _Case(NamedTuple):
    """An input on which the two differ. `plain_kind` is the route's kind, before it is told apart any further."""

    route: str
    plain_kind: str
    given: Any
    place: str
    """Where it is in the corpus, if it is from there."""


class Pairing:
    def __init__(self, repertoire: Repertoire, new: Description, appended: set[str], tally: Tally) -> None:
        self.repertoire = repertoire
        self.old = old = repertoire.old
        self.new = new
        self.tally = tally
        self.spellings = sorted({*old.added, *new.added, *old.special, *new.special} - {""})
        """Those of the special and added tokens."""
        self.tie_judge = TieJudge.of(old, new) if may_break_ties_differently(old, new) else None
        self._appended = {token: new.vocab[token] for token in appended}
        self._odd_spellings = [token for token in self.spellings if not self._is_ordinary_text(token)]
        self._shortest: dict[tuple[str, Scope | None], _Case] = {}

    def _is_ordinary_text(self, spelling: str) -> bool:
        """Whether real texts may hold the spelling with no token meant, as DNA holds "CG"."""
        is_markup = looks_special(spelling) or _MARKUP.fullmatch(spelling)
        return not is_markup and self.repertoire.own_part(spelling) == spelling

    def ask(self, route: str, inputs: list[Any]) -> list[Answers]:
        """What both give for each input. They work at the same time."""
        answers: list[Answers] = []
        for chunk in chunks(inputs, _CHUNK):
            for side in (self.old.side, self.new.side):
                side.probe.send("observe", route=route, inputs=chunk)
            answers += map(Answers, self.old.side.receive(), self.new.side.receive())
        return answers

    def suspects(self, route: str, inputs: list[Any]) -> list[Any]:
        """Those of many inputs that may differ, found with few calls."""
        found = []
        for chunk in chunks(inputs, _CHUNK):
            for side in (self.old.side, self.new.side):
                side.probe.send("observe_at_once", route=route, inputs=chunk)
            before, after = self.old.side.receive(), self.new.side.receive()
            if before is None or after is None:
                found += chunk
            else:
                found += [given for given, one, other in zip(chunk, before, after, strict=True) if one != other]
        return found

    def compare(
        self, route: str, kind: str, inputs: list[Any], places: list[str] | None = None, *, where: Condition = always
    ) -> list[Answers]:
        """Counts each input whose answers differ, and meet the condition `where`."""
        all_answers = self.ask(route, inputs)
        for given, place, answers in zip(inputs, places or [""] * len(inputs), all_answers, strict=True):
            if answers.old != answers.new and where(answers):
                self._note(_Case(route, kind, given, place), answers)
        return all_answers

    def compare_one(self, route: str, kind: str, given: Any) -> str | None:
        """The kind that the difference was counted as; None if there is none."""
        (answers,) = self.ask(route, [given])
        return self._note(_Case(route, kind, given, ""), answers)

    def shrink_examples(self) -> None:
        for key, case in list(self._shortest.items()):
            self._shrink(key, case)

    def _shrink(self, key: tuple[str, Scope | None], case: _Case) -> None:
        """A tokenizer that keeps state may not show the difference again. Then the example stays as it was."""
        seen: dict[str, Answers] = {}

        def shows(text: str) -> bool:
            (seen[text],) = self.ask(case.route, [text])
            smaller_case = case._replace(given=text)
            return self._kind(smaller_case, seen[text]) == key[0] and self._scope(smaller_case) == key[1]

        text = shrunk(case.given, shows)
        if text != case.given:
            place = case.place and f"part of {case.place}"
            self._note(case._replace(given=text, place=place), seen[text], count=0)

    def _kind(self, case: _Case, answers: Answers) -> str | None:
        before, after = answers
        if before == after or ("raises" in before and "raises" in after):
            return None
        if case.plain_kind.startswith("offsets.") and None in (before.get("value"), after.get("value")):
            return None
        if "raises" in before:
            return f"old-raises.{case.plain_kind}"
        if "raises" in after:
            return f"new-raises.{case.plain_kind}"
        if self.tie_judge and case.route in _ROUTES_OF_IDS and self.tie_judge.is_tie(before["value"], after["value"]):
            return "ids.ties"
        if case.plain_kind != "ids.text":
            return case.plain_kind
        if self._differs_by_unicode_version(case.given, answers):
            return "ids.unicode"
        held = [token for token in self._odd_spellings if token in case.given]
        if not held or self._differs_between(held, case.given):
            return "ids.text"
        if any(self._appended.get(token) in after["value"] for token in held):
            return "ids.text" if case.place else "ids.added-special"
        return "ids.special-text"

    def _differs_by_unicode_version(self, text: str, answers: Answers) -> bool:
        """Whether the old one normalizes as Python does and the new one as `tokenizers` does, and that is all."""
        for forms in disputed_normal_forms(text, self.old.side, self.new.side):
            by_python, by_tokenizers = self.ask("text", list(forms))
            if by_python.agree and by_python.old == answers.old and by_tokenizers.new == answers.new:
                return True
        return False

    def _differs_between(self, spellings: list[str], text: str) -> bool:
        """Whether the ordinary text around the spellings differs already."""
        if "ids.text" not in self.tally:
            return False
        stretches = re.split("|".join(map(re.escape, sorted(spellings, key=len, reverse=True))), text)
        return any("value" in old and "value" in new and old != new for old, new in self.ask("text", stretches))

    def _scope(self, case: _Case) -> Scope | None:
        if not case.plain_kind.startswith(("ids.", "offsets.")):
            return None
        if case.place:
            return "corpus"
        if case.route in ("pair", "types") and case.given[1] == "":
            return "foreign"  # transformers' own classes disagree on whether that is a pair.
        return self.repertoire.scope_of("".join(case.given))

    def _note(self, case: _Case, answers: Answers, count: int = 1) -> str | None:
        kind = self._kind(case, answers)
        if kind is None:
            return None
        scope = self._scope(case)
        size = _size(case)
        self.tally.add(kind, _example(case), *_shown(answers), scope=scope, size=size, count=count)
        shortest = self._shortest.get((kind, scope))
        if isinstance(case.given, str) and scope and (shortest is None or size < _size(shortest)):
            self._shortest[kind, scope] = case
        return kind


def _size(case: _Case) -> int:
    if isinstance(case.given, list) and all(isinstance(each, str) for each in case.given):
        return sum(map(len, case.given))
    if isinstance(case.given, str | list):
        return len(case.given)
    return 0


def _example(case: _Case) -> str:
    remarks = [case.place] if case.place else []
    if isinstance(case.given, str) and len(case.given) > 118:
        remarks.append(f"{len(case.given):,} characters")
    call = ROUTES[case.route].call.format(brief(case.given, 120))
    if remarks:
        return f"{call}  # {', '.join(remarks)}"
    return call


def _shown(answers: Answers) -> tuple[str, str]:
    if "value" in answers.old and "value" in answers.new:
        return contrast(answers.old["value"], answers.new["value"])
    old, new = (f"raises {tidy(each['raises'])}" if "raises" in each else brief(each["value"]) for each in answers)
    return old, new
