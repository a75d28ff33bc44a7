"""The loopback Hub's repos: blobs, commits, refs and pull requests, in memory."""

import hashlib
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

LFS_POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize {}\n"
LFS_RULE = "{} filter=lfs diff=lfs merge=lfs -text\n"


class HubError(Exception):
    """An error reply, in the Hub's form."""

    def __init__(self, status, message, code=None, **body):
        headers = {"X-Error-Message": ascii(message)[1:-1], **({"X-Error-Code": code} if code else {})}
        self.reply = (status, {"error": message, **body}, headers)


@dataclass(frozen=True)
class Blob:
    data: bytes
    lfs: bool = False

    @property
    def sha256(self):
        return hashlib.sha256(self.data).hexdigest()

    @property
    def stored(self):
        """What git holds: the content, or an LFS pointer to it."""
        return LFS_POINTER.format(self.sha256, len(self.data)).encode() if self.lfs else self.data

    @property
    def oid(self):
        return hashlib.sha1(b"blob %d\0" % len(self.stored) + self.stored).hexdigest()

    def describe(self, oid_key, sha256_key):
        lfs = {sha256_key: self.sha256, "size": len(self.data), "pointerSize": len(self.stored)}
        return {oid_key: self.oid, "size": len(self.data), **({"lfs": lfs} if self.lfs else {})}


@dataclass(frozen=True)
class Commit:
    oid: str
    title: str
    description: str
    parent: "Commit | None" = field(repr=False)
    files: dict[str, Blob] = field(repr=False)

    def history(self):
        return [self, *(self.parent.history() if self.parent else [])]

    def patterns(self, path, marker=""):
        """First words of the lines of .gitignore or .gitattributes that contain `marker`."""
        lines = self.files.get(path, Blob(b"")).data.decode().splitlines()
        return [line.split()[0] for line in lines if line.strip() and marker in line]

    def ignores(self, path):
        """Whether .gitignore hides `path`. The last pattern that matches decides."""
        verdicts = [rule[0] != "!" for rule in self.patterns(".gitignore") if fnmatchcase(path, rule.lstrip("!/"))]
        return bool(verdicts) and verdicts[-1]


class Repo:
    def __init__(self, repo_id, private):
        self.id, self.private, self.refs, self.commits = repo_id, private, {}, {}
        self.pull_requests = []
        self.add("refs/heads/main", None, {".gitattributes": Blob(LFS_RULE.format("*.bin").encode())}, "initial commit")

    def add(self, ref, parent, files, title, description=""):
        oid = hashlib.sha1(f"{self.id} {len(self.commits)} {title}".encode()).hexdigest()
        self.refs[ref] = self.commits[oid] = Commit(oid, title, description, parent, files)
        return self.refs[ref]

    def open_pull_request(self, target, title, author):
        """Return the new pull request's ref."""
        self.pull_requests.append(PullRequest(len(self.pull_requests) + 1, title, target, author))
        return f"refs/pr/{len(self.pull_requests)}"

    def ref(self, rev, prefixes=("refs/heads/", "refs/tags/", "")):
        for prefix in prefixes:
            if prefix + rev in self.refs:
                return prefix + rev
        raise HubError(404, f"Invalid rev id: {rev}", "RevisionNotFound")

    def writable_ref(self, rev):
        return self.ref(rev, ("",) if rev.startswith("refs/pr/") else ("refs/heads/",))

    def at(self, rev):
        return self.commits.get(rev) or self.refs[self.ref(rev or "main")]


@dataclass
class PullRequest:
    number: int
    title: str
    target: str
    author: str
    """The token that opened it."""
    status: str = "open"
    comments: list[str] = field(default_factory=list)
