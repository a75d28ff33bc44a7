"""`hubtok audit`: is the code that a tokenizer asks you to trust exactly what the generator writes?"""

import hashlib
import re
from collections.abc import Callable
from os import PathLike, fspath
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from hubtok.commands.options import (
    JsonFlag,
    Options,
    with_options_of,
)
from hubtok.commands.output import print_json, print_progress, say, title
from hubtok.errors import UsageError
from hubtok.files import SPEC_NAME
from hubtok.hub.auditing.rerender import FileStatus, HandWritten, Rerendered, rerender
from hubtok.hub.auditing.result import Audit, Extras, Problem
from hubtok.hub.repo.hub import Hub
from hubtok.hub.repo.leftovers import leftovers
from hubtok.hub.repo.reach import Reached, reachable
from hubtok.hub.repo.targets import locate
from hubtok.hub.repo.tree import Tree
from hubtok.progress import Progress
from hubtok.version import __version__

STATUS = {
    "exact": ("generator output", "green"),
    "vouched": ("an earlier release's code, by its hashes", "green"),
    "differs": ("DIFFERS", "red"),
    "missing": ("MISSING", "red"),
}


class _Opened(NamedTuple):
    """A target's files. A folder has no repo and no commit."""

    tree: Tree
    repo_id: str | None = None
    commit: str | None = None


def audit(
    target: Annotated[
        str | PathLike[str], typer.Argument(metavar="TARGET", help="A folder, or org/name with an optional @revision.")
    ],
    *,
    accept_extras: Annotated[
        str | None,
        typer.Option(metavar="SHA256", help="Accept the extras or kept code with this hash. Join two with a comma."),
    ] = None,
    progress: Callable[[str], None] | None = None,
) -> Audit:
    """Check a folder or `org/name[@revision]` against a new rendering of its own spec. Nothing from it is run.

    `accept_extras` is the SHA-256 of the extras or kept code that the caller has read; for both, with a comma.
    """
    accepted = _accepted_hashes(accept_extras)
    opened = _open(target, progress)
    tree = opened.tree
    result = Audit(fspath(target), opened.repo_id, opened.commit, _claimed_generator(tree))
    generated_module = None
    fresh = _render_again(tree, result)
    if fresh:
        generated_module = fresh.module
        _check_outputs(fresh, result)
        _check_extras(fresh, accepted, result)
        _check_leftovers(tree, fresh, result)
    result.other_code = [code for code in reachable(tree) if code.file != generated_module]
    result.problems += [_problem_of_code(code) for code in result.other_code if code.loads_with_tokenizer]
    return result


def _accepted_hashes(accept_extras: str | None) -> list[str]:
    if accept_extras is None:
        return []
    hashes = [sha256.strip().lower() for sha256 in accept_extras.split(",")]
    if not all(re.fullmatch(r"[0-9a-f]{64}", sha256) for sha256 in hashes):
        raise UsageError("--accept-extras: give all 64 hexadecimal digits of the SHA-256 that `hubtok audit` prints.")
    return hashes


def _open(target: str | PathLike[str], progress: Progress | None) -> _Opened:
    place = locate(target)
    if isinstance(place, Path):
        return _Opened(Tree.of_folder(place))
    hub = Hub.connect(progress)
    snapshot = hub.snapshot(place.repo_id, place.revision)
    return _Opened(Tree.of_commit(hub, snapshot), snapshot.repo_id, snapshot.commit)


def _claimed_generator(tree: Tree) -> str | None:
    lock = tree.lock()
    if lock is None:
        return None
    return lock.generator


def _version_mismatch(generator: str | None) -> str | None:
    """A sentence that says so, if the lock names another version of hubtok than this one."""
    if generator is None or generator == __version__:
        return None
    return f"The lock says that hubtok {generator} wrote it, and this is {__version__}."


def _render_again(tree: Tree, result: Audit) -> Rerendered | None:
    """None if there is no spec that renders. That is then among the result's problems."""
    if SPEC_NAME not in tree:
        result.problems.append(_problem_of_missing_spec(tree))
        return None
    try:
        return rerender(tree)
    except UsageError as error:
        result.problems.append(_problem_of_bad_spec(error, result.generator))
        return None


def _problem_of_missing_spec(tree: Tree) -> Problem:
    message = f"There is no {SPEC_NAME}, so nothing here can be shown to be generator output."
    if not any(code.loads_with_tokenizer for code in reachable(tree)):
        message += " No remote code loads with this tokenizer: leave trust_remote_code out."
    return Problem("no-spec", SPEC_NAME, message)


def _problem_of_bad_spec(error: UsageError, generator: str | None) -> Problem:
    mismatch = _version_mismatch(generator)
    if mismatch:
        message = f"{SPEC_NAME} does not render. {mismatch} Audit with that version.\n{error}"
        return Problem("other-version", SPEC_NAME, message)
    return Problem("bad-spec", SPEC_NAME, f"{SPEC_NAME} does not render.\n{error}")


def _check_outputs(fresh: Rerendered, result: Audit) -> None:
    result.outputs = fresh.outputs
    for name, status in fresh.outputs.items():
        if status in ("differs", "missing"):
            result.problems.append(_problem_of_output(name, status, result.generator))


def _problem_of_output(name: str, status: FileStatus, generator: str | None) -> Problem:
    mismatch = _version_mismatch(generator)
    if mismatch:
        message = f"{name} is not what this version writes. {mismatch} Audit with that version, or read the file."
        return Problem("other-version", name, message)
    if status == "missing":
        return Problem("differs", name, f"{name} is missing, though {SPEC_NAME} renders it.")
    message = f"{name} is not what the generator writes from {SPEC_NAME}: one of them was edited. Read it."
    return Problem("differs", name, message)


def _check_extras(fresh: Rerendered, accepted: list[str], result: Audit) -> None:
    result.extras = _listed(fresh.extras, accepted)
    result.kept_code = _listed(fresh.kept_code, accepted)
    files = [file for file in (result.extras, result.kept_code) if file]
    hashes = ",".join(file.sha256 for file in files)
    state = "is not the file that you accepted" if accepted else "is hand-written, and is part of the module"
    for file in files:
        if not file.accepted:
            message = f"{file.file} {state}. Read it, then add --accept-extras {hashes}"
            result.problems.append(Problem("extras", file.file, message))


def _listed(file: HandWritten | None, accepted: list[str]) -> Extras | None:
    if file is None:
        return None
    sha256 = hashlib.sha256(file.data).hexdigest()
    return Extras(file.name, sha256, sha256 in accepted, file.text)


def _check_leftovers(tree: Tree, fresh: Rerendered, result: Audit) -> None:
    files_of_bundle = {*fresh.sources, *fresh.outputs}
    for name, harm in leftovers(tree, files_of_bundle).items():
        result.problems.append(Problem("leftover", name, f"{name} is not generator output, and {harm}."))


def _problem_of_code(code: Reached) -> Problem:
    route = f"{code.entry} in {code.config}"
    message = f"{code.file} runs when the tokenizer loads ({route}), and is not generator output. Read it."
    return Problem("code", code.file, message)


@with_options_of(audit)
def main(options: Options, as_json: JsonFlag = False) -> None:
    """Check that a tokenizer's remote code is exactly the generator's output. Runs none of it."""
    result = audit(**options, progress=print_progress)
    if as_json:
        print_json(result.to_json())
    else:
        _print_audit(result)
    if not result.ok:
        raise typer.Exit(1)
    raise typer.Exit(0)


def _line(text: str, style: str = "") -> None:
    """A file name may hold a line feed, and must not be able to write a line of the report."""
    say(text.replace("\n", "\\n"), style)


def _print_audit(result: Audit) -> None:
    _line(title(result.target, result.commit), "bold")
    _print_outputs(result)
    for file in filter(None, (result.extras, result.kept_code)):
        _print_extras(file)
    if result.other_code:
        _print_other_code(result.other_code)
    _print_verdict(result)


def _print_outputs(result: Audit) -> None:
    width = max(map(len, result.outputs), default=0)
    for name, status in result.outputs.items():
        description, colour = STATUS[status]
        _line(f"  {name:{width}}  {description}", colour)


def _print_extras(extras: Extras) -> None:
    heading = f"{extras.file}, SHA-256 {extras.sha256}"
    if extras.accepted:
        heading += " (accepted)"
    say()
    _line(heading, "bold")
    lines = extras.source.removesuffix("\n").split("\n")
    for number, line in enumerate(lines, 1):
        _line(f"{number:5} | {line.expandtabs()}".rstrip(" "))


def _print_other_code(other_code: list[Reached]) -> None:
    say("\nOther code that auto_map can reach", "bold")
    for code in other_code:
        if code.loads_with_tokenizer:
            when = "runs when the tokenizer loads"
        else:
            when = "does not load with the tokenizer"
        _line(f"  {code.file} ({code.entry} in {code.config}): {when}")


def _print_verdict(result: Audit) -> None:
    if result.ok and (result.extras or result.kept_code):
        say("\nAll that loads with the tokenizer is generator output, or extras that you accepted.", "green")
    elif result.ok:
        say("\nAll that loads with the tokenizer is generator output.", "green")
    else:
        say("\nNot verified", "bold red")
    for problem in result.problems:
        say("  - " + problem.message.replace("\n", "\n    "))
    if result.commit:
        say(f'\nThis holds for one commit. Pin it: revision="{result.commit}"')
