"""`hubtok diff`: whether two tokenizers show a model the same thing."""

from collections.abc import Callable
from os import PathLike
from typing import Annotated

import typer

from hubtok.commands.options import (
    AllowOption,
    CorpusOption,
    FieldOption,
    JsonFlag,
    Options,
    PackagesOption,
    ScriptOption,
    SubfolderOption,
    TimeoutOption,
    TrustFlag,
    VersionOption,
    with_options_of,
)
from hubtok.commands.output import print_differences, print_json, print_progress, say
from hubtok.observing.comparing.corpus import Corpus
from hubtok.observing.comparing.differences import Diff, flags_for
from hubtok.observing.comparing.kinds import parse_allowances
from hubtok.observing.comparing.sides import compare_targets
from hubtok.observing.running.process import DEFAULT_TIMEOUT
from hubtok.observing.running.sides import Setup
from hubtok.progress import silent


def diff(
    old: Annotated[str | PathLike[str], typer.Argument(metavar="OLD", help="A folder, or org/name@revision.")],
    new: Annotated[str | PathLike[str], typer.Argument(metavar="NEW", help="A folder, or org/name@revision.")],
    *,
    corpus: CorpusOption = None,
    field: FieldOption = None,
    allow: AllowOption = (),
    transformers: VersionOption = None,
    packages: PackagesOption = (),
    script: ScriptOption = None,
    subfolder: SubfolderOption = None,
    trust_remote_code: TrustFlag = False,
    timeout: TimeoutOption = DEFAULT_TIMEOUT,
    progress: Callable[[str], None] | None = None,
) -> Diff:
    """Compare two folders, whose code is run, or repos, whose code is run only with `trust_remote_code`.

    The keywords are the command's flags; `packages` is --with. `timeout` bounds loading, and each batch of texts.
    """
    return compare_targets(
        old,
        new,
        setup=Setup.of(transformers, packages, timeout),
        corpus=Corpus.of(corpus, field),
        allowances=parse_allowances(allow),
        trust_remote_code=trust_remote_code,
        script=script,
        subfolder=subfolder,
        say=progress or silent,
    )


@with_options_of(diff)
def main(options: Options, as_json: JsonFlag = False) -> None:
    """Tell whether two tokenizers show a model the same thing. Exits 1 if they differ in a way that is not allowed."""
    result = diff(**options, progress=print_progress)
    if as_json:
        print_json(result.to_json())
    else:
        _print(result)
    raise typer.Exit(0 if result.ok else 1)


def _print_unreached(result: Diff) -> None:
    harmless = [branch for branch in result.unreached if not branch.changes_ids]
    doubts = result.doubts()
    if not doubts and not harmless:
        return
    say("What no probe reached in the old tokenizer:")
    for doubt in doubts:
        say(f"  {doubt}", "yellow")
    for branch in harmless:
        say(f"  {branch}", "dim")
    say()


def _print(result: Diff) -> None:
    print_differences(result.differences)
    _print_unreached(result)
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
    for version in result.versions:
        if version not in (result.transformers, result.new_transformers):
            versions += f" The new one was tried on {version} too."
    say(f"{verdict}, on {texts}. {versions}", "bold")
    if not result.ok:
        say(f"To accept them, add {flags_for(each for each in result.differences if not each.allowed)}")
