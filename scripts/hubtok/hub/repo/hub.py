"""The Hub, through huggingface_hub, with a timeout on every request, bounded retries, and errors that exit 3."""

import os
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import sleep
from typing import Any, TypeVar
from urllib.parse import quote

from huggingface_hub import CommitOperationAdd, HfApi, constants, get_session, get_token
from huggingface_hub.hf_api import RepoFile
from huggingface_hub.utils import build_hf_headers, hf_raise_for_status

from hubtok.files import CARD, LOCK_NAME
from hubtok.hub.repo.hub_errors import HubError, Transient
from hubtok.hub.repo.hub_failures import FOREIGN_REPLY, REQUEST_ERRORS, explain
from hubtok.hub.repo.hub_session import answer_of, chosen_timeout, hooked_session
from hubtok.hub.repo.names import BACKEND, MAX_FILE_BYTES, MODEL_CONFIG, TOKENIZER_CONFIG
from hubtok.hub.repo.snapshot import RemoteFile, Snapshot
from hubtok.progress import silent
from hubtok.version import __version__

T = TypeVar("T")

ATTEMPTS = 6
MAX_WAIT = 60.0

_FILES_IN_ONE_REPLY = 1000
_FILES_THAT_GUARDS_READ = (TOKENIZER_CONFIG, BACKEND, MODEL_CONFIG, LOCK_NAME, CARD)
_USUAL_VOCABULARIES = ("vocab.json", "vocab.txt", "tokenizer.model")


class Hub:
    """A connection to HF_ENDPOINT with one token, or with none."""

    def __init__(self, token: str | None, progress: Callable[[str], None] | None = None) -> None:
        self.endpoint = (os.environ.get("HF_ENDPOINT") or constants.ENDPOINT).rstrip("/")
        self.api = HfApi(self.endpoint, token or False, library_name="hubtok", library_version=__version__)
        self.anonymous = not token
        self.is_trusted_publisher = False
        self.progress = progress or silent
        self._token = token
        self._timeout = chosen_timeout()

    @classmethod
    def connect(cls, progress: Callable[[str], None] | None = None, *, publisher_of: str | None = None) -> "Hub":
        """Use the token in huggingface_hub's usual places, or one that Trusted Publishers gives for a repo."""
        resource = publisher_of or os.environ.get("HF_OIDC_RESOURCE")
        try:
            with _variable("HF_OIDC_RESOURCE", publisher_of):
                token = cls(None, progress).call("get a token", get_token)
        except HubError as error:
            if resource and error.status in (400, 401, 403, 404):
                fix = (
                    "The repo must exist, and its settings must name this workflow as a trusted publisher. "
                    "One that is tied to a branch does not match a run on a tag."
                )
                raise HubError(f"Trusted Publishers gave no token for {resource}. {error} {fix}") from None
            raise
        if token and not re.fullmatch(r"[!-~]+", token):
            raise HubError("The access token is wrong: it holds a space or a character outside ASCII. Copy it again.")
        hub = cls(token, progress)
        hub.is_trusted_publisher = bool(resource)
        return hub

    def once(self, what: str, request: Callable[[], T]) -> T:
        """Make `request` one time. `what` completes "Could not ...". Raises only HubError."""
        try:
            with hooked_session(self._timeout), warnings.catch_warnings(action="ignore"):
                return request()
        except REQUEST_ERRORS as error:
            raise explain(what, error, token=self._token, timeout=self._timeout) from None

    def call(self, what: str, request: Callable[[], T]) -> T:
        """Make `request`, which must be safe to repeat, until it succeeds or the attempts run out."""
        return self.repeat(lambda: self.once(what, request))

    def repeat(self, action: Callable[[], T]) -> T:
        """Do `action` again, after a pause, for as long as it raises Transient and attempts are left."""
        for attempt in range(1, ATTEMPTS + 1):
            try:
                return action()
            except Transient as error:
                failure = error
            if attempt < ATTEMPTS:
                seconds = _seconds_to_wait(failure, attempt)
                self.progress(f"{failure} Trying again in {seconds:.0f} s.")
                sleep(seconds)
        raise HubError(f"{failure} Gave up after {ATTEMPTS} attempts; try again later.", failure.status)

    def snapshot(self, repo_id: str, revision: str | None = None) -> Snapshot:
        """List a repo at a branch, tag or commit. Raises RepoMissing or RevisionMissing."""
        what = f"read {repo_id}"
        if revision:
            what += f"@{revision}"
        return self.call(what, lambda: self._request_snapshot(repo_id, revision))

    def _request_snapshot(self, repo_id: str, revision: str | None) -> Snapshot:
        info = self.api.model_info(repo_id, revision=revision)
        commit = info.sha or ""
        if not re.fullmatch(r"[0-9a-f]{40,64}", commit) or info.siblings is None:
            raise Transient("the reply does not list a commit and its files")
        # The reply above names only the first files of a large repo. The tree comes in pages, and has them all.
        files = {}
        for entry in self.api.list_repo_tree(repo_id, revision=commit, recursive=True):
            if isinstance(entry, RepoFile):
                files[entry.path] = _remote_file(entry)
        known_names = {file.rfilename for file in info.siblings}
        # Two lists that are both empty, or both cut at the same place, agree and are still wrong.
        if not known_names or len(known_names) >= _FILES_IN_ONE_REPLY:
            known_names |= self._found_by_name(repo_id, commit, witness=min(known_names, default=None))
        if not known_names.issubset(files):
            raise Transient("the list of its files is incomplete")
        return Snapshot(repo_id, commit, bool(info.private), files)

    def _found_by_name(self, repo_id: str, commit: str, witness: str | None) -> set[str]:
        """Those of a tokenizer's usual files that exist. `witness` is known to exist, so the reply must have it."""
        names = {*_FILES_THAT_GUARDS_READ, *_USUAL_VOCABULARIES}
        if witness:
            names.add(witness)
        entries = self.api.get_paths_info(repo_id, sorted(names), revision=commit)
        found = {entry.path for entry in entries if isinstance(entry, RepoFile)}
        if witness is not None and witness not in found:
            raise Transient("the list of its files is incomplete")
        return found

    def read(self, snapshot: Snapshot, name: str) -> bytes:
        """A file of the snapshot, checked against its listed hash. Nothing is cached on disk."""
        url = f"{self.endpoint}/{snapshot.repo_id}/resolve/{snapshot.commit}/{quote(name)}"
        listed = snapshot.files[name]

        def request() -> bytes:
            if listed.size:
                _check_size(listed.size)
            data = self._download(url)
            if listed.holds(data) is False:  # None means that there is no hash to compare with.
                raise Transient("what came does not match the listed hash")
            return data

        return self.call(f"download {name} from {snapshot.repo_id}", request)

    def _download(self, url: str) -> bytes:
        data = bytearray()
        with get_session().stream("GET", url, headers=self._headers(), follow_redirects=True) as response:
            if response.is_error:
                response.read()
                hf_raise_for_status(response)
            for chunk in response.iter_bytes():
                data += chunk
                _check_size(len(data))
        return bytes(data)

    def objection_to_card(self, card: str) -> str | None:
        """Why the Hub would refuse a commit with this README.md, if it would."""

        def request() -> str | None:
            question = {"repoType": "model", "content": card}
            response = get_session().post(f"{self.endpoint}/api/validate-yaml", json=question, headers=self._headers())
            if response.status_code == 400:
                return answer_of(response)
            hf_raise_for_status(response)
            if not isinstance(response.json(), dict):
                raise Transient(FOREIGN_REPLY)
            return None

        return self.call("have the card checked", request)

    def preupload(self, repo_id: str, additions: list[CommitOperationAdd], revision: str, create_pr: bool) -> list[str]:
        """Upload the large files, once. Returns the names that the Hub says to ignore.

        The client leaves those out of the commit and tells nobody, so they are read from the Hub's reply.
        """
        ignored: list[str] = []

        def note_ignored(response: Any) -> None:
            if response.is_success and f"/{repo_id}/preupload/".lower() in response.url.path.lower():
                response.read()
                ignored.extend(file["path"] for file in response.json()["files"] if file["shouldIgnore"])

        def request() -> None:
            get_session().event_hooks["response"].append(note_ignored)  # `once` puts the session's own hooks back.
            self.api.preupload_lfs_files(repo_id, additions, revision=revision, create_pr=create_pr, free_memory=False)

        self.once(f"upload to {repo_id}", request)
        return ignored

    def _headers(self) -> dict[str, str]:
        return build_hf_headers(token=self._token or False, library_name="hubtok", library_version=__version__)


def _seconds_to_wait(failure: Transient, attempt: int) -> float:
    """As long as the Hub asks, or else 1, 2, 4... seconds. Attempts count from 1."""
    seconds = failure.wait
    if seconds is None:
        seconds = 2.0 ** (attempt - 1)
    return min(MAX_WAIT, seconds)


def _remote_file(entry: RepoFile) -> RemoteFile:
    lfs_sha256 = None
    if entry.lfs:
        lfs_sha256 = entry.lfs.sha256
    return RemoteFile(entry.size, entry.blob_id, lfs_sha256)


def _check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise HubError(f"it is larger than the limit of {MAX_FILE_BYTES // 2**20} MB for a tokenizer's file")


@contextmanager
def _variable(name: str, value: str | None) -> Iterator[None]:
    """Set an environment variable for a while; with None, leave it as it is."""
    before = os.environ.get(name)
    if value is not None:
        os.environ[name] = value
    try:
        yield
    finally:
        if before is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = before
