"""`hubtok validate`: find what is wrong with a tokenizer."""

from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Annotated

import typer

from hubtok.commands.options import (
    JsonFlag,
    Options,
    TrustFlag,
    with_options_of,
)
from hubtok.commands.output import complain, print_json, print_progress, say
from hubtok.commands.validate_report import print_report
from hubtok.errors import HubtokError, UsageError
from hubtok.hub.repo.folders import find_bundles
from hubtok.observing.running.environments import resolve
from hubtok.observing.running.process import DEFAULT_TIMEOUT
from hubtok.observing.validating.junit import to_junit
from hubtok.observing.validating.report import Report
from hubtok.observing.validating.target import Validation, validate_target
from hubtok.progress import Progress, silent


def validate(
    target: str | PathLike[str],
    *,
    transformers: Annotated[
        str | Iterable[str],
        typer.Option(metavar="VERSIONS", help="Such as 4.46.3,latest, or all. Default: the installed version."),
    ] = (),
    trust_remote_code: TrustFlag = False,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")] = False,
    ignore: Annotated[str | Iterable[str], typer.Option(metavar="ID", help="Waive a check. May be repeated.")] = (),
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="The time allowed for each version.")
    ] = DEFAULT_TIMEOUT,
    packages: Annotated[
        Iterable[str], typer.Option("--with", metavar="PACKAGE", help="Install this too, with --transformers.")
    ] = (),
    progress: Progress | None = None,
) -> Report:
    """Check a folder, whose code is run, or `org/name[@revision]`, whose code is run only with `trust_remote_code`.

    `transformers` are versions, "latest" or "all", each installed with `packages`; by default the installed version
    is used. `timeout` bounds each version. Faults are returned; a target or a version that cannot be had raises.
    """
    how = Validation.of(
        transformers=transformers,
        packages=packages,
        ignore=ignore,
        trust_remote_code=trust_remote_code,
        strict=strict,
        timeout=timeout,
    )
    return validate_target(target, how, progress or silent)


@with_options_of(validate)
def main(
    options: Options,
    targets: Annotated[
        list[str] | None,
        typer.Argument(metavar="TARGET", help="Folders or org/name@revision. Default: here, or ./bundles/*."),
    ] = None,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the report as JUnit XML.")] = None,
    verbose: Annotated[
        bool, typer.Option("--verbose", "-v", help="List the checks that passed or were skipped.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Find what is wrong with a tokenizer: a bundle, a hand-written folder, or a repo on the Hub."""
    how = Validation.of(**options)
    if "transformers" in options and not how.versions:
        raise UsageError("--transformers is empty. Write a version like 4.57.6, latest or all.")
    if junit and junit.is_dir():
        raise UsageError(f"--junit: {junit} is a folder. Give a file's name.")
    names = list(dict.fromkeys(targets or _default_targets()))
    how = replace(how, versions=tuple(map(resolve, how.versions)))

    reports: list[Report] = []
    errors: dict[str, HubtokError] = {}
    for name in names:
        try:
            report = validate_target(name, how, print_progress)
        except (HubtokError, OSError) as error:
            errors[name] = _as_hubtok_error(name, error)
            complain(str(errors[name]))
            continue
        reports.append(report)
        if not as_json:
            print_report(report, verbose=verbose)

    failed = [report.target for report in reports if not report.ok] + list(errors)
    if as_json:
        _print_as_json(reports, errors, ok=not failed)
    elif len(names) > 1:
        _print_summary(names, failed)
    if junit:
        _write_junit(junit, reports, errors)
    if errors:
        raise typer.Exit(max(error.exit_code for error in errors.values()))
    if failed:
        raise typer.Exit(1)
    raise typer.Exit(0)


def _default_targets() -> list[str]:
    if Path("tokenizer_config.json").is_file():
        return ["."]
    return [str(folder) for folder in find_bundles()]


def _as_hubtok_error(target: str, error: HubtokError | OSError) -> HubtokError:
    if isinstance(error, HubtokError):
        return error
    return UsageError(f"{target}: {error}.")


def _print_as_json(reports: list[Report], errors: dict[str, HubtokError], *, ok: bool) -> None:
    unchecked = [{"target": name, "error": str(error), "exit_code": error.exit_code} for name, error in errors.items()]
    print_json({"ok": ok, "reports": [report.to_json() for report in reports], "errors": unchecked})


def _print_summary(names: list[str], failed: list[str]) -> None:
    if failed:
        say(f"{len(failed)} of {len(names)} failed: {', '.join(failed)}", "bold")
    else:
        say(f"All {len(names)} passed.", "bold")


def _write_junit(path: Path, reports: list[Report], errors: dict[str, HubtokError]) -> None:
    unchecked = [(name, str(error)) for name, error in errors.items()]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(to_junit(reports, unchecked))
