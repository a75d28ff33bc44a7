"""Whether there is a token, and whether it may write. Each failure says which it is."""

import os

from hubtok.hub.repo.hub import Hub
from hubtok.hub.repo.hub_errors import HubError


def require_token(hub: Hub) -> None:
    if not hub.anonymous:
        return
    if "HF_TOKEN" in os.environ:
        raise HubError("The access token is empty: HF_TOKEN is set to nothing, as an unset CI secret gives. Set it.")
    raise HubError("The access token is missing. Set HF_TOKEN to a token that may write, or run `hf auth login`.")


def explained(error: HubError, repo_id: str) -> str:
    if error.status != 403:
        return str(error)
    return f"{error} The access token is read-only, or has no right to write to {repo_id}. Use one that has."
