"""Writes the selected statements as one file. Their lines stay as they are, but for a name that two files both use."""

import ast
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import count, takewhile

from hubtok.inference.code.library import Defined, Symbol
from hubtok.inference.code.modules import Imported, Module
from hubtok.inference.code.scopes import Definition, ImportStatement, bound_names, in_own_scope
from hubtok.inference.code.selecting import Selection

_WIDTH = 120
_ABOUT_THE_FILE_ITSELF = re.compile(r"#!|#.*coding[:=]")


def kept_source(selection: Selection, version: str) -> str:
    """`version` is that of the transformers from which lines are borrowed."""
    names = _final_names(selection)
    main = selection.classes[0].module
    modules = _in_order_of_need(selection, main)
    top = [_title(main, version)] if main.is_borrowed else []
    parts = ["\n".join([*top, *_header(main)]), _imports(selection, names)]
    for module in modules:
        lines = _kept_lines(selection, module, names)
        if module is not main:
            lines = [_title(module, version), *_header(module), "", *lines]
        elif len(modules) > 1:
            lines = [_title(module, version), "", *lines]
        parts.append("\n" + "\n".join(lines))
    return "\n\n".join(filter(None, parts)) + "\n"


def _title(module: Module, version: str) -> str:
    if module.is_borrowed:
        return f"# From {module.file}, release {version}.\n# Its docstrings, and what is not needed here, are left out."
    return f"# From {module.file}"


def _in_order_of_need(selection: Selection, main: Module) -> list[Module]:
    ordered: list[Module] = []
    seen = {main}

    def add(module: Module) -> None:
        for _, symbol in selection.uses[module]:
            if isinstance(symbol, Defined) and symbol.module not in seen:
                seen.add(symbol.module)
                add(symbol.module)
        ordered.append(module)

    add(main)
    return ordered


def _final_names(selection: Selection) -> dict[Symbol, str]:
    """Where two want one name, the tokenizer's own module has it. A name that an import binds cannot change."""
    main = selection.classes[0].module
    names: dict[Symbol, str] = {}
    for module, statements in selection.statements.items():
        imports = [node for node in in_own_scope(statements) if isinstance(node, ImportStatement)]
        names |= {Defined(module, name): name for name in bound_names(imports, module.near_statements)}

    used_in_main = {symbol for _, symbol in selection.uses[main]} | {selection.classes[0]}
    for symbol in sorted(selection.symbols, key=lambda each: each not in used_in_main):
        if symbol not in names:
            taken = set(names.values())
            names[symbol] = next(name for name in _choices(symbol, selection.symbols[symbol]) if name not in taken)
    return names


def _choices(symbol: Symbol, first_name: str) -> Iterator[str]:
    if isinstance(symbol, Defined):
        name = symbol.name
        origin = symbol.module.name.rpartition(".")[2].removeprefix("tokenization_")
        yield from (name, re.sub(r"\W", "_", f"{name}_of_{origin}"))
    else:
        name = symbol.name or symbol.module.rpartition(".")[2]
        is_base = name.startswith("PreTrainedTokenizer")
        yield from (name,) if is_base else (first_name, name, f"{symbol.package}_{name}")
    yield from (f"{name}_{number}" for number in count(2))


def _imports(selection: Selection, names: dict[Symbol, str]) -> str:
    plain, by_module = set(), defaultdict(set)
    for symbol, name in names.items():
        if isinstance(symbol, Imported):
            written = symbol.name or symbol.module
            written += "" if name == written else f" as {name}"
            if symbol.name is None:
                plain.add((symbol.module, f"import {written}"))
            else:
                by_module[symbol.module].add(written)
    stars = {source for module in selection.statements for source in module.star_imports}
    far_stars = [source for source in sorted(stars) if selection.library.module(source) is None]

    lines = sorted(plain) + [(module, _from_import(module, each)) for module, each in sorted(by_module.items())]
    lines += [(source, f"from {source} import *") for source in far_stars]
    standard = [line for module, line in lines if Imported(module).package in sys.stdlib_module_names]
    others = [line for _, line in lines if line not in standard]
    groups = ["from __future__ import annotations", "\n".join(standard), "\n".join(others)]
    return "\n\n".join(filter(None, groups))


def _from_import(module: str, names: set[str]) -> str:
    line = f"from {module} import {', '.join(sorted(names))}"
    if len(line) <= _WIDTH:
        return line
    return f"from {module} import (\n" + "".join(f"    {name},\n" for name in sorted(names)) + ")"


def _header_length(module: Module) -> int:
    """The comments and the docstring that a file opens with. Its licence is among them."""
    first = module.tree.body[0]
    if ast.get_docstring(module.tree) is not None:
        return first.end_lineno or first.lineno
    return _first_line(first) - 1


def _header(module: Module) -> list[str]:
    lines = module.lines[: _header_length(module)]
    if module.is_borrowed:
        lines = list(takewhile(lambda line: line.startswith("#"), lines))
    opening = [line for line in lines[:2] if not _ABOUT_THE_FILE_ITSELF.match(line)]
    return _trimmed(opening + lines[2:])


def _first_line(statement: ast.stmt) -> int:
    decorators = statement.decorator_list if isinstance(statement, Definition) else []
    return min([statement.lineno, *(decorator.lineno for decorator in decorators)])


def _own_lines(node: ast.stmt | ast.expr) -> range:
    return range(node.lineno, (node.end_lineno or node.lineno) + 1)


def _with_comments_above(module: Module, statement: ast.stmt, limit: int) -> range:
    """The statement's lines, and the comments and blank lines above it, from line `limit` on."""
    start = _first_line(statement)
    while start > limit and module.lines[start - 2].strip()[:1] in ("", "#"):
        start -= 1
    return range(start, _own_lines(statement).stop)


def _kept_lines(selection: Selection, module: Module, names: dict[Symbol, str]) -> list[str]:
    lines = dict(enumerate(_renamed_lines(selection, module, names), 1))
    numbers: set[int] = set()
    limit = _header_length(module) + 1
    for statement in module.tree.body:
        if statement in selection.statements[module]:
            numbers.update(_with_comments_above(module, statement, limit))
        limit = _own_lines(statement).stop
    for node in selection.kept_nodes(module):
        for block in (getattr(node, field, None) for field in ("body", "orelse", "finalbody")):
            if isinstance(block, list):
                _leave_out_of_block(selection, module, block, lines)
        for decorator in selection.left_out.intersection(getattr(node, "decorator_list", ())):
            assert isinstance(decorator, ast.expr)
            numbers.difference_update(_own_lines(decorator))
    return _trimmed([lines[number] for number in sorted(numbers) if number in lines])


def _leave_out_of_block(selection: Selection, module: Module, block: list[ast.stmt], lines: dict[int, str]) -> None:
    """A block must keep a statement, and a line must keep what shares it. There `pass` takes the place."""
    left_out = selection.left_out
    limit = 1
    for statement in block:
        before = module.lines[statement.lineno - 1].encode()[: statement.col_offset].decode()
        is_last_of_all = statement is block[-1] and left_out.issuperset(block)
        if statement in left_out:
            after = module.lines[_own_lines(statement)[-1] - 1].encode()[statement.end_col_offset :].decode()
            shares_line = bool(before.strip()) or after.lstrip().startswith(";")
            for number in _with_comments_above(module, statement, limit):
                lines.pop(number, None)
            if isinstance(statement, ImportStatement) and selection.library.raises(module, statement):
                lines[statement.lineno] = f"{before}raise ImportError{after}"
            elif is_last_of_all or shares_line:
                lines[statement.lineno] = f"{before}pass{after}"
        limit = _own_lines(statement).stop


def _renamed_lines(selection: Selection, module: Module, names: dict[Symbol, str]) -> list[str]:
    lines = [line.encode() for line in module.lines]  # The columns of `ast` count bytes.
    changed = {node: names[symbol] for node, symbol in selection.uses[module] if ast.unparse(node) != names[symbol]}
    for node in sorted(changed, key=lambda each: each.col_offset, reverse=True):
        line = lines[node.lineno - 1]
        lines[node.lineno - 1] = line[: node.col_offset] + changed[node].encode() + line[node.end_col_offset :]

    texts = [line.decode() for line in lines]
    definitions = [node for node in in_own_scope(selection.statements[module]) if isinstance(node, Definition)]
    declarations = [node for node in selection.kept_nodes(module) if isinstance(node, ast.Global)]
    bindings = [(each.lineno, each.name) for each in definitions]
    bindings += [(each.lineno, name) for each in declarations for name in each.names]
    for number, name in bindings:
        new_name = names.get(Defined(module, name), name)
        texts[number - 1] = re.sub(rf"\b{name}\b", new_name, texts[number - 1], count=1)
    return texts


def _trimmed(lines: list[str]) -> list[str]:
    filled = [number for number, line in enumerate(lines) if line.strip()]
    return lines[filled[0] : filled[-1] + 1] if filled else []
