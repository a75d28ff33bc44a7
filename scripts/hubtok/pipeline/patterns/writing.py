"""Writes a tree as a regex without flags or groups that capture."""

from hubtok.pipeline.patterns.tree import Chars, Choice, Look, Node, PatternError, Repeat, Series
from hubtok.pipeline.regexes import ANY, class_members, class_range, escape

_MOST_REPEATS = 100_000  # The limit of Oniguruma.
_SURROGATES = range(0xD800, 0xE000)


def write_pattern(node: Node, *, for_ascii: bool = False) -> str:
    """Oniguruma and JavaScript read it alike, and so does Python unless it names a category of Unicode.

    With `for_ascii` it names none, and is right for ASCII text only if the tree did.
    """
    match node:
        case Chars():
            return _chars(node, for_ascii)
        case Choice(options):
            return "|".join(write_pattern(option, for_ascii=for_ascii) for option in options)
        case Series(parts):
            return "".join(_grouped(part, Choice, for_ascii) for part in parts)
        case Repeat(body):
            return _grouped(body, (Choice, Series, Repeat), for_ascii) + _count(node)
        case Look(body, is_ahead, negated):
            direction = "" if is_ahead else "<"
            sign = "!" if negated else "="
            return f"(?{direction}{sign}{write_pattern(body, for_ascii=for_ascii)})"
    raise PatternError("has an atomic group or a possessive repeat, which Python 3.9 lacks. Write it without.")


def _grouped(node: Node, kinds: type | tuple[type, ...], for_ascii: bool) -> str:
    written = write_pattern(node, for_ascii=for_ascii)
    if isinstance(node, kinds):
        return f"(?:{written})"
    return written


def _count(repeat: Repeat) -> str:
    least, most = repeat.least, repeat.most
    if max(least, most or 0) > _MOST_REPEATS:
        raise PatternError(f"repeats something more than {_MOST_REPEATS:,} times, which is the limit. Use + or *.")
    if least == most:
        return f"{{{least}}}"
    count = {(0, None): "*", (1, None): "+", (0, 1): "?"}.get((least, most), f"{{{least},{most or ''}}}")
    if repeat.is_greedy:
        return count
    return count + "?"


def _chars(chars: Chars, for_ascii: bool) -> str:
    ranges = [span for first, last in chars.ranges for span in _without_surrogates(first, last)]
    is_one_character = len(ranges) == 1 and ranges[0][0] == ranges[0][1] and not chars.categories
    if is_one_character and not chars.negated and " " <= chr(ranges[0][0]) <= "~":
        return escape(chr(ranges[0][0]))
    members = "".join(class_range(first, last) for first, last in ranges)
    if for_ascii:
        members += class_members(char for char in map(chr, range(128)) if char in Chars((), chars.categories))
    else:
        members += "".join(f"\\p{{{category}}}" for category in chars.categories)
    if not members:
        return ANY if chars.negated else r"[^\s\S]"
    if chars.negated:
        return f"[^{members}]"
    return f"[{members}]"


def _without_surrogates(first: int, last: int) -> list[tuple[int, int]]:
    """No text has one by the time that it is cut, and JSON could not hold one."""
    if first in _SURROGATES:
        first = _SURROGATES.stop
    if last in _SURROGATES:
        last = _SURROGATES.start - 1
    if first > last:
        return []
    return [(first, last)]
