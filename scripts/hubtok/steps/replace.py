"""The step { replace = "TEXT", with = "TEXT" }."""

from collections.abc import Hashable, Iterator

from hubtok.pipeline.components import Component, replace_matches
from hubtok.pipeline.regexes import escape
from hubtok.spec.limits import MAX_REPLACEMENT
from hubtok.steps.base import Probe, Step, StepError, Written


class Replace(Step):
    key = "replace"
    description = "One string is replaced by another, as `str.replace` does."
    takes_with = True
    loses = "the strings that are replaced"
    usual_place = 50

    def __init__(self, old: str, new: str) -> None:
        if not 0 < len(old) <= MAX_REPLACEMENT:
            raise StepError(f"the text to replace has 1 to {MAX_REPLACEMENT} characters. Correct it.")
        self.old = old
        self.new = new

    @classmethod
    def suggested_by(cls, probe: Probe) -> Iterator[Step]:
        word = probe.word
        for old, new in probe.string_pairs:
            if 0 < len(old) <= MAX_REPLACEMENT and probe.alike(word + old + word, word + new + word):
                yield cls(old, new)

    @property
    def table(self) -> dict[str, str] | None:
        if len(self.old) > 1:
            return None
        return {self.old: self.new}

    def normalizers(self) -> list[Component]:
        return [replace_matches(escape(self.old), self.new)]

    def written(self) -> Written:
        return {self.key: self.old, "with": self.new}

    def sentence(self) -> str:
        return f"{self.old!a} is replaced by {self.new!a}."

    def identity(self, char: str) -> Hashable:
        if char in self.old:
            return char
        return None

    def examples(self, word: str) -> list[str]:
        spellings = (self.old, self.old * 2, self.old.upper(), self.old.lower())
        return [self.old, *(word + old + word for old in spellings)]
