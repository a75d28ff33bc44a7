"""Which statements are kept: the tokenizer's class without its plumbing, and all that this reaches."""

import ast
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from hubtok.inference.code.library import Defined, Library, Symbol, Unresolved
from hubtok.inference.code.modules import Imported, Module, is_script_part
from hubtok.inference.code.scopes import (
    Definition,
    Function,
    ImportStatement,
    Reference,
    bound_names,
    in_own_scope,
    references,
)

PLUMBING = frozenset(
    """from_pretrained _from_pretrained save_pretrained _save_pretrained save_vocabulary push_to_hub
    register_for_auto_class _auto_class __getstate__ __setstate__ __reduce__ __reduce_ex__ __deepcopy__
    vocab_files_names pretrained_vocab_files_map pretrained_init_configuration max_model_input_sizes
    slow_tokenizer_class can_save_slow_tokenizer""".split()  # noqa: SIM905
)
"""The members that load, save and copy a tokenizer. The generated class has its own."""
LOADING = frozenset(["from_pretrained", "vocab_files_names"])

_DECORATORS_OF_DOCS = ("add_end_docstrings", "add_start_docstrings", "requires")
_TYPING_SINCE_3_10 = ("Self", "TypeAlias", "TypeGuard", "ParamSpec", "Concatenate", "Never", "LiteralString", "Unpack")


class Use(NamedTuple):
    """The expression `node` means `symbol`."""

    node: ast.expr
    symbol: Symbol


@dataclass
class Selection:
    """`classes` are the tokenizer's class and its bases, whose members are kept one by one."""

    library: Library
    classes: list[Defined]
    called_by_base: Collection[str]
    """Private members that are kept although no kept line mentions them."""
    dropped: Collection[str]
    plumbing: Collection[str]

    statements: dict[Module, set[ast.stmt]] = field(default_factory=lambda: defaultdict(set))
    left_out: set[ast.AST] = field(default_factory=set)
    """Members, decorators and imports inside the kept statements."""
    symbols: dict[Symbol, str] = field(default_factory=dict)
    """With the name that each was first met under."""
    uses: dict[Module, list[Use]] = field(default_factory=lambda: defaultdict(list))
    obstacles: list[str] = field(default_factory=list)
    _waiting_members: list[tuple[Module, ast.stmt]] = field(default_factory=list)
    _attributes: set[str] = field(default_factory=set)
    _own_attributes: set[str] = field(default_factory=set)
    _annotations: list[tuple[Module, Reference]] = field(default_factory=list)

    def complete(self) -> None:
        self._need(self.classes[0], self.classes[0].name)
        while self._take_wanted_members() or self._take_effects() or self._take_functions_found_by_name():
            pass
        for module, reference in self._annotations:
            self._take_if_harmless(module, reference)

    def kept_nodes(self, module: Module) -> Iterator[ast.AST]:
        waiting: list[ast.AST] = list(self.statements[module])
        while waiting:
            node = waiting.pop()
            if node not in self.left_out:
                yield node
                waiting += ast.iter_child_nodes(node)

    def _need(self, symbol: Symbol, name: str) -> None:
        if symbol in self.symbols:
            return
        self.symbols[symbol] = name
        if isinstance(symbol, Defined):
            for statement in symbol.module.definitions.get(symbol.name, ()):
                self._take_statement(symbol.module, statement)

    def _take_statement(self, module: Module, statement: ast.stmt) -> None:
        if statement in self.statements[module]:
            return
        self.statements[module].add(statement)
        imports = [node for node in ast.walk(statement) if isinstance(node, ImportStatement)]
        near_imports = module.near_statements.intersection(imports)
        self.left_out.update(each for each in near_imports if not self.library.can_stay(module, each))
        self.left_out.update(_docs_of_transformers(module, statement))
        if isinstance(statement, ast.ClassDef) and Defined(module, statement.name) in self.classes:
            members = [member for member in statement.body if bound_names([member], module.near_statements)]
            self.left_out.update(members)
            self._waiting_members += [(module, member) for member in members]
        self._follow(module, statement)

    def _follow(self, module: Module, node: ast.stmt) -> None:
        self._note_attributes(node)
        # A member is read as if it stood alone in its class, where its own name is not the module's.
        is_member = node not in module.tree.body
        whole = ast.ClassDef("", [], [], [node], []) if is_member else node  # type: ignore[call-arg, unused-ignore]
        for reference in references(whole, self.left_out):
            if reference.is_annotation:
                self._annotations.append((module, reference))
                continue
            try:
                self._use(module, reference, self.library.resolve(module, reference))
            except Unresolved as error:
                self.obstacles.append(f"{module.place_of(reference.nodes[0].lineno)}: {error}")

    def _use(self, module: Module, reference: Reference, resolved: tuple[Symbol, int] | None) -> None:
        if resolved is not None:
            symbol, length = resolved
            self.uses[module].append(Use(reference.nodes[length - 1], symbol))
            self._need(symbol, reference.names[length - 1])

    def _take_if_harmless(self, module: Module, reference: Reference) -> None:
        """An annotation is never evaluated, so it is no reason to need a package, or more code."""
        try:
            resolved = self.library.resolve(module, reference)
        except Unresolved:
            return
        if resolved is not None and (resolved[0] in self.symbols or _is_always_there(resolved[0])):
            self._use(module, reference, resolved)

    def _note_attributes(self, root: ast.AST) -> None:
        if root in self.left_out:
            return
        if isinstance(root, ast.Attribute):
            self._attributes.add(root.attr)
            if ast.unparse(root.value) in ("self", "cls", "super()", *(each.name for each in self.classes)):
                self._own_attributes.add(root.attr)
        elif isinstance(root, ast.Name):
            self._attributes.add(root.id)
        elif isinstance(root, ast.Constant) and isinstance(root.value, str):
            self._attributes.add(root.value)
        for node in ast.iter_child_nodes(root):
            self._note_attributes(node)

    def _take_wanted_members(self) -> bool:
        wanted = [each for each in self._waiting_members if any(map(self._is_wanted, bound_names([each[1]])))]
        for module, member in wanted:
            self._waiting_members.remove((module, member))
            self.left_out.remove(member)
            self._follow(module, member)
        return bool(wanted)

    def _is_wanted(self, name: str) -> bool:
        if name in self.plumbing or name in self.dropped:
            return name in self._own_attributes
        is_private = name.startswith("_") and not name.endswith("__")
        is_looked_up_by_prefix = any(name.startswith(prefix) for prefix in self._prefixes())
        return not is_private or name in self.called_by_base or name in self._attributes or is_looked_up_by_prefix

    def _prefixes(self) -> list[str]:
        """As in getattr(self, "_parse_" + kind)."""
        if "getattr" not in self._attributes:
            return []
        return [text for text in self._attributes if len(text) > 2 and text[0] == text[-1] == "_" and text[1] != "_"]

    def _take_functions_found_by_name(self) -> bool:
        """After globals()[name], any function of the repo's files may be the one that is meant."""
        if self._attributes.isdisjoint(("globals", "__globals__")):
            return False
        functions = [
            Defined(module, statement.name)
            for module in self.statements
            for statement in module.tree.body
            if isinstance(statement, Function) and not module.is_borrowed
        ]
        missing = [function for function in functions if function not in self.symbols]
        for function in missing:
            self._need(function, function.name)
        return bool(missing)

    def _take_effects(self) -> bool:
        """Statements that define nothing needed, but change something that is, as one that fills a table does."""
        found = [
            (module, statement)
            for module, kept in self.statements.items()
            for statement in module.tree.body
            if statement not in kept and self._has_needed_effect(module, statement)
        ]
        for module, statement in found:
            self._take_statement(module, statement)
        return bool(found)

    def _has_needed_effect(self, module: Module, statement: ast.stmt) -> bool:
        if isinstance(statement, Definition) or is_script_part(statement):
            return False
        for reference, is_by_call in _changed_names([statement]):
            symbol = self._symbol_of(module, reference)
            if is_by_call and symbol in self.classes:
                continue  # Such as AutoTokenizer.register(Config, Tokenizer).
            if module.is_borrowed and not isinstance(symbol, Defined):
                continue
            if symbol in self.symbols or self._changes_needed_names(symbol):
                return True
        return False

    def _changes_needed_names(self, function: Symbol | None) -> bool:
        if not isinstance(function, Defined):
            return False
        bodies = [each.body for each in function.module.definitions[function.name] if isinstance(each, Function)]
        statements = [statement for body in bodies for statement in body]
        if any(isinstance(node, ast.Global) for node in in_own_scope(statements)):
            return True
        changed = {self._symbol_of(function.module, reference) for reference, _ in _changed_names(statements)}
        return any(symbol in self.symbols and symbol not in self.classes for symbol in changed)

    def _symbol_of(self, module: Module, reference: Reference) -> Symbol | None:
        try:
            resolved = self.library.resolve(module, reference)
        except Unresolved:
            return None
        return None if resolved is None else resolved[0]


def _changed_names(statements: list[ast.stmt]) -> Iterator[tuple[Reference, bool]]:
    """The names whose objects the statements may change, and whether that is by a call."""
    for node in in_own_scope(statements):
        changed: list[ast.expr] = []
        if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            changed = [node]
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            changed = [] if ast.unparse(node.value.func) == "print" else [node.value.func, *node.value.args]
        for target in changed:
            if isinstance(target, ast.Name | ast.Attribute | ast.Subscript):
                yield from ((reference, isinstance(node, ast.Expr)) for reference in references(target)[:1])


def _docs_of_transformers(module: Module, statement: ast.stmt) -> Iterator[ast.AST]:
    """The docstrings of borrowed code, which are half its lines, and the decorators that would add pages to them."""
    for node in ast.walk(statement):
        if not isinstance(node, Definition):
            continue
        if module.is_borrowed and ast.get_docstring(node) is not None:
            yield node.body[0]
        for decorator in node.decorator_list:
            name = ast.unparse(decorator.func) if isinstance(decorator, ast.Call) else ""
            if name in _DECORATORS_OF_DOCS and name in module.near_imports:
                yield decorator


def _is_always_there(symbol: Symbol) -> bool:
    if not isinstance(symbol, Imported) or symbol.name in _TYPING_SINCE_3_10:
        return False
    is_a_base = (symbol.name or "").startswith("PreTrainedTokenizer")
    return symbol.package in sys.stdlib_module_names or (symbol.package == "transformers" and not is_a_base)
