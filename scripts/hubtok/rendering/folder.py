"""Brings a bundle's outputs up to date with its sources."""

from dataclasses import dataclass, field
from pathlib import Path

from hubtok.errors import HubtokError, SpecError
from hubtok.files import CARD, LOCK_NAME, SPEC_NAME, canonical
from hubtok.rendering.bundle import Build, build
from hubtok.rendering.lock import Entry, Lock, LockError, digest, read_lock
from hubtok.rendering.writing import remove_abandoned, replace_files
from hubtok.version import __version__


@dataclass(frozen=True)
class Stale:
    file: str
    reason: str


@dataclass(frozen=True)
class RenderResult:
    folder: Path
    stale: list[Stale]
    """What was out of date before the call."""
    written: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    """What is most likely not meant in the spec, each with its key."""


_MISSING = "is missing"
_OUT_OF_DATE = "is out of date"
_EDITED = "was edited since it was rendered"
_FOREIGN = "was not written by hubtok"
_OBSOLETE = "is no longer an output"


def render_folder(folder: Path, *, check: bool = False, force: bool = False) -> RenderResult:
    return render_built(folder, build(folder), check=check, force=force)


def render_built(folder: Path, fresh: Build, *, check: bool = False, force: bool = False) -> RenderResult:
    old = _old_lock(folder, may_be_unreadable=force or check)
    problems = fresh.family.problems
    if problems.refusals_if_new and not _was_rendered_before(fresh, old):
        raise SpecError(problems.refusals_if_new)
    warnings = problems.refusals_if_new + problems.warnings
    lock = _new_lock(fresh, old)
    stale = _stale_outputs(folder, fresh, old)
    if lock != old:
        stale.append(_stale_lock(folder))
    if not check:
        remove_abandoned(folder)
    if check or not stale:
        return RenderResult(folder, stale, warnings=warnings)

    if not force:
        _refuse_to_overwrite(folder, stale)
    contents = {name: file.data for name, file in fresh.files.items()}
    contents[LOCK_NAME] = lock.dump()
    written = {item.file: contents[item.file] for item in stale if item.file in contents}
    removed = [item.file for item in stale if item.file not in contents]
    replace_files(folder, written, removed)
    return RenderResult(folder, stale, list(written), removed, warnings)


def _old_lock(folder: Path, *, may_be_unreadable: bool) -> Lock | None:
    try:
        return read_lock(folder)
    except LockError:
        if may_be_unreadable:
            return None
        raise


def _new_lock(fresh: Build, old: Lock | None) -> Lock:
    """The generator's version moves only when an output does."""
    files = {name: Entry(file.role, digest(file.data)) for name, file in fresh.files.items()}
    if old and _outputs(old.files) == _outputs(files):
        return Lock(old.generator, files)
    return Lock(__version__, files)


def _outputs(files: dict[str, Entry]) -> dict[str, Entry]:
    """The entries of the files that hubtok writes, the card among them."""
    return {name: entry for name, entry in files.items() if entry.role != "source"}


def _was_rendered_before(fresh: Build, old: Lock | None) -> bool:
    if old is None:
        return False
    spec_entry = Entry("source", digest(fresh.files[SPEC_NAME].data))
    return old.files.get(SPEC_NAME) == spec_entry


def _stale_outputs(folder: Path, fresh: Build, old: Lock | None) -> list[Stale]:
    locked: dict[str, Entry] = {}
    if old:
        locked = _outputs(old.files)
    stale = []
    for name, file in fresh.files.items():
        if file.role == "source":
            continue
        data = _on_disk(folder, name)
        if data != file.data:
            stale.append(Stale(name, _why_stale(data, locked.get(name))))
    for name in sorted(locked.keys() - fresh.files.keys()):
        if _may_be_removed(folder, name, locked[name]):
            stale.append(Stale(name, _OBSOLETE))
    return stale


def _why_stale(data: bytes | None, locked: Entry | None) -> str:
    """`data` is what the file holds now, and `locked` is what the old lock says of it."""
    if data is None:
        return _MISSING
    if locked is None:
        return _FOREIGN
    if digest(data) == locked.sha256:
        return _OUT_OF_DATE
    return _EDITED


def _may_be_removed(folder: Path, name: str, locked: Entry) -> bool:
    """An output that the spec no longer has is removed only as hubtok wrote it; an edited one is left to its owner."""
    if "/" in name:  # hubtok writes no output into a subfolder.
        return False
    data = _on_disk(folder, name)
    return data is not None and digest(data) == locked.sha256


def _on_disk(folder: Path, name: str) -> bytes | None:
    path = folder / name
    if not path.is_file():
        return None
    return canonical(path.read_bytes())


def _stale_lock(folder: Path) -> Stale:
    if (folder / LOCK_NAME).exists():
        return Stale(LOCK_NAME, _OUT_OF_DATE)
    return Stale(LOCK_NAME, _MISSING)


def _refuse_to_overwrite(folder: Path, stale: list[Stale]) -> None:
    """Raises HubtokError if any of the files was edited, or is not hubtok's."""
    precious = [item for item in stale if item.reason in (_EDITED, _FOREIGN)]
    if precious:
        raise HubtokError("\n".join(f"{folder / item.file}: {item.reason}. {_way_out(item.file)}" for item in precious))


def _way_out(name: str) -> str:
    if name == CARD:
        return "To keep it, set card = false under [hub]; to overwrite it, add --force."
    return "Move the change to the spec; to overwrite it, add --force."
