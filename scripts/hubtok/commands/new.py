"""`hubtok new`: starts a bundle."""

import difflib
import tempfile
from dataclasses import asdict, dataclass, field
from os import PathLike
from os.path import lexists
from pathlib import Path
from typing import Annotated

import typer

from hubtok.commands.options import AccelerateOption, JsonFlag, Options, with_options_of
from hubtok.commands.output import print_json, say
from hubtok.errors import SpecError, UsageError
from hubtok.families import FAMILIES
from hubtok.inference.starting.drafts import class_name_for, of_family, of_vocabulary
from hubtok.inference.starting.examples import copy_of_example, example_with_vocabulary
from hubtok.rendering import build
from hubtok.rendering.folder import render_built
from hubtok.rendering.writing import replace_files, write_new_folder
from hubtok.resources import example_bundles
from hubtok.shell import command_line
from hubtok.spec.draft import Draft


@dataclass(frozen=True)
class NewResult:
    folder: Path
    family: str
    written: list[str]
    guesses: list[str] = field(default_factory=list)
    """What the vocabulary file did not say, each as "key: what to check"."""


def new(
    folder: Annotated[str | PathLike[str], typer.Argument(metavar="DIR", help="The new bundle's folder.")],
    *,
    like: Annotated[
        str | None,
        typer.Option(
            metavar="BUNDLE", help=f"Start from one of {', '.join(example_bundles())}.", autocompletion=example_bundles
        ),
    ] = None,
    family: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help=f"Start from one of {', '.join(FAMILIES)}.", autocompletion=lambda: list(FAMILIES)
        ),
    ] = None,
    vocab: Annotated[
        str | PathLike[str] | None, typer.Option(metavar="FILE", help="A vocabulary to copy in, in any format.")
    ] = None,
    class_name: Annotated[str | None, typer.Option(metavar="NAME", help="The generated class's name.")] = None,
    repo_id: Annotated[str | None, typer.Option(metavar="ID", help="The repo to publish to, as org/name.")] = None,
    accelerate: AccelerateOption = True,
) -> NewResult:
    """Write the sources of a bundle that renders as it is. Nothing is ever overwritten."""
    folder = Path(folder)
    vocabulary = None
    if vocab is not None:
        vocabulary = Path(vocab)
    has_two_starting_points = like is not None and family is not None
    has_no_starting_point = like is None and family is None and vocab is None
    if has_two_starting_points or has_no_starting_point:
        choices = f"--like {'|'.join(example_bundles())}, or --family {'|'.join(FAMILIES)}"
        raise UsageError(f"Give one starting point: {choices}. With --vocab alone, the file decides.")
    if like is not None:
        like = _choice("--like", like, example_bundles())
    if family is not None:
        family = _choice("--family", family, list(FAMILIES))

    guesses = []
    if like is not None and vocabulary is None:
        files = copy_of_example(like, class_name, repo_id, accelerate=accelerate)
    else:
        draft = _draft(folder, like, family, vocabulary)
        draft.accelerate = accelerate
        if class_name is not None:
            draft.class_name = class_name
        if repo_id is not None:
            draft.hub["repo_id"] = repo_id
        files = draft.sources()
        guesses = [f"{key}: {doubt}" for key, doubt in draft.guesses.items()]
    family = _family_if_it_renders(folder, files)
    written = _write(folder, files, vocabulary)
    return NewResult(folder, family, written, guesses)


def _draft(folder: Path, like: str | None, family: str | None, vocabulary: Path | None) -> Draft:
    if vocabulary is None:
        draft = of_family(str(family))
    elif like is None:
        draft = of_vocabulary(vocabulary, family)
    else:
        return example_with_vocabulary(like, vocabulary)
    draft.class_name = class_name_for(folder)
    if draft.remote_code == "optional":
        draft.comments["remote_code"] = "AutoTokenizer loads it as it is, and trust_remote_code=True loads the module"
    return draft


def _write(folder: Path, files: dict[str, bytes], vocabulary: Path | None) -> list[str]:
    if lexists(folder) and not folder.is_dir():
        raise UsageError(f"{folder}: is a file. Name a folder.")
    if vocabulary is not None and folder.is_dir() and folder.samefile(vocabulary.parent):
        # The vocabulary and what belongs to it are there already.
        files = {name: data for name, data in files.items() if not _holds(folder / name, data)}
    taken = [folder / name for name in files if lexists(folder / name)]
    if taken:
        raise UsageError("\n".join(f"{path}: exists, and is never overwritten. Name another folder." for path in taken))
    write_new_folder(folder, files)
    return list(files)


def _holds(path: Path, data: bytes) -> bool:
    return path.is_file() and path.read_bytes() == data


def _choice(option: str, given: str, known: list[str]) -> str:
    name = given.strip().lower()
    if name in known:
        return name
    message = f"{option} {given}: choose one of {', '.join(known)}."
    close_matches = difflib.get_close_matches(name, known, 1)
    if close_matches:
        message += f" Did you mean {close_matches[0]}?"
    raise UsageError(message)


def _family_if_it_renders(folder: Path, files: dict[str, bytes]) -> str:
    """Render the draft aside. Its problems are reported with the paths that its files would have had."""
    with tempfile.TemporaryDirectory(prefix="hubtok-") as aside:
        replace_files(Path(aside), files)
        try:
            built = build(aside)
            render_built(Path(aside), built, check=True)
        except SpecError as error:
            problems = [problem.replace(aside, str(folder)) for problem in error.problems]
            raise SpecError([*problems, "Nothing was written. Check --family, --vocab and the names given."]) from None
    return built.spec.vocab.family


@with_options_of(new)
def main(options: Options, as_json: JsonFlag = False) -> None:
    """Start a bundle with a short spec that renders as it is."""
    result = new(**options)
    folder = result.folder
    if as_json:
        print_json(asdict(result))
        return
    say(f"{folder}: wrote {', '.join(result.written)} (family {result.family})")
    for guess in result.guesses:
        say(f"Guessed {guess}", "yellow")
    say(f"Read and edit {folder / 'hubtok.toml'}, then:")
    commands = [command_line(["hubtok", command, folder]) for command in ("render", "validate")]
    say(f"  {' && '.join(commands)}", "bold")
