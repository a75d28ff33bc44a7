"""What every step provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from typing import ClassVar

from hubtok.pipeline.characters import replacing_steps
from hubtok.pipeline.components import Component

Written = str | dict[str, str]
"""A step as a spec has it: "lower", or { replace = "U", with = "T" }."""

Identity = Callable[[str], Hashable]
"""Two characters have the same identity if nothing that follows can tell them apart."""


class StepError(ValueError):
    """Why a step is refused, with the fix."""


@dataclass(frozen=True)
class Probe:
    """A running tokenizer, which is asked whether it takes a step."""

    encode: Callable[[list[str]], list[list[int] | None]]
    """None stands for an exception."""
    word: str
    """A short text that it encodes well."""
    texts: list[str]
    """Some longer ones."""
    string_pairs: list[tuple[str, str]]
    """Strings that stand side by side in its code, as in `text.replace("U", "T")`."""

    def alike(self, one: str, other: str) -> bool:
        """Whether two different texts get the same ids."""
        first, second = self.encode([one, other])
        return one != other and first is not None and first == second

    def ignores_case(self) -> bool:
        return any(self.alike(text.lower(), text.upper()) for text in [self.word, "Hello", *self.texts])


class Step(ABC):
    key: ClassVar[str] = ""
    """Its name in a spec. A class without one is no step that a spec can list."""
    description: ClassVar[str]
    """What it does, for the manual."""
    takes_with: ClassVar[bool] = False
    """Whether it is written { KEY = "...", with = "..." }. Those two are then the arguments of its constructor."""
    loses: ClassVar[str]
    """What decoding cannot give back after it, such as "letter case"."""
    usual_place: ClassVar[int]
    """Where `adopt` first tries it among other steps: a lower number comes earlier."""

    @classmethod
    @abstractmethod
    def suggested_by(cls, probe: Probe) -> Iterator["Step"]:
        """The steps of this kind that the tokenizer seems to take. Each is then tried out, which takes time."""

    def place_in(self, probe: Probe) -> int:
        """Among steps of the same `usual_place`, that which comes first in the code has the lowest number."""
        written = self.written()
        if isinstance(written, str):
            return 0
        return probe.string_pairs.index((written[self.key], written["with"]))

    @property
    def table(self) -> dict[str, str] | None:
        """What each character becomes, if the step changes one character at a time. Engines can follow those."""
        return None

    def normalizers(self) -> list[Component]:
        """Its JSON. A step without a table overrides this."""
        return replacing_steps(self.table or {})

    def written(self) -> Written:
        return self.key

    def sentence(self) -> str:
        return self.description

    def identity(self, char: str) -> Hashable:
        """The same for characters that this step treats alike."""
        if self.table is None or char in self.table:
            return char
        return None

    def may_replace(self, char: str) -> bool:
        """Whether it can change a character of private use."""
        return char in (self.table or ())

    def without_idle_changes(self, identity: Identity) -> "Step":
        """A cheaper step with the same ids, given what the later steps and the family can tell apart."""
        return self

    @property
    def keeps_first_character(self) -> bool:
        """Whether what it makes of a text still starts at the text's offset 0."""
        return self.table is not None and all(self.table.values())

    @property
    def inserted_texts(self) -> list[str]:
        """What the spec has it put into a text."""
        written = self.written()
        if isinstance(written, str):
            return []
        return [written["with"]]

    def examples(self, word: str) -> list[str]:
        """Texts that it changes, which a search would not come upon by chance."""
        return []
