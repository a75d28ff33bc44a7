"""Regexes that Oniguruma, JavaScript and Python read alike."""

import os
from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby

ANY = r"[\s\S]"
START = r"(?<![\s\S])"
END = r"(?![\s\S])"

_ESCAPES = {ord(char): "\\" + char for char in r"\.^$*+?()[]{}|"}
_DEEPEST = 16  # tokenizers 1.0 refuses regexes that nest much deeper.


def escape(text: str) -> str:
    return text.translate(_ESCAPES)


def one_of(chars: Iterable[str]) -> str:
    return f"[{class_members(chars)}]"


def none_of(chars: Iterable[str]) -> str:
    return f"[^{class_members(chars)}]"


def class_members(chars: Iterable[str]) -> str:
    """What stands between the brackets of a class, with runs written as ranges."""
    codes = set(map(ord, chars))
    firsts = sorted(code for code in codes if code - 1 not in codes)
    lasts = sorted(code for code in codes if code + 1 not in codes)
    return "".join(map(class_range, firsts, lasts))


def class_range(first: int, last: int) -> str:
    if first == last:
        return _member(first)
    if first + 1 == last:
        return _member(first) + _member(last)
    return f"{_member(first)}-{_member(last)}"


def _member(code: int) -> str:
    char = chr(code)
    if char.isascii() and not char.isalnum():
        return f"\\x{code:02X}"
    return char


def longest_of(words: Iterable[str], *, compact: bool = True) -> str:
    """A regex for the longest of the words, which gives way to a shorter one if what follows it fails.

    With `compact`, letters that have the same continuations share a class: all 6-mers of DNA take 40 characters.
    """
    return _trie(sorted(set(words)), _DEEPEST, compact)


def _trie(words: list[str], depth: int, compact: bool) -> str:
    """The trie of the sorted words down to `depth`, and then what is left of them, longest first."""
    stem = os.path.commonprefix([words[0], words[-1]])  # noqa: RUF071  # These are no paths.
    tails = [word[len(stem) :] for word in words if word != stem]
    if not tails:
        return escape(stem)
    groups = [list(group) for _, group in groupby(tails, key=lambda tail: tail[0])]
    if depth == 0:
        branches = [escape(tail) for tail in sorted(tails, key=len, reverse=True)]
    elif compact:
        branches = _shared_branches(groups, depth - 1)
    else:
        branches = [_trie(group, depth - 1, compact) for group in groups]

    choice = "|".join(branches)
    if words[0] == stem:
        return f"{escape(stem)}(?:{choice})?"
    if len(branches) == 1:
        return escape(stem) + choice
    return f"{escape(stem)}(?:{choice})"


def _shared_branches(groups: list[list[str]], depth: int) -> list[str]:
    letters_before = defaultdict(list)
    for group in groups:
        rest = _trie([word[1:] for word in group], depth, compact=True)
        letters_before[rest].append(group[0][0])
    branches = []
    for rest, letters in letters_before.items():
        if len(letters) == 1:
            branches.append(escape(letters[0]) + rest)
        else:
            branches.append(one_of(letters) + rest)
    return branches
