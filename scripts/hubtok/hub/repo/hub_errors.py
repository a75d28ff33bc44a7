"""What can go wrong with the Hub. Each exits 3."""

from hubtok.errors import ServiceError


class HubError(ServiceError):
    """The Hub did not do what was asked. `status` is its answer, or None if it gave none."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class RepoMissing(HubError):
    """The repo does not exist, or the token may not see it."""


class RevisionMissing(HubError):
    """The repo has no such branch, tag or commit."""


class Gated(HubError):
    """The repo's files are only for those who were given access."""


class Transient(HubError):
    """A failure that may pass. `pending` says that the Hub may still be working on the request."""

    def __init__(self, message: str, status: int | None = None, wait: float | None = None, pending: bool = False):
        super().__init__(message, status)
        self.wait = wait
        self.pending = pending
