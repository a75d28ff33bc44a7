"""What a push goes to: a commit on the Hub or a folder on disk, as one thing."""

import posixpath
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from hubtok.files import LOCK_NAME
from hubtok.hub.repo.hub import Hub
from hubtok.hub.repo.names import is_model_file
from hubtok.hub.repo.snapshot import RemoteFile, Snapshot
from hubtok.hub.repo.subfolders import ROOT, as_loaded
from hubtok.hub.repo.tree import Tree
from hubtok.rendering.lock import Entry, Lock, digest


@dataclass
class Published:
    """A repo's files, and what its lock says that hubtok wrote there. A folder has only `repo` and `subfolder`.

    A *path* starts at the repo's root. A *name* starts at the bundle's, and so at `subfolder`.
    """

    repo: Tree
    subfolder: str = ROOT
    repo_id: str | None = None
    listing: Mapping[str, RemoteFile] = field(default_factory=dict)
    commit: str | None = None

    @classmethod
    def on_hub(cls, hub: Hub, snapshot: Snapshot, subfolder: str | None) -> "Published":
        return cls(Tree.of_commit(hub, snapshot), subfolder or ROOT, snapshot.repo_id, snapshot.files, snapshot.commit)

    def path_of(self, name: str) -> str:
        return posixpath.join(self.subfolder, name)

    @cached_property
    def tree(self) -> Tree:
        """The repo, with the tokenizer's files at the root."""
        return as_loaded(self.repo, self.subfolder)

    @cached_property
    def lock(self) -> Lock | None:
        return self.tree.lock()

    @property
    def is_first_push(self) -> bool:
        return self.path_of(LOCK_NAME) not in self.repo

    @cached_property
    def locked(self) -> dict[str, Entry]:
        """By path. The module of a subfolder has a copy at the root, which is where transformers looks for it."""
        if self.lock is None:
            return {}
        entries = {self.path_of(name): entry for name, entry in self.lock.files.items()}
        modules = {name: entry for name, entry in self.lock.files.items() if is_module(name, entry)}
        return entries | modules

    def holds(self, path: str, data: bytes) -> bool:
        if path not in self.repo:
            return False
        if path in self.listing:
            matches_hash = self.listing[path].holds(data)
            if matches_hash is not None:
                return matches_hash
        return self.repo.read(path) == data

    def is_ours(self, path: str) -> bool:
        """Whether the file is still as hubtok wrote it."""
        if path not in self.repo or path not in self.locked:
            return False
        return digest(self.repo.read(path)) == self.locked[path].sha256

    @property
    def has_model(self) -> bool:
        return any(map(is_model_file, self.repo.names))


def is_module(name: str, entry: Entry) -> bool:
    """Whether it is a generated module, as against Python that is a source of the bundle."""
    return name.endswith(".py") and entry.role == "output"
