"""Chooses the fastest bundle whose differences are all allowed.

That is a family alone; or a family with the original's code for its own names; or that code for the ids too.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from hubtok.errors import SpecError
from hubtok.inference.adopting import reporting
from hubtok.inference.adopting.finishing import finished
from hubtok.inference.adopting.gathering import gather
from hubtok.inference.adopting.judging import REMOTE_CODE, Candidate, Judge
from hubtok.inference.adopting.keeping import python_draft, with_own_names
from hubtok.inference.adopting.search import fitting_drafts
from hubtok.inference.adopting.string_pairs import has_surrogate
from hubtok.inference.adopting.trials import Examiner
from hubtok.inference.code.detaching import NoSource
from hubtok.observing.comparing.interface.decoding import DECODING
from hubtok.observing.comparing.interface.members import Members
from hubtok.spec.draft import Draft

_WORST_FIT = 0.25  # A family that gets more of the trial texts wrong is no offer worth the time of a comparison.

_DECODING_METHODS = ("decode", "batch_decode", "convert_tokens_to_string")
_METHODS_BEHIND = {
    "ids.encode": ("encode", "encode_plus"),
    "ids.tokenize": ("tokenize",),
    "ids.chat": ("apply_chat_template",),
    "decoding": _DECODING_METHODS,
}
"""A difference that is only in these methods is gone once the original's code answers for them."""


@dataclass
class Choice:
    """`taken` is None if there is nothing to write."""

    taken: Candidate | None = None
    passed_over: list[Candidate] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def choose(judge: Judge) -> Choice:
    choice = Choice()
    for draft in _family_drafts(judge, choice.notes):
        candidate = _best_of_family(judge, draft)
        if _passes(judge, candidate) and not candidate.miskept:
            choice.taken = candidate
            return choice
        choice.passed_over.append(candidate)

    if not judge.original.description.is_fast:
        try:
            choice.passed_over.append(judge.judge(python_draft(judge.original)))
            _passes(judge, choice.passed_over[-1])
        except NoSource as error:
            choice.notes.append(str(error))
    if choice.passed_over:
        choice.taken = min(choice.passed_over, key=_shortcomings)
        choice.passed_over.remove(choice.taken)
        if choice.taken.unmet and not choice.taken.problems:
            judge.validate(choice.taken)
    return choice


def _passes(judge: Judge, candidate: Candidate) -> bool:
    if candidate.is_acceptable:
        judge.validate(candidate)
    return candidate.is_acceptable


def _shortcomings(candidate: Candidate) -> tuple[bool, bool, bool, bool, int]:
    """The least is the best. Kept code that a person must finish is worth more than a family with wrong ids."""
    on_own_text = [each for each in candidate.unmet if not each.endswith(":foreign")]
    has_wrong_ids = any(each.startswith(("ids.", "vocab.")) for each in on_own_text)
    count = len(candidate.unmet) + len(candidate.miskept)
    return not candidate.is_acceptable, has_wrong_ids, bool(candidate.problems), REMOTE_CODE in candidate.unmet, count


def _family_drafts(judge: Judge, notes: list[str]) -> Iterator[Draft]:
    """The fastest first. An original may answer what no search expects. That only costs it a family."""
    if judge.original.wishes.keep_rule:
        return
    try:
        yield from _drafts_that_fit(judge, notes)
    except SpecError as error:
        notes += map(reporting.without_scratch_folder, error.problems)
    except (ValueError, TypeError, LookupError, ArithmeticError, AttributeError) as error:
        notes.append(f"The search for a family failed: {type(error).__name__}: {error}")
        judge.say(notes[-1])


def _drafts_that_fit(judge: Judge, notes: list[str]) -> Iterator[Draft]:
    repertoire = judge.original.repertoire
    if any(map(has_surrogate, repertoire.old.vocab)):
        notes.append("No family can have a lone surrogate as a token, since tokenizer.json is UTF-8.")
        return
    evidence = gather(repertoire)
    examiner = Examiner(repertoire, list(evidence.base.declared_ids))
    trials = fitting_drafts(evidence, examiner, judge.say)
    notes += reporting.refusals(examiner)
    allows_other_ids = any(each in ("ids.text", "ids.text:own") for each in judge.original.wishes.allow)
    for trial in trials:
        is_its_own_backend = trial.family == "stock" and judge.original.description.is_fast
        if trial.penalty <= _WORST_FIT or allows_other_ids or is_its_own_backend:
            yield finished(trial, examiner)


def _best_of_family(judge: Judge, family: Draft) -> Candidate:
    """With the names that the original is known to need; and then, if that would do, with those that it proved to."""
    try:
        candidate = judge.judge(with_own_names(family, judge.original))
    except NoSource:
        return judge.judge(family)
    lacking = _names_that_would_mend(judge, candidate)
    if lacking:
        with suppress(NoSource):
            mended = judge.judge(with_own_names(family, judge.original, lacking))
            return min(mended, candidate, key=_shortcomings)
    return candidate


def _names_that_would_mend(judge: Judge, candidate: Candidate) -> set[str]:
    original = judge.original
    if candidate.compared is None or candidate.problems:
        return set()
    kinds = {each.removeprefix("new-raises.").partition(":")[0] for each in candidate.unmet}
    needs_more = kinds.difference(_METHODS_BEHIND, ["interface"])
    if needs_more and not (original.description.is_fast and candidate.family == "stock"):
        return set()
    names = {name for kind in kinds for name in _METHODS_BEHIND.get(kind, ())}
    takes_lists = any(each.kind == "api.encode-list" for each in candidate.compared.differences)
    if takes_lists and "encode" in Members.of(original.side).overrides:
        names.add("encode")
    if "interface" in kinds:
        names |= {each.name for each in candidate.compared.interface if each.places and each.kind != DECODING}
    if needs_more:
        names |= {"__call__", "encode", "tokenize", *original.names.overrides}  # This is a fast class's third level.
    names &= set(original.origins.names)
    return names.difference(candidate.draft.table("code").get("keep", ()), original.wishes.drop)
