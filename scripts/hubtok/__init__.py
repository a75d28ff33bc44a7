"""Render, check and publish Hugging Face tokenizers. The names in `__all__` are the whole public API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hubtok.errors import HubtokError
from hubtok.version import __version__

if TYPE_CHECKING:
    from hubtok.commands.adopt import adopt
    from hubtok.commands.audit import audit
    from hubtok.commands.diff import diff
    from hubtok.commands.new import new
    from hubtok.commands.push import push
    from hubtok.commands.render import render
    from hubtok.commands.show import show
    from hubtok.commands.validate import validate

__all__ = ["HubtokError", "__version__", "adopt", "audit", "diff", "new", "push", "render", "show", "validate"]


def __getattr__(name: str) -> Any:
    """Import a command on first use, so that one command does not pay for the libraries of the others."""
    if name not in __all__:
        raise AttributeError(f"module 'hubtok' has no attribute {name!r}")
    return getattr(import_module(f"hubtok.commands.{name}"), name)
