"""`hubtok.lock`: which files make a bundle, and what each held when it was rendered."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import get_args

from hubtok.errors import UsageError
from hubtok.files import LOCK_NAME, Role, canonical, decode_text, is_inside

LOCK_FORMAT = 1


class LockError(UsageError):
    """A lock cannot be read."""


@dataclass(frozen=True)
class Entry:
    role: Role
    sha256: str


@dataclass(frozen=True)
class Lock:
    generator: str
    files: dict[str, Entry]

    def dump(self) -> bytes:
        files = {name: asdict(entry) for name, entry in sorted(self.files.items())}
        content = {"format": LOCK_FORMAT, "generator": self.generator, "files": files}
        return json.dumps(content, indent=2).encode() + b"\n"


def digest(data: bytes) -> str:
    return hashlib.sha256(canonical(data)).hexdigest()


def parse_lock(data: bytes, where: str) -> Lock:
    """Read a lock. `where` names it in errors."""
    fix = "Restore it, or write a new one with `hubtok render --force`."
    try:
        content = json.loads(decode_text(data))
        if content["format"] > LOCK_FORMAT:
            raise LockError(f"{where}: format {content['format']} is newer than this hubtok reads. Upgrade hubtok.")
        files = {name: Entry(entry["role"], entry["sha256"]) for name, entry in content["files"].items()}
        lock = Lock(str(content["generator"]), files)
    except json.JSONDecodeError as error:
        raise LockError(f"{where}, line {error.lineno}: not valid JSON. {fix}") from None
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise LockError(f"{where}: a lock needs format, generator, and files with role and sha256. {fix}") from None
    for name, entry in lock.files.items():
        if not is_inside(name):
            raise LockError(f"{where}: the entry {name!r} leads outside the folder. {fix}")
        if entry.role not in get_args(Role) or not isinstance(entry.sha256, str):
            raise LockError(f"{where}: the entry {name!r} has no valid role or sha256. {fix}")
    return lock


def read_lock(folder: Path) -> Lock | None:
    """The folder's lock, or None if it has none."""
    path = folder / LOCK_NAME
    try:
        return parse_lock(path.read_bytes(), str(path))
    except FileNotFoundError:
        return None
    except OSError as error:
        raise LockError(f"{path}: cannot be read ({error.strerror}).") from None
