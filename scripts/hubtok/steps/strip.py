"""The step "strip"."""

from collections.abc import Hashable, Iterator

from hubtok.pipeline.characters import WHITESPACE
from hubtok.pipeline.components import Component, strip
from hubtok.steps.base import Probe, Step


class Strip(Step):
    key = "strip"
    description = "Whitespace is removed at both ends of a text, and beside special tokens."
    loses = "whitespace at the ends of a text"
    usual_place = 30

    @classmethod
    def suggested_by(cls, probe: Probe) -> Iterator[Step]:
        word = probe.word
        drops_inner_spaces = probe.alike(f"{word} {word}", word + word)
        drops_inner_breaks = probe.alike(f"{word}\n{word}", word + word)
        if probe.alike(f" \n{word}\n ", word) and not (drops_inner_spaces and drops_inner_breaks):
            yield cls()

    def normalizers(self) -> list[Component]:
        """The Strip of tokenizers has another idea of whitespace than Python's `str.strip`."""
        return [strip(WHITESPACE)]

    def identity(self, char: str) -> Hashable:
        return char in WHITESPACE
