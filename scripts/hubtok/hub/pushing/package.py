"""A bundle, read once. The bytes that are validated, compared and sent are these, whatever the folder does later."""

import os
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from hubtok.errors import HubtokError
from hubtok.families import load_spec
from hubtok.files import LOCK_NAME, SPEC_NAME, canonical
from hubtok.hub.pushing.result import Reason
from hubtok.hub.repo.names import is_model_or_git_file
from hubtok.hub.repo.tree import Tree
from hubtok.observing.validating.target import validate_folder
from hubtok.rendering.folder import render_folder
from hubtok.rendering.lock import Lock, LockError, digest, read_lock
from hubtok.spec.model import Spec


class Unfit(HubtokError):
    """A bundle cannot be pushed as it is."""

    def __init__(self, kind: str, messages: list[str]) -> None:
        super().__init__("\n".join(messages))
        self.reasons = [Reason(kind, message) for message in messages]


@dataclass(frozen=True)
class Package:
    """`files` are the lock's files and the lock, with LF line ends."""

    spec: Spec
    lock: Lock
    files: dict[str, bytes]

    @property
    def module(self) -> str:
        return f"{self.spec.module_name}.py"

    @property
    def code(self) -> list[str]:
        """The module, if there is one."""
        if self.spec.has_module:
            return [self.module]
        return []

    @property
    def tree(self) -> Tree:
        return Tree.of_files(self.files)


def collect(folder: Path) -> Package:
    """Read a bundle. Raises Unfit if it is stale, or reaches outside its folder."""
    _refuse_links(folder, [SPEC_NAME, LOCK_NAME])
    lock = _required_lock(folder)
    _refuse_links(folder, list(lock.files))
    _refuse_model_and_git_files(folder, lock)
    _refuse_stale_files(folder)
    files = _read_locked_files(folder, lock)
    return Package(load_spec(folder), lock, {**files, LOCK_NAME: lock.dump()})


def check(package: Package) -> None:
    """Validate a copy of exactly what would be sent. Raises Unfit."""
    with TemporaryDirectory(prefix="hubtok-") as scratch:
        package.tree.copy(package.files, Path(scratch))
        report = validate_folder(Path(scratch))
    if not report.ok:
        raise Unfit("validation", ["\n".join(finding.lines()) for finding in report.failures])


def _required_lock(folder: Path) -> Lock:
    try:
        lock = read_lock(folder)
    except LockError as error:
        raise Unfit("lock", [str(error)]) from None
    if lock is None:
        raise Unfit("stale", [f"{folder}: has no {LOCK_NAME}. Run `hubtok render`."])
    return lock


def _refuse_links(folder: Path, names: list[str]) -> None:
    root = folder.resolve()
    outside = [name for name in names if not Path(os.path.realpath(folder / name)).is_relative_to(root)]
    if outside:
        fix = "Put the file itself in its place"
        raise Unfit("link", [f"{folder / name}: is a link that leads outside the folder. {fix}." for name in outside])


def _refuse_model_and_git_files(folder: Path, lock: Lock) -> None:
    foreign = [name for name in lock.files if is_model_or_git_file(name)]
    if foreign:
        fix = f"which a push never writes. Use another name in {SPEC_NAME}, and run `hubtok render`"
        raise Unfit("lock", [f"{folder / name}: has the name of a model's or git's file, {fix}." for name in foreign])


def _refuse_stale_files(folder: Path) -> None:
    stale = render_folder(folder, check=True).stale
    if stale:
        messages = [f"{folder / each.file}: {each.reason.rstrip('.')}. Run `hubtok render`." for each in stale]
        raise Unfit("stale", messages)


def _read_locked_files(folder: Path, lock: Lock) -> dict[str, bytes]:
    """The bytes are compared with the lock as they are read, since a file may have been edited a moment ago."""
    files = {name: canonical((folder / name).read_bytes()) for name in lock.files}
    edited = [name for name, data in files.items() if digest(data) != lock.files[name].sha256]
    if edited:
        raise Unfit("stale", [f"{folder / name}: does not match the lock. Run `hubtok render`." for name in edited])
    return files
