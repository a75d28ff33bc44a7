"""`hubtok push`: validate bundles, then publish each in one guarded commit."""

from collections import Counter
from collections.abc import Callable, Iterable
from os import PathLike
from pathlib import Path
from textwrap import indent
from typing import Annotated, Any

import typer

from hubtok.commands.options import (
    AllowOption,
    CorpusOption,
    FieldOption,
    JsonFlag,
    PackagesOption,
    VersionOption,
    with_options_of,
)
from hubtok.commands.output import complain, print_json, print_progress, say
from hubtok.errors import HubtokError, UsageError
from hubtok.hub.pushing.access import require_token
from hubtok.hub.pushing.options import DEFAULT_BRANCH, Options, destinations
from hubtok.hub.pushing.package import Package, Unfit, check, collect
from hubtok.hub.pushing.publisher import Publisher
from hubtok.hub.pushing.result import Outcome, Push, Reason
from hubtok.hub.repo.folders import find_bundles
from hubtok.hub.repo.hub import Hub
from hubtok.observing.comparing.corpus import Corpus
from hubtok.observing.comparing.kinds import parse_allowances
from hubtok.observing.running.sides import Setup
from hubtok.progress import Progress, silent

HEADLINES = {
    "pushed": ("pushed", "green"),
    "unchanged": ("nothing to change", "green"),
    "planned": ("would be pushed (dry run)", "green"),
    "refused": ("refused", "red"),
    "invalid": ("not fit to push", "red"),
    "skipped": ("skipped, because another bundle is not fit to push", "yellow"),
    "unverified": ("published, but the commit fails its check", "red"),
    "failed": ("failed", "red"),
}


def _override(name: str, text: str) -> Any:
    return typer.Option(name, help=text, rich_help_panel="Overriding a refusal")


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
    revision: Annotated[
        str, typer.Option(metavar="BRANCH", help="The branch; created from main if missing.")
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
    allow_id_changes: Annotated[bool, _override("--allow-id-changes", "Push whatever ids change.")] = False,
    require_remote_code: Annotated[
        bool, _override("--require-remote-code", "Push although the repo's users will need trust_remote_code.")
    ] = False,
    trust_remote_code: Annotated[
        bool, _override("--trust-remote-code", "Run the published hand-written tokenizer, to compare ids.")
    ] = False,
    force: Annotated[bool, _override("--force", "Overwrite edited files and modules, and drop settings.")] = False,
    trusted_publisher: Annotated[
        bool, typer.Option("--trusted-publisher", help="In CI, exchange the job's identity for each repo's token.")
    ] = False,
    allow: AllowOption = (),
    corpus: CorpusOption = None,
    field: FieldOption = None,
    transformers: VersionOption = None,
    packages: PackagesOption = (),
    progress: Callable[[str], None] | None = None,
) -> Push:
    """Publish bundles. The keywords are the command's flags; `packages` is --with.

    A refusal, or a failure of the Hub, is an outcome in the result; bad usage and a bad spec raise HubtokError.
    """
    options = Options(
        revision=revision,
        tag=tag,
        message=message,
        create_pr=create_pr,
        private=private,
        dry_run=dry_run,
        replace_readme=replace_readme,
        allow_id_changes=allow_id_changes,
        require_remote_code=require_remote_code,
        trust_remote_code=trust_remote_code,
        force=force,
        allow=parse_allowances(allow),
        corpus=Corpus.of(corpus, field),
        setup=Setup.of(transformers, packages),
    )
    tell = progress or silent
    _read_through(options.corpus)
    if isinstance(folders, str | PathLike):
        folders = [folders]
    bundles = find_bundles(folders)
    repos = destinations(bundles, repo_id, namespace)
    outcomes = {folder: Outcome(str(folder), repos[folder], revision) for folder in bundles}
    for folder, package in _prepare(outcomes, tell).items():
        _publish(package, options, outcomes[folder], tell, trusted_publisher=trusted_publisher)
    return Push(dry_run, list(outcomes.values()))


def _publish(package: Package, options: Options, outcome: Outcome, tell: Progress, *, trusted_publisher: bool) -> None:
    """Fills in `outcome`, also when the Hub fails."""
    if options.dry_run:
        tell(f"Planning for {outcome.repo_id}")
    else:
        tell(f"Pushing to {outcome.repo_id}")
    try:
        if trusted_publisher:
            hub = Hub.connect(tell, publisher_of=outcome.repo_id)
        else:
            hub = Hub.connect(tell)
        if not options.dry_run:
            require_token(hub)
        Publisher(hub, package, options, outcome).run()
    except (HubtokError, OSError) as error:
        outcome.status = "failed"
        outcome.reasons = [Reason("hub", str(error))]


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
    """Validate bundles and publish each to the Hub in one commit, refusing what would break a repo's users."""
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
    destination = outcome.repo_id
    if outcome.revision != "main":
        destination += f"@{outcome.revision}"
    say(f"{outcome.folder} -> {destination}: {headline}", f"bold {colour}")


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
        say(f"  pull request: {outcome.pull_request}")
    if outcome.tag:
        say(f"  tag: {outcome.tag}")
    if outcome.snippet:
        say("\n" + indent(outcome.snippet, "    ") + "\n")


def _item(label: str, text: str, style: str = "") -> None:
    say(f"  {label} " + text.replace("\n", "\n    "), style)
