"""`hubtok push`: validate bundles, then publish each in one guarded commit."""

from collections import Counter
from collections.abc import Callable, Iterable
from os import PathLike
from pathlib import Path
from textwrap import indent
from typing import Annotated, Any

import typer

from hubtok.commands.options import (
    CorpusOption,
    FieldOption,
    JsonFlag,
    PackagesOption,
    ScriptOption,
    SubfolderOption,
    TimeoutOption,
    VersionOption,
    with_options_of,
)
from hubtok.commands.output import complain, print_json, print_progress, say
from hubtok.errors import HubtokError, UsageError
from hubtok.hub.pushing.into import model_folder, push_into
from hubtok.hub.pushing.options import DEFAULT_BRANCH, Options, destinations
from hubtok.hub.pushing.package import Package, Unfit, check, collect
from hubtok.hub.pushing.publisher import push_to_hub
from hubtok.hub.pushing.result import Outcome, Push, Reason
from hubtok.hub.pushing.waivers import KINDS_OF_FLAG, WAIVABLE
from hubtok.hub.repo.folders import find_bundles
from hubtok.observing.comparing.corpus import Corpus
from hubtok.observing.running.process import DEFAULT_TIMEOUT
from hubtok.observing.uses.usage import read_script
from hubtok.progress import Progress, silent

HEADLINES = {
    "pushed": ("pushed", "green"),
    "unchanged": ("nothing to change", "green"),
    "planned": ("would be pushed (dry run)", "green"),
    "refused": ("refused", "red"),
    "invalid": ("not fit to push", "red"),
    "skipped": ("skipped, because another bundle is not fit to push", "yellow"),
    "unverified": ("published, but the result fails its check", "red"),
    "failed": ("failed", "red"),
}


_PANEL = "Waiving a refusal"


def _other_name(flag: str) -> Any:
    """A flag that stands for --allow with one or more kinds."""
    return typer.Option(flag, help=f"The same as --allow {','.join(KINDS_OF_FLAG[flag])}.", rich_help_panel=_PANEL)


def push(
    folders: Annotated[
        str | PathLike[str] | Iterable[str | PathLike[str]],
        typer.Argument(metavar="DIR", help="Bundles; by default this one, or all in ./bundles."),
    ] = (),
    *,
    repo_id: Annotated[str | None, typer.Option(metavar="ID", help="The repo, in place of hub.repo_id.")] = None,
    namespace: Annotated[
        str | None, typer.Option(metavar="ORG", help="Push each bundle to ORG/its folder's name.")
    ] = None,
    into: Annotated[
        str | PathLike[str] | None,
        typer.Option(metavar="FOLDER", help="Push into a model's folder on disk, and not to the Hub. Its code is run."),
    ] = None,
    subfolder: SubfolderOption = None,
    revision: Annotated[
        str,
        typer.Option(metavar="BRANCH", help="The branch, created from main if missing; or refs/pr/N, to update that."),
    ] = DEFAULT_BRANCH,
    tag: Annotated[str | None, typer.Option("--tag", metavar="TAG", help="Tag the commit once it is checked.")] = None,
    message: Annotated[str | None, typer.Option(metavar="TEXT", help="The commit's message.")] = None,
    create_pr: Annotated[
        bool, typer.Option("--create-pr", help="Open a pull request, unless it is open already.")
    ] = False,
    private: Annotated[bool, typer.Option("--private", help="Create a private repo; refuse a public one.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print the plan and write nothing. Needs no token.")
    ] = False,
    replace_readme: Annotated[bool, typer.Option("--replace-readme", help="Replace the repo's own README.")] = False,
    trusted_publisher: Annotated[
        bool, typer.Option("--trusted-publisher", help="In CI, exchange the job's identity for each repo's token.")
    ] = False,
    trust_remote_code: Annotated[
        bool, typer.Option("--trust-remote-code", help="Run the published hand-written tokenizer, to compare it.")
    ] = False,
    allow: Annotated[
        str | Iterable[str],
        typer.Option(
            metavar="KIND",
            help=f"Waive a difference, such as ids.text:foreign, or a refusal: {', '.join(WAIVABLE)}. May be repeated.",
            rich_help_panel=_PANEL,
        ),
    ] = (),
    allow_id_changes: Annotated[bool, _other_name("--allow-id-changes")] = False,
    require_remote_code: Annotated[bool, _other_name("--require-remote-code")] = False,
    force: Annotated[bool, _other_name("--force")] = False,
    corpus: CorpusOption = None,
    field: FieldOption = None,
    script: ScriptOption = None,
    transformers: VersionOption = None,
    packages: PackagesOption = (),
    timeout: TimeoutOption = DEFAULT_TIMEOUT,
    progress: Callable[[str], None] | None = None,
) -> Push:
    """Publish bundles. The keywords are the command's flags; `packages` is --with.

    A refusal, or a failure of the Hub, is an outcome in the result; bad usage and a bad spec raise HubtokError.
    """
    options = Options.of(locals())
    tell = progress or silent
    _read_through(options.corpus)
    read_script(script)
    if isinstance(folders, str | PathLike):
        folders = [folders]
    bundles = find_bundles(folders)
    if into is None:
        repos = destinations(bundles, repo_id, namespace)
        outcomes = {folder: Outcome(str(folder), repos[folder], revision) for folder in bundles}
    else:
        model = model_folder(into, bundles)
        outcomes = {folder: Outcome(str(folder), None, None, into=str(model)) for folder in bundles}
    for folder, package in _prepare(outcomes, tell).items():
        _publish(package, options, outcomes[folder], tell)
    return Push(dry_run, list(outcomes.values()))


def _publish(package: Package, options: Options, outcome: Outcome, tell: Progress) -> None:
    """Fills in `outcome`, also when the Hub or the disk fails."""
    outcome.subfolder = options.subfolder or None
    if options.dry_run:
        tell(f"Planning for {outcome.destination}")
    else:
        tell(f"Pushing to {outcome.destination}")
    try:
        if outcome.into:
            push_into(Path(outcome.into), package, options, outcome, tell)
        elif outcome.repo_id:
            push_to_hub(outcome.repo_id, package, options, outcome, tell)
    except (HubtokError, OSError) as error:
        outcome.status = "failed"
        outcome.reasons = [Reason("folder" if outcome.into else "hub", str(error))]


def _read_through(corpus: Corpus) -> None:
    """A bad record is bad usage, and must show before any bundle is pushed."""
    if corpus.path is not None and corpus.path.exists() and not corpus.path.is_file():
        raise UsageError(f"--corpus: {corpus.path} is no plain file, and a push may read it again. Give a file.")
    with corpus.open() as batches:
        for _ in batches:
            pass


def _prepare(outcomes: dict[Path, Outcome], tell: Progress) -> dict[Path, Package]:
    """Every bundle, read and validated; or none, if any is unfit."""
    packages = {}
    for folder, outcome in outcomes.items():
        try:
            packages[folder] = collect(folder)
        except Unfit as unfit:
            _mark_invalid(outcome, unfit)
    if len(packages) < len(outcomes):
        return {}
    for folder, package in packages.items():
        tell(f"Validating {folder}")
        try:
            check(package)
        except Unfit as unfit:
            _mark_invalid(outcomes[folder], unfit)
    if any(outcome.reasons for outcome in outcomes.values()):
        return {}
    return packages


def _mark_invalid(outcome: Outcome, unfit: Unfit) -> None:
    outcome.status = "invalid"
    outcome.reasons = unfit.reasons


@with_options_of(push)
def main(options: dict[str, Any], as_json: JsonFlag = False) -> None:
    """Validate bundles and publish each to the Hub or into a folder, refusing what would break the repo's users."""
    result = push(**options, progress=print_progress)
    if as_json:
        print_json(result.to_json())
    else:
        for outcome in result.repos:
            _print_outcome(outcome)
        if len(result.repos) > 1:
            _print_summary(result.repos)
    for error in _errors(result.repos):
        complain(error)
    raise typer.Exit(result.exit_code)


def _errors(outcomes: list[Outcome]) -> list[str]:
    """Why pushes failed. What stopped several of them is said once."""
    messages = []
    for outcome in outcomes:
        if outcome.status == "failed":
            messages += [reason.message for reason in outcome.reasons]
    return list(dict.fromkeys(messages))


def _print_summary(outcomes: list[Outcome]) -> None:
    statuses = Counter(outcome.status for outcome in outcomes)
    counts = ", ".join(f"{count} {status}" for status, count in statuses.items())
    say(f"{len(outcomes)} bundles: {counts}", "bold")


def _print_outcome(outcome: Outcome) -> None:
    _print_headline(outcome)
    if outcome.status in ("pushed", "planned", "unverified"):
        _print_files(outcome)
    for note in outcome.notes:
        _item("note:", note)
    if outcome.status != "failed":  # The reasons for a failure go to stderr.
        for reason in outcome.reasons:
            _item("-", reason.message, "red")
    _print_overriding_flags(outcome.reasons)
    _print_what_was_published(outcome)


def _print_headline(outcome: Outcome) -> None:
    headline, colour = HEADLINES[outcome.status]
    say(f"{outcome.folder} -> {outcome.destination}: {headline}", f"bold {colour}")


def _print_files(outcome: Outcome) -> None:
    names_by_verb = {"add": outcome.added, "change": outcome.changed, "delete": outcome.deleted}
    for verb, names in names_by_verb.items():
        for name in names:
            say(f"  {verb:7}{name}")


def _print_overriding_flags(reasons: list[Reason]) -> None:
    flags = [reason.narrowest_flag for reason in reasons if reason.narrowest_flag]
    if not flags:
        return
    arguments = " ".join(dict.fromkeys(flags))
    every_reason_has_a_flag = len(flags) == len(reasons)
    if every_reason_has_a_flag:
        say(f"  To push all the same, add {arguments}")
    else:
        say(f"  {arguments} would override some of these; the rest must be mended.")


def _print_what_was_published(outcome: Outcome) -> None:
    if outcome.url:
        say(f"  commit: {outcome.url}")
    if outcome.pull_request:
        number = outcome.pull_request.rpartition("/")[2]
        say(f"  pull request: {outcome.pull_request}")
        say(f"  To update it, push with --revision refs/pr/{number} and without --create-pr.")
    if outcome.description and outcome.status == "planned":
        say("  The pull request would say:\n\n" + indent(outcome.description, "    ") + "\n")
    if outcome.tag:
        say(f"  tag: {outcome.tag}")
    if outcome.snippet:
        say("\n" + indent(outcome.snippet, "    ") + "\n")


def _item(label: str, text: str, style: str = "") -> None:
    say(f"  {label} " + text.replace("\n", "\n    "), style)
