"""Differences in plain words, for those who have never seen hubtok: the readers of a card or of a pull request."""

import re
from collections.abc import Iterable, Sequence

from hubtok.observing.child.faults import shorten
from hubtok.observing.comparing.differences import Difference, Scope
from hubtok.observing.comparing.interface.changes import Change
from hubtok.rendering.markdown import code, codes

_LONGEST_VALUE = 120
_MOST_TELLING_FIRST: list[Scope | None] = ["corpus", "own", None, "foreign"]
_WHERE: dict[Scope | None, str] = {
    "corpus": "This happens on real texts.",
    "own": "This happens on ordinary input.",
    "foreign": "This was seen only with characters that the vocabulary lacks.",
}
NO_EXAMPLE = "No such text was found, but one may exist."
_UNFIT_TYPE_IDS = "old-raises.ids.types"  # Its error is often hubtok's own, for a list of the wrong length.
_KINDS_OF_A_SETTING = ("default.", "special.changed", "special.added", "special.named")
_KINDS_OF_A_VALUE = ("vocab.", "special.status", *_KINDS_OF_A_SETTING)


def in_words(differences: Iterable[Difference], changes: Sequence[Change] = ()) -> list[str]:
    """A few sentences for each kind of difference, and for each changed name. Code stands between backticks."""
    return [*map(_difference_in_words, one_of_each_kind(differences, changes)), *changes_in_words(changes)]


def in_brief(differences: Iterable[Difference], changes: Sequence[Change] = ()) -> list[str]:
    """The same in a line each, with no examples."""
    gone, others = _gone_and_others(changes)
    return [*map(_headline, one_of_each_kind(differences, changes)), *gone, *(each.summary for each in others)]


def one_of_each_kind(differences: Iterable[Difference], changes: Sequence[Change]) -> list[Difference]:
    """The most telling one. A kind that `changes` tell name by name is left out."""
    told_by_name = {change.kind for change in changes}
    by_topic: dict[str, list[Difference]] = {}
    for difference in differences:
        if difference.kind not in told_by_name:
            by_topic.setdefault(_topic(difference), []).append(difference)
    return [min(same, key=lambda each: _MOST_TELLING_FIRST.index(each.scope)) for same in by_topic.values()]


def changes_in_words(changes: Sequence[Change]) -> list[str]:
    gone, others = _gone_and_others(changes)
    return [*gone, *map(_change_in_words, others)]


def _gone_and_others(changes: Sequence[Change]) -> tuple[list[str], list[Change]]:
    """Names that are gone and that nothing uses share one sentence, if there are several."""
    gone = [change for change in changes if change.is_gone and not change.places]
    if len(gone) < 2:
        return [], list(changes)
    sentence = f"These attributes and methods are gone: {codes(change.name for change in gone)}."
    return [sentence], [change for change in changes if change not in gone]


def _change_in_words(change: Change) -> str:
    if change.is_gone or change.kind == "api.argument":
        return change.summary
    return f"{change.summary} For example, {_result(change.example, change.old, change.new)}."


def _topic(difference: Difference) -> str:
    """What made the old tokenizer raise did so in every kind of call. That is one thing to tell."""
    if difference.kind.startswith("old-raises.") and difference.kind != _UNFIT_TYPE_IDS:
        return "old-raises"
    return difference.kind


def _headline(difference: Difference) -> str:
    if difference.kind == _UNFIT_TYPE_IDS:
        return "Some calls gave no usable `token_type_ids`, one for each id, and now do."
    if difference.kind.startswith("old-raises."):
        return "Some calls that failed now work."
    if difference.kind.startswith(_KINDS_OF_A_SETTING):
        return f"{_value(difference.example, difference.old, difference.new)}."
    if difference.kind.startswith(_KINDS_OF_A_VALUE):
        return _as_sentence(f"{difference.summary}: {_value(difference.example, difference.old, difference.new)}")
    return " ".join(filter(None, [_as_sentence(difference.summary), _WHERE.get(difference.scope)]))


def _difference_in_words(difference: Difference) -> str:
    if difference.kind.startswith(_KINDS_OF_A_VALUE):
        return _headline(difference)
    if difference.count == 0:
        return f"{_as_sentence(difference.summary)} {NO_EXAMPLE}"
    example, old, new = difference.typical or (difference.example, difference.old, difference.new)
    if difference.kind == _UNFIT_TYPE_IDS:
        return f"{_headline(difference)} For example, {_call(example)} now gives {_code(new)}."
    return f"{_headline(difference)} For example, {_result(example, old, new)}."


def _as_sentence(summary: str) -> str:
    """One that starts with a name, such as tokenize, keeps its letter case."""
    first_word = summary.partition(" ")[0].rstrip(",")
    if "_" in first_word or first_word in ("encode", "tokenize", "len", "transformers'"):
        return f"{summary}."
    return f"{summary[0].upper()}{summary[1:]}."


def _value(name: str, old: str, new: str) -> str:
    return f"{_code(name)} was {_code(old)}, and is now {_code(new)}"


def _result(call: str, old: str, new: str) -> str:
    return f"{_call(call)} {_outcome(old, 'gave', 'failed with')}, and now {_outcome(new, 'gives', 'fails with')}"


def _call(call: str) -> str:
    return _code(re.sub(r"(^|(?<=[(\[])|(?<=; )|(?<=max_length=))tok\b", "tokenizer", call))


def _outcome(answer: str, gives: str, raises: str) -> str:
    if answer.startswith("raises "):
        return f"{raises} {_code(answer.removeprefix('raises '))}"
    return f"{gives} {_code(answer)}"


def _code(text: str) -> str:
    return code(shorten(text, _LONGEST_VALUE))
