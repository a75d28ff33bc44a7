"""The step "lower"."""

from collections.abc import Iterator

from hubtok.pipeline.characters import case_table
from hubtok.pipeline.components import Component
from hubtok.steps.base import Probe, Step


class Lower(Step):
    key = "lower"
    description = "Each letter is put in lower case."
    loses = "letter case"
    usual_place = 41

    @classmethod
    def suggested_by(cls, probe: Probe) -> Iterator[Step]:
        if probe.ignores_case():
            yield cls()

    @property
    def table(self) -> dict[str, str]:
        return case_table("lower")

    def normalizers(self) -> list[Component]:
        """One pass over the text, where the table would take 1,400. It differs only for letters newer than that."""
        return [{"type": "Lowercase"}]
