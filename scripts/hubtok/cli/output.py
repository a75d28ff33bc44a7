"""How commands print: results on stdout, progress and errors on stderr, and users' text always as text."""

import json
import sys
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.text import Text

JsonFlag = Annotated[bool, typer.Option("--json", help="Print the result as JSON, and nothing else, on stdout.")]

stdout = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
stderr = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)


def printable(text: str) -> str:
    """`text` with all that a terminal would obey or hide written as an escape. Line feeds stay."""
    return "".join(char if char.isprintable() or char == "\n" else ascii(char)[1:-1] for char in text)


def say(text: str = "", style: str = "") -> None:
    stdout.print(Text(printable(text), style))


def progress(text: str) -> None:
    stderr.print(Text(printable(text), "dim"))


def complain(text: str) -> None:
    for line in text.split("\n"):
        stderr.print(
            Text(printable(line)) if line[:1].isspace() else Text.assemble(("error: ", "red"), printable(line))
        )


def print_json(data: Any) -> None:
    sys.stdout.write(json.dumps(data, indent=2, default=str) + "\n")
