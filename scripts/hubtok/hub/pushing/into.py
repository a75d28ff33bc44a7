"""`push --into`: the same plan and guards as on the Hub, for a model in a folder on disk."""

import os
from pathlib import Path

from hubtok.errors import UsageError
from hubtok.hub.pushing.description import snippet
from hubtok.hub.pushing.guard import judge
from hubtok.hub.pushing.loading import faults_after_push
from hubtok.hub.pushing.options import Options
from hubtok.hub.pushing.package import Package
from hubtok.hub.pushing.plan import Plan
from hubtok.hub.pushing.published import Published
from hubtok.hub.pushing.result import Outcome, Reason
from hubtok.hub.pushing.undo import change_files, files_before_kill, linked_parent, undo_killed_push
from hubtok.hub.repo.subfolders import ROOT
from hubtok.hub.repo.tree import Tree
from hubtok.progress import Progress


def model_folder(into: str | os.PathLike[str], bundles: list[Path]) -> Path:
    """The value of --into. Raises UsageError."""
    if len(bundles) > 1:
        raise UsageError(f"--into names one folder, and there are {len(bundles)} bundles. Name one.")
    if not os.path.isdir(into):
        raise UsageError(f"--into: {os.fspath(into)!r} is no folder. Give the folder that holds the model.")
    return Path(into)


def push_into(folder: Path, package: Package, options: Options, outcome: Outcome, say: Progress) -> None:
    """Fills in `outcome`. Raises HubtokError or OSError if the folder cannot be read or written."""
    if not options.dry_run and undo_killed_push(folder):
        say(f"An earlier push into {folder} was interrupted. Its changes are undone, and this one starts afresh")
    subfolder = options.subfolder or ROOT
    before = _without_bundle(files_before_kill(folder), folder, Path(outcome.folder))
    judgement = judge(package, Published(before, subfolder), options, say)
    judgement.record_in(outcome)
    plan = judgement.plan
    outcome.reasons += _linked_folders(folder, plan)
    outcome.notes += _linked_files(folder, plan) + _in_cache(folder)
    if outcome.reasons:
        outcome.status = "refused"
        return
    if plan.is_empty:
        outcome.status = "unchanged"
    elif options.dry_run:
        outcome.status = "planned"
    else:
        change_files(folder, before, {path: plan.contents[path] for path in plan.uploads}, plan.deleted)
        outcome.status = "pushed"
    if options.dry_run:
        return

    say(f"Checking {folder}")
    outcome.reasons = faults_after_push(package, plan, Published(Tree.of_folder(folder), subfolder))
    if outcome.reasons:
        outcome.status = "unverified"
    else:
        outcome.snippet = snippet(package, str(folder), subfolder=subfolder)


def _without_bundle(tree: Tree, folder: Path, bundle: Path) -> Tree:
    """A bundle that is kept inside the model's folder is no part of the model."""
    folder = folder.resolve()
    bundle = bundle.resolve()
    if folder not in bundle.parents:
        return tree
    prefix = f"{bundle.relative_to(folder).as_posix()}/"
    return tree.only(path for path in tree.names if not path.startswith(prefix))


def _linked_folders(folder: Path, plan: Plan) -> list[Reason]:
    links = {linked_parent(folder, path) for path in plan.touched}
    fix = "Put a copy of that folder in its place"
    messages = [f"{link} is a link, and nothing is written through one. {fix}." for link in sorted(filter(None, links))]
    return [Reason("link", message) for message in messages]


def _linked_files(folder: Path, plan: Plan) -> list[str]:
    links = [path for path in plan.touched if (folder / path).is_symlink()]
    if not links:
        return []
    return [f"These are links, and what they point at stays as it is: {', '.join(links)}."]


def _in_cache(folder: Path) -> list[str]:
    """The cache takes a snapshot for the Hub's own files, and remembers which files that commit lacks."""
    paths = [folder.resolve(), *folder.resolve().parents]
    if not any(path.match("models--*/snapshots/*") for path in paths):
        return []
    return [
        "This is a snapshot in the Hub's cache. After the push, load it by its path: by the repo's name it may fail, "
        "for all who share the cache. It is better to push into a copy, from `hf download REPO --local-dir FOLDER`."
    ]
