"""Values as Python source, in ASCII, laid out to fit the width of a line."""

import textwrap
from typing import Any

WIDTH = 120
_INDENT = "    "
_MOST_LINES = 12  # A collection with more items than this has several of them on a line.
_CHARACTERS_IN_A_CHUNK = 8  # Even as escapes of ten characters each, so many fit on a line.
_BRACKETS: dict[type, tuple[str, str]] = {dict: ("{", "}"), list: ("[", "]"), tuple: ("(", ")")}


def literal(value: Any) -> str:
    """The value on one line."""
    if isinstance(value, str):
        return _quoted(value)
    if isinstance(value, tuple) and len(value) == 1:
        return f"({literal(value[0])},)"
    if type(value) in _BRACKETS:
        opening, closing = _BRACKETS[type(value)]
        items = [prefix + literal(item) for prefix, item in _items(value)]
        return opening + ", ".join(items) + closing
    return repr(value)


def assign(target: str, value: Any) -> str:
    return "\n".join(_lines(f"{target} = ", value, suffix="", indent=""))


def commented_assignment(target: str, value: Any, comment: str) -> str:
    comment_lines = textwrap.wrap(comment, WIDTH, initial_indent="# ", subsequent_indent="# ")
    return "\n".join([*comment_lines, assign(target, value)])


def commented_entry(key: str, value: Any, comment: str) -> str:
    """An entry of a dictionary that is written on several lines, under its comment."""
    comment_lines = textwrap.wrap(comment, WIDTH, initial_indent=f"{_INDENT}# ", subsequent_indent=f"{_INDENT}# ")
    return "\n".join([*comment_lines, *_lines(f"{literal(key)}: ", value, suffix=",", indent=_INDENT)])


def _quoted(text: str) -> str:
    quote = '"'
    if text.count('"') > text.count("'"):
        quote = "'"
    escaped = text.encode("unicode_escape").decode().replace(quote, "\\" + quote)
    return quote + escaped + quote


def _items(collection: Any) -> list[tuple[str, Any]]:
    """Each item, with what is written before it."""
    if isinstance(collection, dict):
        return [(f"{literal(key)}: ", item) for key, item in collection.items()]
    return [("", item) for item in collection]


def _lines(prefix: str, value: Any, *, suffix: str, indent: str) -> list[str]:
    one_line = indent + prefix + literal(value) + suffix
    if len(one_line) <= WIDTH:
        return [one_line]
    inner = indent + _INDENT
    if isinstance(value, str | bytes):
        opening, closing = "(", ")"
        inner_lines = [inner + literal(piece) for piece in _pieces(value, room=WIDTH - len(inner))]
    elif type(value) in _BRACKETS:
        opening, closing = _BRACKETS[type(value)]
        inner_lines = _item_lines(value, inner)
    else:
        return [_excused(one_line)]
    return [_excused(indent + prefix + opening), *inner_lines, indent + closing + suffix]


def _pieces(text: Any, room: int) -> list[Any]:
    """A string in pieces whose literals fit a line. Python joins them again."""
    pieces = [text[:0]]
    for start in range(0, len(text), _CHARACTERS_IN_A_CHUNK):
        chunk = text[start : start + _CHARACTERS_IN_A_CHUNK]
        if len(literal(pieces[-1] + chunk)) <= room:
            pieces[-1] += chunk
        else:
            pieces.append(chunk)
    return pieces


def _item_lines(collection: Any, indent: str) -> list[str]:
    lines: list[str] = []
    last_line_is_open = False
    for prefix, item in _items(collection):
        item_lines = _lines(prefix, item, suffix=",", indent=indent)
        may_share = len(collection) > _MOST_LINES and len(item_lines) == 1
        written = item_lines[0].removeprefix(indent)
        if may_share and last_line_is_open and len(f"{lines[-1]} {written}") <= WIDTH:
            lines[-1] += f" {written}"
        else:
            lines += item_lines
        last_line_is_open = may_share
    return lines


def _excused(line: str) -> str:
    """A key of a dictionary may be too long for any line."""
    if len(line) <= WIDTH:
        return line
    return f"{line}  # noqa: E501"
