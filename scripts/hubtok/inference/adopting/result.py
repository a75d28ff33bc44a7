"""What `adopt` returns."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from hubtok.observing.comparing.differences import Difference, Unreached


@dataclass(frozen=True)
class PassedOver:
    """A family that was not taken, because of differences that were not allowed."""

    family: str
    allow: list[str]
    """What `adopt` must be given with --allow to take it."""
    reasons: list[str]
    gain: str
    """What it would bring, in words."""


@dataclass
class Adoption:
    """`folder` and `family` are None if nothing was written."""

    source: str
    folder: Path | None = None
    family: str | None = None
    transformers: str | None = None
    """The version that the original ran on."""
    differences: tuple[Difference, ...] = ()
    not_carried: list[str] = field(default_factory=list)
    """The original's public attributes, methods and constructor arguments that the bundle lacks."""
    problems: list[str] = field(default_factory=list)
    """What stands in the way, other than a difference."""
    notes: list[str] = field(default_factory=list)
    allow: list[str] = field(default_factory=list)
    """What `push` must be given with --allow."""
    next_command: str | None = None
    into_command: str | None = None
    """If the original is a folder, the command that puts the bundle into it."""
    code: str | None = None
    """The bundle's file with the original's code, if any was kept."""
    kept: list[str] = field(default_factory=list)
    """The names that this code answers for beside a family. With the family "python" it answers for all."""
    passed_over: list[PassedOver] = field(default_factory=list)
    unreached: tuple[Unreached, ...] = ()
    """The branches of the original's code that no probe took."""
    texts: int = 0
    """How many the two were compared on."""
    versions: tuple[str, ...] = ()
    """Every version of transformers that one of the two ran on."""

    @property
    def ok(self) -> bool:
        """Whether no difference in ids is left but those allowed."""
        ids_differ = any(each.changes_input and not each.allowed for each in self.differences)
        return self.folder is not None and not self.problems and not ids_differ

    def to_json(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            **vars(self),
            "folder": None if self.folder is None else str(self.folder),
            "differences": [each.to_json() for each in self.differences],
            "passed_over": [asdict(each) for each in self.passed_over],
            "unreached": [asdict(each) for each in self.unreached],
        }
