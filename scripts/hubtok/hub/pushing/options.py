"""The choices of one push, checked before any work is done."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from os import PathLike
from pathlib import Path
from typing import Any

from hubtok.errors import UsageError
from hubtok.families import load_spec
from hubtok.files import REPO_ID_RULE, SPEC_NAME, is_repo_id
from hubtok.hub.pushing.waivers import KINDS_OF_FLAG, Waivers
from hubtok.hub.repo.subfolders import parse_subfolder
from hubtok.observing.comparing.corpus import Corpus
from hubtok.observing.running.sides import Setup

DEFAULT_BRANCH = "main"
COMMIT_ID = re.compile(r"[0-9a-fA-F]{40}")
PULL_REQUEST_REF = re.compile(r"refs/pr/[0-9]+")
NOT_A_REF = re.compile(
    r"[\x00-\x20\x7f~^:?*\[\\\ud800-\udfff]|\.\.|@\{|//|^[-./]|[./]$|/\.|\.lock(/|$)|^refs/|^(HEAD|@|)$"
)
_ONLY_FOR_THE_HUB = ("repo_id", "namespace", "tag", "message", "create_pr", "private", "trusted_publisher")


@dataclass(frozen=True)
class Options:
    """The arguments of `hubtok.push`, which declares them, in the form in which they are used."""

    revision: str
    subfolder: str | None
    tag: str | None
    message: str | None
    create_pr: bool
    private: bool
    dry_run: bool
    replace_readme: bool
    trust_remote_code: bool
    trusted_publisher: bool
    script: str | PathLike[str] | None
    waivers: Waivers
    corpus: Corpus
    setup: Setup

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> "Options":
        """From those arguments by name. Raises UsageError."""
        if given["into"] is not None:
            _refuse_options_of_the_hub(given)
        flags = [flag for flag in KINDS_OF_FLAG if given[_argument_of(flag)]]
        values = {
            **given,
            "subfolder": parse_subfolder(given["subfolder"]),
            "waivers": Waivers.of(given["allow"], flags),
            "corpus": Corpus.of(given["corpus"], given["field"]),
            "setup": Setup.of(given["transformers"], given["packages"], given["timeout"]),
        }
        return cls(**{each.name: values[each.name] for each in fields(cls)})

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


def _argument_of(flag: str) -> str:
    return flag.removeprefix("--").replace("-", "_")


def _refuse_options_of_the_hub(given: Mapping[str, Any]) -> None:
    names = [name for name in _ONLY_FOR_THE_HUB if given[name] not in (None, False)]
    if given["revision"] != DEFAULT_BRANCH:
        names.append("revision")
    if names:
        flag = "--" + names[0].replace("_", "-")
        raise UsageError(f"{flag} is for a repo on the Hub, and --into names a folder. Leave one of them out.")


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
