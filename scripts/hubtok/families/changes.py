"""`encode.case`, `replace` and `whitespace` as one table of characters, and that table as normalizer steps."""

import json
from collections import defaultdict
from collections.abc import Container, Iterator
from itertools import chain
from pathlib import Path

from hubtok.families.components import Component, one_of, replace, replace_matches
from hubtok.spec.model import Encode

WHITESPACE = "\t\n\v\f\r\x1c\x1d\x1e\x1f \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(
    map(chr, range(0x2000, 0x200B))
)


def character_changes(encode: Encode) -> dict[str, str]:
    """What each character that changes becomes. Case comes from a pinned table, since Python's and Rust's own
    differ and move with their versions. Under `fuse_unknown`, dropped whitespace stays as a space, to end a run."""
    case: dict[str, str] = {}
    if encode.case != "keep":
        case = json.loads(Path(__file__).with_name("case.json").read_text("ascii"))[encode.case]
    dropped = dict.fromkeys(WHITESPACE if encode.whitespace == "drop" else "", " " * encode.fuse_unknown)
    changes = {}
    for char in sorted({*case, *encode.replace, *dropped}):
        outcome = char
        for table in (case, encode.replace, dropped):
            outcome = "".join(table.get(part, part) for part in outcome)
        if outcome != char:
            changes[char] = outcome
    return changes


def spare_characters(*taken: Container[str], first: str = "") -> Iterator[str]:
    """Characters that are in none of `taken`: those of `first`, then private-use ones."""
    private = map(chr, chain(range(0xE000, 0xF900), range(0xF0000, 0x110000)))
    return (char for char in chain(first, private) if not any(char in group for group in taken))


def change_steps(encode: Encode, changes: dict[str, str]) -> list[Component]:
    """Normalizer steps with the effect of `encode.unicode` and then of all `changes` at once.

    Steps run one after another, so an outcome that a later step would change again is parked as an escape and a
    code until the end. The escape itself is parked too, as the text may hold it."""
    sources: dict[str, list[str]] = defaultdict(list)
    for char, outcome in changes.items():
        sources[outcome].append(char)
    spare = spare_characters(changes, set("".join(sources)))
    mark, own = next(spare), next(spare)
    parked = {outcome: mark + next(spare) for outcome in sources if any(char in changes for char in outcome)}
    steps = [
        (replace(chars[0], new) if len(chars) == 1 else replace_matches(one_of(chars), new))
        for outcome, chars in sources.items()
        for new in [parked.get(outcome, outcome)]
    ]
    if parked:
        restore = [replace(code, outcome) for outcome, code in parked.items()]
        steps = [replace(mark, mark + own), *steps, *restore, replace(mark + own, mark)]
    return [{"type": encode.unicode}, *steps] if encode.unicode else steps


def text_context(encode: Encode, changes: dict[str, str], *, ascii_only: bool) -> dict[str, object]:
    """The template's values for these changes. With `ascii_only` the module leaves other text to the backend."""
    ascii_only = ascii_only or encode.unicode is not None
    table = {char: outcome for char, outcome in changes.items() if char.isascii() or not ascii_only}
    stretch = max((len(outcome.encode()) for outcome in changes.values()), default=1)
    return {"changes": table, "ascii_only": ascii_only, "stretch": max(stretch, 1)}
