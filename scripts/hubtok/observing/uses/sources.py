"""The Python in a repo: its modules, the cells of its notebooks and the code blocks of its Markdown."""

import ast
import json
import re
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from markdown_it import MarkdownIt

from hubtok.hub.repo.names import is_hidden
from hubtok.hub.repo.tree import TooLarge, Tree
from hubtok.rendering.lock import digest

_SUFFIXES = (".py", ".ipynb", ".md")
_PYTHON_FENCES = ("", "python", "python3", "py", "py3", "pycon", "ipython", "ipython3")
_PROMPT = re.compile(r"^\s*(>>>|\.\.\.)( |$)")
_MOST_LINES_OF_A_STATEMENT = 40


@dataclass(frozen=True)
class Place:
    """A line of a file. In a notebook, it is a line of a cell. Both count from 1."""

    file: str
    line: int
    cell: int | None = None

    def __str__(self) -> str:
        if self.cell is None:
            return f"{self.file}:{self.line}"
        return f"{self.file}, cell {self.cell}, line {self.line}"


class Block(NamedTuple):
    """Statements whose line numbers are those of the file, or of the cell."""

    statements: list[ast.stmt]
    cell: int | None = None


class Source(NamedTuple):
    """A file's code. Later blocks see the names that earlier ones set."""

    file: str
    blocks: list[Block]

    def nodes(self) -> Iterator[tuple[ast.AST, Block]]:
        for block in self.blocks:
            for statement in block.statements:
                for node in ast.walk(statement):
                    yield node, block


def sources_of(tree: Tree) -> list[Source]:
    """The code that people wrote. What hubtok wrote is replaced together with the tokenizer."""
    names = [name for name in tree.names if name.lower().endswith(_SUFFIXES)]
    return [Source(name, list(_blocks(name, text))) for name, text in texts_by_people(tree, names)]


def texts_by_people(tree: Tree, names: list[str]) -> Iterator[tuple[str, str]]:
    """Each of `names` with its text, but for hidden and huge files, and those that are as the repo's lock has them."""
    lock = tree.lock()
    for name in sorted(name for name in names if not is_hidden(name)):
        entry = lock.files.get(name) if lock else None
        with suppress(TooLarge):
            if entry is None or entry.sha256 != digest(tree.read(name)):
                yield name, tree.text(name)


def _blocks(name: str, text: str) -> Iterator[Block]:
    if name.lower().endswith(".py"):
        yield Block(_statements(text))
    elif name.lower().endswith(".ipynb"):
        for number, code in _code_cells(text):
            yield Block(_statements(code), number)
    else:
        for lines_before, code in _code_blocks(text):
            yield Block(_statements(_without_prompts(code), lines_before))


def _code_cells(notebook: str) -> Iterator[tuple[int, str]]:
    """A file that is no notebook has no cells: nobody can run it."""
    try:
        for number, cell in enumerate(json.loads(notebook)["cells"], 1):
            if cell["cell_type"] == "code":
                yield number, "".join(cell["source"])
    except (ValueError, KeyError, TypeError, RecursionError):
        return


def _code_blocks(markdown: str) -> Iterator[tuple[int, str]]:
    for token in MarkdownIt().disable("html_block").parse(markdown):
        language = re.split(r"\W", token.info.strip().lower())[0]
        if token.map and token.type == "code_block":
            yield token.map[0], token.content
        elif token.map and token.type == "fence" and language in _PYTHON_FENCES:
            yield token.map[0] + 1, token.content


def _without_prompts(code: str) -> str:
    """A session at Python's prompt, as code. After the first prompt, what it printed becomes blank lines."""
    lines = code.split("\n")
    first = next((number for number, line in enumerate(lines) if line.lstrip().startswith(">>>")), len(lines))
    typed = [_PROMPT.sub("", line) if _PROMPT.match(line) else "" for line in lines[first:]]
    return "\n".join(lines[:first] + typed)


def _statements(code: str, lines_before: int = 0) -> list[ast.stmt]:
    """All of the code; or, where it has shell commands or mistakes, the statements that can be read alone."""
    lines = re.split(r"\r\n|\r|\n", code)
    whole = _parsed(lines, lines_before)
    if whole is not None:
        return whole
    statements: list[ast.stmt] = []
    start = 0
    while start < len(lines):
        found, length = _statement_at(lines, start, lines_before)
        statements += found
        start += length
    return statements


def _statement_at(lines: list[str], start: int, lines_before: int) -> tuple[list[ast.stmt], int]:
    """The shortest statement that starts at a line, and how many lines it takes."""
    first = lines[start].strip()
    if first.endswith(":"):
        header = first.removeprefix("el") if first.startswith("elif ") else first
        return _parsed([f"{header} pass"], lines_before + start) or [], 1
    is_open = sum(map(first.count, "([{")) > sum(map(first.count, ")]}"))
    for length in range(1, _MOST_LINES_OF_A_STATEMENT + 1 if is_open else 2):
        found = _parsed([first, *lines[start + 1 : start + length]], lines_before + start)
        if found is not None:
            return found, length
    return [], 1


def _parsed(lines: list[str], lines_before: int) -> list[ast.stmt] | None:
    try:
        with warnings.catch_warnings(action="ignore"):  # Such as those about an invalid escape in a string.
            module = ast.parse(textwrap.dedent("\n".join(lines)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    if lines_before:
        ast.increment_lineno(module, lines_before)
    return module.body
