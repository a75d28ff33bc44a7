"""Gives each difference between two answers its kind, its scope and its example, and counts it."""

import re
from typing import Any, NamedTuple

from hubtok.observing.child.calls import CALLS
from hubtok.observing.child.faults import brief, contrast
from hubtok.observing.comparing.causes import Causes
from hubtok.observing.comparing.dictionary import is_marker
from hubtok.observing.comparing.differences import Scope
from hubtok.observing.comparing.pairing import Answers, Pairing
from hubtok.observing.comparing.shrinking import shrunk
from hubtok.observing.comparing.tally import Tally
from hubtok.observing.running.process import tidy

_TYPICAL_LENGTHS = range(8, 61)
_LONGEST_TYPICAL_LINE = 200


class Case(NamedTuple):
    """A call, by its name in the table, and its input."""

    name: str
    given: Any
    place: str = ""
    """Where the input is in the corpus, if it is from there."""

    @property
    def text(self) -> str | None:
        """All the text that the input holds; None if it is ids."""
        if isinstance(self.given, str):
            return self.given
        if isinstance(self.given, list) and all(isinstance(each, str) for each in self.given):
            return "".join(self.given)
        return None

    @property
    def size(self) -> int:
        if self.text is not None:
            return len(self.text)
        return len(self.given) if isinstance(self.given, list) else 0

    def spelled(self) -> str:
        remarks = [self.place] if self.place else []
        if isinstance(self.given, str) and len(self.given) > 118:
            remarks.append(f"{len(self.given):,} characters")
        spelling = CALLS[self.name].spelling
        if "(*{0}" in spelling:
            call = spelling.replace("(*{0}", "({0}").format(", ".join(brief(text, 60) for text in self.given))
        else:
            call = spelling.format(brief(self.given, 120))
        if remarks:
            return f"{call}  # {', '.join(remarks)}"
        return call


class Judge:
    def __init__(self, pairing: Pairing, appended: set[str], tally: Tally) -> None:
        """`appended` are the special tokens that only the new one has, on ids that were unused."""
        self.pairing = pairing
        self.tally = tally
        self.causes = Causes(pairing)
        self.examples: set[str] = set()
        """Texts that the repo's README shows."""
        self._appended = {token: pairing.new.vocab[token] for token in appended}
        self._odd_spellings = [token for token in pairing.spellings if not self._is_ordinary_text(token)]
        self._shortest: dict[tuple[str, Scope | None], Case] = {}

    def _is_ordinary_text(self, spelling: str) -> bool:
        """Whether real texts may hold the spelling with no token meant, as DNA holds "CG"."""
        return not is_marker(spelling) and self.pairing.repertoire.own_part(spelling) == spelling

    def count(self, case: Case, answers: Answers, times: int = 1) -> str | None:
        """The kind that it was counted as; None if the answers do not differ."""
        kind = self._kind(case, answers)
        if kind is None:
            return None
        scope = self._scope(kind, case)
        example = case.spelled(), *_shown(answers)
        self.tally.add(kind, *example, scope=scope, size=case.size, count=times)
        if times and (likeness := self._likeness_to_real_input(case)):
            self.tally.offer_typical(kind, scope, example, likeness)
        shortest = self._shortest.get((kind, scope))
        if isinstance(case.given, str) and scope and (shortest is None or case.size < shortest.size):
            self._shortest[kind, scope] = case
        return kind

    def shrink_examples(self) -> None:
        for (kind, scope), case in list(self._shortest.items()):
            self._shrink(kind, scope, case)

    def _shrink(self, kind: str, scope: Scope | None, case: Case) -> None:
        """A tokenizer that keeps state may not show the difference again. Then the example stays as it was."""
        seen: dict[str, Answers] = {}

        def shows(text: str) -> bool:
            seen[text] = self.pairing.ask_one(case.name, text)
            smaller_case = case._replace(given=text)
            return self._kind(smaller_case, seen[text]) == kind and self._scope(kind, smaller_case) == scope

        text = shrunk(case.given, shows)
        if text != case.given:
            place = case.place and f"part of {case.place}"
            self.count(Case(case.name, text, place), seen[text], times=0)

    def _kind(self, case: Case, answers: Answers) -> str | None:
        before, after = answers
        kind = CALLS[case.name].kind
        if not answers.differ:
            return None
        if CALLS[case.name].is_optional and {"value": None} in answers:
            return None
        if "raises" in before:
            return f"old-raises.{kind}"
        if "raises" in after:
            return f"new-raises.{kind}"
        if cause := self.causes.kind_of(case.name, case.given, answers):
            return cause
        if kind == "ids.text":
            return self._kind_of_text(case, after["value"])
        return kind

    def _kind_of_text(self, case: Case, new_ids: list[int]) -> str:
        held = [token for token in self._odd_spellings if token in case.given]
        if not held or self._differs_between(held, case.given):
            return "ids.text"
        if any(self._appended.get(token) in new_ids for token in held):
            return "ids.text" if case.place else "ids.added-special"
        return "ids.special-text"

    def _differs_between(self, spellings: list[str], text: str) -> bool:
        """Whether the ordinary text around the spellings differs already."""
        stretches = re.split("|".join(map(re.escape, sorted(spellings, key=len, reverse=True))), text)
        all_answers = self.pairing.ask("text", stretches)
        return any("value" in old and "value" in new and old != new for old, new in all_answers)

    def _scope(self, kind: str, case: Case) -> Scope | None:
        if not kind.removeprefix("old-raises.").removeprefix("new-raises.").startswith(("ids.", "offsets.")):
            return None
        if case.place:
            return "corpus"
        return self.pairing.repertoire.scope_of(case.text or "")

    def _likeness_to_real_input(self, case: Case) -> int:
        text = case.text
        if text is None or len(text) > _LONGEST_TYPICAL_LINE:
            return 0
        if case.place or text in self.examples:
            return 3
        if len(text) not in _TYPICAL_LENGTHS or not text.isprintable():
            return 0
        is_mostly_own = 4 * len(self.pairing.repertoire.own_part(text)) >= 3 * len(text)
        return 2 if is_mostly_own and len(set(text)) > 3 else 1


def _shown(answers: Answers) -> tuple[str, str]:
    if "value" in answers.old and "value" in answers.new:
        return contrast(answers.old["value"], answers.new["value"])
    old, new = (f"raises {tidy(each['raises'])}" if "raises" in each else brief(each["value"]) for each in answers)
    return old, new
