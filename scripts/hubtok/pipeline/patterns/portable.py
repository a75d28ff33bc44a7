"""Accepts a user's regex only if Python and tokenizers find the same matches, and in reasonable time."""

from hubtok.pipeline.components import require_valid_regex
from hubtok.pipeline.patterns.backtracking import refuse_exponential
from hubtok.pipeline.patterns.reading import read_pattern
from hubtok.pipeline.patterns.tree import Node, PatternError, Repeat, can_be_empty, walk
from hubtok.pipeline.patterns.writing import write_pattern


def portable_pattern(pattern: str) -> Node:
    """`pattern` is in Python's syntax. Raises PatternError."""
    tree = read_pattern(pattern)
    repeated_parts = [node.body for node in walk(tree) if isinstance(node, Repeat)]
    if any(map(can_be_empty, [tree, *repeated_parts])):
        raise PatternError("can match empty text, or repeats a group that can. Use + for *, or leave out a ?.")
    refuse_exponential(tree)
    require_valid_regex(write_pattern(tree))
    return tree
