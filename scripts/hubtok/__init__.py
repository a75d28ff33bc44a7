"""Render, check and publish Hugging Face tokenizers. The names in `__all__` are the whole public API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hubtok.errors import HubtokError
from hubtok.version import __version__

if TYPE_CHECKING:
    from hubtok.commands.adopt import adopt
    from hubtok.commands.audit import audit
    from hubtok.observing.comparing.sides import diff
    from hubtok.commands.push import push
    from hubtok.commands.show import show
    from hubtok.commands.new import new
    from hubtok.rendering.folder import render
    from hubtok.observing.validating.target import validate

__all__ = ["HubtokError", "__version__", "adopt", "audit", "diff", "new", "push", "render", "show", "validate"]

_PACKAGES = {
    "adopt": "adopting",
    "audit": "auditing",
    "diff": "comparison",
    "new": "starting",
    "push": "publishing",
    "render": "updating",
    "show": "showing",
    "validate": "validation",
}


def __getattr__(name: str) -> Any:
    """Import a command on first use, so that one command does not pay for the libraries of the others."""
    if name not in _PACKAGES:
        raise AttributeError(f"module 'hubtok' has no attribute {name!r}")
    return getattr(import_module(f"hubtok.{_PACKAGES[name]}.command"), name)
