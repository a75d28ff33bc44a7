"""Turns whatever a request to the Hub raised into a HubError that says what happened, and holds no secret."""

import json
import os
from typing import Any

from huggingface_hub.errors import HfHubHTTPError, OfflineModeIsEnabled, OIDCError

from hubtok.hub.repo.hub_errors import Gated, HubError, RepoMissing, RevisionMissing, Transient
from hubtok.hub.repo.hub_session import answer_of, httpx, lost_connection

FOREIGN_REPLY = "the reply was not the Hub's; a proxy or gateway may have answered"

_CLIENT_ERRORS = (httpx.HTTPError, httpx.InvalidURL, OfflineModeIsEnabled, OIDCError)
_PYTHON_ERRORS = (RuntimeError, ValueError, LookupError, TypeError, AttributeError)  # An odd reply causes these.
REQUEST_ERRORS = (HubError, *_CLIENT_ERRORS, *_PYTHON_ERRORS)

_SECRET_VARIABLES = ("HF_OIDC_ID_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_TOKEN")
_LONGEST_REASON = 400


def explain(what: str, error: BaseException, *, token: str | None, timeout: float) -> HubError:
    """`what` completes "Could not ...". `token` and `timeout` are those of the request."""
    failure = _as_hub_error(error, has_token=bool(token), timeout=timeout)
    reason = _without_secrets(str(failure), token)
    one_line = " ".join(reason.split())
    message = f"Could not {what}: {one_line[:_LONGEST_REASON].rstrip('.')}."
    if isinstance(failure, Transient):
        return Transient(message, failure.status, failure.wait, failure.pending)
    return type(failure)(message, failure.status)


def _as_hub_error(error: BaseException, *, has_token: bool, timeout: float) -> HubError:
    """The kind of failure. Its message is only the reason."""
    if isinstance(error, RuntimeError) and error.__cause__:  # The client wraps a failed LFS upload in this way.
        error = error.__cause__
    if isinstance(error, httpx.UnsupportedProtocol):
        return HubError("HF_ENDPOINT must start with https:// or http://")
    if isinstance(error, httpx.TransportError):
        return lost_connection(error, timeout)
    if isinstance(error, json.JSONDecodeError | httpx.DecodingError | KeyError):  # KeyError is JSON without its keys.
        return Transient(FOREIGN_REPLY)
    if isinstance(error, Transient):
        return error
    if isinstance(error, HfHubHTTPError):
        return _refusal(error.response, has_token)
    if isinstance(error, OfflineModeIsEnabled):
        return HubError("HF_HUB_OFFLINE is set. Unset it")
    if isinstance(error, OIDCError):
        fix = "On GitHub give the job `permissions: id-token: write`; elsewhere set HF_OIDC_ID_TOKEN"
        return HubError(f"Trusted Publishers needs the CI job's identity. {fix}")
    if isinstance(error, HubError | ValueError):
        return HubError(str(error))
    return HubError(repr(error))


def _refusal(response: Any, has_token: bool) -> HubError:
    status = response.status_code
    code = response.headers.get("X-Error-Code")
    if code == "RevisionNotFound":
        return RevisionMissing("it has no such branch, tag or commit", status)
    if code == "GatedRepo":
        return Gated("the repo is gated. Ask for access on its page, and set HF_TOKEN", status)
    if status == 401 and has_token:
        fix = "Set HF_TOKEN to a valid one, or `hf auth login`"
        return HubError(f"the access token is wrong, expired or revoked. {fix}", status)
    if status == 401:
        return RepoMissing("the repo is missing or private. Check its name, or set HF_TOKEN", status)
    if code == "RepoNotFound":
        return RepoMissing("the repo does not exist, or the access token may not see it", status)
    return HubError(answer_of(response), status)


def _without_secrets(text: str, token: str | None) -> str:
    ci_secrets = [os.environ.get(name) for name in _SECRET_VARIABLES]
    for secret in (token, *ci_secrets):
        if secret:
            text = text.replace(secret, "<token>")
    return text
