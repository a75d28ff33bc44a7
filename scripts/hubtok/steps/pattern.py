"""The step { pattern = "REGEX", with = "TEXT" }."""

import re
import string
from collections.abc import Hashable, Iterator
from contextlib import suppress

from hubtok.pipeline.components import Component, replace_matches
from hubtok.pipeline.patterns.portable import portable_pattern
from hubtok.pipeline.patterns.tree import PatternError, sets_in
from hubtok.pipeline.patterns.writing import write_pattern
from hubtok.steps.base import Probe, Step, StepError, Written

_GROUP_REFERENCE = re.compile(r"\\(\d|g<)")
_MOST_EXAMPLES = 8  # Each is a text of every later trial.


class Pattern(Step):
    key = "pattern"
    description = "Each match of a regex in Python's syntax is replaced by a plain string."
    takes_with = True
    loses = "the strings that are replaced"
    usual_place = 50

    def __init__(self, regex: str, new: str) -> None:
        if _GROUP_REFERENCE.search(new):
            raise StepError("`with` is plain text, since tokenizer.json cannot insert a group. Use a lookaround.")
        try:
            self.tree = portable_pattern(regex)
        except PatternError as error:
            raise StepError(f"the pattern {error}") from None
        self.regex = regex
        self.new = new
        self.sets = sets_in(self.tree)

    @classmethod
    def suggested_by(cls, probe: Probe) -> Iterator[Step]:
        for regex, new in probe.string_pairs:
            if set(regex).isdisjoint(r"\.^$*+?([{|"):
                continue  # That is a plain replacement.
            with suppress(StepError):
                step = cls(regex, new)
                examples = step.examples(probe.word)
                if examples and all(probe.alike(text, step.applied_to(text)) for text in examples):
                    yield step

    def applied_to(self, text: str) -> str:
        return re.sub(self.regex, lambda _: self.new, text)

    def normalizers(self) -> list[Component]:
        return [replace_matches(write_pattern(self.tree), self.new)]

    def written(self) -> Written:
        return {self.key: self.regex, "with": self.new}

    def sentence(self) -> str:
        return f"Each match of {self.regex!a} is replaced by {self.new!a}."

    def identity(self, char: str) -> Hashable:
        return tuple(char in chars for chars in self.sets)

    def may_replace(self, char: str) -> bool:
        return any(char in chars for chars in self.sets)

    def examples(self, word: str) -> list[str]:
        """Runs of one character, which is what most such patterns look for."""
        runs = [char * count for count in (1, 2, 4) for char in f"{string.printable}\xe9\u4e2d"]
        texts = [word + run + word for run in runs]
        return [text for text in texts if self.applied_to(text) != text][:_MOST_EXAMPLES]
