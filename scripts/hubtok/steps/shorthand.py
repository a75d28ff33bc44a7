"""The keys `unicode`, `case`, `replace` and `whitespace` of [encode], which stand for steps in that order."""

from typing import Any

from hubtok.spec.model import Encode
from hubtok.steps.base import Step, Written
from hubtok.steps.character_table import CharacterTable
from hubtok.steps.drop_whitespace import DropWhitespace
from hubtok.steps.lower import Lower
from hubtok.steps.replace import Replace
from hubtok.steps.sequence import merged_table
from hubtok.steps.unicode_forms import Nfc, Nfkc
from hubtok.steps.upper import Upper

_FORMS = {"NFC": Nfc, "NFKC": Nfkc}
_CASES = {"upper": Upper, "lower": Lower}


def steps_of_shorthand(encode: Encode) -> list[Step]:
    steps: list[Step] = []
    if encode.unicode is not None:
        steps.append(_FORMS[encode.unicode]())
    if encode.case != "keep":
        steps.append(_CASES[encode.case]())
    replacements = {old: new for old, new in encode.replace.items() if len(old) == 1}  # The others are refused.
    if replacements:
        steps.append(CharacterTable(replacements))
    if encode.whitespace == "drop":
        steps.append(DropWhitespace())
    return steps


def encode_keys(steps: list[Step]) -> dict[str, Any]:
    """The keys of [encode] for these steps: the shorthand if that can say them, and else `steps`."""
    keys: dict[str, Any] = {}
    rest = list(steps)
    if rest and isinstance(rest[0], Nfc | Nfkc):
        keys["unicode"] = rest.pop(0).key.upper()
    if rest and isinstance(rest[0], Upper | Lower):
        keys["case"] = rest.pop(0).key
    if rest and isinstance(rest[-1], DropWhitespace):
        keys["whitespace"] = "drop"
        rest.pop()
    if not all(isinstance(step, CharacterTable | Replace) and step.table for step in rest):
        return {"steps": written_steps(steps)}
    if rest:
        keys["replace"] = merged_table(rest)
    return keys


def written_steps(steps: list[Step]) -> list[Written]:
    """A table becomes one replacement after another, which differs from it if one undoes another."""
    written = []
    for step in steps:
        if isinstance(step, CharacterTable):
            written += [Replace(old, new).written() for old, new in step.table.items()]
        else:
            written.append(step.written())
    return written
