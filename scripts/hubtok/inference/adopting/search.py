"""Finds the draft that comes closest to the original: a family's candidate, with the changes that text undergoes."""

import string
import unicodedata
from collections.abc import Iterator

from hubtok.families import FAMILIES
from hubtok.families.drafting import CERTAIN
from hubtok.families.evidence import Evidence
from hubtok.inference.adopting.trials import Examiner, Trial
from hubtok.observing.comparing.probes import random_text
from hubtok.observing.comparing.repertoire import Repertoire
from hubtok.pipeline.characters import WHITESPACE
from hubtok.progress import Progress

_FINALISTS = 4
_LARGE_VOCABULARY = 20_000
_MOST_LETTERS = 400

Option = tuple[str, str, str]
"""A key, its value, and a comment."""


def closest_draft(evidence: Evidence, examiner: Examiner, say: Progress) -> Trial | None:
    """None if no candidate renders."""
    options = _likely_options(examiner.original)
    characters = _characters_to_try(evidence)
    examiner.add_texts([text for char in characters for text in _in_contexts(examiner.original, char)[1::3]])
    trials: list[Trial] = []
    for family in _likeliest_first(evidence):
        for trial in _trials_of(family, evidence, examiner, say):
            trial = _with_options(trial, options, examiner)
            if not trial.wrong:
                return trial
            trials = sorted([*trials, trial], key=lambda each: each.penalty)[:_FINALISTS]
        is_close = trials and trials[0].penalty < 0.1
        if is_close and len(evidence.vocabulary) > _LARGE_VOCABULARY:
            break  # Each trial takes seconds, and no other algorithm comes this close by chance.
    finalists = [_with_replacements(trial, characters, examiner) for trial in trials]
    return min(finalists, key=lambda each: each.penalty, default=None)


def _likeliest_first(evidence: Evidence) -> list[str]:
    def knows_a_file(family: str) -> bool:
        return CERTAIN in map(FAMILIES[family].drafter.fit, evidence.files)

    return sorted(FAMILIES, key=knows_a_file, reverse=True)


def _trials_of(family: str, evidence: Evidence, examiner: Examiner, say: Progress) -> Iterator[Trial]:
    for number, draft in enumerate(FAMILIES[family].drafter.candidates(evidence)):
        if number == 0:
            say(f"Trying the family {family}")
        if trial := examiner.trial(draft):
            yield trial


def _likely_options(original: Repertoire) -> list[Option]:
    """Those that some pair of texts speaks for, since each option costs a trial for each candidate."""

    def alike(one: str, other: str) -> bool:
        first, second = original.encode([one, other])
        return one != other and first is not None and first == second

    word = original.sample
    texts = [word, "Hello", *(random_text(original, 12, seed) for seed in range(4))]
    options = []
    if any(alike(text.lower(), text.upper()) for text in texts):
        options += [("encode.case", case, f"text is put in {case} case") for case in ("upper", "lower")]
    if alike(f"{word} {word}", word + word) or alike(f"{word}\n", word):
        options.append(("encode.whitespace", "drop", "whitespace gives no token"))
    for form in ("NFC", "NFKC"):
        if any(alike(word + text, word + unicodedata.normalize(form, text)) for text in ("e\u0301", "\ufb01")):
            options.append(("encode.unicode", form, "text is normalized first"))
    return options


def _with_options(trial: Trial, options: list[Option], examiner: Examiner) -> Trial:
    for key, value, comment in options:
        if trial.wrong:
            changed = trial.draft.copy()
            changed.set(key, value, comment)
            trial = examiner.better(trial, changed)
    return trial


def _characters_to_try(evidence: Evidence) -> list[str]:
    letters = sorted(set("".join(evidence.words)))
    if len(letters) > _MOST_LETTERS:
        letters = []
    return list(dict.fromkeys([*letters, *map(chr, range(0x100)), *WHITESPACE]))


def _in_contexts(original: Repertoire, text: str) -> list[str]:
    word = original.sample
    return [text, word + text + word, word[:-1] + text + word, text + word[1:] + text * 2, word[:-1] + text]


def _agree(wanted: list[list[int] | None], rows: list[list[int]]) -> bool:
    """Where the original raises, any ids will do."""
    return all(ids in (None, row) for ids, row in zip(wanted, rows, strict=True))


def _with_replacements(trial: Trial, characters: list[str], examiner: Examiner) -> Trial:
    """Where a character gets other ids, look for a text that the draft treats as the original treats that character."""
    original = examiner.original
    characters = list(dict.fromkeys([*characters, *sorted(set("".join(trial.wrong)))[:_MOST_LETTERS]]))
    case = {"upper": str.upper, "lower": str.lower}.get(trial.draft.encode.get("case", ""), str)
    own_letters = original.own_among([*string.printable, *characters])[:_MOST_LETTERS]
    stand_ins = {text: trial.encode(_in_contexts(original, text)) for text in ["", *own_letters, "?", "\ufffd"]}

    original.encode([text for char in characters for text in _in_contexts(original, char)])
    replacements = {}
    for char in characters:
        wanted = original.encode(_in_contexts(original, char))
        if len(case(char)) > 1 or _agree(wanted, trial.encode(_in_contexts(original, char))):
            continue
        stand_in = next((text for text, rows in stand_ins.items() if _agree(wanted, rows)), None)
        decoded = trial.backend.decode(wanted[0] or [], skip_special_tokens=False)
        if stand_in is not None:
            replacements[case(char)] = case(stand_in)
        elif _agree(wanted, trial.encode(_in_contexts(original, decoded))):
            replacements[case(char)] = decoded
    drops_all_that_is_foreign = list(replacements.values()).count("") > 64
    if not replacements or drops_all_that_is_foreign:
        return trial
    changed = trial.draft.copy()
    changed.set("encode.replace", replacements, "what the original makes of these characters")
    return examiner.better(trial, changed)
