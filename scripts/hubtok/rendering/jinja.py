"""The Jinja environment. Nothing is escaped automatically: each template quotes for its own language."""

from functools import cache
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from hubtok.resources import resource


@cache
def _environment() -> Environment:
    loader = FileSystemLoader(resource("templates"))
    return Environment(
        loader=loader, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True
    )


def fill(template: str, /, **values: Any) -> str:
    return _environment().get_template(template).render(values)
