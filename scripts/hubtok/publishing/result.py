"""What `push` returns."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

Status = Literal["pushed", "unchanged", "planned", "refused", "invalid", "skipped", "unverified", "failed"]
EXIT_CODES: dict[Status, int] = {"refused": 1, "invalid": 1, "skipped": 1, "unverified": 1, "failed": 3}


@dataclass(frozen=True)
class Reason:
    """Why a bundle was not pushed, or not verified. `flag` overrides it, if any does."""

    kind: str
    message: str
    flag: str | None = None


@dataclass
class Outcome:
    """What became of one bundle. `kept` are the repo's own files that stay in place of the bundle's."""

    folder: str
    repo_id: str
    revision: str
    status: Status = "skipped"
    commit: str | None = None
    url: str | None = None
    pull_request: str | None = None
    tag: str | None = None
    snippet: str | None = None
    added: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    reasons: list[Reason] = field(default_factory=list)


@dataclass(frozen=True)
class Push:
    """One outcome for each bundle, in the order given."""

    dry_run: bool
    repos: list[Outcome]

    @property
    def exit_code(self) -> int:
        return max((EXIT_CODES.get(repo.status, 0) for repo in self.repos), default=0)

    @property
    def ok(self) -> bool:
        return self.exit_code == 0

    def to_json(self) -> dict[str, Any]:
        return {"ok": self.ok, **asdict(self)}
