"""Turns pydantic's errors into the user's own keys, and into sentences that name the fix."""

import difflib
import json
import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

Place = list[str | int]  # Keys and indexes, from the top of the spec down.

_SAME_TABLE_BONUS = 0.2  # A typo is likelier than a key in the wrong table.


class Refusal(NamedTuple):
    """One value that pydantic refused."""

    place: Place
    detail: ErrorDetails
    family: str | None
    """The family whose keys were in force, if the value is in [vocab]."""

    @property
    def key(self) -> str:
        """The place as TOML writes it."""
        return "".join(map(_written, self.place)).lstrip(".")

    @property
    def is_unknown_key(self) -> bool:
        return self.detail["type"] == "extra_forbidden"

    @property
    def token(self) -> str | None:
        """The token whose entry was refused, if it is one."""
        if str(self.place[0]).endswith("_tokens") and len(self.place) > 1:
            return str(self.place[1])
        return None


class KnownKey(NamedTuple):
    table: str
    name: str


def refusals_of(error: ValidationError, content: dict[str, Any]) -> list[Refusal]:
    return [_refusal(detail, content) for detail in error.errors()]


def _refusal(detail: ErrorDetails, content: dict[str, Any]) -> Refusal:
    steps = list(detail["loc"])
    if detail["type"] in ("union_tag_invalid", "union_tag_not_found"):
        return Refusal([*steps, "family"], detail, None)
    family = None
    if steps[0] == "vocab" and len(steps) > 1:
        family = str(steps.pop(1))  # pydantic names the member of the union.
    place = _steps_in(content, steps)
    if detail["type"] == "missing":
        place = steps[: len(place) + 1]
    return Refusal(place, detail, family)


def _steps_in(content: Any, steps: Place) -> Place:
    """The steps that lead into the user's own text. pydantic adds others, for unions and shorthands."""
    place: Place = []
    for step in steps:
        is_key = isinstance(content, dict) and step in content
        is_index = isinstance(content, list) and isinstance(step, int)
        if not is_key and not is_index:
            break
        place.append(step)
        content = content[step]
    return place


def _written(step: str | int) -> str:
    if isinstance(step, int):
        return f"[{step}]"
    if re.fullmatch(r"[\w-]{1,60}", step, re.ASCII):
        return f".{step}"
    return f".{json.dumps(step[:60])}"


def explain(refusal: Refusal, model: type[BaseModel]) -> str:
    detail = refusal.detail
    if refusal.is_unknown_key:
        return _explain_unknown_key(refusal, model)
    if detail["type"] in ("missing", "union_tag_not_found"):
        return "is required. Add it."
    if detail["type"] == "value_error":
        return str(detail["ctx"]["error"])
    if detail["type"] == "union_tag_invalid":
        others, _, last = detail["ctx"]["expected_tags"].rpartition(", ")
        return f"must be {others} or {last}{_instead_of(detail['input']['family'])}."
    if detail["type"] in ("model_type", "model_attributes_type", "dict_type"):
        return f"must be a table{_instead_of(detail['input'])}."
    demand = re.sub("^(Input|List|String) should", "must", detail["msg"])
    return f"{demand}{_instead_of(detail['input'])}."


def _instead_of(given: Any) -> str:
    """The end of a sentence that shows the refused value, if that is short and plain."""
    if isinstance(given, int) and abs(given) < 10**30:
        return f", not {str(given).lower()}"
    if isinstance(given, str | float) and len(str(given)) < 60:
        return f", not {given!r}"
    return ""


def _explain_unknown_key(refusal: Refusal, model: type[BaseModel]) -> str:
    table = ""
    if len(refusal.place) > 1:
        table = str(refusal.place[0])
    name = str(refusal.place[-1])
    if refusal.family and KnownKey("vocab", name) in known_keys(model):
        return foreign_key_message(refusal.family)

    def likeness(known: KnownKey) -> float:
        ratio = difflib.SequenceMatcher(None, name[:60].lower(), known.name).ratio()
        if known.table == table:
            return ratio + _SAME_TABLE_BONUS
        return ratio

    nearest = max(known_keys(model), key=likeness)
    if nearest.table == table:
        where = ""
    elif nearest.table:
        where = f" under [{nearest.table}]"
    else:
        where = " above the first table"
    return f"unknown key. The nearest known key is `{nearest.name}`{where}."


def foreign_key_message(family: str) -> str:
    return f'does not apply to family "{family}". Remove it.'


@cache
def known_keys(model: type[BaseModel]) -> list[KnownKey]:
    """Every key of the model and of the tables in it."""
    keys = []
    for name, field in model.model_fields.items():
        keys.append(KnownKey("", name))
        for table in _tables_in(field.annotation):
            keys += [KnownKey(name, inner) for inner in table.model_fields]
    return keys


def _tables_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _tables_in(argument)
