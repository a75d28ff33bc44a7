"""Which folders a command works on."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from hubtok.errors import UsageError
from hubtok.files import SPEC_NAME


def is_bundle(folder: Path) -> bool:
    return (folder / SPEC_NAME).is_file()


def bundle_folder(path: str | PathLike[str]) -> Path:
    """The bundle at `path`, which may also name its spec."""
    folder = Path(path)
    if folder.name == SPEC_NAME and folder.is_file():
        return folder.parent
    if not folder.is_dir():
        raise UsageError(f"{folder}: no such folder. Give a bundle's folder, or start one with `hubtok new`.")
    if not is_bundle(folder):
        raise UsageError(f"{folder}: has no {SPEC_NAME}. Give a bundle's folder, or start one with `hubtok new`.")
    return folder


def find_bundles(paths: Iterable[str | PathLike[str]] = ()) -> list[Path]:
    """The bundles named; else the current folder if it has a spec; else every bundle under ./bundles."""
    named = [bundle_folder(path) for path in paths]
    if named:
        return list(dict.fromkeys(named))
    if is_bundle(Path()):
        return [Path()]
    found = sorted(spec.parent for spec in Path("bundles").glob(f"*/{SPEC_NAME}"))
    if found:
        return found
    raise UsageError(f"No {SPEC_NAME} here or under ./bundles. Name a folder, or start one with `hubtok new`.")
