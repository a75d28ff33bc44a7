"""`hubtok push`: validate bundles, then publish each in one guarded commit."""

from collections.abc import Callable, Iterable
from os import PathLike
from pathlib import Path

from hubtok.observing.comparing.corpus import Corpus
from hubtok.observing.comparing.kinds import parse_allowances
from hubtok.errors import HubtokError, UsageError
from hubtok.observing.running.sides import Setup
from hubtok.progress import Progress, silent
from hubtok.hub.pushing.access import require_token
from hubtok.hub.pushing.options import DEFAULT_BRANCH, Options, destinations
from hubtok.hub.pushing.package import Package, Unfit, check, collect
from hubtok.hub.pushing.publisher import Publisher
from hubtok.hub.pushing.result import Outcome, Push, Reason
from hubtok.hub.repo.folders import find_bundles
from hubtok.hub.repo.hub import Hub


def push(
    folders: str | PathLike[str] | Iterable[str | PathLike[str]] = (),
    *,
    repo_id: str | None = None,
    namespace: str | None = None,
    revision: str = DEFAULT_BRANCH,
    tag: str | None = None,
    message: str | None = None,
    create_pr: bool = False,
    private: bool = False,
    dry_run: bool = False,
    replace_readme: bool = False,
    allow_id_changes: bool = False,
    require_remote_code: bool = False,
    trust_remote_code: bool = False,
    force: bool = False,
    trusted_publisher: bool = False,
    allow: str | Iterable[str] = (),
    corpus: str | PathLike[str] | None = None,
    field: str | None = None,
    transformers: str | None = None,
    packages: Iterable[str] = (),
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
