"""`hubtok render`: brings a bundle's outputs up to date with its sources."""

from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

import typer

from hubtok.commands.options import (
    JsonFlag,
    Options,
    with_options_of,
)
from hubtok.commands.output import complain, print_json, say
from hubtok.errors import HubtokError
from hubtok.hub.repo.folders import bundle_folder, find_bundles
from hubtok.rendering.folder import RenderResult, render_folder
from hubtok.shell import command_line


def render(
    folder: str | PathLike[str],
    *,
    check: Annotated[bool, typer.Option("--check", help="Write nothing; exit 1 if a file is stale.")] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Overwrite files that were edited or are not hubtok's.")
    ] = False,
) -> RenderResult:
    """Render the bundle, all of it or nothing. With `check`, only say what is stale.

    Raises HubtokError if a file would be overwritten that was edited or is not hubtok's, unless `force`.
    """
    return render_folder(bundle_folder(folder), check=check, force=force)


@with_options_of(render)
def main(
    options: Options,
    folders: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[DIR]...", help="By default this folder, or every bundle under ./bundles."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Render each bundle's module, tokenizer files, card and lock from its spec."""

    reports: list[dict[str, Any]] = []
    exit_code = 0
    for folder in find_bundles(folders or ()):
        try:
            result = render(folder, **options)
        except HubtokError as error:
            complain(str(error))
            reports.append({"folder": folder, "ok": False, "error": str(error)})
            exit_code = max(exit_code, error.exit_code)
            continue
        failed = options["check"] and bool(result.stale)
        reports.append({**asdict(result), "ok": not failed})
        if failed:
            exit_code = max(exit_code, 1)
        if as_json:
            continue
        for warning in result.warnings:
            say(f"warning: {warning}", "yellow")
        if failed:
            _print_stale(folder, result)
        else:
            _print_changes(folder, result)
    if as_json:
        print_json({"ok": exit_code == 0, "bundles": reports})
    raise typer.Exit(exit_code)


def _print_stale(folder: Path, result: RenderResult) -> None:
    for item in result.stale:
        say(f"{folder / item.file}: {item.reason}", "red")
    say(f"To bring it up to date: {command_line(['hubtok', 'render', folder])}")


def _print_changes(folder: Path, result: RenderResult) -> None:
    changes = []
    if result.written:
        changes.append(f"wrote {', '.join(result.written)}")
    if result.removed:
        changes.append(f"removed {', '.join(result.removed)}")
    if changes:
        say(f"{folder}: {'; '.join(changes)}")
    else:
        say(f"{folder}: up to date")
