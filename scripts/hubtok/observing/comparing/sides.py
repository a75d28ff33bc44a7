"""Opens two tokenizers, and runs the whole comparison on them."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from packaging.version import Version

from hubtok.files import SPEC_NAME
from hubtok.hub.repo.targets import open_target
from hubtok.observing.comparing.behaviour import start_comparison
from hubtok.observing.comparing.corpus import Batch, Corpus
from hubtok.observing.comparing.descriptions import Description, compare_interfaces
from hubtok.observing.comparing.differences import Diff
from hubtok.observing.comparing.interface.comparing import compare_uses
from hubtok.observing.comparing.majors import on_other_major, trained_side
from hubtok.observing.comparing.reach import unproduced_tokens
from hubtok.observing.comparing.tally import Tally
from hubtok.observing.comparing.ties import note_unseen_ties
from hubtok.observing.running.budget import FEW_PROBES, chosen_budget
from hubtok.observing.running.origins import is_generated
from hubtok.observing.running.process import Probe
from hubtok.observing.running.sides import Setup, Side, Unusable, open_side, require_runnable
from hubtok.observing.uses.usage import Usage, read_script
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
    subfolder: str | None = None,
    script: str | PathLike[str] | None = None,
    usage: Usage | None = None,
) -> Diff:
    """Compare two folders or repos, each in a child process. Without `usage`, that is read from the old one."""
    read_script(script)
    with ExitStack() as stack:
        batches = stack.enter_context(corpus.open(say))
        targets = []
        for name in (old, new):
            inside = None if Path(name, SPEC_NAME).is_file() else subfolder  # A bundle is at its folder's root.
            targets.append(
                stack.enter_context(open_target(name, say, subfolder=inside, trust_remote_code=trust_remote_code))
            )
            require_runnable(targets[-1], trust_remote_code)
        before = open_side(stack, targets[0], setup, say)
        after = open_side(stack, targets[1], setup.for_new_side(), say)
        before = trained_side(stack, before, setup, say)
        if (
            before.learned.other_major
            and before.probe.python != after.probe.python
            and not is_generated(after.target.tree)
        ):
            after = Side(after.target, stack.enter_context(Probe(before.probe.python, setup.timeout)), after.folder)
        return compare(before, after, batches, say, allowances, usage or Usage.of(targets[0].whole, script))


def compare(
    old: Side,
    new: Side,
    batches: Iterable[Batch],
    say: Progress,
    allowances: tuple[str, ...] = (),
    usage: Usage | None = None,
) -> Diff:
    """Load both sides and compare them. One that cannot be used is a difference too."""
    run = _Run(old, new, allowances)
    descriptions = []
    for side in (old, new):
        with run.noting_failure():
            descriptions.append(Description.of(side))
    if len(descriptions) == 2:
        with run.noting_failure():
            run.compare(descriptions[0], descriptions[1], batches, usage or Usage(), say)
    return run.result()


class _Run:
    """Gathers the result, so that what was found stays if a side stops half way."""

    def __init__(self, old: Side, new: Side, allowances: tuple[str, ...]) -> None:
        self._old = old
        self._new = new
        self._allowances = allowances
        self._tally = Tally()
        self._budget = chosen_budget()
        self._found = Diff(old.target.name, new.target.name, (), notes=list(old.learned.notes))
        if not self._budget.is_whole:
            self._found.notes.append(FEW_PROBES)

    @contextmanager
    def noting_failure(self) -> Iterator[None]:
        try:
            yield
        except Unusable as error:
            if error.side is self._new:
                self._tally.add("load.new", error.call, "-", error.reason)
            else:
                self._tally.add("load.old", error.call, error.reason, "-")

    def compare(
        self, old: Description, new: Description, batches: Iterable[Batch], usage: Usage, say: Progress
    ) -> None:
        say("Comparing what the two tokenizers do")
        comparison = start_comparison(old, new, self._tally, self._budget)
        compare_interfaces(old, new, self._tally)
        comparison.on_probes()
        self._note(probes=comparison.probes, unreached=comparison.unreached)
        self._found.notes.extend(comparison.notes)
        if old.bypassed:
            self._found.notes.append(_BYPASSED.format(version=self._old.version))
        for batch in batches:
            comparison.on_corpus(batch)
            self._note(corpus_lines=self._found.corpus_lines + len(batch))
        comparison.once_more()
        comparison.judge.shrink_examples()
        if comparison.judge.causes.tie_judge:
            note_unseen_ties(self._tally)
        self._note(unproduced=unproduced_tokens(comparison.pairing))
        uses = compare_uses(comparison.repertoire, new, usage, self._tally)
        self._note(interface=uses.changes)
        self._found.notes.extend(uses.notes)
        self._compare_on_other_major(say)

    def _compare_on_other_major(self, say: Progress) -> None:
        """Not if the answer is already that ids differ."""
        if any(each.changes_input and not each.allowed for each in self._tally.differences(self._allowances)):
            return
        version, differences = on_other_major(self._old, self._new, say)
        for difference in differences:
            self._tally.add_if_new(difference)
        if version:
            self._note(versions=(version,))

    def _note(self, **fields: Any) -> None:
        self._found = replace(self._found, **fields)

    def result(self) -> Diff:
        versions = filter(None, {self._old.version, self._new.version, *self._found.versions})
        return replace(
            self._found,
            differences=self._tally.differences(self._allowances),
            transformers=self._old.version,
            new_transformers=self._new.version,
            versions=tuple(sorted(versions, key=Version)),
        )
