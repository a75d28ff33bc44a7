"""Which names of its module a piece of code binds, and which it refers to."""

import ast
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

Function = ast.FunctionDef | ast.AsyncFunctionDef
Definition = Function | ast.ClassDef
ImportStatement = ast.Import | ast.ImportFrom
_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


class Reference(NamedTuple):
    """A global name, with the attributes that follow it. For `os.path.join`, `nodes` end at each of the three."""

    names: tuple[str, ...]
    nodes: tuple[ast.expr, ...]
    is_annotation: bool


def in_own_scope(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """The nodes and all that is in them, but for the insides of functions, classes and comprehensions."""
    for node in nodes:
        yield node
        if not isinstance(node, Definition | ast.Lambda | _Comprehension):
            yield from in_own_scope(ast.iter_child_nodes(node))


def name_bound_by(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def bound_names(statements: Iterable[ast.AST], ignored: Container[ast.AST] = ()) -> set[str]:
    """The names that the statements assign, define or import. Imports that are in `ignored` do not count."""
    names = set()
    for node in in_own_scope(statements):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, Definition | ast.ExceptHandler | ast.MatchAs | ast.MatchStar) and node.name:
            names.add(node.name)
        elif isinstance(node, ImportStatement) and node not in ignored:
            names.update(map(name_bound_by, node.names))
    return names


def references(node: ast.AST, ignored: Container[ast.AST] = ()) -> list[Reference]:
    """The global names in a top-level statement, in the order of the source. Nodes in `ignored` are passed over."""
    finder = _ReferenceFinder(ignored)
    finder.visit(node)
    return finder.found


class _ReferenceFinder(ast.NodeVisitor):
    def __init__(self, ignored: Container[ast.AST]) -> None:
        self.found: list[Reference] = []
        self._ignored = ignored
        self._locals: frozenset[str] = frozenset()
        self._in_class_body = False
        self._in_annotation = False

    def visit(self, node: ast.AST) -> None:
        if node in self._ignored:
            return
        if isinstance(node, ast.Name | ast.Attribute):
            self._visit_dotted_name(node)
        elif isinstance(node, Function | ast.Lambda):
            self._visit_function(node)
        elif isinstance(node, ast.ClassDef):
            self._visit_all([*node.decorator_list, *node.bases, *node.keywords])
            self._visit_scope(node.body, self._locals, is_class=True)
        elif isinstance(node, _Comprehension):
            targets = bound_names(generator.target for generator in node.generators)
            self.visit(node.generators[0].iter)
            self._visit_scope(ast.iter_child_nodes(node), self._locals | targets)
        elif isinstance(node, ast.AnnAssign):
            self._visit_annotation(node.annotation)
            self._visit_all([node.target, node.value])
        else:
            self.generic_visit(node)

    def _visit_all(self, nodes: Iterable[ast.AST | None]) -> None:
        for node in filter(None, nodes):
            self.visit(node)

    def _visit_dotted_name(self, node: ast.expr) -> None:
        attributes: list[ast.Attribute] = []
        while isinstance(node, ast.Attribute):
            attributes.insert(0, node)
            node = node.value
        if not isinstance(node, ast.Name):
            self.visit(node)
            return
        is_class_attribute = self._in_class_body and not isinstance(node.ctx, ast.Load)
        if node.id not in self._locals and not is_class_attribute:
            names = (node.id, *(attribute.attr for attribute in attributes))
            self.found.append(Reference(names, (node, *attributes), self._in_annotation))

    def _visit_function(self, node: Function | ast.Lambda) -> None:
        signature = node.args
        parameters = [*signature.posonlyargs, *signature.args, *signature.kwonlyargs]
        parameters += filter(None, (signature.vararg, signature.kwarg))
        self._visit_all([*signature.defaults, *signature.kw_defaults])
        body: list[ast.AST]
        if isinstance(node, ast.Lambda):
            body = [node.body]
        else:
            body = list(node.body)
            self._visit_all(node.decorator_list)
            for annotation in [node.returns, *(parameter.annotation for parameter in parameters)]:
                self._visit_annotation(annotation)
        own_names = bound_names(body, self._ignored) | {parameter.arg for parameter in parameters}
        declared_global = {name for each in in_own_scope(body) if isinstance(each, ast.Global) for name in each.names}
        self._visit_scope(body, (self._locals | own_names) - declared_global)

    def _visit_scope(self, nodes: Iterable[ast.AST], local_names: frozenset[str], *, is_class: bool = False) -> None:
        outer = self._locals, self._in_class_body
        self._locals, self._in_class_body = local_names, is_class
        self._visit_all(nodes)
        self._locals, self._in_class_body = outer

    def _visit_annotation(self, annotation: ast.expr | None) -> None:
        self._in_annotation = True
        self._visit_all([annotation])
        self._in_annotation = False
