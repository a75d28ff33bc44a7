"""The generated module's imports: those that its code uses, and those of its extras, sorted as ruff sorts them."""

import ast
import re
import sys
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from hubtok.rendering.literals import WIDTH

LIBRARIES = ("numpy", "tokenizers", "transformers")


class Import(NamedTuple):
    module: str
    name: str = ""
    """Empty for `import module`."""
    alias: str = ""

    @property
    def binds(self) -> str:
        return self.alias or self.name or self.module.partition(".")[0]

    @property
    def is_standard(self) -> bool:
        return self.module.partition(".")[0] in sys.stdlib_module_names


def imports_of(statement: ast.Import | ast.ImportFrom) -> list[Import]:
    if isinstance(statement, ast.Import):
        return [Import(name.name, "", name.asname or "") for name in statement.names]
    module = "." * statement.level + (statement.module or "")
    return [Import(module, name.name, name.asname or "") for name in statement.names]


_AVAILABLE = """
import json, os, re, numpy as np
from array import array
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from hashlib import sha256
from itertools import accumulate, groupby, takewhile
from operator import iadd, sub
from pathlib import Path
from threading import Lock, RLock
from typing import Any, NamedTuple, Union
from tokenizers import AddedToken, Encoding, Tokenizer, models, pre_tokenizers, processors
from transformers import BatchEncoding, PreTrainedTokenizer, PreTrainedTokenizerFast
"""
AVAILABLE = {
    found.binds: found
    for statement in ast.parse(_AVAILABLE).body
    if isinstance(statement, ast.Import | ast.ImportFrom)
    for found in imports_of(statement)
}


def needed_by(code: ast.AST) -> set[Import]:
    return {AVAILABLE[node.id] for node in ast.walk(code) if isinstance(node, ast.Name) and node.id in AVAILABLE}


def import_block(imports: Iterable[Import]) -> str:
    ordered = sorted(imports, key=lambda found: (bool(found.name), _natural(found.module), _member_order(found)))
    sections = [[found for found in ordered if found.is_standard == standard] for standard in (True, False)]
    return "\n\n".join("\n".join(_statements(section)) for section in sections)


def _natural(name: str) -> list[str | int]:
    return [int(part) if part.isdigit() else part for part in re.split(r"(\d+)", name.lower())]


def _member_order(found: Import) -> tuple[int, list[str | int], str]:
    """Constants, then classes, then the rest."""
    name = found.name
    return (0 if name.isupper() and len(name) > 1 else 1 if name[:1].isupper() else 2), _natural(name), found.alias


def _statements(imports: list[Import]) -> Iterable[str]:
    groups: dict[Import, list[str]] = defaultdict(list)
    for found in imports:
        written = (found.name or found.module) + (f" as {found.alias}" if found.alias else "")
        groups[found if found.alias or not found.name else Import(found.module, "*")].append(written)
    for group, names in groups.items():
        start = f"from {group.module} import " if group.name else "import "
        line = start + ", ".join(names)
        yield line if len(line) <= WIDTH else "\n".join([start + "(", *(f"    {name}," for name in names), ")"])
