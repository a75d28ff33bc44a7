"""The step "strip-accents"."""

from collections.abc import Iterator

from hubtok.pipeline.components import Component, replace_matches
from hubtok.steps.base import Probe, Step

_ACUTE = "\u0301"


class StripAccents(Step):
    key = "strip-accents"
    description = "Accents are removed: text is normalized to NFD, and its nonspacing marks are dropped."
    loses = "accents"
    usual_place = 20

    @classmethod
    def suggested_by(cls, probe: Probe) -> Iterator[Step]:
        if probe.alike(probe.word + _ACUTE, probe.word):
            yield cls()

    def normalizers(self) -> list[Component]:
        """The StripAccents of tokenizers would also drop spacing marks, such as most vowels of Hindi."""
        return [{"type": "NFD"}, replace_matches(r"\p{Mn}+", "")]

    def examples(self, word: str) -> list[str]:
        return [word + _ACUTE, *(word + letter + word for letter in "\xe9\xc7\xe4\xd1")]
