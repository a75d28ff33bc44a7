"""The step "drop-whitespace"."""

from collections.abc import Iterator

from hubtok.pipeline.characters import WHITESPACE
from hubtok.steps.base import Probe, Step


class DropWhitespace(Step):
    key = "drop-whitespace"
    description = "All whitespace is removed."
    loses = "whitespace"
    usual_place = 90

    @classmethod
    def suggested_by(cls, probe: Probe) -> Iterator[Step]:
        word = probe.word
        if probe.alike(f"{word} {word}", word + word) or probe.alike(f"{word}\n", word):
            yield cls()

    @property
    def table(self) -> dict[str, str]:
        return dict.fromkeys(WHITESPACE, "")
