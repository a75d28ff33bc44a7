"""Finds the steps by their files, and reads them from a spec."""

import difflib
import inspect
import pkgutil
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field, WithJsonSchema

from hubtok.spec.limits import MAX_REPLACEMENT, MAX_STEPS
from hubtok.spec.model import Encode, lower_case
from hubtok.steps.base import Step, StepError, Written
from hubtok.steps.sequence import Steps, merged_table
from hubtok.steps.shorthand import steps_of_shorthand


def _find_steps() -> dict[str, type[Step]]:
    found = {}
    for file in pkgutil.iter_modules([str(Path(__file__).parent)], "hubtok.steps."):
        for _, member in inspect.getmembers(import_module(file.name), inspect.isclass):
            if issubclass(member, Step) and member.key:
                found[member.key] = member
    return dict(sorted(found.items(), key=lambda item: (item[1].usual_place, item[0])))


STEPS = _find_steps()
_NAMES = [key for key, step in STEPS.items() if not step.takes_with]
_TABLE_KEYS = [key for key, step in STEPS.items() if step.takes_with]


def steps_of(encode: Encode) -> Steps:
    if encode.steps is None:
        return Steps(steps_of_shorthand(encode), keeps_gaps=encode.fuse_unknown)
    return Steps(list(map(read_step, encode.steps)), keeps_gaps=encode.fuse_unknown)


def read_step(written: Any) -> Step:
    """Raises StepError."""
    if isinstance(written, str):
        return _read_name(lower_case(written))
    if isinstance(written, dict):
        return _read_table(written)
    raise StepError(f'must be a name, like "lower", or a table: {_table_forms()}.')


def _read_name(name: str) -> Step:
    if name in _NAMES:
        return STEPS[name]()
    if name in _TABLE_KEYS:
        raise StepError(f'is a table. Write {{ {name} = "...", with = "..." }}.')
    message = f"is no step. Choose one of {', '.join(_NAMES)}, or write {_table_forms()}."
    close_matches = difflib.get_close_matches(name[:60], _NAMES, 1)
    if close_matches:
        message += f' The nearest is "{close_matches[0]}".'
    raise StepError(message)


def _read_table(table: dict[str, Any]) -> Step:
    key = next((key for key in _TABLE_KEYS if table.keys() == {key, "with"}), None)
    if key is None or not all(isinstance(value, str) for value in table.values()):
        raise StepError(f"must have exactly two strings. Write {_table_forms()}.")
    if len(table["with"]) > MAX_REPLACEMENT:
        raise StepError(f"a replacement has at most {MAX_REPLACEMENT} characters. Shorten it.")
    constructor: Any = STEPS[key]
    step: Step = constructor(table[key], table["with"])
    return step


def _table_forms() -> str:
    return " or ".join(f'{{ {key} = "...", with = "..." }}' for key in _TABLE_KEYS)


def _step_schema() -> dict[str, Any]:
    """The JSON Schema of one entry of `steps`."""
    names = [{"const": key, "description": STEPS[key].description} for key in _NAMES]
    tables = [
        {
            "type": "object",
            "description": STEPS[key].description,
            "properties": {key: {"type": "string"}, "with": {"type": "string", "maxLength": MAX_REPLACEMENT}},
            "required": [key, "with"],
            "additionalProperties": False,
        }
        for key in _TABLE_KEYS
    ]
    return {"anyOf": names + tables}


def _checked_step(written: Any) -> Written:
    return read_step(written).written()


def _checked_steps(steps: list[Written]) -> list[Written]:
    merged_table(list(map(read_step, steps)))
    return steps


_WrittenStep = Annotated[Any, AfterValidator(_checked_step), WithJsonSchema(_step_schema())]
WrittenSteps = Annotated[list[_WrittenStep], Field(max_length=MAX_STEPS), AfterValidator(_checked_steps)]
"""The type of `encode.steps`, with which pydantic refuses a bad step at its own place in the list."""
