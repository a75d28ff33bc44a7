"""Reads the file that `code.file` names. It is parsed, and never run.

Its lines go into the module as they are, but for a few edits. It gets hubtok's base class in place of transformers'.
An import that transformers must not insist on is put under `try`. Beside a family, it becomes a function's body.
"""

import ast
import io
import re
import tokenize
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from hubtok.rendering.imports import LIBRARIES, Import, imports_of
from hubtok.spec.code import Code
from hubtok.spec.problems import quoted
from hubtok.spec.sources import Sources

FAST_BASE = "_KeptBase"
_PYTHON_BASES = {"PreTrainedTokenizer", "PreTrainedTokenizerBase", "PythonBackend"}
_FAST_BASES = {"PreTrainedTokenizerFast", "TokenizersBackend"}
_PLAIN_BASES = {"object", "ABC"}
_INDENT = "    "
_MAX_BYTES = 32 << 20
_LOOKS_LIKE_IMPORT = re.compile(r"^(\s*)(import\s+\S+\s*$|from\s+\S+\s+import)")

ImportStatement = ast.Import | ast.ImportFrom


class Base(NamedTuple):
    """A class of the runtime that the kept class extends."""

    name: str
    section: str


_BASES = {
    "4.33": Base("_KeptLike433", "kept/like_4_33"),
    "4.46": Base("_KeptLike4", "kept/like_4"),
    "5": Base("_KeptLike5", "kept/like_5"),
}
_OWN_LOADER = Base("_KeptOwnLoader", "kept/own_loader")


class _Edit(NamedTuple):
    node: ast.stmt | ast.expr
    text: str


@dataclass
class KeptFile:
    name: str
    text: str
    tree: ast.Module
    classes: list[ast.ClassDef]
    """The kept class, and then those of the file that it extends."""
    foreign_bases: set[str]
    """The names of their other bases, as they were imported."""
    base: Base
    has_loader: bool

    @property
    def extends_fast_class(self) -> bool:
        return not self.foreign_bases.isdisjoint(_FAST_BASES)

    @property
    def sections(self) -> list[str]:
        """Those of the runtime that it extends."""
        return [self.base.section, *([_OWN_LOADER.section] if self.has_loader else [])]

    @property
    def complete_class(self) -> str:
        """The name of the kept class; or, if that lacks a base, of its subclass that has it."""
        return "_KeptOnBase" if self._lacking_bases else self.class_name

    @property
    def _lacking_bases(self) -> list[str]:
        extends_nothing = self.foreign_bases <= _PLAIN_BASES
        return [self.base.name] * extends_nothing + [_OWN_LOADER.name] * self.has_loader

    @property
    def class_name(self) -> str:
        return self.classes[0].name

    @cached_property
    def methods(self) -> dict[str, ast.FunctionDef]:
        """Those of the kept class, inherited ones too. A property is none."""
        members = [member for found in reversed(self.classes) for member in found.body]
        functions = [member for member in members if isinstance(member, ast.FunctionDef)]
        properties = {function.name for function in functions if _is_property(function)}
        return {function.name: function for function in functions if function.name not in properties}

    @property
    def parameters(self) -> list[str]:
        """Those of every constructor that the kept class has or inherits."""
        members = [member for found in self.classes for member in found.body]
        signatures = [each.args for each in members if isinstance(each, ast.FunctionDef) and each.name == "__init__"]
        return [name.arg for signature in signatures for name in [*signature.args[1:], *signature.kwonlyargs]]

    @cached_property
    def bound_names(self) -> dict[str, Import | int]:
        """Each name that the file defines at its top level, with the import or the line that does."""
        names: dict[str, Import | int] = {}
        for node in _in_scope(self.tree):
            if isinstance(node, ImportStatement):
                names |= {found.binds: found for found in imports_of(node)}
            elif isinstance(node, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
                names[node.name] = node.lineno
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                names[node.id] = node.lineno
        return names

    def at_top_level(self, generated_class: str) -> str:
        """The source for a module in which it is the tokenizer. There, its top-level imports are always needed."""
        edits = list(self._edits(needed=self.tree.body))
        if generated_class in self.bound_names:
            edits += self._edits_of_super(generated_class)
        return self._completed(_edited(self.text, edits))

    def in_function(self) -> str:
        """The source as the body of a function, which returns the class."""
        edits = [*self._edits(needed=[]), *self._edits_of_globals()]
        body = self._completed(_edited(self.text, edits))
        # `class A: X = X` looks for the second X among the globals, and not in the function around it.
        if shadowed := sorted(self._read_and_set_in_a_class()):
            body = f"global {', '.join(shadowed)}\n{body}"
        return _indented(f"{body}\n\nreturn {self.complete_class}")

    def must_be_global(self, name: str) -> bool:
        """Whether `in_function` cannot keep this name of the file to itself."""
        return "*" in self.bound_names or name in self._read_and_set_in_a_class()

    def _completed(self, source: str) -> str:
        if not self._lacking_bases:
            return source
        head = f"class {self.complete_class}({', '.join([self.class_name, *self._lacking_bases])}):"
        return f'{source}\n\n\n{head}\n{_INDENT}"""hubtok has added this, to give the class what it lacks."""'

    @property
    def _name_of_base(self) -> str:
        return FAST_BASE if self.extends_fast_class else self.base.name

    def _edits(self, needed: list[ast.stmt]) -> Iterator[_Edit]:
        under_try = {inner for node in ast.walk(self.tree) if isinstance(node, ast.Try) for inner in node.body}
        for node in ast.walk(self.tree):
            if isinstance(node, ImportStatement):
                is_optional = node not in needed and node not in under_try
                yield from self._edits_of_import(node, is_optional)
            elif isinstance(node, ast.Attribute) and self._is_base(node):
                yield _Edit(node, self._name_of_base)
            elif isinstance(node, ast.Attribute) and node.attr == "added_tokens_decoder":
                yield from self._edits_of_added_tokens(node)
            elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
                yield from self._edits_of_docstring(node)

    def _is_base(self, node: ast.Attribute) -> bool:
        bases = _FAST_BASES if self.extends_fast_class else _PYTHON_BASES
        return node.attr in bases and ast.unparse(node).startswith("transformers.")

    def _edits_of_import(self, node: ImportStatement, is_optional: bool) -> Iterator[_Edit]:
        imports = imports_of(node)
        bases = _FAST_BASES if self.extends_fast_class else _PYTHON_BASES
        new_line = "\n" + self._indent_of(node)
        if imports[0].module == "__future__":
            yield _Edit(node, f"# {ast.unparse(node)} is at the top of this file.")
        elif imports[0].package == "transformers" and any(found.name in bases for found in imports):
            lines = [f"{found.binds} = {self._name_of_base}" for found in imports if found.name in bases]
            if isinstance(node, ast.ImportFrom) and (others := [each for each in node.names if each.name not in bases]):
                lines.insert(0, ast.unparse(ast.ImportFrom(node.module, others, 0)))
            yield _Edit(node, (new_line if self._starts_its_line(node) else "; ").join(lines))
        elif is_optional and self._starts_its_line(node) and not all(map(_is_always_there, imports)):
            handler = "except ImportError:  # Under `try`, transformers does not ask for it at loading."
            yield _Edit(node, new_line.join(["try:", _INDENT + ast.unparse(node), handler, f"{_INDENT}raise"]))

    def _edits_of_added_tokens(self, node: ast.Attribute) -> Iterator[_Edit]:
        """Up to transformers 4.33 `added_tokens_decoder` held texts. Its users now expect AddedTokens in it."""
        if self._name_of_base == _BASES["4.33"].name and ast.unparse(node.value) == "self":
            yield _Edit(node, "self._kept_added_texts")

    def _edits_of_docstring(self, node: ast.Expr) -> Iterator[_Edit]:
        """transformers 4.46 looks for imports in the text of a module, docstrings included."""
        lines = (ast.get_source_segment(self.text, node) or "").split("\n") if node.lineno != node.end_lineno else []
        if any(map(_LOOKS_LIKE_IMPORT.match, lines)):
            yield _Edit(node, "\n".join(_LOOKS_LIKE_IMPORT.sub(r"\1>>> \2", line) for line in lines))

    def _edits_of_super(self, name: str) -> Iterator[_Edit]:
        """The generated class takes the name, so `super(Name, self)` would start from that."""
        for node in ast.walk(self.tree):
            match node:
                case ast.Call(ast.Name("super"), [ast.Name() as first, _]) if first.id == name:
                    yield _Edit(first, "__class__")

    def _edits_of_globals(self) -> Iterator[_Edit]:
        shared = self.bound_names.keys() - self._read_and_set_in_a_class()
        for node in ast.walk(self.tree):
            if isinstance(node, ast.Global):
                lines = [f"{'nonlocal' if name in shared else 'global'} {name}" for name in node.names]
                yield _Edit(node, "pass" if node in self.tree.body else "; ".join(lines))

    def _read_and_set_in_a_class(self) -> set[str]:
        names: set[str] = set()
        for found in ast.walk(self.tree):
            if isinstance(found, ast.ClassDef):
                uses = [node for node in _in_scope(found) if isinstance(node, ast.Name)]
                read = {node.id for node in uses if isinstance(node.ctx, ast.Load)}
                names |= read.intersection(node.id for node in uses if isinstance(node.ctx, ast.Store))
        return names.intersection(self.bound_names)

    @cached_property
    def _lines(self) -> list[str]:
        return self.text.split("\n")

    def _indent_of(self, node: ast.stmt) -> str:
        line = self._lines[node.lineno - 1]
        return line[: len(line) - len(line.lstrip())]

    def _starts_its_line(self, node: ast.stmt) -> bool:
        return len(self._indent_of(node)) == node.col_offset and ";" not in self._lines[node.lineno - 1]


def read_kept_file(sources: Sources, code: Code, *, is_the_tokenizer: bool) -> KeptFile | None:
    """None if something is wrong with the file. That is then in `sources.problems`."""
    name = str(code.file)
    text = sources.text(name, "code.file", _MAX_BYTES)
    if text is None:
        return None
    text = text.replace("\r", "\n")
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
            compile(tree, name, "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        place = f"line {error.lineno}" if isinstance(error, SyntaxError) and error.lineno else ""
        sources.problems.in_file(name, place, f"not valid Python: {getattr(error, 'msg', error)}. Correct it.")
        return None

    defined = {node.name: node for node in tree.body if isinstance(node, ast.ClassDef)}
    class_name = code.class_ or next(reversed(defined), "")
    if class_name not in defined:
        found = f"Its classes are {', '.join(defined)}." if defined else "Add one that extends PreTrainedTokenizer."
        sources.problems.at_key("code.class", f"{quoted(name)} has no such class at its top level. {found}")
        return None
    classes, foreign_bases = _ancestors(defined[class_name], defined, tree)
    kept = KeptFile(name, text, tree, classes, foreign_bases, _BASES[code.written_for], code.loader)
    faults = list(_import_faults(tree, allows_star=is_the_tokenizer))
    if kept.extends_fast_class and is_the_tokenizer:
        faults.append((classes[0].lineno, 'a fast class has no rule in Python. Use family = "stock" with `keep`.'))
    elif foreign_bases.isdisjoint(_PYTHON_BASES | _FAST_BASES) and not foreign_bases <= _PLAIN_BASES:
        fix = "If it extends another class of transformers, copy that class into this file."
        faults.append((classes[0].lineno, f"{class_name} must extend transformers' PreTrainedTokenizer. {fix}"))
    if code.loader and (kept.extends_fast_class or "from_pretrained" not in kept.methods):
        fix = "Remove code.loader."
        faults.append((classes[0].lineno, f"{class_name} is a fast class, or has no from_pretrained of its own. {fix}"))
    for line, message in faults:
        sources.problems.in_file(name, f"line {line}", message)
    return None if faults else kept


def _ancestors(
    kept: ast.ClassDef, defined: dict[str, ast.ClassDef], tree: ast.Module
) -> tuple[list[ast.ClassDef], set[str]]:
    """The class and the file's classes that it extends; and the names of its other bases, as they were imported."""
    statements = [node for node in _in_scope(tree) if isinstance(node, ImportStatement)]
    imported = {found.binds: found.name for statement in statements for found in imports_of(statement)}
    classes, foreign_bases = [kept], set()
    for found in classes:
        for base in map(ast.unparse, found.bases):
            if base in defined and defined[base] not in classes:
                classes.append(defined[base])
            else:
                foreign_bases.add(imported.get(base) or base.rpartition(".")[2])
    return classes, foreign_bases


def _import_faults(tree: ast.Module, allows_star: bool) -> Iterator[tuple[int, str]]:
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.level:
            yield node.lineno, "a tokenizer is one file, so it has no relative import. Copy that code into this file."
        elif isinstance(node, ast.ImportFrom) and node.names[0].name == "*" and not allows_star:
            yield node.lineno, "a * import cannot wait until the class is first used. Name what you import."


def _is_always_there(found: Import) -> bool:
    return found.is_standard or found.package in LIBRARIES


def _is_property(function: ast.FunctionDef) -> bool:
    return any(ast.unparse(each).endswith(("property", ".setter")) for each in function.decorator_list)


def _in_scope(scope: ast.Module | ast.ClassDef) -> Iterator[ast.AST]:
    """The nodes of a module or a class, without what is inside its functions, classes and comprehensions."""
    waiting: list[ast.AST] = list(reversed(scope.body))
    while waiting:
        node = waiting.pop()
        yield node
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.Lambda | ast.comprehension):
            waiting += reversed(list(ast.iter_child_nodes(node)))


def _edited(text: str, edits: list[_Edit]) -> str:
    """Columns of the syntax tree count bytes."""
    lines = text.encode().split(b"\n")
    for node, new in sorted(edits, key=lambda edit: (edit.node.lineno, edit.node.col_offset), reverse=True):
        first, last = node.lineno - 1, (node.end_lineno or node.lineno) - 1
        lines[first : last + 1] = [lines[first][: node.col_offset] + new.encode() + lines[last][node.end_col_offset :]]
    return _without_markers(b"\n".join(lines).decode().strip("\n"))


def _without_markers(source: str) -> str:
    """A comment like `# --- helpers ---` would look like the start of another part of the module."""
    in_strings = _lines_in_strings(source)
    lines = enumerate(source.split("\n"), 1)
    return "\n".join(line if number in in_strings else re.sub("^# --- ", "# -- ", line) for number, line in lines)


def _lines_in_strings(source: str) -> set[int]:
    """The lines that start inside a string. No other token has several lines."""
    tokens = tokenize.generate_tokens(io.StringIO(source).readline)
    return {line for token in tokens for line in range(token.start[0] + 1, token.end[0] + 1)}


def _indented(source: str) -> str:
    """The later lines of a string stay as they are, since they are its value."""
    in_strings = _lines_in_strings(source)
    lines = enumerate(source.split("\n"), 1)
    return "\n".join(line if number in in_strings or not line else _INDENT + line for number, line in lines)
