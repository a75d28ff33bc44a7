"""`hubtok validate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hubtok.commands.output import JsonFlag, complain, print_json, progress, say
from hubtok.commands.validate_report import print_report
from hubtok.errors import HubtokError, UsageError
from hubtok.hub.repo.folders import find_bundles

if TYPE_CHECKING:
    from hubtok.observing.validating.report import Report

TrustFlag = Annotated[bool, typer.Option("--trust-remote-code", help="Run the code of a repo on the Hub.")]


def command(
    targets: Annotated[
        list[str] | None,
        typer.Argument(metavar="TARGET", help="Folders or org/name@revision. Default: here, or ./bundles/*."),
    ] = None,
    transformers: Annotated[
        list[str] | None,
        typer.Option(metavar="VERSIONS", help="Such as 4.46.3,latest, or all. Default: the installed version."),
    ] = None,
    packages: Annotated[
        list[str] | None, typer.Option("--with", metavar="PACKAGE", help="Install this too, with --transformers.")
    ] = None,
    trust_remote_code: TrustFlag = False,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")] = False,
    ignore: Annotated[list[str] | None, typer.Option(metavar="ID", help="Waive a check. May be repeated.")] = None,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="The time allowed for each version.")] = 120,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the report as JUnit XML.")] = None,
    verbose: Annotated[
        bool, typer.Option("--verbose", "-v", help="List the checks that passed or were skipped.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Find what is wrong with a tokenizer: a bundle, a hand-written folder, or a repo on the Hub."""
    from hubtok.observing.running.environments import resolve
    from hubtok.observing.validating.target import check_options, validate

    versions, waived = check_options(transformers or (), ignore or (), timeout, packages or ())
    if transformers and not versions:
        raise UsageError("--transformers is empty. Write a version like 4.57.6, latest or all.")
    if junit and junit.is_dir():
        raise UsageError(f"--junit: {junit} is a folder. Give a file's name.")
    names = list(dict.fromkeys(targets or _default_targets()))
    versions = [resolve(version) for version in versions]

    reports: list[Report] = []
    errors: dict[str, HubtokError] = {}
    for name in names:
        try:
            report = validate(
                name,
                transformers=versions,
                trust_remote_code=trust_remote_code,
                strict=strict,
                ignore=waived,
                timeout=timeout,
                packages=packages or (),
                progress=progress,
            )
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


def _print_as_json(reports: list["Report"], errors: dict[str, HubtokError], *, ok: bool) -> None:
    unchecked = [{"target": name, "error": str(error), "exit_code": error.exit_code} for name, error in errors.items()]
    print_json({"ok": ok, "reports": [report.to_json() for report in reports], "errors": unchecked})


def _print_summary(names: list[str], failed: list[str]) -> None:
    if failed:
        say(f"{len(failed)} of {len(names)} failed: {', '.join(failed)}", "bold")
    else:
        say(f"All {len(names)} passed.", "bold")


def _write_junit(path: Path, reports: list["Report"], errors: dict[str, HubtokError]) -> None:
    from hubtok.observing.validating.junit import to_junit

    unchecked = [(name, str(error)) for name, error in errors.items()]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(to_junit(reports, unchecked))
