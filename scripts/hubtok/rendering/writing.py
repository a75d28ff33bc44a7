"""Changes several files of a folder together: all of them, or, if anything fails, none."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from hubtok.errors import UsageError

_STAGING_PREFIX = ".hubtok-"
_STAGING_NAMES = _STAGING_PREFIX + "[a-z0-9_]" * 8
_IN_USE = "in-use"


def write_new_folder(folder: Path, contents: Mapping[str, bytes]) -> None:
    """As `replace_files`, for a folder that may not exist yet. If that fails, no new folder is left behind."""
    missing = [path for path in (folder, *folder.parents) if not os.path.lexists(path)]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        replace_files(folder, contents)
    except BaseException:
        if missing:
            shutil.rmtree(folder, ignore_errors=True)
        for parent in missing[1:]:
            with suppress(OSError):
                parent.rmdir()
        raise


def remove_abandoned(folder: Path) -> None:
    """Remove what a killed process had written aside. A living one holds the lock on its own."""
    for staging in folder.glob(_STAGING_NAMES):
        if staging.is_dir() and not staging.is_symlink():
            with suppress(OSError):
                with FileLock(staging / _IN_USE, timeout=0):
                    pass
                shutil.rmtree(staging)


@contextmanager
def _staging_folder(folder: Path) -> Iterator[Path]:
    """Not by `tempfile`: on Windows, files that are moved out of its folders stay readable by their owner alone."""
    staging = folder / f"{_STAGING_PREFIX}{secrets.token_hex(4)}"
    try:
        staging.mkdir()
        with FileLock(staging / _IN_USE):
            yield staging
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def replace_files(folder: Path, contents: Mapping[str, bytes], removed: Iterable[str] = ()) -> None:
    """Everything is written aside first, and then renamed into place in the order given.

    A link is replaced, not followed. Should the process be killed between two renames, each file is whole, and either
    old or new, and the next call clears up.
    """
    changes: dict[str, bytes | None] = {**dict.fromkeys(removed), **contents}
    for name in changes:
        if (folder / name).is_dir():
            raise UsageError(f"{folder / name}: is a folder, where a file belongs. Move it away.")
    remove_abandoned(folder)
    try:
        with _staging_folder(folder) as aside:
            swaps = [
                _Swap(folder / name, data, Path(aside, str(number)))
                for number, (name, data) in enumerate(changes.items())
            ]
            _do_all(swaps)
    except OSError as error:
        raise UsageError(f"{folder}: cannot be written ({error.strerror}). Nothing was changed.") from None


class _Swap:
    """One file's change, made ready aside. With no data, the file is removed."""

    def __init__(self, path: Path, data: bytes | None, aside: Path) -> None:
        self.path = path
        self.new = aside.with_suffix(".new")
        self.old = aside.with_suffix(".old")
        if data is not None:
            self.new.write_bytes(data)
        if os.path.lexists(path):
            shutil.copy2(path, self.old, follow_symlinks=False)

    def do(self) -> None:
        self._become(self.new)

    def undo(self) -> None:
        self._become(self.old)

    def _become(self, version: Path) -> None:
        if os.path.lexists(version):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            os.replace(version, self.path)
        else:
            os.remove(self.path)


def _do_all(swaps: list[_Swap]) -> None:
    done = []
    try:
        for swap in swaps:
            done.append(swap)
            swap.do()
    except BaseException:
        for swap in done:
            with suppress(OSError):
                swap.undo()
        raise
