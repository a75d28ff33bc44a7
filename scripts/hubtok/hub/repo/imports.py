"""Which of a repo's Python files import which. Nothing is run, and a file need not even parse."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from hubtok.hub.repo.tree import Tree

# transformers finds relative imports in the text of a module, comments and strings included, and so must this.
_RELATIVE_IMPORT = re.compile(r"\b(?:from|import)\s+(\.+)\s*([^\s,;()]*)")
_IMPORT_FROM_PACKAGE = re.compile(r"\bfrom\s+\.\s*import\b[\s(]*([\w\s,]*)")


def with_imports(tree: Tree, files: Iterable[str]) -> list[str]:
    """`files`, and then every file of the tree that they reach through relative imports."""
    found = list(dict.fromkeys(files))
    seen = set(found)
    for file in found:  # The list grows while it is read.
        if file in tree:
            fresh = sorted(set(_relative_imports(tree, file)) - seen)
            seen.update(fresh)
            found += fresh
    return found


def importers_of(tree: Tree, file: str) -> list[str]:
    """The other Python files that may import `file`, by any kind of name. To mention it is enough."""
    name = re.compile(rf"\b{re.escape(posixpath.basename(file).removesuffix('.py'))}\b")
    others = sorted(other for other in tree.names - {file} if other.endswith(".py"))
    return [other for other in others if name.search(tree.text(other))]


def _relative_imports(tree: Tree, file: str) -> Iterator[str]:
    text = tree.read(file).decode(errors="replace")
    modules = _RELATIVE_IMPORT.findall(text)
    for names in _IMPORT_FROM_PACKAGE.findall(text):
        modules += [(".", name) for name in re.findall(r"\w+", names)]
    for dots, module in modules:
        levels_up = [".."] * (len(dots) - 1)
        base = posixpath.join(posixpath.dirname(file), *levels_up)
        path = module.replace(".", "/")
        for candidate in (f"{module}.py", f"{path}.py", f"{path}/__init__.py"):
            name = posixpath.normpath(posixpath.join(base, candidate))
            if name in tree:
                yield name
