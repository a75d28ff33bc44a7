"""Changes several files of a folder together: all of them, or, if anything fails, none."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from hubtok.errors import UsageError


def write_new_folder(folder: Path, contents: Mapping[str, bytes]) -> None:
    """As `replace_files`, for a folder that may not exist yet. If that fails, it is not left behind."""
    existed = folder.is_dir()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        replace_files(folder, contents)
    except BaseException:
        if not existed:
            shutil.rmtree(folder, ignore_errors=True)
        raise


def replace_files(folder: Path, contents: Mapping[str, bytes], removed: Iterable[str] = ()) -> None:
    """Everything is written aside first, and then renamed into place in the order given.

    A link is replaced, not followed. Should the process be killed between two renames, each file is whole, and either
    old or new.
    """
    changes: dict[str, bytes | None] = {**dict.fromkeys(removed), **contents}
    for name in changes:
        if (folder / name).is_dir():
            raise UsageError(f"{folder / name}: is a folder, where a file belongs. Move it away.")
    try:
        with tempfile.TemporaryDirectory(prefix=".hubtok-", dir=folder) as aside:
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
            self.path.parent.mkdir(exist_ok=True)
            os.replace(version, self.path)
        else:
            os.remove(self.path)


def _do_all(swaps: list[_Swap]) -> None:
    done = []
    try:
        for swap in swaps:
            swap.do()
            done.append(swap)
    except BaseException:
        for swap in done:
            with suppress(OSError):
                swap.undo()
        raise
