"""Writes the reference pages of the manual from the code. A test fails if one is stale."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, get_args, get_origin

import typer
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from hubtok.cli import application
from hubtok.families import FAMILIES
from hubtok.observing.comparing.kinds import KINDS
from hubtok.observing.validating.catalogue import CATALOGUE
from hubtok.observing.validating.files import FILE_CHECKS
from hubtok.spec.model import TOKEN_TABLES, Spec, Token, Vocab
from hubtok.steps.registry import STEPS

DOCS = Path(__file__).resolve().parents[1] / "docs"
_NOTICE = "<!-- Written by scripts/write_reference.py from the code. Change the code, and run `make docs`. -->"
_ALL_COMMANDS = """\
`hubtok COMMAND --help` prints a command's options too.

| Exit code | Meaning |
| --- | --- |
| 0 | All is well. |
| 1 | A fault or a difference was found, or a push was refused. |
| 2 | Bad usage, or a mistake in a spec. |
| 3 | The Hub or an install failed. |

Each command but `schema` is also a Python function, such as `hubtok.render(folder)`. It takes the options as keywords,
and returns what `--json` prints as an object. These functions and `hubtok.HubtokError` are the whole Python API."""
_CODE_SPAN = re.compile(r"(`[^`]+`)")


def pages() -> dict[str, str]:
    """Each page's text, by its file's name."""
    parts = {"commands.md": _commands(), "keys.md": _keys(), "checks.md": _checks(), "differences.md": _differences()}
    return {name: "\n\n".join([_NOTICE, *blocks]) + "\n" for name, blocks in parts.items()}


def _commands() -> list[str]:
    blocks = ["# Commands and options", _ALL_COMMANDS]
    group: Any = typer.main.get_command(application([]))
    for name, command in group.commands.items():
        rows = [[f"`{_usage(parameter)}`", parameter.help] for parameter in command.params]
        blocks += [f"## `hubtok {name}`", command.help]
        if rows:
            blocks.append(_table(["Argument or option", "Meaning"], rows))
    return blocks


def _usage(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        return str(parameter.metavar)
    names = parameter.secondary_opts or parameter.opts
    return " ".join(filter(None, [", ".join(names), parameter.metavar]))


def _keys() -> list[str]:
    blocks = ["# Keys of `hubtok.toml`", "[The spec](spec.md) explains them, with examples.", "## At the top"]
    tables = {name: table for name, field in Spec.model_fields.items() if (table := _table_class(field))}
    blocks.append(_keys_of(Spec, without=tables))
    for name, table in tables.items():
        if name in TOKEN_TABLES:
            continue
        is_repeated = get_origin(Spec.model_fields[name].annotation) is list
        blocks += [f"## `[[{name}]]`" if is_repeated else f"## `[{name}]`", _keys_of(table)]
        if table is Vocab:
            blocks += _keys_of_families()
    token_tables = [[f"`[{name}]`", Spec.model_fields[name].description] for name in TOKEN_TABLES]
    blocks += ["## Tokens", _table(["Table", "Meaning"], token_tables)]
    blocks += ["In place of its id, a token may have a table of these keys:", _keys_of(Token)]
    steps = [[f"`{key}`", step.description] for key, step in STEPS.items()]
    return [*blocks, "## Steps", "These may stand in `[encode] steps`.", _table(["Step", "Meaning"], steps)]


def _keys_of_families() -> list[str]:
    blocks = []
    for name, family in FAMILIES.items():
        if family.Keys.model_fields.keys() - Vocab.model_fields.keys():
            blocks += [f'### With `family = "{name}"`', _keys_of(family.Keys, without=Vocab.model_fields)]
    return blocks


def _table_class(field: FieldInfo) -> type[BaseModel] | None:
    """The class of the table that a key holds, alone or many times."""
    candidates = [field.annotation]
    for candidate in candidates:
        if isinstance(candidate, type) and issubclass(candidate, BaseModel):
            return candidate
        candidates += get_args(candidate)
    return None


def _keys_of(table: type[BaseModel], without: Iterable[str] = ()) -> str:
    schemas = table.model_json_schema()["properties"]
    rows = []
    for name, field in table.model_fields.items():
        if name not in without:
            key = field.alias or name
            rows.append([f"`{key}`", _default(field), f"{field.description} {_choices(schemas[key])}"])
    return _table(["Key", "Default", "Meaning"], rows)


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    if field.default in (None, [], {}):
        return ""
    return f"`{json.dumps(field.default)}`"


def _choices(schema: dict[str, Any]) -> str:
    choices = [choice for variant in schema.get("anyOf", [schema]) for choice in variant.get("enum", ())]
    if not choices:
        return ""
    return "One of " + ", ".join(f"`{json.dumps(choice)}`" for choice in choices) + "."


def _checks() -> list[str]:
    rows = {check.id: [f"`{check.id}`", check.description] for check in CATALOGUE.values()}
    of_files = [row for check_id, row in rows.items() if check_id in FILE_CHECKS]
    others = [row for check_id, row in rows.items() if check_id not in FILE_CHECKS]
    headings = ["Check", "What must hold"]
    return [
        "# Checks",
        "What [`hubtok validate`](validate.md) checks. `--ignore` takes these names.",
        "## Checks that run no code",
        _table(headings, of_files),
        "## Checks that run the tokenizer",
        _table(headings, others),
    ]


def _differences() -> list[str]:
    rows = [[f"`{kind}`", f"`{effect}`", summary] for kind, (effect, summary) in KINDS.items()]
    return [
        "# Kinds of difference",
        "What [`hubtok diff`](diff.md), `adopt` and `push` report. `--allow` takes these names.",
        "[Reading the result](diff.md#reading-the-result) explains the effects.",
        _table(["Kind", "Effect", "Meaning"], rows),
    ]


def _table(headings: list[str], rows: list[list[Any]]) -> str:
    lines = [headings, ["---"] * len(headings), *([_cell(text) for text in row] for row in rows)]
    return "\n".join("| " + " | ".join(line) + " |" for line in lines)


def _cell(text: str) -> str:
    """Outside code spans, a token such as <pad> would be taken for HTML."""
    parts = _CODE_SPAN.split(" ".join(text.split()))
    parts[::2] = [re.sub(r"[<*$]", r"\\\g<0>", prose) for prose in parts[::2]]
    return "".join(parts).replace("|", "\\|")


if __name__ == "__main__":
    for file_name, page in pages().items():
        (DOCS / file_name).write_text(page, "utf-8")
