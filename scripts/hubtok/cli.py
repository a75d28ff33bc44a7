"""The `hubtok` command. It finds the command in `commands`, and turns errors into exit codes."""

import io
import signal
import sys
from importlib import import_module
from typing import Annotated

import typer

from hubtok.commands.output import complain, say
from hubtok.errors import HubtokError, UsageError
from hubtok.observing.child.collecting import collect_garbage_seldom
from hubtok.version import __version__

COMMANDS = ("adopt", "new", "render", "validate", "show", "diff", "push", "audit", "schema")


def _print_version(wanted: bool) -> None:
    if wanted:
        say(f"hubtok {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version and exit.")
    ] = False,
) -> None:
    """Render, check and publish exact, fast Hugging Face tokenizers from a short spec."""


def application(arguments: list[str]) -> typer.Typer:
    """With only the command that `arguments` start with, if they do, since the others' libraries are slow to import."""
    app = typer.Typer(name="hubtok", no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback()(_options)
    named = [name for name in arguments[:1] if name in COMMANDS]
    for name in named or COMMANDS:
        app.command(name)(import_module(f"hubtok.commands.{name}").main)
    return app


def _stop(signal_number: int, frame: object) -> None:
    """Leave by an exception, so that child processes and temporary folders are cleaned up on the way."""
    signal.signal(signal_number, signal.SIG_IGN)
    raise SystemExit(128 + signal_number)


def main() -> None:
    """Run the CLI. This is the one place where errors become messages and exit codes."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), _stop)
    collect_garbage_seldom()
    try:
        application(sys.argv[1:])(prog_name="hubtok")
    except HubtokError as error:
        complain(str(error))
        sys.exit(error.exit_code)
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}." if error.filename else str(error))
        sys.exit(UsageError.exit_code)
