"""The step "upper"."""

from collections.abc import Iterator

from hubtok.pipeline.characters import case_table
from hubtok.steps.base import Identity, Probe, Step
from hubtok.steps.character_table import CharacterTable


class Upper(Step):
    key = "upper"
    description = "Each letter is put in upper case."
    loses = "letter case"
    usual_place = 40

    @classmethod
    def suggested_by(cls, probe: Probe) -> Iterator[Step]:
        if probe.ignores_case():
            yield cls()

    @property
    def table(self) -> dict[str, str]:
        return case_table("upper")

    def without_idle_changes(self, identity: Identity) -> Step:
        """tokenizers has no normalizer for upper case, so each letter that is left costs a pass over the text."""
        return CharacterTable(self.table).without_idle_changes(identity)
