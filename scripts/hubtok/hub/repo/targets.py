"""What a command is pointed at: a folder, or `org/name[@revision]` on the Hub."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from hubtok.errors import UsageError
from hubtok.files import LOCK_NAME, SPEC_NAME, is_repo_id
from hubtok.hub.repo import auto_map
from hubtok.hub.repo.names import BACKEND, MODEL_CONFIG, TOKENIZER_CONFIG, is_licence, is_sign_of_tokenizer
from hubtok.hub.repo.selection import tokenizer_files
from hubtok.hub.repo.tree import Tree
from hubtok.rendering.lock import LockError, read_lock


class OnHub(NamedTuple):
    repo_id: str
    revision: str | None


@dataclass(frozen=True)
class Target:
    """A tokenizer's files in `folder`. For a repo on the Hub, `files` also names those that were not downloaded."""

    name: str
    folder: Path
    files: tuple[str, ...]
    repo_id: str | None = None
    commit: str | None = None

    @cached_property
    def tree(self) -> Tree:
        """The files that are in `folder`."""
        return Tree.of_folder(self.folder, self.files)

    def may_run(self, trust_remote_code: bool) -> bool:
        """Whether the tokenizer may be loaded: always from a folder, and from the Hub if trusted or without code."""
        return self.repo_id is None or trust_remote_code or not auto_map.has_code(self.tree)


def locate(target: str | PathLike[str]) -> Path | OnHub:
    """The folder that `target` names, or else its repo and revision. A folder wins over a repo of its name."""
    name = os.fspath(target)
    path = Path(target)
    if os.path.isfile(path) and path.name in (SPEC_NAME, LOCK_NAME, TOKENIZER_CONFIG, BACKEND):
        return path.parent
    if name and os.path.isdir(path):
        return path
    repo_id, at, revision = name.partition("@")
    reads_as_repo = isinstance(target, str) and is_repo_id(repo_id) and not name.endswith("@")
    if not reads_as_repo or os.path.lexists(path):
        raise UsageError(f"{name}: no such folder. Give a tokenizer's folder, or a repo as org/name[@revision].")
    owner = repo_id.partition("/")[0]
    if not at and os.path.isdir(owner):
        raise UsageError(f"{name}: no such folder in {owner}. For the Hub's repo of that name, write {name}@main.")
    return OnHub(repo_id, revision or None)


@contextmanager
def open_target(target: str | PathLike[str], progress: Callable[[str], None] | None = None) -> Iterator[Target]:
    """A folder as it is, or a repo's tokenizer files in a temporary folder."""
    name = os.fspath(target)
    place = locate(target)
    if isinstance(place, Path):
        found = Target(name, place, _list(place))
        _require_tokenizer(name, found.tree)
        yield found
        return
    from hubtok.hub.repo.hub import Hub  # huggingface_hub is slow to import.

    hub = Hub.connect(progress)
    snapshot = hub.snapshot(place.repo_id, place.revision)
    tree = Tree.of_commit(hub, snapshot)
    if MODEL_CONFIG not in tree:  # With one, transformers may know where the tokenizer is.
        _require_tokenizer(name, tree)
    hub.progress(f"{name}: downloading the tokenizer's files")
    wanted = [*tokenizer_files(tree), *filter(is_licence, tree.names)]
    with tree.only(wanted).on_disk() as folder:
        yield Target(name, folder, tuple(snapshot.files), place.repo_id, snapshot.commit)


def _list(folder: Path) -> tuple[str, ...]:
    """The files in a folder and in its folders, two deep, and whatever else its lock names."""
    paths = [path for pattern in ("*", "[!.]*/*", "[!.]*/[!.]*/*") for path in folder.glob(pattern)]
    with suppress(LockError):
        lock = read_lock(folder)
        if lock:
            paths += [folder / name for name in lock.files]
    return tuple(sorted({path.relative_to(folder).as_posix() for path in paths if os.path.isfile(path)}))


def holds_tokenizer(tree: Tree) -> bool:
    return any(map(is_sign_of_tokenizer, tree.names)) or auto_map.has_code(tree)


def _require_tokenizer(name: str, tree: Tree) -> None:
    if SPEC_NAME in tree or holds_tokenizer(tree):
        return
    wanted = f"{TOKENIZER_CONFIG}, {BACKEND}, a vocabulary or {SPEC_NAME}"
    raise UsageError(f"{name}: holds no tokenizer. Give the folder or repo that has {wanted}.")
