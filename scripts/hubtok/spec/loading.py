"""From the text of `hubtok.toml` to a Spec, or to a list of problems that each name their key."""

import copy
import re
import tomllib
from collections.abc import Callable
from typing import Any

from pydantic import ValidationError

from hubtok.files import SPEC_NAME
from hubtok.spec.blocks import without_blocks
from hubtok.spec.checks import check_spec
from hubtok.spec.model import SPEC_FORMAT, Spec
from hubtok.spec.problems import Problems
from hubtok.spec.refusals import Refusal, explain, refusals_of
from hubtok.spec.sources import Sources


def read_spec_as(model: type[Spec], sources: Sources, complete: Callable[[Spec, Sources], Spec]) -> Spec:
    """The spec, with its problems left in `sources.problems`. Raises only if there is too little to go on with.

    `complete` may add to it what a file of the bundle says, before the keys are checked against each other.
    """
    problems = sources.problems
    text = sources.text(SPEC_NAME)
    if text is None:
        raise problems.error()
    content = _parse(text, problems)
    try:
        spec = model.model_validate(content, context=problems)
    except ValidationError as error:
        refusals = refusals_of(error, content)
        for refusal in refusals:
            if problems.is_full:
                problems.at_key(refusal.key, "")  # It is only counted, and finding the nearest key takes time.
            else:
                problems.at_key(refusal.key, explain(refusal, model))
        spec = _without_refused_keys(model, content, refusals, problems)
    spec = complete(without_blocks(spec, problems), sources)
    check_spec(spec, problems)
    return spec


def _parse(text: str, problems: Problems) -> dict[str, Any]:
    try:
        content = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        _report_bad_toml(error, problems)
        raise problems.error() from None
    version = content.get("format")
    if type(version) is int and version > SPEC_FORMAT:
        problems.at_key("format", f"{version} is newer than this hubtok reads ({SPEC_FORMAT}). Upgrade hubtok.")
        raise problems.error()
    return content


def _report_bad_toml(error: Exception, problems: Problems) -> None:
    reason, place = "a value is too large or too deeply nested", ""
    located = re.fullmatch(r"(.*) \(at (.*)\)", str(error), re.DOTALL)
    if located:
        reason, place = located.groups()
    message = f"not valid TOML: {reason[:200]}. Correct it."
    if "\\" in reason or "escape" in reason.lower():
        message += " A backslash needs 'single quotes'."
    problems.at_key(place, message)


def _without_refused_keys(
    model: type[Spec], content: dict[str, Any], refusals: list[Refusal], problems: Problems
) -> Spec:
    """What is left of the spec, so that the rest of it can be checked in the same run."""
    rest = copy.deepcopy(content)
    for refusal in refusals:
        if not refusal.is_unknown_key:
            problems.mute(refusal.key, refusal.token)
        _remove(rest, refusal)
    try:
        return model.model_validate({"format": SPEC_FORMAT, "class_name": "SomeTokenizer", **rest})
    except ValidationError:
        raise problems.error() from None


def _remove(content: dict[str, Any], refusal: Refusal) -> None:
    """A key of a table goes as a whole, however deep in it the fault lies. So does the list of examples."""
    top_key = str(refusal.place[0])
    if len(refusal.place) == 1 or top_key == "examples":
        content.pop(top_key, None)
    elif isinstance(content.get(top_key), dict):
        content[top_key].pop(refusal.place[1], None)
