"""What `diff` returns."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from hubtok.observing.comparing.interface.changes import Change

Effect = Literal["ids", "appended", "defaults", "chat", "decoding", "old-raises", "other"]
Scope = Literal["corpus", "own", "foreign"]

# Beside ids themselves, these change what a model is given for the same call.
_KINDS_THAT_CHANGE_INPUT = {
    "chat.changed",
    "default.padding_side",
    "default.truncation_side",
    "default.model_max_length",
}
_TOKENS_SHOWN = 5


@dataclass(frozen=True)
class Difference:
    """One kind of difference in one scope, with how often it was seen and its shortest example.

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
    scope: Scope | None = None
    allowed: bool = False
    typical: tuple[str, str, str] | None = None
    """A second `example`, `old` and `new`, on a text that looks like the model's input."""

    @property
    def id(self) -> str:
        """What `--allow` takes to waive this difference and no other."""
        if self.scope is None:
            return self.kind
        return f"{self.kind}:{self.scope}"

    @property
    def changes_input(self) -> bool:
        """Whether a model may be given something else. `push` and `adopt` refuse these unless they are allowed."""
        return self.effect == "ids" or self.kind in _KINDS_THAT_CHANGE_INPUT

    def lines(self) -> list[str]:
        head = f"{self.id}: {self.summary} ({self.count:,})"
        if self.allowed:
            head += ", allowed"
        details = {"example": self.example, "old": self.old, "new": self.new}
        return [head, *(f"  {name + ':':9}" + text.replace("\n", "\n" + " " * 11) for name, text in details.items())]

    def to_json(self) -> dict[str, Any]:
        return {**asdict(self), "ids": list(self.ids), "typical": self.typical and list(self.typical), "id": self.id}


def flags_for(differences: Iterable[Difference]) -> str:
    """The narrowest flags that waive these."""
    return " ".join(f"--allow {difference.id}" for difference in differences)


@dataclass(frozen=True)
class Unreached:
    """A place in the old tokenizer's code where something can happen that no probe made happen, or happen again."""

    file: str
    line: int
    code: str
    reason: str
    changes_ids: bool
    """Whether some text might get there, and then get other ids."""

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}: `{self.code}` {self.reason}."


@dataclass(frozen=True)
class Diff:
    """How two tokenizers differ. `probes` and `corpus_lines` count the texts that both were given."""

    old: str
    new: str
    differences: tuple[Difference, ...]
    probes: int = 0
    corpus_lines: int = 0
    transformers: str | None = None
    """The version that the old tokenizer ran on."""
    new_transformers: str | None = None
    notes: list[str] = field(default_factory=list)
    unreached: tuple[Unreached, ...] = ()
    unproduced: tuple[str, ...] = ()
    """The old tokenizer's ordinary tokens that no text was encoded to."""
    interface: tuple[Change, ...] = ()
    """Each method, attribute and argument that is gone or has changed."""
    versions: tuple[str, ...] = ()
    """Every version of transformers that one of the two ran on."""

    @property
    def same(self) -> bool:
        return not self.differences

    @property
    def ok(self) -> bool:
        """Whether every difference is allowed."""
        return all(difference.allowed for difference in self.differences)

    def doubts(self) -> list[str]:
        """The reasons to think that some text which was not tried gets other ids, a sentence each."""
        doubts = [str(branch) for branch in self.unreached if branch.changes_ids]
        if self.unproduced:
            shown = ", ".join(map(repr, self.unproduced[:_TOKENS_SHOWN]))
            doubts.append(f"No text was encoded to {len(self.unproduced):,} of its ordinary tokens, such as {shown}.")
        return doubts

    def to_json(self) -> dict[str, Any]:
        fields = {name: list(value) if isinstance(value, tuple) else value for name, value in asdict(self).items()}
        differences = [difference.to_json() for difference in self.differences]
        return {**fields, "same": self.same, "ok": self.ok, "differences": differences}
