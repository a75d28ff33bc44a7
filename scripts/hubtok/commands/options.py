"""Each option is declared once, in the signature of the public function that takes it.

A parameter that is annotated with `typer.Option` or `typer.Argument` is an option of the command too.
"""

import inspect
from collections.abc import Callable, Iterable
from os import PathLike
from types import NoneType, UnionType
from typing import Annotated, Any, get_args, get_origin

import typer

Options = dict[str, Any]
"""What a command line gave, as keywords for the public function."""

JsonFlag = Annotated[bool, typer.Option("--json", help="Print the result as JSON, and nothing else, on stdout.")]
TrustFlag = Annotated[bool, typer.Option("--trust-remote-code", help="Run the code of a repo on the Hub.")]
CorpusOption = Annotated[
    str | PathLike[str] | None,
    typer.Option(metavar="FILE", help="Also compare these texts: lines, FASTA, FASTQ or JSON Lines, gzipped or not."),
]
FieldOption = Annotated[str | None, typer.Option(metavar="NAME", help="The text's key in JSON Lines. Default: text.")]
AllowOption = Annotated[
    str | Iterable[str],
    typer.Option(metavar="KIND", help="Waive a difference or a refusal, such as ids.text:foreign. May be repeated."),
]
VersionOption = Annotated[
    str | None,
    typer.Option(
        metavar="VERSION",
        help="Run the old code on this transformers, from 4.26. Default: the installed one, or else 4.x.",
    ),
]
PackagesOption = Annotated[
    Iterable[str], typer.Option("--with", metavar="PACKAGE", help="A package that the old code needs.")
]
TimeoutOption = Annotated[float, typer.Option(metavar="SECONDS", help="The time allowed for each batch of texts.")]
ScriptOption = Annotated[
    str | PathLike[str] | None,
    typer.Option(metavar="FILE", help="A Python file with `def uses(tokenizer)`, whose result must not change."),
]
SubfolderOption = Annotated[
    str | None, typer.Option(metavar="PATH", help="The folder inside the repo that holds the tokenizer.")
]
AccelerateOption = Annotated[
    bool, typer.Option(" /--no-accelerate", show_default=False, help="Write a short module, with no accelerator.")
]


def with_options_of(function: Callable[..., Any]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Makes a command of `main(options, ...)`, which gets those of `function` as one dict, beside its own."""
    shared = _declared_options(function)

    def make_command(main: Callable[..., None]) -> Callable[..., None]:
        def command(**given: Any) -> None:
            values = {parameter.name: given.pop(parameter.name) for parameter in shared}
            options = {name: value for name, value in values.items() if value is not None}
            main(options, **given)

        parameters = [*shared, *_declared_options(main)]
        command.__doc__ = main.__doc__
        command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return command

    return make_command


def _declared_options(function: Callable[..., Any]) -> list[inspect.Parameter]:
    parameters = inspect.signature(function).parameters.values()
    return [_for_typer(parameter) for parameter in parameters if get_origin(parameter.annotation) is Annotated]


def _for_typer(parameter: inspect.Parameter) -> inspect.Parameter:
    """Python callers may give any path and any iterable. A command line has only strings, and lists of them."""
    python_type, declaration = get_args(parameter.annotation)
    choices = [python_type]
    if isinstance(python_type, UnionType):
        choices = list(get_args(python_type))
    origins = [get_origin(choice) for choice in choices]

    default = parameter.default
    typer_type: Any = python_type
    if Iterable in origins:
        typer_type = list[str] | None
        default = None
    elif PathLike in origins and NoneType in choices:
        typer_type = str | None
    elif PathLike in origins:
        typer_type = str
    annotation = Annotated[typer_type, declaration]
    return parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY, annotation=annotation, default=default)
