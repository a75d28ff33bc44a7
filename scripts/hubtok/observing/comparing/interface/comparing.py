"""Tries the old tokenizer's own methods, attributes and arguments on the new one."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from hubtok.errors import UsageError
from hubtok.observing.child.faults import contrast, shorten
from hubtok.observing.child.trying import Call
from hubtok.observing.comparing.descriptions import Description
from hubtok.observing.comparing.interface.changes import MISSING, Change
from hubtok.observing.comparing.interface.decoding import changed_decoding
from hubtok.observing.comparing.interface.drawing import Material, names_a_place
from hubtok.observing.comparing.interface.members import Members
from hubtok.observing.comparing.interface.planning import Planner
from hubtok.observing.comparing.interface.trials import Subject, Trial, places_of
from hubtok.observing.comparing.repertoire import Repertoire
from hubtok.observing.comparing.tally import Tally
from hubtok.observing.running.origins import is_generated
from hubtok.observing.running.process import tidy
from hubtok.observing.running.sides import Answer
from hubtok.observing.uses.usage import Script, Usage

_KINDS: dict[Subject, str] = {
    "attribute": "api.attribute",
    "method": "api.method",
    "keyword": "api.argument",
    "argument": "api.argument",
    "script": "api.script",
}


@dataclass
class Found:
    changes: tuple[Change, ...] = ()
    notes: list[str] = field(default_factory=list)


class _Miss(NamedTuple):
    """A trial on which the two part, with what to show of it."""

    trial: Trial
    summary: str
    example: str
    old: str
    new: str


def compare_uses(repertoire: Repertoire, new: Description, usage: Usage, tally: Tally) -> Found:
    """Counts the differences into `tally`, and returns one change for each name."""
    material = Material(repertoire, new.side)
    judge = _Judge(Members.of(repertoire.old.side), Members.of(new.side))
    planner = Planner(judge.old, material, usage.uses)

    misses = judge.misses(planner.of_attributes(), material.varied_texts)
    gone = {miss.trial.name for miss in misses if miss.trial.call.action == "read"}
    calls = [*planner.of_methods(), *planner.of_chats(), *planner.of_stock_calls()]
    misses += judge.misses([trial for trial in calls if trial.name not in gone], material.varied_texts)
    misses += judge.misses(planner.of_keywords(), [])
    misses += judge.misses(planner.of_arguments(), material.varied_texts)
    if usage.script:
        misses += judge.misses_of_script(usage.script)

    changes = [*_changes(misses), *judge.lost_classes(usage)]
    changes += judge.lost_arguments({change.name for change in changes})
    if decoding := changed_decoding(repertoire, new, usage.uses):
        changes.append(decoding)
    for change in changes:
        _count(change, tally)
    notes = []
    if uncalled := [name for name in planner.uncalled if name not in gone]:
        fix = "To compare their answers, call them in a --script."
        notes.append(
            f"These methods are on both sides, but took no arguments that hubtok tried: {', '.join(uncalled)}. {fix}"
        )
    return Found(tuple(changes), notes)


def _count(change: Change, tally: Tally) -> None:
    is_chat = (change.kind, change.name) == ("api.method", "apply_chat_template")
    if is_chat and not tally.has_any("chat.changed", "chat.dropped"):
        tally.add("ids.chat", change.example, change.old, change.new, scope="own", size=len(change.example))
    elif change.kind.startswith("api.") or change.kind not in tally:
        tally.add(change.kind, change.example, change.old, change.new, size=0 if change.places else 1)


def _changes(misses: list[_Miss]) -> Iterator[Change]:
    groups = defaultdict(list)
    for miss in misses:
        groups[_KINDS[miss.trial.subject], miss.trial.name].append(miss)
    for (kind, name), group in groups.items():
        shown = next((miss for miss in group if miss.trial.places), group[0])
        places = tuple(dict.fromkeys(place for miss in group for place in miss.trial.places))
        yield Change(kind, name, shown.summary, shown.example, shown.old, shown.new, places)


class _Judge:
    def __init__(self, old: Members, new: Members) -> None:
        self.old = old
        self.new = new
        self.old_is_generated = is_generated(old.side.target.tree)

    def misses(self, planned: Iterable[Trial], texts: list[str]) -> list[_Miss]:
        """After each call, `texts` show whether it has had an effect."""
        trials = list(planned)
        calls = [trial.call for trial in trials]
        before, after = (side.answers(calls, texts) for side in (self.old, self.new))
        found = dict(enumerate(map(self._miss, trials, before, after)))

        # A method may read the clock, or draw from a generator of its own. Then no answer is the right one.
        answered = [n for n, miss in found.items() if miss and "value" in after[n] and calls[n].action != "load"]
        again = self.old.answers(calls, texts) if answered else []
        unsteady = {number for number in answered if again[number] != before[number]}
        return self._with_equal_baselines([miss for number, miss in found.items() if miss and number not in unsteady])

    def _with_equal_baselines(self, misses: list[_Miss]) -> list[_Miss]:
        baselines = [miss.trial.baseline for miss in misses if miss.trial.baseline]
        before, after = (side.answers(baselines, []) for side in (self.old, self.new))
        equal = [call for call, old, new in zip(baselines, before, after, strict=True) if "value" in old and old == new]
        return [miss for miss in misses if miss.trial.baseline is None or miss.trial.baseline in equal]

    def misses_of_script(self, script: Script) -> list[_Miss]:
        call = Call("script", ("uses",), (script.path, script.code))
        (before,), (again,) = (self.old.answers([call], []) for _ in range(2))
        if "raises" in before:
            problem = f"raises on the old tokenizer: {tidy(before['raises'])}"
            raise UsageError(f"--script: {script.place}: uses() {problem}. Mend it, or add --with for a package.")
        if before["value"] == "None":
            raise UsageError(f"--script: {script.place}: uses() returns None. Return the results to compare.")
        if before != again:
            raise UsageError(f"--script: {script.place}: uses() returns something else each time. Seed what it draws.")
        (after,) = self.new.answers([call], [])
        miss = self._miss(Trial("script", "uses", call, (script.place,)), before, after)
        return [miss] if miss else []

    def _miss(self, trial: Trial, before: Answer, after: Answer) -> _Miss | None:
        if "raises" in before:
            # A keyword such as allowed_special is there to make a call raise.
            is_ignored = trial.subject == "keyword" and "value" in after
            return _answered_otherwise(trial, before, after) if is_ignored else None
        if "raises" in after:
            return None if self._went_with_transformers(trial) else _answered_otherwise(trial, before, after)
        if before["digest"] != after["digest"] and self._value_counts(trial, before):
            return _answered_otherwise(trial, before, after)
        return _had_other_effect(trial, before["effect"], after["effect"])

    def _went_with_transformers(self, trial: Trial) -> bool:
        """The two ran on different versions, and the later one has dropped the name for every tokenizer."""
        return trial.name in self.old.offered and trial.name not in self.new.offered

    def _value_counts(self, trial: Trial, before: Answer) -> bool:
        if trial.subject != "attribute" and trial.name not in self.old.stock_names:
            return True
        if trial.name in self.old.stock_names and trial.name not in self.old.overrides:
            # From one bundle to the next, these follow from the vocabulary, whose changes are judged as such.
            gains_role = before["value"] == "None"
            if self.old_is_generated or gains_role:
                return False
        return trial.compares_value and "<folder>" not in before["value"]

    def lost_classes(self, usage: Usage) -> Iterator[Change]:
        tests = [use for use in usage.uses if use.action == "isinstance"]
        for name, module in self.old.classes.items():
            places = places_of(use for use in tests if use.name == name)
            if places and self.new.classes.get(name) != module:
                summary = f"The tokenizer is no longer a `{module}.{name}`."
                yield Change("api.attribute", name, summary, f"isinstance(tok, {name})", "True", "False", places)

    def lost_arguments(self, changed: set[str]) -> list[Change]:
        """Those that no trial showed to have an effect, and that the new class does not name. A file is only loaded."""
        taken = {parameter.name for parameter in self.new.arguments}
        class_name = next(iter(self.old.classes), "")
        lost = {each.name for each in self.old.arguments if not names_a_place(each)} - changed - taken
        return [
            Change(
                "api.argument",
                name,
                f"`{name}` can no longer be set.",
                f"{class_name}({name}=...)",
                "an argument",
                "none",
            )
            for name in sorted(lost)
        ]


def _answered_otherwise(trial: Trial, before: Answer, after: Answer) -> _Miss:
    name = f"`{trial.name}`"
    raises = "raises" in after
    if trial.subject == "attribute":
        name = f"`{'.'.join(trial.call.path)}`"
        if raises:
            return _Miss(trial, f"{name} is gone.", str(trial.call), _shown(before), MISSING)
        summary = f"{name} has another value."
    elif trial.subject == "script":
        summary = "The script raises." if raises else "The script's result differs."
    elif trial.subject == "method":
        summary = f"{name} raises where it did not." if raises else f"{name} answers otherwise."
    else:
        summary = f"{name} can no longer be set." if raises else f"{name} is ignored, or has another effect."
    if "value" in before and "value" in after:
        return _Miss(trial, summary, str(trial.call), *_contrasted(before["value"], after["value"]))
    old = "accepts it" if trial.subject == "argument" else _shown(before)
    return _Miss(trial, summary, str(trial.call), old, _shown(after))


def _had_other_effect(trial: Trial, before: dict[str, str], after: dict[str, str]) -> _Miss | None:
    """Other ids decode to another text, so decoding counts only where the ids have stayed."""
    changed = list(before | after)
    telling = [call for call in changed if not call.startswith("tok.decode")] or changed
    call = next((call for call in telling if before.get(call) != after.get(call)), None)
    if call is None:
        return None
    if trial.subject == "method":
        summary = f"`{trial.name}` has another effect on later calls."
    elif after:
        summary = f"`{trial.name}` has another effect."
    else:
        summary = f"`{trial.name}` is accepted, but ignored."
    old, new = (shorten(effect.get(call, "the same as without it")) for effect in (before, after))
    start = f"tok = {trial.call}" if trial.call.action == "load" else str(trial.call)
    return _Miss(trial, summary, f"{start}; {call}", old, new)


def _shown(answer: Answer) -> str:
    if "raises" in answer:
        return f"raises {tidy(answer['raises'])}"
    return shorten(answer["value"])


def _contrasted(before: str, after: str) -> tuple[str, str]:
    """Long lists and texts are shown from near the place where they part."""
    try:
        return contrast(ast.literal_eval(before), ast.literal_eval(after))
    except (ValueError, SyntaxError):
        return shorten(before), shorten(after)
