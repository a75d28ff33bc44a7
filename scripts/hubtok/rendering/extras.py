"""Reads the extras file: imports and one plain mixin class. It is parsed, and never run or treated as a template."""

import ast
import re
import warnings
from dataclasses import dataclass

from hubtok.rendering.imports import AVAILABLE, LIBRARIES, Import, imports_of
from hubtok.spec.sources import Sources

_OLDEST_PYTHON = (3, 9)
_TEXT_METHODS = ("__call__", "encode", "decode", "batch_decode", "tokenize")


@dataclass(frozen=True)
class Extras:
    name: str
    source: str
    """The class, with its decorators and comments."""
    imports: set[Import]
    line: int
    overrides: bool
    """Whether it redefines how text is encoded or decoded, which it may do with another signature."""


def read_extras(sources: Sources, file: str) -> Extras | None:
    text = sources.text(file, "extras")
    tree = None if text is None else _parse(sources, file, text := text.replace("\r", "\n"))
    if text is None or tree is None:
        return None
    before = sources.problems.count

    def complain(line: int, message: str) -> None:
        sources.problems.in_file(file, f"line {line}", message)

    *head, mixin = tree.body[ast.get_docstring(tree) is not None :] or [ast.Pass(lineno=1)]
    if not isinstance(mixin, ast.ClassDef) or mixin.bases or mixin.keywords:
        complain(mixin.lineno, "the file must end with one class that has no base class. Make it so.")
        return None
    for statement in head:
        if not isinstance(statement, ast.Import | ast.ImportFrom):
            complain(statement.lineno, "only imports may come before the one class. Move this into the class.")
    real_imports = [node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]
    for node in real_imports:
        for found in imports_of(node):
            if fault := _import_fault(found):
                complain(node.lineno, fault)
    lines = text.split("\n")
    start = min([mixin.lineno, *(node.lineno for node in mixin.decorator_list)])
    for number in sorted(set(range(start, len(lines) + 1)).difference(node.lineno for node in real_imports)):
        if re.match(r"\s*(import\s+\S+\s*$|from\s+\S+\s+import)", lines[number - 1]):
            complain(number, "transformers 4.46 takes this line for an import. Reword it.")
    imports = {found for node in real_imports if node in head for found in imports_of(node)}
    source = "\n".join(lines[start - 1 :]).rstrip()
    imports = {found for found in imports if found.module != "__future__"}
    overrides = any(getattr(node, "name", "") in _TEXT_METHODS for node in mixin.body)
    extras = Extras(mixin.name, source, imports, mixin.lineno, overrides)
    return extras if sources.problems.count == before else None


def _parse(sources: Sources, file: str, text: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text, feature_version=_OLDEST_PYTHON)
            compile(tree, file, "exec", dont_inherit=True)
            return tree
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        place = f"line {error.lineno}" if isinstance(error, SyntaxError) and error.lineno else ""
        sources.problems.in_file(file, place, f"not valid Python 3.9: {getattr(error, 'msg', error)}. Correct it.")
        return None


def _import_fault(found: Import) -> str | None:
    if not found.is_standard and found.module.partition(".")[0] not in LIBRARIES:
        return f"{found.module} may not be installed. Import only {', '.join(LIBRARIES)} or Python's own."
    if found.name == "*":
        return "a * import could hide the module's own names. Name what you import."
    if AVAILABLE.get(found.binds, found) != found and (found.name or found.alias):
        return f"the module has `{found.binds}` from {AVAILABLE[found.binds].module}. Import that one, or use `as`."
    return None
