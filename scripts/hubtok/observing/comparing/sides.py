"""Opens two tokenizers, and runs the whole comparison on them."""

from collections.abc import Iterable
from contextlib import ExitStack
from os import PathLike

from hubtok.hub.repo.targets import open_target
from hubtok.observing.comparing.behaviour import Comparison
from hubtok.observing.comparing.corpus import Batch, Corpus
from hubtok.observing.comparing.descriptions import (
    Description,
    VocabularyChanges,
    compare_interfaces,
    compare_settings,
    compare_special_tokens,
)
from hubtok.observing.comparing.differences import Diff
from hubtok.observing.comparing.pairing import Pairing
from hubtok.observing.comparing.repertoire import Repertoire
from hubtok.observing.comparing.tally import Tally
from hubtok.observing.comparing.ties import note_unseen_ties
from hubtok.observing.running.sides import Setup, Side, Unusable, open_side, require_runnable, working_side
from hubtok.progress import Progress

_BYPASSED = (
    "On transformers {version} the old tokenizer's own _tokenize is never called, so its ids may not be those that "
    "the model was trained with. Give --transformers the version that it was written for."
)


def compare_targets(
    old: str | PathLike[str],
    new: str | PathLike[str],
    *,
    setup: Setup,
    corpus: Corpus,
    allowances: tuple[str, ...],
    trust_remote_code: bool,
    say: Progress,
) -> Diff:
    """Compare two folders or repos, each in a child process."""
    with ExitStack() as stack:
        batches = stack.enter_context(corpus.open(say))
        targets = [stack.enter_context(open_target(target, say)) for target in (old, new)]
        for target in targets:
            require_runnable(target, trust_remote_code)
        before = open_side(stack, targets[0], setup, say)
        after = open_side(stack, targets[1], setup.for_new_side(), say)
        return compare(working_side(stack, before, setup, say), after, batches, say, allowances)


def compare(old: Side, new: Side, batches: Iterable[Batch], say: Progress, allowances: tuple[str, ...] = ()) -> Diff:
    """Load both sides and compare them. One that cannot be used is a difference too."""
    tally = Tally()
    probes = lines = 0
    notes = []

    def note(error: Unusable) -> None:
        if error.side is old:
            tally.add("load.old", error.call, error.reason, "-")
        else:
            tally.add("load.new", error.call, "-", error.reason)

    descriptions = []
    for side in (old, new):
        try:
            descriptions.append(Description.of(side))
        except Unusable as error:
            note(error)
    try:
        if len(descriptions) == 2:
            comparison = _start(descriptions[0], descriptions[1], tally, say)
            comparison.on_probes()
            probes, notes = comparison.probes, comparison.notes
            if descriptions[0].bypassed:
                notes.append(_BYPASSED.format(version=old.version))
            for batch in batches:
                comparison.on_corpus(batch)
                lines += len(batch)
            comparison.once_more()
            comparison.pairing.shrink_examples()
            if comparison.pairing.tie_judge:
                note_unseen_ties(tally)
    except Unusable as error:
        note(error)
    differences = tally.differences(allowances)
    return Diff(old.target.name, new.target.name, differences, probes, lines, old.version, new.version, notes)


def _start(old: Description, new: Description, tally: Tally, say: Progress) -> Comparison:
    say(f"Comparing {len(old.vocab):,} and {len(new.vocab):,} tokens")
    changes = VocabularyChanges(old, new, tally)
    compare_special_tokens(old, new, tally)
    compare_settings(old, new, tally)
    compare_interfaces(old, new, tally)
    return Comparison(Pairing(Repertoire(old), new, changes.appended, tally), changes.same_ids)
