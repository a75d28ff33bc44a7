"""Changes several files of a model's folder, so that a push that is killed half-way can be undone.

Before the first file changes, a record of their old contents is written into the folder. It is removed after the last.
"""

import hashlib
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from pydantic import BaseModel, ConfigDict, ValidationError

from hubtok.errors import UsageError
from hubtok.files import is_inside
from hubtok.hub.repo.names import is_model_or_git_file
from hubtok.hub.repo.tree import Tree
from hubtok.rendering.writing import remove_abandoned, replace_files

RECORD_NAME = ".hubtok-unfinished.json"


class _Change(BaseModel):
    """None stands for no file."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    old: bytes | None
    new_sha256: str | None


class _Record(BaseModel):
    changes: dict[str, _Change]


def change_files(folder: Path, before: Tree, contents: Mapping[str, bytes], deleted: list[str]) -> None:
    """`before` is the folder as it was read for the plan. Raises UsageError if it is no longer so."""
    changes = {}
    for path in [*contents, *deleted]:
        old = _content_of(folder / path)
        if old != (before.read(path) if path in before else None):
            raise UsageError(f"{folder / path}: changed during the push, so nothing was written. Push again.")
        changes[path] = _Change(old=old, new_sha256=_sha256(contents.get(path)))
    replace_files(folder, {RECORD_NAME: _Record(changes=changes).model_dump_json().encode()})
    try:
        replace_files(folder, contents, deleted)
    except BaseException:
        undo_killed_push(folder)
        raise
    (folder / RECORD_NAME).unlink()


def undo_killed_push(folder: Path) -> bool:
    """Returns whether there was one. This too may be killed, and done again."""
    remove_abandoned(folder)
    if not (folder / RECORD_NAME).exists():
        return False
    restored, removed = _what_to_undo(folder)
    if restored or removed:
        replace_files(folder, restored, removed)
    (folder / RECORD_NAME).unlink()
    return True


def files_before_kill(folder: Path) -> Tree:
    """The folder as `undo_killed_push` would leave it. Nothing is written."""
    tree = Tree.of_folder(folder)
    if RECORD_NAME not in tree:
        return tree
    restored, removed = _what_to_undo(folder)
    return tree.only(tree.names.difference(removed)).with_files(restored)


def linked_parent(folder: Path, path: str) -> Path | None:
    """The link that a file would be written through, if there is one. `folder` itself may be a link."""
    parents = [folder / parent for parent in PurePosixPath(path).parents[:-1]]
    return next((parent for parent in parents if parent.is_symlink() or _is_junction(parent)), None)


def _is_junction(path: Path) -> bool:
    """Windows has this second kind of link to a folder."""
    return path.exists() and path.resolve().parent != path.parent.resolve()


def _what_to_undo(folder: Path) -> tuple[dict[str, bytes], list[str]]:
    """The files to restore, and those to remove. One that someone has edited since stays as they left it."""
    restored = {}
    removed = []
    for path, change in _read_record(folder).changes.items():
        if _sha256(_content_of(folder / path)) != change.new_sha256:
            continue
        if change.old is not None:
            restored[path] = change.old
        elif change.new_sha256 is not None:
            removed.append(path)
    return restored, removed


def _read_record(folder: Path) -> _Record:
    problem = f"{folder / RECORD_NAME}: is not the record of a push. Check the tokenizer's files, and delete it."
    try:
        record = _Record.model_validate_json((folder / RECORD_NAME).read_bytes())
    except ValidationError:
        raise UsageError(problem) from None
    for path in record.changes:
        if not is_inside(path) or is_model_or_git_file(path) or linked_parent(folder, path):
            raise UsageError(problem)
    return record


def _content_of(path: Path) -> bytes | None:
    if path.is_file():
        return path.read_bytes()
    return None


def _sha256(data: bytes | None) -> str | None:
    if data is None:
        return None
    return hashlib.sha256(data).hexdigest()
