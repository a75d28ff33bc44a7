"""The table `[encode] replace`. It has no key among the steps, where each of its entries is a step of its own."""

from collections.abc import Iterator

from hubtok.pipeline.characters import effective_changes
from hubtok.steps.base import Identity, Probe, Step


class CharacterTable(Step):
    """Characters and their replacements, which all apply at once."""

    loses = "the characters that are replaced"
    usual_place = 80

    def __init__(self, replacements: dict[str, str]) -> None:
        self.replacements = replacements

    @classmethod
    def suggested_by(cls, probe: Probe) -> Iterator[Step]:
        """None: a table is found by comparing a draft with the tokenizer, one character after another."""
        return iter(())

    @property
    def table(self) -> dict[str, str]:
        return self.replacements

    @property
    def inserted_texts(self) -> list[str]:
        return list(self.replacements.values())

    def sentence(self) -> str:
        changes = ", ".join(f"{old!a} by {new!a}" for old, new in self.replacements.items())
        return f"Characters are replaced: {changes}."

    def without_idle_changes(self, identity: Identity) -> Step:
        return CharacterTable(effective_changes(self.table, identity))
