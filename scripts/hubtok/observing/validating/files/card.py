"""The model card."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from hubtok.files import CARD
from hubtok.observing.child.checks.registry import check
from hubtok.observing.child.faults import Fault, Skip
from hubtok.observing.validating.files.folder import Folder

TEXTS = ("license_name", "license_link", "library_name", "pipeline_tag")
TEXTS_OR_LISTS = ("license", "language", "tags", "datasets", "metrics", "base_model")


@check("card.metadata", "Mend the YAML between the two --- lines; the Hub refuses a commit with bad metadata.")
def card_metadata_is_valid(folder: Folder) -> Iterator[Fault]:
    """The card's metadata is YAML, its well-known keys have the right types, and its licence is a Hub id."""
    if CARD not in folder.names:
        raise Skip(f"there is no {CARD}")
    text = folder.text(CARD)
    if not (opening := re.match(r"\s*---[ \t]*\n", text)):
        raise Skip(f"{CARD} has no metadata")
    if not (closing := re.compile(r"^---[ \t]*$", re.MULTILINE).search(text, opening.end())):
        yield Fault("the card's metadata has no end", "one --- line", "two", call=CARD, warning=True)
        return
    try:  # all scalars as text: to the Hub's YAML, unlike PyYAML's, the language "no" is no boolean
        metadata = yaml.load(text[opening.end() : closing.start()], yaml.BaseLoader)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        line = opening[0].count("\n") + 1 + (mark.line if mark else 0)
        got = str(getattr(error, "problem", None) or error)[:200]
        yield Fault("the card's metadata is not YAML", got, "YAML", call=f"{CARD}, line {line}")
        return
    if isinstance(metadata, dict):
        yield from _key_faults(metadata)
    elif metadata is not None:
        yield Fault("the card's metadata is not a table", "a list or plain text", "key: value lines", call=CARD)


def _value_fault(key: str, value: Any) -> Fault | None:
    call = f"{CARD}: {key}"
    if not isinstance(value, str):
        wanted = "a string"
        if key in TEXTS_OR_LISTS:
            wanted += ", or a list of strings"
        got = "a list" if isinstance(value, list) else "a table"
        return Fault(f"the card's {key} has the wrong type", got, wanted, call=call)
    if key == "license" and not re.fullmatch(r"[a-z0-9][a-z0-9.+-]*", value):
        wanted = "an id in lower case, such as apache-2.0"
        fix = "Use the Hub's id, or other with license_name."
        return Fault("the card's license is no Hub id", repr(value[:80]), wanted, call=call, fix=fix)
    return None


def _key_faults(metadata: dict[str, Any]) -> Iterator[Fault]:
    for key in filter(metadata.get, (*TEXTS, *TEXTS_OR_LISTS)):
        values = [metadata[key]]
        if key in TEXTS_OR_LISTS and isinstance(metadata[key], list):
            values = metadata[key]
        yield from filter(None, (_value_fault(key, value) for value in values))
    if metadata.get("license") == "other" and not (metadata.get("license_name") and metadata.get("license_link")):
        wanted, fix = "license_name and license_link too", "Add both keys."
        yield Fault("a custom licence is not named", "license: other", wanted, call=CARD, warning=True, fix=fix)
