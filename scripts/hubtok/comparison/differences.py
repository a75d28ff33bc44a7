"""What `diff` returns."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

Effect = Literal["ids", "appended", "defaults", "chat", "decoding", "old-raises", "other"]


@dataclass(frozen=True)
class Difference:
    """One kind of difference, with how often it was seen and its shortest example.

    `effect` sorts the kinds by what they do to a model's users. `ids` are those of the tokens that were added.
    """

    kind: str
    effect: Effect
    summary: str
    count: int
    example: str
    old: str
    new: str
    ids: tuple[int, ...] = ()

    def lines(self) -> list[str]:
        details = {"example": self.example, "old": self.old, "new": self.new}
        rows = [f"  {name + ':':9}" + text.replace("\n", "\n" + " " * 11) for name, text in details.items()]
        return [f"{self.kind}: {self.summary} ({self.count:,})", *rows]

    def to_json(self) -> dict[str, Any]:
        return {**asdict(self), "ids": list(self.ids)}


@dataclass(frozen=True)
class Diff:
    """How two tokenizers differ. `probes` and `corpus_lines` count the texts that both were given."""

    old: str
    new: str
    differences: tuple[Difference, ...]
    probes: int = 0
    corpus_lines: int = 0

    @property
    def same(self) -> bool:
        return not self.differences

    def to_json(self) -> dict[str, Any]:
        return {
            "old": self.old,
            "new": self.new,
            "same": self.same,
            "probes": self.probes,
            "corpus_lines": self.corpus_lines,
            "differences": [difference.to_json() for difference in self.differences],
        }
