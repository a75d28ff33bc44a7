"""Values as Python source, in ASCII and laid out as `ruff format` would, so that no formatter is needed."""

import textwrap
from typing import Any

WIDTH = 120


def literal(value: Any) -> str:
    if isinstance(value, str):
        quote = "'" if value.count('"') > value.count("'") else '"'
        return quote + value.encode("unicode_escape").decode().replace(quote, "\\" + quote) + quote
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, dict):
        return f"{{{', '.join(_items(value))}}}"
    return f"range({value.stop})" if isinstance(value, range) and not value.start else repr(value)


def _items(value: list[Any] | dict[str, Any]) -> list[str]:
    if isinstance(value, dict):
        return [f"{literal(key)}: {literal(item)}" for key, item in value.items()]
    return list(map(literal, value))


def _excused(line: str) -> str:
    """A single string may be too long for a line. ruff itself excuses one word, or a closing address."""
    words = line.split()
    excused = len(words) < 2 or ("://" in words[-1] and len(line) - len(words[-1]) <= WIDTH)
    return line if len(line) <= WIDTH or excused else f"{line}  # noqa: E501"


def assign(name: str, value: Any, comment: str = "") -> str:
    line = f"{name} = {literal(value)}"
    if len(commented := f"{line}  # {comment}" if comment else line) <= WIDTH:
        return commented
    above = [f"# {comment}"] if comment else []
    if len(line) <= WIDTH:
        return "\n".join([*above, line])
    if isinstance(value, dict):
        return "\n".join([*above, f"{name} = {{", *(_excused(f"    {item},") for item in _items(value)), "}"])
    if isinstance(value, str):
        chunks = [literal(value[at : at + 10]) for at in range(0, len(value), 10)]
        return "\n".join([*above, _packed(f"{name} = (", chunks, ")", joint="")])
    return "\n".join([*above, _packed(f"{name} = [", _items(value), "]")])


def translation(name: str, changes: dict[str, str]) -> str:
    """A table for str.translate: as two strings where each character becomes one, and they fit a line."""
    kept = {old: new for old, new in changes.items() if new}
    texts = ["".join(kept), "".join(kept.values()), "".join(old for old in changes if old not in kept)]
    line = f"{name} = str.maketrans({', '.join(map(literal, texts if texts[2] else texts[:2]))})"
    if len(texts[0]) == len(texts[1]) and len(line) <= WIDTH:
        return line
    return _packed(f"{name} = str.maketrans({{", _items(changes), "})")


def _packed(opening: str, items: list[str], closing: str, joint: str = ",") -> str:
    """Many items to a line, where the formatter would give each its own."""
    words = " ".join(item.replace(" ", "\0") + joint for item in items)
    lines = textwrap.wrap(words, WIDTH - 4, break_long_words=False, break_on_hyphens=False)
    return "\n".join(
        [opening, *(_excused("    " + line.replace("\0", " ")) for line in lines), f"{closing}  # fmt: skip"]
    )
