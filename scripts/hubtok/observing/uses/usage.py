"""All that is known of how a tokenizer is used: what its repo's code does, and the script that a user gives."""

import ast
import os
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from hubtok.errors import UsageError
from hubtok.files import decode_text
from hubtok.hub.repo.tree import Tree
from hubtok.observing.uses.finding import find_uses
from hubtok.observing.uses.recognising import Identity
from hubtok.observing.uses.sources import Place, sources_of
from hubtok.observing.uses.use import Use


@dataclass(frozen=True)
class Script:
    """A file with `def uses(tokenizer)`. `place` is that line."""

    path: str
    code: str
    place: Place


@dataclass(frozen=True)
class Usage:
    uses: tuple[Use, ...] = ()
    script: Script | None = None

    @staticmethod
    def of(repo: Tree, script: str | PathLike[str] | None = None) -> "Usage":
        sources = sources_of(repo)
        return Usage(tuple(find_uses(sources, Identity.of(repo, sources))), read_script(script))


def read_script(path: str | PathLike[str] | None) -> Script | None:
    if path is None:
        return None
    name = os.fspath(path)
    try:
        code = decode_text(Path(path).read_bytes())
        module = ast.parse(code, name)
    except OSError as error:
        raise UsageError(f"--script: {name}: {error.strerror}. Give a Python file.") from None
    except SyntaxError as error:
        raise UsageError(f"--script: {name}:{error.lineno or 1}: {error.msg}. Mend that line.") from None
    except ValueError:
        raise UsageError(f"--script: {name}: is not text. Give a Python file, saved as UTF-8.") from None
    for statement in reversed(module.body):
        if isinstance(statement, ast.FunctionDef) and statement.name == "uses":
            return Script(os.path.abspath(path), code, Place(name, statement.lineno))
    fix = "Write one that calls the tokenizer as your code does, and returns the results."
    raise UsageError(f"--script: {name}: has no `def uses(tokenizer)`. {fix}")
