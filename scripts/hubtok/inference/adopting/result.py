"""What `adopt` returns."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hubtok.observing.comparing.differences import Difference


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

    @property
    def ok(self) -> bool:
        """Whether no difference in ids is left but those allowed."""
        ids_differ = any(each.changes_input and not each.allowed for each in self.differences)
        return self.folder is not None and not self.problems and not ids_differ

    def to_json(self) -> dict[str, Any]:
        folder = None if self.folder is None else str(self.folder)
        return {"ok": self.ok, **vars(self), "folder": folder, "differences": [d.to_json() for d in self.differences]}
