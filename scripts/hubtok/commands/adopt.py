"""`hubtok adopt`: from a hand-written tokenizer to a rendered bundle, by running it."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from os import PathLike
from pathlib import Path
from tempfile import TemporaryFile
from typing import Annotated

import typer

from hubtok.commands.options import (
    AccelerateOption,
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
from hubtok.commands.output import complain, print_differences, print_json, print_progress, say
from hubtok.errors import UsageError
from hubtok.files import CARD
from hubtok.hub.repo.auto_map import has_code
from hubtok.hub.repo.targets import Target, open_target
from hubtok.inference.adopting.concluding import conclude
from hubtok.inference.adopting.guards import waived_in_command
from hubtok.inference.adopting.judging import Judge
from hubtok.inference.adopting.keeping import PYTHON
from hubtok.inference.adopting.levels import choose
from hubtok.inference.adopting.original import Original, Wishes
from hubtok.inference.adopting.result import Adoption, PassedOver
from hubtok.observing.comparing.corpus import Corpus
from hubtok.observing.comparing.differences import Difference
from hubtok.observing.comparing.kinds import describe
from hubtok.observing.comparing.majors import trained_side
from hubtok.observing.running.process import DEFAULT_TIMEOUT
from hubtok.observing.running.sides import Setup, Unusable, open_side, require_runnable
from hubtok.observing.uses.usage import Usage
from hubtok.progress import silent
from hubtok.rendering.writing import write_new_folder
from hubtok.shell import command_line

_MOST_REASONS = 3


def adopt(
    source: Annotated[
        str | PathLike[str], typer.Argument(metavar="SOURCE", help="A tokenizer's folder, or org/name@revision.")
    ],
    folder: Annotated[str | PathLike[str], typer.Argument(metavar="DIR", help="The bundle's folder, new or empty.")],
    *,
    trust_remote_code: TrustFlag = False,
    subfolder: SubfolderOption = None,
    corpus: CorpusOption = None,
    field: FieldOption = None,
    script: ScriptOption = None,
    transformers: VersionOption = None,
    packages: PackagesOption = (),
    allow: AllowOption = (),
    keep: Annotated[
        str | Iterable[str],
        typer.Option(metavar="NAME", help="Keep this method, attribute or argument of the original. May be repeated."),
    ] = (),
    drop: Annotated[
        str | Iterable[str],
        typer.Option(metavar="NAME", help="Do without this method, attribute or argument. May be repeated."),
    ] = (),
    keep_rule: Annotated[
        bool, typer.Option("--keep-rule", help="Let the original's own code make the ids, even if a family could.")
    ] = False,
    accelerate: AccelerateOption = True,
    timeout: TimeoutOption = DEFAULT_TIMEOUT,
    progress: Callable[[str], None] | None = None,
) -> Adoption:
    """Write a bundle that gives the ids of `source`: a folder, whose code is run, or `org/name[@revision]`.

    The keywords are the command's flags; `packages` is --with. A tokenizer that cannot be adopted is a result.
    """
    folder = Path(folder)
    _require_room(folder)
    setup = Setup.of(transformers, packages, timeout)
    wishes = Wishes.of(allow, keep, drop, accelerate, keep_rule)
    say = progress or silent
    with ExitStack() as stack:
        batches = stack.enter_context(Corpus.of(corpus, field).open(say))
        target = stack.enter_context(open_target(source, say, subfolder=subfolder, trust_remote_code=trust_remote_code))
        require_runnable(target, trust_remote_code)
        usage = Usage.of(target.whole, script)
        say(f"Loading {target.name}")
        side = trained_side(stack, open_side(stack, target, setup, say), setup, say)
        result = Adoption(target.name)
        original = Original(side, setup, usage, wishes)
        files = _bundle(Judge(stack, original, batches, say), result)
        if files:
            write_new_folder(folder, files)
            result.folder = folder
            flags = {"--corpus": corpus, "--field": field, "--script": script, "--transformers": transformers}
            if timeout != DEFAULT_TIMEOUT:
                flags["--timeout"] = f"{timeout:g}"
            _add_push_commands(result, target, _push_options(result, flags, original))
    return result


def _require_room(folder: Path) -> None:
    """Raises UsageError now, and not after minutes of comparing."""
    try:
        if os.path.lexists(folder) and not (folder.is_dir() and not any(folder.iterdir())):
            raise UsageError(f"{folder}: exists, and is never overwritten. Name a folder that is new or empty.")
        nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
        TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise UsageError(f"{folder}: cannot be written ({error.strerror}). Name another folder.") from None


def _bundle(judge: Judge, result: Adoption) -> dict[str, bytes] | None:
    """Fills in `result`, and gives the bundle's files, if there is a bundle."""
    side = judge.original.side
    try:
        old = judge.original.description
        judge.say(f"Asking {old.class_name} about its {len(old.vocab):,} tokens, on transformers {side.version}")
        judge.original.check_wishes()
        return conclude(judge, choose(judge), result)
    except Unusable as error:
        result.family = None
        result.differences = (Difference("load.old", *describe("load.old"), 1, error.call, error.reason, "-"),)
        result.problems = ["The original cannot be run, so nothing was written."]
        return None
    finally:
        result.transformers = side.version
        if side.probe.printed:
            remark = "So may the code that was kept." if result.code else "The bundle does not."
            result.notes.append(f"The original prints {side.probe.printed[1]!r}. {remark}")


def _push_options(result: Adoption, flags: Mapping[str, object], original: Original) -> list[str]:
    options = [(flag, value) for flag, value in flags.items() if value is not None]
    options += [("--with", package) for package in original.setup.packages]
    options += [("--allow", kind) for kind in result.allow if waived_in_command(kind, original)]
    return [word for flag, value in options for word in (flag, str(value))]


def _add_push_commands(result: Adoption, target: Target, options: list[str]) -> None:
    push = ["hubtok", "push", str(result.folder)]
    trust = ["--trust-remote-code"] if has_code(target.tree) else []
    if target.subfolder:
        options = ["--subfolder", target.subfolder, *options]
    if target.repo_id is None:
        result.next_command = command_line([*push, "--repo-id", "ORG/NAME", *trust, *options])
        result.into_command = command_line(
            [*push, "--into", target.name, *(trust if target.code_from else []), *options]
        )
    else:
        result.next_command = command_line([*push, *trust, *options])


@with_options_of(adopt)
def main(options: Options, as_json: JsonFlag = False) -> None:
    """Turn a hand-written tokenizer into a bundle with the same ids, by running it. Exits 1 if ids differ."""
    result = adopt(**options, progress=print_progress)
    if as_json:
        print_json(result.to_json())
    else:
        _print(result)
    if result.problems:
        complain("\n  ".join(result.problems))
    raise typer.Exit(0 if result.ok else 1)


def _print(result: Adoption) -> None:
    print_differences(each for each in result.differences if each.changes_input)
    if result.folder is not None:
        _print_verdict(result)
        for line in _what_it_holds(result, result.folder):
            say(f"  {line}")
    for note in result.notes:
        say(note, "yellow")
    for other in result.passed_over:
        _print_passed_over(other)
    if result.folder is not None:
        _print_next_step(result)


def _print_verdict(result: Adoption) -> None:
    written = f"Wrote {result.folder}, of the family {result.family}."
    compared = f"{result.texts:,} texts, on transformers {' and '.join(result.versions)}"
    differing = [each for each in result.differences if each.changes_input]
    if not result.texts:
        say(f"{written} It is not finished: see the error below.", "red")
    elif not differing:
        say(f"{written} It gives the original's ids for {compared}.", "green")
    elif all(each.allowed for each in differing):
        say(f"{written} But for what you allowed, it gives the original's ids for {compared}.", "green")
    elif all(each.allowed or each.scope == "foreign" for each in differing):
        say(f"{written} Its ids differ only for characters that the original drops or does not know.", "yellow")
    else:
        say(f"{written} Its ids differ from the original's.", "red")


def _what_it_holds(result: Adoption, folder: Path) -> Iterator[str]:
    if result.family == PYTHON:
        yield f"The original's own code still makes the ids. It is in {folder / str(result.code)}."
    elif result.code:
        yield f"Kept, in {folder / result.code}: {', '.join(result.kept) or 'the arguments of its constructor'}."
    if result.not_carried:
        yield f"Gone: {', '.join(result.not_carried)}. To keep one, adopt into a new folder with --keep NAME."
    if any(not each.changes_input for each in result.differences):
        yield f"{folder / CARD} lists what else differs, such as in rare calls."
    if result.unreached and result.family != PYTHON:
        places = ", ".join(f"{each.file}:{each.line}" for each in result.unreached)
        verdict = "Some could" if any(each.changes_ids for each in result.unreached) else "None of them can"
        yield f"No text took the original's branches at {places}. {verdict} change ids."


def _print_passed_over(other: PassedOver) -> None:
    say(f"The family {other.family} would {other.gain}. It was passed over:")
    for reason in other.reasons[:_MOST_REASONS]:
        say(f"  {reason}")
    say(f"  To take it all the same, adopt again with {_allow_flags(other.allow)}")


def _print_next_step(result: Adoption) -> None:
    unallowed = [each for each in result.differences if each.changes_input and not each.allowed]
    on_own_text = [each.id for each in unallowed if each.scope != "foreign" and each.kind != "load.new"]
    if on_own_text:
        say(f"Mend it; or, to accept those differences, add {_allow_flags(on_own_text)} to:")
    elif result.problems:
        say("Mend the error below, and then:")
    elif unallowed:
        say("If your texts have no such characters:")
    else:
        say("Next:")
    if result.into_command:
        say(f"  {result.into_command}", "bold")
        say("or, for a repo on the Hub:")
    say(f"  {result.next_command}", "bold")


def _allow_flags(kinds: list[str]) -> str:
    return command_line([word for kind in kinds for word in ("--allow", kind)])
