"""What `push` returns."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from hubtok.observing.comparing.differences import Difference

Status = Literal["pushed", "unchanged", "planned", "refused", "invalid", "skipped", "unverified", "failed"]
EXIT_CODES: dict[Status, int] = {"refused": 1, "invalid": 1, "skipped": 1, "unverified": 1, "failed": 3}


@dataclass(frozen=True)
class Reason:
    """Why a bundle was not pushed, or not verified. `flag` overrides it, if any does.

    `allow` is what --allow takes to override this reason and no other.
    """

    kind: str
    message: str
    flag: str | None = None
    allow: str | None = None

    @property
    def narrowest_flag(self) -> str | None:
        if self.allow:
            return f"--allow {self.allow}"
        return self.flag


@dataclass
class Outcome:
    """What became of one bundle. `kept` are the repo's own files that stay in place of the bundle's.

    A push `into` a folder has no repo and no revision.
    """

    folder: str
    repo_id: str | None
    revision: str | None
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
    differences: list[Difference] = field(default_factory=list)
    transformers: str | None = None
    """The version that the published tokenizer ran on, if it was compared."""
    into: str | None = None
    subfolder: str | None = None
    description: str | None = None
    """That of the pull request, in Markdown."""

    @property
    def destination(self) -> str:
        place = self.into or self.repo_id or ""
        if self.revision not in (None, "main"):
            place += f"@{self.revision}"
        if self.subfolder:
            place += f" (in {self.subfolder})"
        return place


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
        repos = [{**asdict(repo), "differences": [each.to_json() for each in repo.differences]} for repo in self.repos]
        return {"ok": self.ok, "dry_run": self.dry_run, "repos": repos}
