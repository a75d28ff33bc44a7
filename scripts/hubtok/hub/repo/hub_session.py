"""Hooks on huggingface_hub's shared HTTP client, which put a timeout on every request and take over its retries.

The client's own retries wait out Retry-After without a cap, and some of its calls have no timeout. The hooks raise
Transient, which it does not catch.
"""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from functools import partial
from importlib import import_module
from typing import Any

from huggingface_hub import constants, get_session, utils
from huggingface_hub.utils import parse_ratelimit_headers

from hubtok.errors import UsageError
from hubtok.hub.repo.hub_errors import Transient

# huggingface_hub 2 uses httpx2 and exports it under this name; 1.30 uses httpx and exports nothing.
httpx: Any = getattr(utils, "httpx", None) or import_module("httpx")

TIMEOUT_VARIABLE = "HUBTOK_HUB_TIMEOUT"
DEFAULT_TIMEOUT = 60.0

_PASSING_STATUSES = (408, 409, 412, 429)
_lock = threading.RLock()


def chosen_timeout() -> float:
    text = os.environ.get(TIMEOUT_VARIABLE, "").strip()
    with suppress(ValueError):
        seconds = float(text or DEFAULT_TIMEOUT)
        if 0 < seconds <= 86400:
            return seconds
    raise UsageError(f"{TIMEOUT_VARIABLE} is {text!r}. Set it to a number of seconds, above 0 and at most 86400.")


@contextmanager
def hooked_session(timeout: float) -> Iterator[None]:
    """Xet is switched off meanwhile, because its uploads do not go through this client."""
    with _lock:
        session = get_session()
        own_hooks = session.event_hooks
        xet_was_disabled = constants.HF_HUB_DISABLE_XET
        session.event_hooks = {
            "request": [*own_hooks["request"], partial(_before_request, timeout)],
            "response": [*own_hooks["response"], _after_response],
        }
        constants.HF_HUB_DISABLE_XET = True
        try:
            yield
        finally:
            session.event_hooks = own_hooks
            constants.HF_HUB_DISABLE_XET = xet_was_disabled


def _before_request(timeout: float, request: Any) -> None:
    request.extensions["timeout"] = httpx.Timeout(timeout).as_dict()
    request.extensions["trace"] = partial(_on_event, timeout)


def _on_event(timeout: float, event: str, details: dict[str, Any]) -> None:
    """The transport calls this at each step of a request. After a failed send it still reads why the Hub refused."""
    error = details.get("exception")
    is_refused_send = ".send_request_" in event and "Timeout" not in type(error).__name__
    if event.endswith(".failed") and isinstance(error, Exception) and not is_refused_send:
        raise lost_connection(error, timeout) from None


def _after_response(response: Any) -> None:
    status = response.status_code
    if status in _PASSING_STATUSES or status >= 500:
        response.read()
        raise Transient(answer_of(response), status, _asked_wait(response.headers), pending=status == 504)


def lost_connection(error: Exception, timeout: float) -> Transient:
    kind = type(error).__name__
    if "Timeout" in kind:
        reason = f"no answer in {timeout:g} s ({TIMEOUT_VARIABLE} sets the limit)"
        return Transient(reason, pending=kind == "ReadTimeout")
    return Transient(f"the connection failed ({str(error) or kind})")


def answer_of(response: Any) -> str:
    """The status, with the Hub's own words if it gave any. A gateway's HTML page is left out."""
    header = response.headers.get("X-Error-Message")
    details = [header]
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        body = response.json()
        details = [header or body.get("error"), body.get("error_description")]
        details += [error["message"] for error in body.get("errors", ())]
    words = ": ".join(str(detail) for detail in details if detail)
    if words:
        return f"the Hub answered {response.status_code} ({words})"
    return f"the Hub answered {response.status_code}"


def _asked_wait(headers: Any) -> float | None:
    """The seconds that Retry-After, or an exhausted RateLimit, asks for."""
    text = headers.get("Retry-After", "").strip()
    if text.isascii() and text.isdigit():
        return float(text)
    with suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(text).timestamp() - time.time())
    limit = parse_ratelimit_headers(headers)
    if limit and limit.remaining == 0:
        return float(limit.reset_in_seconds)
    return None
