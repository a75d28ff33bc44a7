"""How commands print: results on stdout, progress and errors on stderr, and users' text always as text."""

import json
import sys
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from rich.console import Console
from rich.progress_bar import ProgressBar
from rich.text import Text

from hubtok.progress import Advance

if TYPE_CHECKING:
    from hubtok.observing.comparing.differences import Difference

stdout = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
stderr = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)

_SECONDS_BETWEEN_LINES = 15
_last_advance = 0.0


def printable(text: str) -> str:
    """`text` with all that a terminal would obey or hide written as an escape. Line feeds stay."""
    return "".join(map(_printable_character, text))


def _printable_character(char: str) -> str:
    if char.isprintable() or char == "\n":
        return char
    return escaped(char)


def escaped(char: str) -> str:
    """The character as Python writes it in a string of ASCII."""
    return ascii(char)[1:-1]


def title(target: str, commit: str | None) -> str:
    """The first line of a report on a folder, or on a commit of a repo."""
    if commit:
        return f"{target} at {commit}"
    return target


def say(text: str = "", style: str = "") -> None:
    stdout.print(Text(printable(text), style))


def print_progress(text: str) -> None:
    """On a terminal, a long job is one line with a bar. In a log, it is a line now and then."""
    global _last_advance
    line = Text(printable(text), "dim")
    if not isinstance(text, Advance):
        stderr.print(line)
    elif stderr.is_terminal:
        bar = ProgressBar(total=1, completed=text.fraction or 0, width=30, pulse=text.fraction is None)
        stderr.print(bar, " ", line, end="\r", sep="")
    elif time.monotonic() > _last_advance + _SECONDS_BETWEEN_LINES:
        _last_advance = time.monotonic()
        if text.fraction is None:
            stderr.print(line)
        else:
            stderr.print(line, f"({text.fraction:.0%})")


def complain(text: str) -> None:
    """Each line is an error of its own, unless it is indented."""
    for line in text.split("\n"):
        is_indented = line[:1].isspace()
        if is_indented:
            stderr.print(Text(printable(line)))
        else:
            stderr.print(Text.assemble(("error: ", "red"), printable(line)))


def print_json(data: Any) -> None:
    sys.stdout.write(json.dumps(data, indent=2, default=str) + "\n")


def print_differences(differences: Iterable["Difference"]) -> None:
    for difference in differences:
        head, *details = difference.lines()
        colour = "red" if difference.changes_input else "yellow"
        say(head, "cyan" if difference.allowed else colour)
        say("\n".join(details) + "\n")
