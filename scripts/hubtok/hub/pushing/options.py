"""The choices of one push, checked before any work is done."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from hubtok.errors import UsageError
from hubtok.families import load_spec
from hubtok.files import REPO_ID_RULE, SPEC_NAME, is_repo_id
from hubtok.hub.pushing.result import Reason
from hubtok.observing.comparing.corpus import Corpus
from hubtok.observing.running.sides import Setup

DEFAULT_BRANCH = "main"
COMMIT_ID = re.compile(r"[0-9a-fA-F]{40}")
PULL_REQUEST_REF = re.compile(r"refs/pr/[0-9]+")
NOT_A_REF = re.compile(
    r"[\x00-\x20\x7f~^:?*\[\\\ud800-\udfff]|\.\.|@\{|//|^[-./]|[./]$|/\.|\.lock(/|$)|^refs/|^(HEAD|@|)$"
)


@dataclass(frozen=True)
class Options:
    revision: str = DEFAULT_BRANCH
    tag: str | None = None
    message: str | None = None
    create_pr: bool = False
    private: bool = False
    dry_run: bool = False
    replace_readme: bool = False
    allow_id_changes: bool = False
    require_remote_code: bool = False
    trust_remote_code: bool = False
    force: bool = False
    allow: tuple[str, ...] = ()
    corpus: Corpus = field(default_factory=Corpus)
    setup: Setup = field(default_factory=Setup)

    def __post_init__(self) -> None:
        if not self.revision_is_pull_request:
            _check_ref_name("--revision", self.revision)
        if self.tag is not None:
            _check_ref_name("--tag", self.tag)
        if self.tag is not None and self.is_for_pull_request:
            raise UsageError("--tag would tag a pull request that is not merged. Merge it, then push with --tag.")
        if self.tag == self.revision:
            raise UsageError(f"--tag: {self.tag!r} is the branch's name. Choose another.")
        if self.create_pr and self.revision_is_pull_request:
            raise UsageError(
                f"--create-pr: {self.revision} is a pull request already. Leave the flag out to add to it."
            )
        if self.message is not None and not self.message.strip():
            raise UsageError("--message is empty. Write one, or leave the flag out.")

    @property
    def revision_is_pull_request(self) -> bool:
        return bool(PULL_REQUEST_REF.fullmatch(self.revision))

    @property
    def is_for_pull_request(self) -> bool:
        return self.create_pr or self.revision_is_pull_request

    def overriding_flag(self, reason: Reason) -> str | None:
        """The flag that was given and overrides the reason, if there is one."""
        if reason.allow and self._allows(reason.allow):
            return reason.narrowest_flag
        if reason.flag and self._has_flag(reason.flag):
            return reason.flag
        return None

    def _allows(self, difference_id: str) -> bool:
        """Whether --allow names this difference, or its whole kind."""
        kind = difference_id.partition(":")[0]
        return difference_id in self.allow or kind in self.allow

    def _has_flag(self, flag: str) -> bool:
        field_name = flag.removeprefix("--").replace("-", "_")
        return bool(getattr(self, field_name))


def _check_ref_name(flag: str, name: str) -> None:
    if NOT_A_REF.search(name) or COMMIT_ID.fullmatch(name):
        raise UsageError(f"{flag}: {name!r} cannot name a branch or tag. Give a name such as main or v1.0.")


def destinations(bundles: list[Path], repo_id: str | None, namespace: str | None) -> dict[Path, str]:
    """The repo of each folder. No folder is in `bundles` twice."""
    if repo_id is not None and namespace is not None:
        raise UsageError("--repo-id and --namespace exclude each other. Give one.")
    if repo_id is not None and len(bundles) > 1:
        raise UsageError(
            f"--repo-id names one repo, and there are {len(bundles)} bundles. Name one, or use --namespace."
        )
    chosen = {}
    problems = []
    owners: dict[str, Path] = {}  # The keys are in lower case, since the Hub ignores the case of a repo's name.
    for folder in bundles:
        name = _repo_of(folder, repo_id, namespace)
        if name is None:
            problems.append(f"{folder / SPEC_NAME}: has no hub.repo_id. Set it, or give --repo-id or --namespace.")
        elif not is_repo_id(name):
            problems.append(f"{folder}: {name!r} is not a repo id. Write {REPO_ID_RULE}.")
        elif name.lower() in owners:
            problems.append(f"{owners[name.lower()]} and {folder} would both go to {name}. Give each its own repo.")
        else:
            owners[name.lower()] = folder
            chosen[folder] = name
    if problems:
        raise UsageError("\n".join(problems))
    return chosen


def _repo_of(folder: Path, repo_id: str | None, namespace: str | None) -> str | None:
    if namespace is not None:
        folder_name = Path(os.path.abspath(folder)).name
        return f"{namespace}/{folder_name}"
    if repo_id is not None:
        return repo_id
    return load_spec(folder).hub.repo_id
