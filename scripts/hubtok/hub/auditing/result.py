"""What `audit` returns."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from hubtok.hub.auditing.rerender import FileStatus
from hubtok.hub.repo.reach import Reached

Kind = Literal["no-spec", "bad-spec", "differs", "other-version", "extras", "code", "leftover"]


@dataclass(frozen=True)
class Problem:
    """Something that loads with the tokenizer and is not known to be generator output. `file` is what to read."""

    kind: Kind
    file: str
    message: str


@dataclass(frozen=True)
class Extras:
    """A file of hand-written code that is part of the module: the extras, or the kept code."""

    file: str
    sha256: str
    accepted: bool
    source: str


@dataclass
class Audit:
    """`generator` is the version that the target's lock claims. `commit` is None for a folder."""

    target: str
    repo_id: str | None
    commit: str | None
    generator: str | None
    outputs: dict[str, FileStatus] = field(default_factory=dict)
    extras: Extras | None = None
    other_code: list[Reached] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    kept_code: Extras | None = None

    @property
    def ok(self) -> bool:
        return not self.problems

    def to_json(self) -> dict[str, Any]:
        return {"ok": self.ok, **asdict(self)}
