"""A spec's steps together: what an engine can follow of them, and their JSON."""

from collections.abc import Hashable
from functools import partial

from hubtok.pipeline.characters import WHITESPACE
from hubtok.pipeline.components import Component
from hubtok.spec.limits import MAX_TOKEN_BYTES
from hubtok.steps.base import Identity, Step, StepError
from hubtok.steps.character_table import CharacterTable
from hubtok.steps.drop_whitespace import DropWhitespace
from hubtok.steps.lower import Lower
from hubtok.steps.unicode_forms import Nfc, Nfkc
from hubtok.steps.upper import Upper


class Steps:
    """An engine can follow NFC or NFKC at the start, and then steps that change one character at a time."""

    def __init__(self, steps: list[Step], *, keeps_gaps: bool = False) -> None:
        """With `keeps_gaps`, a last "drop-whitespace" leaves a space, which ends a run of unknown characters."""
        self.all = steps
        self.drops_whitespace = bool(steps) and isinstance(steps[-1], DropWhitespace)
        self.gap = ""
        if keeps_gaps and self.drops_whitespace:
            self.gap = " "
        self.unicode_form = None
        if steps and isinstance(steps[0], Nfc | Nfkc):
            self.unicode_form = steps[0].form

    @property
    def suit_engines(self) -> bool:
        return all(step.table is not None for step in self.all[bool(self.unicode_form) :])

    def divided(self, *, for_engine: bool) -> tuple[list[Step], dict[str, str]]:
        """The steps that each write their own JSON, and one table of characters for the steps after those."""
        steps = self.all
        if self.gap:
            steps = [*steps[:-1], CharacterTable(dict.fromkeys(WHITESPACE, self.gap))]
        if for_engine:
            leading_count = int(bool(self.unicode_form))
        else:
            leading_count = len(steps) - bool(self.gap)
        return steps[:leading_count], merged_table(steps[leading_count:])

    @property
    def changes_case(self) -> bool:
        return any(isinstance(step, Lower | Upper) for step in self.all)

    def inserted_texts(self) -> list[str]:
        return list(dict.fromkeys(text for step in self.all for text in step.inserted_texts))

    def sentences(self) -> list[str]:
        return [step.sentence() for step in self.all]

    def losses(self) -> list[str]:
        """What decoding cannot give back."""
        return list(dict.fromkeys(step.loses for step in self.all))


def merged_table(steps: list[Step]) -> dict[str, str]:
    """What each character becomes after all the steps that have a table. Raises StepError if one grows too long."""
    tables = [step.table for step in steps if step.table is not None]
    translations = list(map(str.maketrans, tables))
    changes = {}
    for char in sorted(set().union(*tables)):
        outcome = char
        for translation in translations:
            outcome = outcome.translate(translation)
            if len(outcome) > MAX_TOKEN_BYTES:
                raise StepError(f"make over {MAX_TOKEN_BYTES:,} characters of one {char!a}. Shorten a replacement.")
        if outcome != char:
            changes[char] = outcome
    return changes


def normalizers_of(steps: list[Step], identity: Identity) -> list[Component]:
    """The JSON of steps, before a family that tells characters apart by `identity`."""

    def identity_for(later_steps: list[Step], char: str) -> Hashable:
        return identity(char), *(step.identity(char) for step in later_steps)

    normalizers = []
    for place, step in enumerate(steps, 1):
        normalizers += step.without_idle_changes(partial(identity_for, steps[place:])).normalizers()
    return normalizers
