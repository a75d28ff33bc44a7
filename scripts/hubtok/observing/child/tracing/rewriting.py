"""Rewrites a module so that its functions report their tests, and notes each place that does."""

from __future__ import annotations

import ast
import re
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

RECORDER = "__recorder__"

# What a site is, and its two outcomes.
TEST = "test"  # It is true or false.
BLOCK = "block"  # A loop, a handler or a case is entered or not.
ATTEMPT = "attempt"  # The body of a `try` raises or not.
REPLACEMENT = "replacement"  # It changes its text or not.
SEARCH = "search"  # It finds something or not.
REMAINDER = "remainder"  # It is 0 or not.
QUOTIENT = "quotient"  # The same.

_DIVISIONS: dict[type, str] = {ast.Mod: REMAINDER, ast.FloorDiv: QUOTIENT}
_REPLACING = {"replace", "sub", "subn", "translate", "removeprefix", "removesuffix"}
_SEARCHING = {"startswith", "endswith", "find", "rfind", "index", "count", "get", "split", "rsplit", "partition"}
_SEARCHING |= {"rpartition", "strip", "lstrip", "rstrip", "match", "search", "fullmatch", "findall", "finditer"}
_CALLED_WITH_TEXT = {"__call__", "__init__", "__getitem__", "__contains__", "__missing__", "__iter__", "__next__"}
_PREDICATE = re.compile(r"all|any|bool|.*\.(is[a-z]+|startswith|endswith)", re.DOTALL)


@dataclass
class Site:
    """`node` is in the module as it was written."""

    kind: str
    node: Any
    file: str
    source: str
    outcomes: set[bool] = field(default_factory=set)
    """What has happened there so far."""
    is_settled: bool = False
    """Whether each outcome has been seen for enough inputs."""
    kinds: set[str] = field(default_factory=set)
    """What the calls that got there are about: "ids", "decode" and so on."""
    varies: bool = False
    """Whether it was seen to look at other values for other inputs of one call."""
    can_find: bool = False
    """Whether it has looked for something in a table that was not empty."""
    sees_only_encodings: bool = True
    """Whether the right side of its comparison has always been what a call returns: a mapping with input_ids."""
    compared_integers: set[tuple[int, int]] | None = field(default_factory=set)
    """Each left and right side that its comparison has had; None once either was no integer."""
    waits_for_a_missing_byte: bool = False
    """Whether it had its missing outcome once a byte was taken out of a table that has them all."""
    seeks_word: bool = False
    """Whether it has looked for more than a single character."""
    tests_length: bool = False
    """Whether it is the truth of a string or a list."""

    @property
    def missing(self) -> bool | None:
        """The outcome that it has not had, if it has had the other."""
        if len(self.outcomes) != 1:
            return None
        if self.kind != TEST and True in self.outcomes:
            return None
        return False in self.outcomes


@dataclass
class Function:
    node: Any
    parameters: list[str]
    varied: set[str] = field(default_factory=set)
    """The parameters that have had several values in one kind of call, and so depend on the call's input."""
    varied_options: set[str] = field(default_factory=set)
    """The same, of the keys of its **kwargs."""
    entries: int = 0

    @property
    def options(self) -> str | None:
        return self.node.args.kwarg.arg if self.node.args.kwarg else None


class Rewriter(ast.NodeTransformer):
    """Adds to `sites` and `functions`. The rewritten code names them to the recorder by their place in those lists."""

    def __init__(self, sites: list[Site], functions: list[Function], file: str, source: str) -> None:
        self._sites = sites
        self._functions = functions
        self._file = file
        self._source = source
        self._depth = 0
        self._as_written: dict[ast.AST, ast.AST] = {}

    def rewritten(self) -> ast.Module:
        written = ast.parse(self._source)
        module = deepcopy(written)
        self._as_written = dict(zip(ast.walk(module), ast.walk(written)))
        for parent in ast.walk(written):
            for child in ast.iter_child_nodes(parent):
                if not isinstance(child, (ast.expr_context, ast.operator, ast.boolop, ast.cmpop, ast.unaryop)):
                    child.parent = parent  # type: ignore[attr-defined]
        return ast.fix_missing_locations(self.visit(module))

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        if node.name.startswith("__") and node.name.endswith("__") and node.name not in _CALLED_WITH_TEXT:
            return node
        self._depth += 1
        node.body = self._statements(node.body)
        self._depth -= 1
        parameters = [each.arg for each in ast.iter_child_nodes(node.args) if isinstance(each, ast.arg)]
        self._functions.append(Function(self._as_written[node], parameters))
        values = [ast.Name(name, ast.Load()) for name in parameters]
        start = 0 if ast.get_docstring(node) is None else 1
        node.body.insert(start, ast.Expr(_report("enter", len(self._functions) - 1, node, *values)))
        return node

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        self._depth += 1
        node.body = self.visit(node.body)
        self._depth -= 1
        return node

    def visit_If(self, node: Any) -> ast.AST:
        test, node.test = node.test, ast.Constant(True)
        self.generic_visit(node)
        node.test = self._test(test)
        return node

    visit_While = visit_IfExp = visit_If

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        node.test = self._test(node.test)
        return node

    def visit_comprehension(self, node: ast.comprehension) -> ast.AST:
        node.iter = self.visit(node.iter)
        node.ifs = [self._test(test) for test in node.ifs]
        return node

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.AST:
        """Outside a test, the last operand is only a value."""
        *tests, last = node.values
        node.values = [*map(self._test, tests), self.visit(last)]
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        if not self._depth:
            return node
        number = self._new_site(TEST, node)
        node.left = _report("left", number, node, node.left)
        node.comparators = [_report("right", number, node, operand) for operand in node.comparators]
        return _report("outcome", number, node, node)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        return self._test(node) if isinstance(node.op, ast.Not) else self.generic_visit(node)

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        """Code can do without `if`: `(a == b) * (c == d)` is a test too."""
        written = self._as_written[node]
        self.generic_visit(node)
        if not self._depth:
            return node
        if kind := _DIVISIONS.get(type(node.op)):
            return _report(kind, self._new_site(kind, node), node, node.left, node.right)
        return self._as_test(node, node) if _is_truth_value(written) else node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        written = self._as_written[node]
        self.generic_visit(node)
        if not self._depth:
            return node
        name = node.func.attr if isinstance(node.func, ast.Attribute) else ""
        call = node
        if name in _REPLACING | _SEARCHING:
            method, kind = ("replace", REPLACEMENT) if name in _REPLACING else ("search", SEARCH)
            call = _report(method, self._new_site(kind, node), node, node.func, *node.args)
            call.keywords = node.keywords
        return self._as_test(node, call) if _is_truth_value(written) else call

    def visit_For(self, node: ast.For) -> Any:
        return self._with_blocks(node, [node])

    def visit_Try(self, node: ast.Try) -> Any:
        statements = self._with_blocks(node, node.handlers)
        self._watch_attempt(node)
        return statements

    def visit_With(self, node: ast.With) -> ast.AST:
        self.generic_visit(node)
        self._watch_attempt(node)
        return node

    def _watch_attempt(self, node: Any) -> None:
        if self._depth and swallows_errors(self._as_written[node]):
            watcher = ast.withitem(_report("attempt", self._new_site(ATTEMPT, node), node))
            node.body = [ast.With([watcher], node.body)]

    def visit_Match(self, node: Any) -> Any:
        return self._with_blocks(node, node.cases)

    def _with_blocks(self, node: Any, blocks: list[Any]) -> Any:
        """Reports that each block could be entered before the statement, and that it is at its start."""
        self.generic_visit(node)
        if not self._depth:
            return node
        before = []
        for block in blocks:
            number = self._new_site(BLOCK, block)
            before.append(ast.Expr(_report("outcome", number, node, ast.Constant(False))))
            block.body.insert(0, ast.Expr(_report("outcome", number, node, ast.Constant(True))))
        return [*before, node]

    def _statements(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        holder = ast.Module(statements, [])
        self.generic_visit(holder)
        return holder.body

    def _test(self, node: ast.expr) -> ast.expr:
        """Each part of `a and not b` is a site of its own, since each may be a rule of its own."""
        if isinstance(node, ast.BoolOp):
            node.values = [self._test(value) for value in node.values]
            return node
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            node.operand = self._test(node.operand)
            return node
        if not self._depth or isinstance(node, ast.Constant) or _is_truth_value(self._as_written[node]):
            return self.visit(node)
        return self._as_test(node, self.visit(node))

    def _as_test(self, node: ast.expr, rewritten: ast.expr) -> ast.expr:
        self._as_written[node].is_test = True  # type: ignore[attr-defined]
        return _report("outcome", self._new_site(TEST, node), node, rewritten)

    def _new_site(self, kind: str, node: ast.AST) -> int:
        self._sites.append(Site(kind, self._as_written[node], self._file, self._source))
        return len(self._sites) - 1


def swallows_errors(node: ast.AST) -> bool:
    if isinstance(node, ast.With):
        return any("suppress(" in ast.unparse(item) for item in node.items)
    return isinstance(node, ast.Try) and any(not isinstance(each.body[-1], ast.Raise) for each in node.handlers)


def _is_truth_value(node: ast.AST) -> bool:
    if isinstance(node, ast.BinOp) and isinstance(node.op, (ast.BitAnd, ast.Mult)):
        return _is_truth_value(node.left) and _is_truth_value(node.right)
    if isinstance(node, ast.Call):
        return bool(_PREDICATE.fullmatch(ast.unparse(node.func)))
    return isinstance(node, ast.Compare)


def _report(method: str, number: int, place: ast.AST, *arguments: ast.expr) -> ast.Call:
    function = ast.Attribute(ast.Name(RECORDER, ast.Load()), method, ast.Load())
    return ast.copy_location(ast.Call(function, [ast.Constant(number), *arguments], []), place)
