"""A user's text in Markdown, where none of it is markup."""

import re
from collections.abc import Iterable

_HIDDEN = re.compile("[\0-\x1f\x7f-\xa0\xad\u2000-\u200f\u2028-\u202f\u205f-\u206f\ud800-\uf8ff\ufeff\ufff0-\uffff]")
_MARKUP = re.compile(r"[\\`*\[\]<>|~&$#]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])")
_CODE_SPAN = re.compile(r"(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)")


def prose(text: str) -> str:
    """One paragraph."""
    return _as_paragraph(_escaped(text))


def sentence(text: str) -> str:
    """As `prose`, but what stands between backticks stays code."""
    pieces = []
    end = 0
    for span in _CODE_SPAN.finditer(text):
        pieces += [_escaped(text[end : span.start()]), _visible(span[0])]
        end = span.end()
    pieces.append(_escaped(text[end:]))
    return _as_paragraph("".join(pieces))


def code(text: str) -> str:
    """A code span."""
    text = _visible(text) or " "
    fence = "`" * (_longest_run_of_backticks(text) + 1)
    if text.strip(" ") and (text[0] in "` " or text[-1] in "` "):
        text = f" {text} "  # Markdown takes one space off each end.
    return f"{fence}{text}{fence}"


def codes(texts: Iterable[str]) -> str:
    return ", ".join(map(code, texts))


def cell(text: str) -> str:
    """A code span in a table."""
    return code(text).replace("|", "\\|")


def block(text: str, language: str = "text") -> str:
    """A block of code."""
    fence = "`" * max(3, _longest_run_of_backticks(text) + 1)
    lines = map(_visible, text.split("\n"))
    return "\n".join([fence + language, *lines, fence])


def _visible(text: str) -> str:
    """Escapes by fixed ranges: what Python calls printable changes with its version."""
    return _HIDDEN.sub(lambda found: ascii(found[0])[1:-1], text)


def _escaped(text: str) -> str:
    one_line = re.sub(r"[ \t\r\n]+", " ", text)
    return _MARKUP.sub(r"\\\g<0>", _visible(one_line))


def _as_paragraph(text: str) -> str:
    """Its start must not read as that of a list or a heading."""
    text = re.sub(r"^[-+=]", r"\\\g<0>", text.strip(" "))
    return re.sub(r"^(\d+)([.)])", r"\1\\\2", text)


def _longest_run_of_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
