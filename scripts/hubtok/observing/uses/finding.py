"""Follows the tokenizer through a repo's code, and notes what is done with it.

An expression is the tokenizer if it was loaded by AutoTokenizer, or assigned or passed from one that is. Failing
that, its name decides (`tokenizer`, `self.tokenizer`), unless the code shows that it holds something else.
"""

import ast
from collections import ChainMap, Counter
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from hubtok.observing.uses.recognising import Identity, is_named_like_tokenizer, last_name
from hubtok.observing.uses.sources import Place, Source
from hubtok.observing.uses.use import UNKNOWN, Action, Use

_FORWARDED_BY_PROCESSORS = ("decode", "batch_decode")
_TYPES_THAT_SAY_NOTHING = {"Any", "Optional", "Union", "Callable", "typing", "object"}
_Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


class _Holds(Enum):
    TOKENIZER = auto()
    MODULE = auto()
    OTHER = auto()
    ANYTHING = auto()


@dataclass(frozen=True)
class _Literal:
    value: Any


_Passed = set[tuple[str, int | str]]
"""The functions and classes that are given the tokenizer, each with the argument's position or keyword."""


def find_uses(sources: list[Source], identity: Identity) -> list[Use]:
    """The code is read again as long as the tokenizer is found to reach more functions."""
    sources = [source for source in sources if source.file not in identity.modules]
    definitions = (node for source in sources for node, _ in source.nodes())
    counts = Counter(node.name for node in definitions if isinstance(node, ast.FunctionDef | ast.ClassDef))
    passed: _Passed = set()
    while True:
        readers = [_Reader(source, identity, passed) for source in sources]
        reached = {(name, at) for reader in readers for name, at in reader.passes if counts[name] == 1}
        if reached <= passed:
            return [use for reader in readers for use in reader.uses]
        passed = passed | reached


class _Reader(ast.NodeVisitor):
    """Reads one file from top to bottom."""

    def __init__(self, source: Source, identity: Identity, passed: _Passed) -> None:
        self.uses: list[Use] = []
        self.passes: _Passed = set()
        self._file = source.file
        self._identity = identity
        self._passed = passed
        self._names: ChainMap[str, _Holds | _Literal] = ChainMap()
        self._fields: dict[str, _Holds | _Literal] = {}
        """What `self.NAME` holds, in the class that is being read."""
        self._class_name = ""
        for block in source.blocks:
            self._cell = block.cell
            for statement in block.statements:
                with suppress(RecursionError):  # An expression of a thousand terms is generated data.
                    self.visit(statement)

    # What an expression holds.

    def _holds(self, node: ast.expr) -> _Holds | _Literal:
        if isinstance(node, ast.Call):
            return self._result_of(node)
        if isinstance(node, ast.BoolOp | ast.IfExp):
            choices = node.values if isinstance(node, ast.BoolOp) else [node.body, node.orelse]
            return _Holds.TOKENIZER if any(map(self._is_tokenizer, choices)) else _Holds.ANYTHING
        if not isinstance(node, ast.Name | ast.Attribute):
            value = self._value(node)
            return _Holds.ANYTHING if value is UNKNOWN else _Literal(value)
        known = self._known(node)
        may_be_set_later = known in (_Holds.ANYTHING, _Literal(None))
        if may_be_set_later and is_named_like_tokenizer(last_name(node)):
            return _Holds.TOKENIZER
        return known

    def _known(self, node: ast.Name | ast.Attribute) -> _Holds | _Literal:
        if isinstance(node, ast.Name):
            return self._names.get(node.id, _Holds.ANYTHING)
        if last_name(node.value) == "self":
            return self._fields.get(node.attr, _Holds.ANYTHING)
        if self._holds(node.value) in (_Holds.MODULE, _Holds.TOKENIZER):
            return _Holds.OTHER
        return _Holds.ANYTHING

    def _result_of(self, call: ast.Call) -> _Holds | _Literal:
        function = call.func
        if (value := self._value(call)) is not UNKNOWN:
            return _Literal(value)
        if self._loads_tokenizer(call):
            return _Holds.TOKENIZER
        if last_name(function) in ("copy", "deepcopy") and call.args:
            return self._holds(call.args[0])
        is_constructor = last_name(function)[:1].isupper()
        if is_constructor or last_name(function) in ("from_pretrained", "from_file"):
            return _Holds.OTHER
        if isinstance(function, ast.Attribute) and self._holds(function.value) is _Holds.MODULE:
            return _Holds.OTHER
        return _Holds.ANYTHING

    def _loads_tokenizer(self, call: ast.Call) -> bool:
        function = call.func
        if not isinstance(function, ast.Attribute) or function.attr != "from_pretrained":
            return False
        repo = self._value(call.args[0]) if call.args else UNKNOWN
        keywords = {keyword.arg for keyword in call.keywords}
        return last_name(function.value) == "AutoTokenizer" and self._identity.is_this_repo(repo, keywords)

    def _is_tokenizer(self, node: ast.expr) -> bool:
        return self._holds(node) is _Holds.TOKENIZER

    def _value(self, node: ast.expr) -> Any:
        """A literal, or a name that was last set to one."""
        if isinstance(node, ast.Name):
            known = self._names.get(node.id)
            return known.value if isinstance(known, _Literal) else UNKNOWN
        try:
            value = ast.literal_eval(node)
            ast.literal_eval(repr(value))  # `...` and infinity cannot be sent to a tokenizer's process.
        except (ValueError, TypeError, SyntaxError):
            return UNKNOWN
        return value

    def _path(self, node: ast.expr) -> tuple[str, ...] | None:
        """The attributes that lead from the tokenizer to `node`; None if it does not start at the tokenizer."""
        if self._is_tokenizer(node):
            return ()
        if not isinstance(node, ast.Attribute):
            return None
        if node.attr in _FORWARDED_BY_PROCESSORS and last_name(node.value) == "processor":
            return (node.attr,)
        start = self._path(node.value)
        return None if start is None else (*start, node.attr)

    # Names.

    def _bind(self, target: ast.expr, holds: _Holds | _Literal) -> None:
        if isinstance(target, ast.Name):
            self._names[target.id] = holds
        elif isinstance(target, ast.Attribute) and last_name(target.value) == "self":
            was_tokenizer = self._fields.get(target.attr) is _Holds.TOKENIZER
            self._fields[target.attr] = _Holds.TOKENIZER if was_tokenizer else holds

    def visit_Name(self, node: ast.Name) -> None:
        if isinstance(node.ctx, ast.Store):
            self._bind(node, _Holds.ANYTHING)

    def visit_Assign(self, node: ast.Assign | ast.AnnAssign | ast.NamedExpr) -> None:
        if node.value is None:
            return
        self.visit(node.value)
        holds = self._holds(node.value)
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            if isinstance(target, ast.Attribute) and self._is_tokenizer(target.value):
                self._note("set", (target.attr,), target, (self._value(node.value),))
            else:
                self.visit(target)
                self._bind(target, holds)

    visit_AnnAssign = visit_NamedExpr = visit_Assign

    def visit_Import(self, node: ast.Import) -> None:
        for alias in node.names:
            self._names[alias.asname or alias.name.partition(".")[0]] = _Holds.MODULE

    def visit_ClassDef(self, node: ast.ClassDef) -> None:
        if node.name in self._identity.classes:
            return  # Inside a tokenizer, `self.tokenizer` is a part of it.
        outer = self._names, self._fields, self._class_name
        self._names, self._fields, self._class_name = self._names.new_child(), {}, node.name
        self.generic_visit(node)
        self._names, self._fields, self._class_name = outer

    def visit_FunctionDef(self, node: _Function) -> None:
        name = getattr(node, "name", "")
        if name == "__init__":
            name = self._class_name
        parameters = [*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs]
        parameters = [each for each in parameters if each.arg not in ("self", "cls")]
        outer = self._names
        self._names = outer.new_child()
        for position, parameter in enumerate(parameters):
            is_passed = not self._passed.isdisjoint([(name, position), (name, parameter.arg)])
            self._names[parameter.arg] = _Holds.TOKENIZER if is_passed else self._annotated(parameter.annotation)
        self.generic_visit(node)
        self._names = outer

    visit_AsyncFunctionDef = visit_Lambda = visit_FunctionDef

    def _annotated(self, annotation: ast.expr | None) -> _Holds:
        if annotation is None:
            return _Holds.ANYTHING
        names = set(map(last_name, ast.walk(annotation))) - {""}
        if isinstance(annotation, ast.Constant):
            names = {str(annotation.value).rpartition(".")[2]}
        if any(map(self._identity.is_tokenizer_class, names)):
            is_container = not names.isdisjoint(["list", "List", "dict", "Dict", "type", "Type", "Sequence"])
            return _Holds.OTHER if is_container else _Holds.TOKENIZER
        if names <= _TYPES_THAT_SAY_NOTHING or any("Tokenizer" in name for name in names - {"Tokenizer"}):
            return _Holds.ANYTHING
        return _Holds.OTHER

    # Uses.

    def visit_Attribute(self, node: ast.Attribute) -> None:
        path = self._path(node)
        if path:
            self._note("read", path, node)
            self._visit_start(node)
        else:
            self.generic_visit(node)

    def _visit_start(self, node: ast.expr) -> None:
        """A chain of attributes may start at a call, as in `AutoTokenizer.from_pretrained(...).encode`."""
        while isinstance(node, ast.Attribute):
            node = node.value
        self.visit(node)

    def visit_Call(self, node: ast.Call) -> None:
        path = self._path(node.func)
        if path is not None:
            self._note_call("call", path or ("__call__",), node)
            self._visit_start(node.func)
        else:
            self._note_other_call(node)
            self.visit(node.func)
        for argument in [*node.args, *node.keywords]:
            self.visit(argument)
        if isinstance(node.func, ast.Attribute) and self._value(node.func.value) is not UNKNOWN:
            self._forget_if_changed(node.func.value)

    def _forget_if_changed(self, node: ast.expr) -> None:
        """After `history.append(...)`, the list is no longer the literal that it started as."""
        if isinstance(self._value(node), list | dict | set):
            self._bind(node, _Holds.OTHER)

    def _note_other_call(self, node: ast.Call) -> None:
        function = last_name(node.func)
        if self._loads_tokenizer(node):
            self._note_call("load", ("from_pretrained",), node)
        given = [*enumerate(node.args), *((keyword.arg, keyword.value) for keyword in node.keywords)]
        self.passes.update((function, at) for at, value in given if at is not None and self._is_tokenizer(value))
        if len(node.args) < 2 or not self._is_tokenizer(node.args[0]):
            return
        name = self._value(node.args[1])
        if function in ("getattr", "hasattr") and isinstance(name, str) and name.isidentifier():
            self._note("read", (name,), node)
        elif function == "isinstance":
            classes = [last_name(each) for each in getattr(node.args[1], "elts", [node.args[1]])]
            if len(classes) == 1:
                self._note("isinstance", (classes[0],), node)

    def _note_call(self, action: Action, path: tuple[str, ...], node: ast.Call) -> None:
        arguments = []
        for argument in node.args:
            if isinstance(argument, ast.Starred):
                break
            arguments.append(self._value(argument))
        keywords = {keyword.arg: self._value(keyword.value) for keyword in node.keywords if keyword.arg}
        self._note(action, path, node.func, tuple(arguments), keywords)

    def _note(
        self,
        action: Action,
        path: tuple[str, ...],
        node: ast.expr,
        arguments: tuple[Any, ...] = (),
        keywords: dict[str, Any] | None = None,
    ) -> None:
        place = Place(self._file, node.end_lineno or node.lineno, self._cell)
        self.uses.append(Use(action, path, place, arguments, keywords or {}))
