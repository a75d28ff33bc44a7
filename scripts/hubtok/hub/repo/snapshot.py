"""What the Hub lists of a repo at one commit."""

import hashlib
from dataclasses import dataclass


@dataclass(frozen=True)
class RemoteFile:
    """What the Hub lists of a file. A mirror may list nothing but the name."""

    size: int | None
    blob_id: str | None
    lfs_sha256: str | None

    def holds(self, data: bytes) -> bool | None:
        """Whether the file is exactly `data`; None if the listing has no hash."""
        if self.lfs_sha256:
            return hashlib.sha256(data).hexdigest() == self.lfs_sha256
        if self.blob_id:
            return _git_blob_id(data, digits=len(self.blob_id)) == self.blob_id
        if self.size is not None and self.size != len(data):
            return False
        return None


@dataclass(frozen=True)
class Snapshot:
    """A repo's listing at one commit."""

    repo_id: str
    commit: str
    private: bool
    files: dict[str, RemoteFile]


def _git_blob_id(data: bytes, digits: int) -> str:
    """The id that git gives to a file. A repo uses SHA-1 or SHA-256, and the length of its ids tells which."""
    blob = b"blob %d\0" % len(data) + data
    if digits == 64:
        return hashlib.sha256(blob).hexdigest()
    return hashlib.sha1(blob).hexdigest()
