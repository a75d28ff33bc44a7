"""What a command is pointed at: a folder, or `org/name[@revision]` on the Hub."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from hubtok.errors import UsageError
from hubtok.files import LOCK_NAME, SPEC_NAME, is_repo_id
from hubtok.hub.repo.auto_map import Reference, has_code
from hubtok.hub.repo.foreign_code import foreign_references, with_foreign_code
from hubtok.hub.repo.hub_errors import RepoMissing
from hubtok.hub.repo.names import BACKEND, MODEL_CONFIG, TOKENIZER_CONFIG, is_licence, is_sign_of_tokenizer
from hubtok.hub.repo.selection import tokenizer_files
from hubtok.hub.repo.subfolders import ROOT, as_loaded, overlooked_subfolders, parse_subfolder
from hubtok.hub.repo.tree import Tree
from hubtok.progress import Progress, silent
from hubtok.rendering.lock import LockError, read_lock

if TYPE_CHECKING:
    from hubtok.hub.repo.hub import Hub


class OnHub(NamedTuple):
    repo_id: str
    revision: str | None


@dataclass(frozen=True)
class Target:
    """A tokenizer's files in `folder`. Where that is a copy, `files` also names those that were not copied."""

    name: str
    folder: Path
    files: tuple[str, ...]
    repo_id: str | None = None
    commit: str | None = None
    subfolder: str = ROOT
    copied_from: Tree | None = field(default=None, repr=False, compare=False)

    @cached_property
    def tree(self) -> Tree:
        """The files that are in `folder`."""
        return Tree.of_folder(self.folder, self.files)

    @cached_property
    def whole(self) -> Tree:
        """Every file of the repo or folder, with this tokenizer's at the root. A file is fetched when it is read."""
        if self.copied_from is None:
            return Tree.of_folder(self.folder)
        return self.copied_from

    @property
    def code_from(self) -> str | None:
        """The other repo whose code `auto_map` names, if there is one."""
        return next((each.repo_id for each in foreign_references(self.tree, self.repo_id)), None)

    def may_run(self, trust_remote_code: bool) -> bool:
        """Whether the tokenizer may be loaded. Code that comes from the Hub needs trust; that in a folder does not."""
        if trust_remote_code:
            return True
        if self.repo_id is None:
            return _has_copies(self.tree, foreign_references(self.tree, None))
        return not has_code(self.tree)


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
def open_target(
    target: str | PathLike[str],
    progress: Progress | None = None,
    *,
    subfolder: str | None = None,
    trust_remote_code: bool = False,
) -> Iterator[Target]:
    """A folder as it is, or a temporary copy of a tokenizer's files. Another repo's code is fetched only if trusted."""
    name = os.fspath(target)
    say = progress or silent
    chosen = parse_subfolder(subfolder)
    place = locate(target)
    if isinstance(place, Path):
        found = Target(name, place, _list(place))
        chosen = _choose_subfolder(name, found.tree, chosen, say)
        if chosen == ROOT and not (trust_remote_code and found.code_from):
            _require_tokenizer(name, found.tree)
            yield found
            return
        repo = found.whole
    else:
        hub = _connect(say)
        snapshot = hub.snapshot(place.repo_id, place.revision)
        repo = Tree.of_commit(hub, snapshot)
        found = Target(name, Path(), (), place.repo_id, snapshot.commit)
        chosen = _choose_subfolder(name, repo, chosen, say)
        say(f"{name}: downloading the tokenizer's files")

    tree = as_loaded(repo, chosen)
    if MODEL_CONFIG not in tree:  # With one, transformers may know where the tokenizer is.
        _require_tokenizer(f"{name}/{chosen}".rstrip("/"), tree)
    if trust_remote_code:
        tree = with_its_code(tree, found.repo_id, say)
    wanted = [*tokenizer_files(tree), *filter(is_licence, tree.names)]
    with tree.only(wanted).on_disk() as folder:
        yield replace(found, folder=folder, files=tuple(sorted(tree.names)), subfolder=chosen, copied_from=tree)


def with_its_code(tree: Tree, repo_id: str | None, say: Progress) -> Tree:
    """`tree`, with the modules that its `auto_map` names in another repo. `repo_id` is None for a folder."""
    foreign = foreign_references(tree, repo_id)
    if not foreign:
        return tree
    try:
        return with_foreign_code(tree, foreign, _connect(say))
    except RepoMissing as error:
        if not _has_copies(tree, foreign):
            raise
        say(f"{error} The copy of {foreign[0].file} beside the tokenizer is used in its place.")
        return tree


def holds_tokenizer(tree: Tree) -> bool:
    return any(map(is_sign_of_tokenizer, tree.names)) or has_code(tree)


def _has_copies(tree: Tree, foreign: list[Reference]) -> bool:
    return all(each.file in tree for each in foreign)


def _connect(say: Progress) -> "Hub":
    from hubtok.hub.repo.hub import Hub  # huggingface_hub is slow to import.

    return Hub.connect(say)


def _choose_subfolder(name: str, repo: Tree, given: str | None, say: Progress) -> str:
    if given is not None:
        return given
    subfolders = overlooked_subfolders(repo)
    if not subfolders:
        return ROOT
    if len(subfolders) > 1:
        raise UsageError(f"{name}: has tokenizers in {', '.join(subfolders)}. Choose one with --subfolder.")
    say(f"{name}: its tokenizer is in the subfolder {subfolders[0]}")
    return subfolders[0]


def _list(folder: Path) -> tuple[str, ...]:
    """The files in a folder and in its folders, two deep, and whatever else its lock names."""
    paths = [path for pattern in ("*", "[!.]*/*", "[!.]*/[!.]*/*") for path in folder.glob(pattern)]
    with suppress(LockError):
        lock = read_lock(folder)
        if lock:
            paths += [folder / name for name in lock.files]
    return tuple(sorted({path.relative_to(folder).as_posix() for path in paths if os.path.isfile(path)}))


def _require_tokenizer(name: str, tree: Tree) -> None:
    if SPEC_NAME in tree or holds_tokenizer(tree):
        return
    wanted = f"{TOKENIZER_CONFIG}, {BACKEND}, a vocabulary or {SPEC_NAME}"
    raise UsageError(f"{name}: holds no tokenizer. Give the folder or repo that has {wanted}.")
