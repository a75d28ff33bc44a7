"""The Python files in templates/, as the sections of a generated module.

A file's docstring becomes a comment under a marker line, its imports move to the top of the module, and the rest stays
word for word.
"""

import ast
import re
from collections.abc import Iterable
from functools import cache
from hashlib import sha256
from typing import NamedTuple

from hubtok.rendering.imports import Import, imports_of
from hubtok.resources import resource

MARKER = re.compile(r"^# --- (.+) ---$", re.MULTILINE)
_OWN_PACKAGE = "templates."
_STAND_INS = "stand_ins"


class Section(NamedTuple):
    path: str
    """Its file in templates/, such as "core/loading"."""
    source: str
    """From its marker line on."""
    summary: str
    """The first line of its docstring."""
    imports: frozenset[Import]
    """Those from outside templates/."""
    needs: tuple[str, ...]
    """The paths of the sections that it imports from."""
    settings: frozenset[str]
    """The names that it imports from a stand_ins.py."""
    classes: dict[str, list[str]]
    """The classes that it defines, each with its bases."""

    @property
    def name(self) -> str:
        return self.path.partition("/")[2].replace("_", " ")

    @property
    def digest(self) -> str:
        _, _, body = self.source.partition("\n")
        return part_digest(body)


def part_digest(source: str) -> str:
    """The hash of what stands between one marker line and the next."""
    return sha256(source.strip("\n").encode()).hexdigest()


def all_sections() -> list[Section]:
    files = sorted(resource("templates").glob("*/*.py"))
    return [section(f"{file.parent.name}/{file.stem}") for file in files if file.stem not in ("__init__", _STAND_INS)]


def sections(paths: Iterable[str]) -> list[Section]:
    """These sections, each after those that it needs. An engine's are left to the end, where the engine is."""
    found: dict[str, Section] = {}

    def visit(path: str) -> None:
        if path in found:
            return
        for needed in section(path).needs:
            if path.startswith("engines/") or not needed.startswith("engines/"):
                visit(needed)
        found[path] = section(path)

    for path in paths:
        visit(path)
    return list(found.values())


@cache
def section(path: str) -> Section:
    text = (resource("templates") / f"{path}.py").read_text("utf-8")
    tree = ast.parse(text)
    imports = []
    head_lines = tree.body[0].end_lineno
    for statement in tree.body[1:]:
        if not isinstance(statement, ast.Import | ast.ImportFrom):
            break
        imports += imports_of(statement)
        head_lines = statement.end_lineno
    own_imports = [found for found in imports if found.module.startswith(_OWN_PACKAGE)]
    settings = [found for found in own_imports if found.module.endswith(_STAND_INS)]
    needs = [
        found.module.removeprefix(_OWN_PACKAGE).replace(".", "/") for found in own_imports if found not in settings
    ]

    folder, _, name = path.partition("/")
    marker = f"# --- {'engine' if folder == 'engines' else folder}: {name.replace('_', ' ')} ---"
    docstring = ast.get_docstring(tree) or ""
    body = text.split("\n")[head_lines:]
    return Section(
        path=path,
        source="\n".join([marker, _as_comment(docstring), *body]),
        summary=docstring.partition("\n")[0],
        imports=frozenset(found for found in imports if found not in own_imports and found.module != "__future__"),
        needs=tuple(dict.fromkeys(needs)),
        settings=frozenset(found.name for found in settings),
        classes={node.name: list(map(ast.unparse, node.bases)) for node in tree.body if isinstance(node, ast.ClassDef)},
    )


def _as_comment(text: str) -> str:
    return "\n".join(f"# {line}".rstrip() for line in text.split("\n"))
