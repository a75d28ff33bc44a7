"""A folder of files, wherever they are: on disk, in memory, or in one commit on the Hub."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from hubtok.errors import UsageError
from hubtok.files import LOCK_NAME, decode_text, is_inside
from hubtok.hub.repo.names import MAX_FILE_BYTES
from hubtok.hub.repo.snapshot import Snapshot
from hubtok.rendering.lock import Lock, LockError, parse_lock

if TYPE_CHECKING:
    from hubtok.hub.repo.hub import Hub


class TooLarge(UsageError):
    """A file is past the limit for a tokenizer's file."""


@dataclass
class Tree:
    """File names, and a way to read them. Each file is read at most once, so that all checks see the same bytes."""

    names: frozenset[str]
    fetch: Callable[[str], bytes]
    _cache: dict[str, bytes] = field(default_factory=dict, repr=False)

    @staticmethod
    def of_files(files: Mapping[str, bytes]) -> "Tree":
        return Tree(frozenset(files), files.__getitem__)

    @staticmethod
    def of_commit(hub: "Hub", snapshot: Snapshot) -> "Tree":
        return Tree(frozenset(snapshot.files), lambda name: hub.read(snapshot, name))

    @staticmethod
    def of_folder(folder: Path, names: Iterable[str] | None = None) -> "Tree":
        """Those of `names` that are files in `folder`; by default all its files, however deep."""

        def fetch(name: str) -> bytes:
            if (folder / name).stat().st_size > MAX_FILE_BYTES:
                limit = f"the limit of {MAX_FILE_BYTES // 2**20} MB for a tokenizer's file"
                raise TooLarge(f"{folder / name}: is larger than {limit}. Move it out of the folder.")
            return (folder / name).read_bytes()

        if names is None:
            names = _walk(folder)
        return Tree(frozenset(name for name in names if os.path.isfile(folder / name)), fetch)

    def __contains__(self, name: object) -> bool:
        return name in self.names

    def read(self, name: str) -> bytes:
        if name not in self._cache:
            self._cache[name] = self.fetch(name)
        return self._cache[name]

    def text(self, name: str) -> str:
        """A file's text, for searching: what cannot be decoded is U+FFFD."""
        return decode_text(self.read(name), "replace")

    def table(self, name: str) -> dict[str, Any] | None:
        """A JSON object as transformers reads it: empty if there is no such file, None if it cannot be read."""
        if name not in self:
            return {}
        try:
            return _json_object(self.read(name).decode())
        except UnicodeDecodeError:
            return None

    def loose_table(self, name: str) -> dict[str, Any]:
        """A JSON object as its author meant it, in any encoding; empty if there is none to be read."""
        if name not in self:
            return {}
        try:
            return _json_object(decode_text(self.read(name))) or {}
        except (UnicodeDecodeError, OSError, TooLarge):
            return {}

    def lock(self) -> Lock | None:
        """The lock, or None if there is none that can be read."""
        if LOCK_NAME not in self:
            return None
        try:
            return parse_lock(self.read(LOCK_NAME), LOCK_NAME)
        except LockError:
            return None

    def only(self, names: Iterable[str]) -> "Tree":
        """The same tree, with just those of `names` that it has."""
        return Tree(self.names.intersection(names), self.read)

    def with_files(self, files: Mapping[str, bytes]) -> "Tree":
        """The same tree, with `files` added or put in the place of its own."""

        def fetch(name: str) -> bytes:
            if name in files:
                return files[name]
            return self.read(name)

        return Tree(self.names.union(files), fetch)

    def copy(self, names: Iterable[str], folder: Path) -> None:
        """Write under `folder` those of `names` that exist and stay inside it."""
        for name in names:
            if name in self and is_inside(name):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(self.read(name))

    @contextmanager
    def on_disk(self) -> Iterator[Path]:
        """A temporary folder that holds a copy of every file."""
        with TemporaryDirectory(prefix="hubtok-", ignore_cleanup_errors=True) as scratch:
            folder = Path(scratch, "tokenizer")
            folder.mkdir()
            self.copy(sorted(self.names), folder)
            yield folder


def _json_object(text: str) -> dict[str, Any] | None:
    try:
        content = json.loads(text)
    except (ValueError, RecursionError):
        return None
    if not isinstance(content, dict):
        return None
    return content


def _walk(folder: Path) -> Iterator[str]:
    """The names under `folder`, but not git's own. A link to a folder is followed one level, so that none loops."""
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name != ".git"]
        paths = [Path(parent, name) for name in files]
        for name in folders:
            if Path(parent, name).is_symlink():
                paths += Path(parent, name).iterdir()
        for path in paths:
            yield path.relative_to(folder).as_posix()
