"""Finds the draft that comes closest to the original: a family's candidate, with the steps that its text undergoes."""

from collections.abc import Iterator

from hubtok.families import FAMILIES
from hubtok.families.drafting import CERTAIN, LAST_RESORT, POSSIBLE
from hubtok.families.evidence import Evidence
from hubtok.inference.adopting.ctc import with_ctc_decoder
from hubtok.inference.adopting.replacements import characters_to_try, in_contexts, replacements_for
from hubtok.inference.adopting.trials import Examiner, Trial
from hubtok.observing.comparing.probes import random_text
from hubtok.progress import Progress, silent
from hubtok.steps.base import Probe, Step
from hubtok.steps.character_table import CharacterTable
from hubtok.steps.registry import STEPS
from hubtok.steps.sequence import Steps

_STOCK = "stock"
_FINALISTS = 4  # Looking for replaced characters takes thousands of texts, so only the closest drafts get that.
_LARGE_VOCABULARY = 20_000  # From here a trial takes seconds.
_CLOSE = 0.1  # No algorithm gets nine texts in ten right by chance.
_MOST_STEPS = 24  # Each costs a trial for each candidate. A tokenizer that takes more is better kept as code.


def fitting_drafts(evidence: Evidence, examiner: Examiner, say: Progress) -> list[Trial]:
    """The fastest first: the closest draft of the families that are inferred, and the original's own backend."""
    word = examiner.original.sample
    steps = _suggested_steps(evidence, examiner)
    examiner.add_texts([text for char in characters_to_try(evidence) for text in in_contexts(word, char)[1::3]])
    examiner.add_texts([text for step in steps for text in step.examples(word)])
    examiner.add_texts([text for backend in evidence.backends for text in backend.telling_texts(word)])

    own_backend = _closest_of([_STOCK], steps, evidence, examiner, silent)[:1]
    families = [family for family in _likeliest_first(evidence) if family != _STOCK]
    if own_backend and not own_backend[0].wrong:
        faster = _faster_than_backend(families, steps, evidence, examiner, say)
        return [trial for trial in faster if not examiner.wrong_own_texts(trial)] + own_backend
    inferred = _inferred(families, steps, evidence, examiner, say)
    return [with_ctc_decoder(trial, evidence, examiner) for trial in inferred] + own_backend


def _inferred(
    families: list[str], steps: list[Step], evidence: Evidence, examiner: Examiner, say: Progress
) -> list[Trial]:
    """The closest draft, if there is one."""
    finalists = _closest_of(families, steps, evidence, examiner, say)
    finalists = [_with_replacements(trial, characters_to_try(evidence), examiner) for trial in finalists]
    return sorted(finalists, key=lambda trial: trial.penalty)[:1]


def _faster_than_backend(
    families: list[str], steps: list[Step], evidence: Evidence, examiner: Examiner, say: Progress
) -> list[Trial]:
    """The backend gives every id, so only an engine can gain anything. A large one is read, and nothing is guessed."""
    families = [family for family in families if FAMILIES[family].engine is not None]
    if len(evidence.vocabulary) <= _LARGE_VOCABULARY:
        steps = [step for step in steps if Steps([step]).suit_engines]
        return _inferred(families, steps, evidence, examiner, say)
    backend = evidence.backends[0]
    least_fit = LAST_RESORT if backend.content["model"].get("type") == "WordLevel" else POSSIBLE
    families = [family for family in families if _best_fit(family, evidence) >= least_fit]
    steps = [step for step in steps if step.normalizers()[0] in backend.normalizers]
    return _closest_of(families, steps, evidence, examiner, say)[:1]


def _likeliest_first(evidence: Evidence) -> list[str]:
    return sorted(FAMILIES, key=lambda family: _best_fit(family, evidence) == CERTAIN, reverse=True)


def _best_fit(family: str, evidence: Evidence) -> int:
    return max(map(FAMILIES[family].drafter.fit, evidence.files), default=0)


def _closest_of(
    families: list[str], steps: list[Step], evidence: Evidence, examiner: Examiner, say: Progress
) -> list[Trial]:
    """The first candidate that gives every id, or else the closest few."""
    trials: list[Trial] = []
    for family in families:
        for trial in _trials_of(family, evidence, examiner, say):
            trial = _with_steps(trial, steps, examiner)
            if not trial.wrong:
                return [trial]
            trials = sorted([*trials, trial], key=lambda each: each.penalty)[:_FINALISTS]
        if trials and trials[0].penalty < _CLOSE and len(evidence.vocabulary) > _LARGE_VOCABULARY:
            break
    return trials


def _trials_of(family: str, evidence: Evidence, examiner: Examiner, say: Progress) -> Iterator[Trial]:
    for number, draft in enumerate(FAMILIES[family].drafter.candidates(evidence)):
        if number == 0:
            say(f"Trying the family {family}")
        if trial := examiner.trial(draft):
            yield trial


def _suggested_steps(evidence: Evidence, examiner: Examiner) -> list[Step]:
    original = examiner.original
    texts = [random_text(original, 12, seed) for seed in range(4)]
    probe = Probe(original.encode, original.sample, texts, evidence.string_pairs)
    steps = [step for kind in STEPS.values() for step in kind.suggested_by(probe)]
    return sorted(steps, key=lambda step: (step.usual_place, step.place_in(probe)))[:_MOST_STEPS]


def _with_steps(trial: Trial, steps: list[Step], examiner: Examiner) -> Trial:
    """Each step is kept if it brings the draft closer: after the others, or, if it replaces text, before one."""
    for step in steps:
        taken = trial.steps
        places = [len(taken)]
        if step.takes_with:
            places += [place for place, other in enumerate(taken) if not other.takes_with]
        for place in places:
            if trial.wrong:
                trial = examiner.better(trial, [*taken[:place], step, *taken[place:]])
    return _without_needless_steps(trial, examiner)


def _without_needless_steps(trial: Trial, examiner: Examiner) -> Trial:
    """A later step may do all that an earlier one was taken for, as "strip-accents" does for "nfd"."""
    for step in trial.steps[:-1]:
        shorter = examiner.trial(trial.draft, [other for other in trial.steps if other is not step])
        if shorter is not None and shorter.penalty <= trial.penalty:
            trial = shorter
    return trial


def _with_replacements(trial: Trial, characters: list[str], examiner: Examiner) -> Trial:
    """A table is taken only if it explains all of the tokenizer's own texts. Otherwise its rule is another one."""
    if not trial.wrong:
        return trial
    replacements = replacements_for(trial, characters, examiner.original)
    if not replacements:
        return trial
    table = CharacterTable(replacements)
    earlier = [step for step in trial.steps if step.usual_place < table.usual_place]
    later = [step for step in trial.steps if step not in earlier]
    with_table = examiner.better(trial, [*earlier, table, *later])
    if examiner.wrong_own_texts(with_table):
        return trial
    return with_table
