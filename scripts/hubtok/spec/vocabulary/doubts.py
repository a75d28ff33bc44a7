"""Files that can be read as a token a line, and are most likely something else.

`new` refuses them and `validate` warns. `render` reads them as they are, since any text can be a token.
"""

import re

from hubtok.spec.problems import quoted
from hubtok.spec.vocabulary.entries import Doubt, Format
from hubtok.spec.vocabulary.tables import ID_HEADINGS, TOKEN_HEADINGS, columns_of_numbers, heading

_LINES_THAT_TELL = 2000
_MOST = 0.75
_AS_JSON = "Save it as JSON: a list of tokens, or an object of {token: id}."
UNSURE_TABLE = (
    "is a table in which no column surely holds ids. If one does, put a header above it that has `token` and `id`. "
    "Else keep only the tokens."
)
_PYTHON_START = re.compile(r"""\s*(\w+\s*=\s*[\[{(]|[\[{(]\s*('[^'\n]*'\s*[,:]|[0-9]+\s*:))""")

# What most lines look like, and what the file then is.
_SHAPES_OF_LINES = {
    r"\s*- \S.*|\s*\S+: \S+": f"looks like YAML. {_AS_JSON}",
    r"\S+\t-[0-9]+(\.[0-9]+)?(e[-+]?[0-9]+)?": "looks like SentencePiece's .vocab, with scores. Give its .model file.",
}


def doubt_about(lines: list[str], read_as: Format) -> Doubt | None:
    sample = [line for line in lines[:_LINES_THAT_TELL] if line.strip()]
    if not sample:
        return None
    if _PYTHON_START.match("\n".join(sample[:3])):
        return Doubt("", f"looks like Python. {_AS_JSON}")
    for shape, message in _SHAPES_OF_LINES.items():
        if _most_match(shape, sample):
            return Doubt("", message)
    if read_as == "lines":
        return _doubt_about_tokens(sample)
    return None


def _doubt_about_tokens(lines: list[str]) -> Doubt | None:
    first = lines[0]
    if header := next(filter(_is_header_of_table, lines), None):
        return Doubt(
            "", f"has the header {quoted(header)}. Remove all above it, and put a token and its id in each row."
        )
    if _most_match(r"""\s*(".*"|'.*'),?\s*""", lines):
        return Doubt("", f"has its tokens in quotes, which would become part of them. {_AS_JSON}")
    if len(lines) == 1 and len(re.split(r"[,;\t ]+", first.strip())) > 2:
        return Doubt("line 1", "is the only line, so all of it would be one token. Write one token a line.")
    if _most_match(r"[^\t]*\t.*", lines) or any(_has_numbers(lines, delimiter) for delimiter in (",", ";", None)):
        return Doubt("", UNSURE_TABLE)
    if heading(first.strip('"')) in TOKEN_HEADINGS | ID_HEADINGS:
        fix = "Remove the line. If it is a token, save the list as JSON."
        return Doubt("line 1", f"{quoted(first)} looks like a header, and would be id 0 and shift the others. {fix}")
    return None


def _is_header_of_table(line: str) -> bool:
    headings = {heading(cell) for cell in re.split('[,;\t"]', line)}
    return bool(headings & TOKEN_HEADINGS and headings & ID_HEADINGS)


def _has_numbers(lines: list[str], delimiter: str | None) -> bool:
    """Whether they are rows with a column of numbers. No delimiter means any whitespace."""
    rows = [line.split(delimiter) for line in lines]
    wide_rows = [cells for cells in rows if len(cells) > 1]
    if len(wide_rows) < _MOST * len(rows):
        return False
    return bool(columns_of_numbers(wide_rows) or columns_of_numbers(wide_rows[1:]))


def _most_match(shape: str, lines: list[str]) -> bool:
    """The first line may be a header."""
    matching = sum(bool(re.fullmatch(shape, line)) for line in lines)
    return matching > 1 and matching >= _MOST * (len(lines) - 1)
