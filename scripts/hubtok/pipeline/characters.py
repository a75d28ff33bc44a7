"""Tables that say what each character becomes, and such a table as normalizer steps."""

import json
from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterator
from functools import cache
from itertools import chain
from pathlib import Path

from hubtok.pipeline.components import Component, replace, replace_matches
from hubtok.pipeline.regexes import one_of

WHITESPACE = "\t\n\v\f\r\x1c\x1d\x1e\x1f \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(
    map(chr, range(0x2000, 0x200B))
)


@cache
def _case_tables() -> dict[str, dict[str, str]]:
    return json.loads(Path(__file__).with_name("case.json").read_text("ascii"))


@cache
def cased_characters() -> str:
    return "".join(sorted({char for table in _case_tables().values() for char in table}))


def case_table(case: str) -> dict[str, str]:
    """For "upper" or "lower". It is pinned, since Python's and Rust's own differ and move with their versions."""
    return _case_tables()[case]


def effective_changes(changes: dict[str, str], identity: Callable[[str], Hashable]) -> dict[str, str]:
    """The changes, less those that make no difference, such as from one unknown character to another."""
    return {char: outcome for char, outcome in changes.items() if list(map(identity, outcome)) != [identity(char)]}


def spare_characters(*taken: Container[str], first: str = "") -> Iterator[str]:
    """Characters that are in none of `taken`: those of `first`, then private-use ones."""
    private = map(chr, chain(range(0xE000, 0xF900), range(0xF0000, 0x110000)))
    return (char for char in chain(first, private) if not any(char in group for group in taken))


def lengthening_steps(lengths: dict[str, int], filler: str) -> list[Component]:
    """Steps that fill each of these characters up to its length. It stays, so that different texts still differ."""
    steps = []
    for length in sorted(set(lengths.values())):
        chars = [char for char in lengths if lengths[char] == length]
        steps.append(replace_matches(f"(?<={one_of(chars)})", filler * (length - 1)))
    return steps


def replacing_steps(changes: dict[str, str]) -> list[Component]:
    """Steps run one after another. So an outcome that a later step would change again waits as a mark and a code."""
    sources_of: dict[str, list[str]] = defaultdict(list)
    for char, outcome in changes.items():
        sources_of[outcome].append(char)
    spare = spare_characters(changes, set("".join(sources_of)))
    mark, code_of_mark = next(spare), next(spare)
    waiting = {outcome: mark + next(spare) for outcome in sources_of if any(char in changes for char in outcome)}

    steps = []
    for outcome, chars in sources_of.items():
        if len(chars) == 1:
            steps.append(replace(chars[0], waiting.get(outcome, outcome)))
        else:
            steps.append(replace_matches(one_of(chars), waiting.get(outcome, outcome)))
    if not waiting:
        return steps
    # The text may hold the mark itself, so that waits too.
    restoring_steps = [replace(code, outcome) for outcome, code in waiting.items()]
    return [replace(mark, mark + code_of_mark), *steps, *restoring_steps, replace(mark + code_of_mark, mark)]
