"""The options and the output that `diff`, `adopt` and `push` share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from hubtok.commands.output import say
from hubtok.observing.comparing.differences import Difference

CorpusOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Also compare these texts: lines, FASTA, FASTQ or JSON Lines, gzipped or not."),
]
FieldOption = Annotated[str | None, typer.Option(metavar="NAME", help="The text's key in JSON Lines. Default: text.")]
AllowOption = Annotated[
    list[str] | None, typer.Option(metavar="ID", help="Waive a difference, such as ids.text:foreign. May be repeated.")
]
VersionOption = Annotated[
    str | None,
    typer.Option(
        metavar="VERSION",
        help="Run the old code on this transformers, from 4.26. Default: the installed one, or else 4.x.",
    ),
]
PackagesOption = Annotated[
    list[str] | None, typer.Option("--with", metavar="PACKAGE", help="A package that the old code needs.")
]
TimeoutOption = Annotated[float, typer.Option(metavar="SECONDS", help="The time allowed for each batch of texts.")]


def print_differences(differences: Iterable[Difference]) -> None:
    for difference in differences:
        head, *details = difference.lines()
        colour = "red" if difference.changes_input else "yellow"
        say(head, "cyan" if difference.allowed else colour)
        say("\n".join(details) + "\n")
