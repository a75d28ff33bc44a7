"""The generated module."""

import ast
import textwrap
from typing import Any

from hubtok.families.base import Family
from hubtok.families.letters import Letters
from hubtok.rendering import literals
from hubtok.rendering.examples import Worked
from hubtok.rendering.extras import Extras
from hubtok.rendering.imports import import_block, needed_by
from hubtok.rendering.jinja import fill
from hubtok.rendering.tokenizer_json import defaults, digests, roleless_tokens

_FAMILY_DEFAULTS = {
    "encodes": True,  # Whether there is a direct path for encoding.
    "changes": {},  # The table that it applies to text first.
    "ascii_only": False,  # Whether it leaves other text to the backend.
    "narrow": False,  # Whether a row of ids is bytes.
    "translates": False,  # Whether decoding by a table of bytes pays.
    "renames": False,  # Whether no reserved token can ever be looked up by the model.
    "widest": 4,  # The most bytes that decide one token.
    "stretch": 1,  # The most tokens that one byte becomes.
}


def module_source(
    family: Family, content: dict[str, Any], examples: list[Worked], extras: Extras | None, *, chat_template: bool
) -> str:
    """`content` is the bundle's tokenizer.json."""
    spec, vocabulary = family.spec, family.vocabulary
    values = _FAMILY_DEFAULTS | family.context()
    if values["renames"]:
        vocab = {token.spelling: index for index, token in vocabulary.ordinary.items()}
        content = {**content, "model": {**content["model"], "vocab": vocab}}
    values |= {
        "spec": spec,
        "assign": literals.assign,
        "literal": literals.literal,
        "translation": literals.translation,
        "defaults": defaults(spec),
        "digests": digests(content),
        "ordinary": vocabulary.ordinary_ranges(),
        "spelled": not isinstance(family, Letters),
        "roleless": bool(roleless_tokens(spec)),
        "chat_template": chat_template,
        "summary": "\n    ".join(textwrap.wrap(family.summary(), literals.WIDTH - 8)),
        "examples": _docstring_examples(examples),
        "extras": extras,
    }
    body = fill("module/module.py.jinja", **values)
    code = ast.parse(body)
    if extras:
        _check_names(family, extras, code)
        code.body = [node for node in code.body if getattr(node, "name", None) != extras.name]
    imports = import_block(needed_by(code) | (extras.imports if extras else set()))
    return fill("module/header.py.jinja", imports=imports, **values) + body


def _docstring_examples(examples: list[Worked]) -> list[tuple[str, list[int]]]:
    """Those that need no escape and fit a line."""
    plain = [e for e in examples if e.text.isascii() and e.text.isprintable() and not set(e.text) & set('\\"')]
    return [(f'"{e.text}"', e.ids) for e in plain if len(e.text) < 80 and len(str(e.ids)) < 110][:3]


def _check_names(family: Family, extras: Extras, code: ast.Module) -> None:
    names = [node.name for node in code.body if isinstance(node, ast.ClassDef | ast.FunctionDef)]
    names.remove(extras.name)
    assignments = [node for node in code.body if isinstance(node, ast.Assign | ast.AnnAssign)]
    names += [n.id for node in assignments for n in ast.walk(node) if isinstance(n, ast.Name) and n.id[0].isupper()]
    own = {found.binds for found in needed_by(code)}
    for name in sorted({extras.name, *(found.binds for found in extras.imports)}):
        if (name == extras.name and name in own) or (name in names and name not in own):
            message = f"the generated module has its own `{name}`. Choose another name."
            family.problems.in_file(family.spec.extras or "", f"line {extras.line}", message)
