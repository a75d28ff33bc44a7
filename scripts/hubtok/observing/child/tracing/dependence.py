"""Which expressions of a tokenizer's code may depend on the text. The others are fixed by settings and arguments."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import Any

from .rewriting import Function

_CHANGING_METHODS = {"append", "appendleft", "add", "extend", "insert", "update", "setdefault", "write"}
_CHANGING_METHODS |= {"pop", "popleft", "popitem", "remove", "discard", "clear"}
_TYPE_TESTS = {"isinstance", "issubclass", "hasattr", "callable", "type"}
_UNSTEADY = {"random", "rng", "secrets", "time", "datetime", "uuid"}
_OPTION_KEY = re.compile(r"(?:\w+(?:\.(?:get|pop|setdefault)\(|\[))?'(\w+)'")
# Look-ups, conversions and transformers' own methods: the text does not decide the type of what these return.
_KEEPS_ITS_TYPE = re.compile(
    r"str|list|tuple|int|enumerate|zip|to_py_obj|super\(\)\.\w+|.*\.(get|pop|_?convert_\w+|_?tokenize)"
)
_ENTRIES_TO_JUDGE = 3  # The parameters of a function that has run less often may all have other values yet.

_Variable = tuple[Any, str]
"""A name with the outermost function that it is local to. For an attribute or a global, that is None."""


def ancestors(node: Any) -> Iterator[Any]:
    while hasattr(node, "parent"):
        node = node.parent
        yield node


def outermost_function(node: Any) -> Any:
    functions = [each for each in (node, *ancestors(node)) if isinstance(each, (ast.FunctionDef, ast.Lambda))]
    return functions[-1] if functions else None


def is_type_test(node: Any) -> bool:
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in _TYPE_TESTS


def _outside_type_tests(node: Any) -> Iterator[Any]:
    if not is_type_test(node):
        yield node
        for child in ast.iter_child_nodes(node):
            yield from _outside_type_tests(child)


class Dependence:
    """Follows the text from the parameters that were seen to vary, through every assignment that may have run."""

    def __init__(self, functions: list[Function]) -> None:
        self._locals: dict[Any, set[str]] = {}
        self._dependent: set[_Variable] = set()
        self._made_from_text: set[_Variable] = set()
        self._varied_options = {
            (outermost_function(each.node), each.options): each.varied_options for each in functions
        }
        entered = [function for function in functions if function.entries]
        for function in entered:
            names = function.varied if function.entries >= _ENTRIES_TO_JUDGE else set(function.parameters)
            self._dependent.update((outermost_function(function.node), name) for name in names - {"self", "cls"})
        assignments = [each for function in entered for node in ast.walk(function.node) for each in _assignments(node)]
        count = -1
        while count != len(self._dependent) + len(self._made_from_text):
            count = len(self._dependent) + len(self._made_from_text)
            for target, value in assignments:
                if self._is_state(target, value) or self.depends(value) or self._is_conditional(target):
                    self._dependent.update(self._changed_by(target))
                if isinstance(target, ast.Name) and self._is_made_from_text(value):
                    self._made_from_text.add(self._variable(target))

    def depends(self, expression: Any) -> bool:
        if self.tests_what_was_parsed(expression):
            return True
        for node in _outside_type_tests(expression):
            if isinstance(node, (ast.Name, ast.Attribute)):
                variable = self._variable(node)
                if variable in self._dependent or variable[1].strip("._") in _UNSTEADY or _is_lambdas(node):
                    return True
                if self._reads_varied_option(node, variable):
                    return True
        return False

    def tests_what_was_parsed(self, expression: Any) -> bool:
        """Whether it tests the type of what a function made of the text, as `json.loads` may make a dict or a list."""
        tests: list[Any] = list(filter(is_type_test, ast.walk(expression)))
        return any(self._is_made_from_text(subject) for test in tests for subject in test.args[:1])

    def _is_made_from_text(self, value: Any) -> bool:
        if isinstance(value, ast.Name):
            return self._variable(value) in self._made_from_text
        if not isinstance(value, ast.Call) or _KEEPS_ITS_TYPE.fullmatch(ast.unparse(value.func)):
            return False
        return any(map(self.depends, value.args))

    def _reads_varied_option(self, node: Any, variable: _Variable) -> bool:
        """`kwargs.get("strand")` does not depend on the text, although `kwargs` may hold a second text too."""
        varied = self._varied_options.get(variable)
        if not varied:
            return False
        use = next(each for each in ancestors(node) if not isinstance(each, ast.Attribute))
        key = _OPTION_KEY.match(ast.unparse(use))
        return key is None or key[1] in varied

    def reads_state(self, function: Any) -> bool:
        """Whether it uses anything that outlives a call and may depend on the texts so far."""
        variables = [self._variable(each) for each in ast.walk(function) if isinstance(each, (ast.Name, ast.Attribute))]
        shared = [variable for variable in variables if variable[0] is None]
        return any(variable in self._dependent or variable[1].strip("._") in _UNSTEADY for variable in shared)

    def _is_state(self, target: Any, value: Any) -> bool:
        """Whether it is a counter or a log that outlives the call, and so depends on the texts that came before."""
        is_step = isinstance(value, ast.AugAssign) or value is getattr(getattr(target, "parent", None), "parent", None)
        return is_step and any(scope is None for scope, _ in self._changed_by(target))

    def _is_conditional(self, node: Any) -> bool:
        for ancestor in ancestors(node):
            if isinstance(ancestor, (ast.If, ast.While)) and self.depends(ancestor.test):
                return True
            if isinstance(ancestor, ast.For) and self.depends(ancestor.iter):
                return True
            if isinstance(ancestor, ast.ExceptHandler):
                return True
        return False

    def _changed_by(self, target: Any) -> list[_Variable]:
        if isinstance(target, (ast.Tuple, ast.List)):
            return [variable for element in target.elts for variable in self._changed_by(element)]
        if isinstance(target, (ast.Subscript, ast.Starred)):
            return self._changed_by(target.value)
        if isinstance(target, (ast.Name, ast.Attribute)):
            return [self._variable(target)]
        return []

    def _variable(self, node: ast.Name | ast.Attribute) -> _Variable:
        if isinstance(node, ast.Attribute):
            return None, f".{node.attr}"
        function = outermost_function(node)
        if function not in self._locals:
            self._locals[function] = _local_names(function)
        if node.id in self._locals[function]:
            return function, node.id
        return None, node.id


def _local_names(function: Any) -> set[str]:
    nodes = list(ast.walk(function))
    names = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    names.update(node.arg for node in nodes if isinstance(node, ast.arg))
    return names.difference(*(node.names for node in nodes if isinstance(node, ast.Global)))


def _is_lambdas(node: Any) -> bool:
    """Whether it is a parameter of a lambda. Those are not watched, so any may hold text."""
    lambdas = [each for each in ancestors(node) if isinstance(each, ast.Lambda)]
    names = {parameter.arg for each in lambdas for parameter in each.args.args}
    return isinstance(node, ast.Name) and node.id in names


def _assignments(node: Any) -> list[tuple[Any, Any]]:
    """What the node changes, each with the code that gives the new value."""
    if isinstance(node, ast.Assign):
        return [(target, node.value) for target in node.targets]
    if isinstance(node, ast.AugAssign):
        return [(node.target, node)]
    if isinstance(node, (ast.AnnAssign, ast.NamedExpr)) and node.value:
        return [(node.target, node.value)]
    if isinstance(node, (ast.For, ast.comprehension)):
        return [(node.target, node.iter)]
    if isinstance(node, ast.withitem) and node.optional_vars:
        return [(node.optional_vars, node.context_expr)]
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr in _CHANGING_METHODS:
        return [(node.func.value, node)]
    return []
