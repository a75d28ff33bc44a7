"""A Python file as detaching needs it: its lines, and the statement or import behind each of its names."""

import ast
import warnings
from collections import defaultdict
from collections.abc import Callable
from importlib.util import decode_source
from typing import NamedTuple

from hubtok.inference.code.scopes import ImportStatement, bound_names, in_own_scope, name_bound_by


class Imported(NamedTuple):
    """`from module import name`; or, with no name, `import module`."""

    module: str
    name: str | None = None

    @property
    def package(self) -> str:
        return self.module.partition(".")[0]


class Module:
    """`file` is what a reader knows it by. `is_near` says whether a module is of the same repo, or of transformers."""

    def __init__(self, name: str, file: str, data: bytes, is_near: Callable[[str], bool]) -> None:
        self.name = name
        self.file = file
        text = decode_source(data)
        self.lines = text.split("\n")
        with warnings.catch_warnings(action="ignore"):
            self.tree = ast.parse(text, file)

        self.imports_on_loading = {node for node in in_own_scope(self.tree.body) if isinstance(node, ImportStatement)}
        self.near_imports: dict[str, list[Imported]] = defaultdict(list)
        """By the name that they bind, wherever in the file they stand. A later one is a fallback for an earlier one."""
        self.near_statements: set[ImportStatement] = set()
        self.far_imports: dict[str, Imported] = {}
        """Those of other packages that stand alone at the top level, and so can move to the top of another file."""
        self.star_imports: list[str] = []
        self.definitions: dict[str, list[ast.stmt]] = defaultdict(list)
        self._find_near_imports(is_near)
        self._find_definitions()

    @property
    def is_borrowed(self) -> bool:
        """Whether it is one of transformers' own."""
        return is_of_transformers(self.name)

    def binds(self, name: str) -> bool:
        return name in self.definitions or name in self.near_imports or name in self.far_imports

    def place_of(self, line: int) -> str:
        return f"{self.file}:{line}: {self.lines[line - 1].strip()}"

    def imports_in(self, statement: ImportStatement) -> list[tuple[str, Imported]]:
        """Each name that the statement binds, and to what."""
        if isinstance(statement, ast.ImportFrom):
            source = self._absolute(statement)
            return [(name_bound_by(alias), Imported(source, alias.name)) for alias in statement.names]
        return [
            (name_bound_by(alias), Imported(alias.name if alias.asname else name_bound_by(alias)))
            for alias in statement.names
        ]

    def _absolute(self, statement: ast.ImportFrom) -> str:
        if not statement.level:
            return statement.module or ""
        package = self.name.split(".")
        if self.file.endswith("__init__.py"):
            package.append("__init__")
        return ".".join(filter(None, [*package[: -statement.level], statement.module]))

    def _find_near_imports(self, is_near: Callable[[str], bool]) -> None:
        statements = [node for node in ast.walk(self.tree) if isinstance(node, ImportStatement)]
        for statement in sorted(statements, key=lambda node: node.lineno):
            is_relative = isinstance(statement, ast.ImportFrom) and statement.level > 0
            imports = self.imports_in(statement)
            near = [(name, imported) for name, imported in imports if is_relative or is_near(imported.module)]
            if len(near) == len(imports):
                self.near_statements.add(statement)
            for name, imported in near:
                if name == "*":
                    self.star_imports.append(imported.module)
                else:
                    self.near_imports[name].append(imported)

    def _find_definitions(self) -> None:
        movable = [statement for statement in self.tree.body if _can_move(statement)]
        for statement in self.tree.body:
            if statement not in movable and not is_script_part(statement):
                for name in bound_names([statement], self.near_statements):
                    self.definitions[name].append(statement)
        for statement in movable:
            assert isinstance(statement, ImportStatement)
            if statement in self.near_statements:
                continue
            for name, imported in self.imports_in(statement):
                if name == "*":
                    self.star_imports.append(imported.module)
                elif name in self.definitions:
                    self.definitions[name].insert(0, statement)
                else:
                    self.far_imports[name] = imported


def is_of_transformers(module_name: str) -> bool:
    return module_name.partition(".")[0] == "transformers"


def _can_move(statement: ast.stmt) -> bool:
    """`import os.path` stays where it is, since it binds another name than it imports."""
    if isinstance(statement, ast.Import):
        return all(alias.asname or "." not in alias.name for alias in statement.names)
    return isinstance(statement, ast.ImportFrom)


def is_script_part(statement: ast.stmt) -> bool:
    """Whether the statement does nothing when the module is imported."""
    if not isinstance(statement, ast.If) or statement.orelse:
        return False
    conditions = ("__name__ == '__main__'", "TYPE_CHECKING", "typing.TYPE_CHECKING")
    return ast.unparse(statement.test) in conditions
