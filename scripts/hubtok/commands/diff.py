"""`hubtok diff`."""

from typing import Annotated

import typer

from hubtok.commands import options as comparing
from hubtok.commands.output import JsonFlag, print_json, progress, say
from hubtok.commands.validate import TrustFlag
from hubtok.observing.comparing.differences import Diff, flags_for


def command(
    old: Annotated[str, typer.Argument(metavar="OLD", help="A folder, or org/name@revision.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="A folder, or org/name@revision.")],
    corpus: comparing.CorpusOption = None,
    field: comparing.FieldOption = None,
    allow: comparing.AllowOption = None,
    transformers: comparing.VersionOption = None,
    packages: comparing.PackagesOption = None,
    trust_remote_code: TrustFlag = False,
    timeout: comparing.TimeoutOption = 120,
    as_json: JsonFlag = False,
) -> None:
    """Tell whether two tokenizers show a model the same thing. Exits 1 if they differ in a way that is not allowed."""
    from hubtok.observing.comparing.sides import diff

    result = diff(
        old,
        new,
        corpus=corpus,
        field=field,
        allow=allow or (),
        transformers=transformers,
        packages=packages or (),
        trust_remote_code=trust_remote_code,
        timeout=timeout,
        progress=progress,
    )
    if as_json:
        print_json(result.to_json())
    else:
        _print(result)
    raise typer.Exit(0 if result.ok else 1)


def _print(result: Diff) -> None:
    comparing.print_differences(result.differences)
    for note in result.notes:
        say(note, "yellow")
    count = len(result.differences)
    verdict = f"{count} kind{'s' * (count > 1)} of difference" if count else "No difference"
    texts = f"{result.probes:,} probes"
    if result.corpus_lines:
        texts += f" and {result.corpus_lines:,} lines of the corpus"
    versions = f"Both ran on transformers {result.transformers}."
    if result.transformers != result.new_transformers:
        versions = (
            f"The old one ran on transformers {result.transformers}, and the new one on {result.new_transformers}."
        )
    say(f"{verdict}, on {texts}. {versions}", "bold")
    if not result.ok:
        say(f"To accept them, add {flags_for(each for each in result.differences if not each.allowed)}")
