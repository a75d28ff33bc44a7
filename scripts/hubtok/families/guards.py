"""Pre-tokenizer steps that keep a model from finding tokens that no text may encode to.

A model looks up whatever piece it is given. A guard spoils a piece that spells a hidden token, so that it is unknown.
"""

from collections import defaultdict
from collections.abc import Container

from hubtok.pipeline import components as parts
from hubtok.pipeline.regexes import ANY, END, START, longest_of


def shortest_cut(token: str, vocabulary: Container[str]) -> int | None:
    """How many characters to take off the token's start, so that the rest is no token. None if no number does."""
    return next((cut for cut in range(1, len(token)) if token[cut:] not in vocabulary), None)


def cutting_guard(hidden: list[str], vocabulary: Container[str]) -> list[parts.Component]:
    """Takes the start off each hidden token. Every one of them has a `shortest_cut`."""
    tokens_with_cut = defaultdict(list)
    for token in hidden:
        tokens_with_cut[shortest_cut(token, vocabulary)].append(token)
    choices = [f"(?={longest_of(tokens)}{END}){ANY}{{{cut}}}" for cut, tokens in tokens_with_cut.items()]
    return [parts.drop_matches(f"{START}(?:{'|'.join(choices)})")]


def marking_guard(hidden: list[str], stranger: str) -> list[parts.Component]:
    """Puts a space before every piece, and takes it off those that are not hidden. No word may hold a space.

    Metaspace leaves a piece alone that starts with a space, so the text's own spaces first become the stranger.
    """
    hidden = [token.replace(" ", stranger) for token in hidden]
    return [
        parts.metaspace(stranger, prepend="never"),
        parts.metaspace(" ", prepend="always"),
        parts.drop_matches(f"{START} (?!{longest_of(hidden)}{END})"),
    ]
