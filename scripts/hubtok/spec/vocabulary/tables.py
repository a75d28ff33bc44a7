"""A table of tokens and ids, as a spreadsheet or a script saves it: with or without a header."""

import csv
import io
import re
from collections.abc import Callable
from typing import NamedTuple

from hubtok.spec.problems import quoted
from hubtok.spec.vocabulary.entries import Entry, Refused, VocabFile

TOKEN_HEADINGS = {"token", "tokens", "word", "words", "symbol", "symbols", "piece", "vocab", "vocabulary", "character"}
ID_HEADINGS = {"id", "ids", "token_id", "tokenid", "input_id", "index", "idx"}
_DELIMITERS = "\t,; "
_WHOLE_NUMBER = re.compile(r" *[0-9]{1,9} *")
_NUMBER = re.compile(r" *[-+]?[0-9]+(\.[0-9]*)?([eE][-+]?[0-9]+)? *")
_ROWS_THAT_TELL = 200  # A file whose first rows are no table is not read to its end once for each delimiter.
_SHARE_OF_NUMBERS = 0.75  # A column with this many numbers is one of numbers, and its other cells are faults.


class Row(NamedTuple):
    line: int
    cells: list[str]


class _Columns(NamedTuple):
    token: int
    id: int


def read_table(name: str, text: str) -> VocabFile | None:
    """None unless one column surely holds ids: its heading says so, or its numbers leave no gap."""
    for delimiter in _DELIMITERS:
        if _starts_as_a_table(text, delimiter):
            entries = _entries(_without_empty_columns(_rows(text, delimiter)), delimiter)
            if entries:
                _refuse_padding(entries)
                return VocabFile(name, "table", entries)
    return None


def columns_of_numbers(rows: list[list[str]]) -> list[int]:
    width = max(map(len, rows), default=0)
    needed = _SHARE_OF_NUMBERS * len(rows)
    return [column for column in range(width) if _count(rows, column, _NUMBER.fullmatch) >= needed]


def heading(cell: str) -> str:
    return cell.strip().lower().replace(" ", "_")


def _count(rows: list[list[str]], column: int, test: Callable[[str], object]) -> int:
    return sum(bool(test(cells[column])) for cells in rows if column < len(cells))


def _starts_as_a_table(text: str, delimiter: str) -> bool:
    lines = [line for line in text.split("\n", _ROWS_THAT_TELL)[:_ROWS_THAT_TELL] if line.strip()]
    return len(lines) > 1 and 2 * sum(delimiter in line for line in lines) > len(lines)


def _rows(text: str, delimiter: str) -> list[Row]:
    rows = _filled(_unquoted_rows(text, delimiter))
    if '"' in text and delimiter != " ":
        quoted_rows = _filled(_quoted_rows(text, delimiter))
        if quoted_rows and (delimiter != "\t" or _quotes_are_a_writers(rows, quoted_rows)):
            return quoted_rows
    return rows


def _filled(rows: list[Row]) -> list[Row]:
    return [row for row in rows if "".join(row.cells).strip()]


def _without_empty_columns(rows: list[Row]) -> list[Row]:
    """Only those that every row has: a separator too many in one row may be part of its token."""
    width = min((len(row.cells) for row in rows), default=0)
    empty = {column for column in range(width) if not any(row.cells[column] for row in rows)}
    return [Row(line, [cell for column, cell in enumerate(cells) if column not in empty]) for line, cells in rows]


def _unquoted_rows(text: str, delimiter: str) -> list[Row]:
    if delimiter == " ":
        return [Row(number, re.findall("[^ ]+", line)) for number, line in enumerate(text.split("\n"), 1)]
    return [Row(number, line.split(delimiter)) for number, line in enumerate(text.split("\n"), 1)]


def _quoted_rows(text: str, delimiter: str) -> list[Row]:
    """No rows, if the quotes are not those of CSV."""
    reader = csv.reader(io.StringIO(text, newline="\n"), delimiter=delimiter, strict=True)
    try:
        return [Row(reader.line_num, cells) for cells in reader]
    except csv.Error:
        return []


def _quotes_are_a_writers(unquoted_rows: list[Row], quoted_rows: list[Row]) -> bool:
    """Between tabs, most programs write a token as it is. One that quotes does so in all rows, or only where needed."""
    if len(quoted_rows) != len(unquoted_rows):  # Quotes span lines, which then cannot all have been whole rows.
        return len({len(row.cells) for row in unquoted_rows}) > 1
    changed = [row for row, unquoted in zip(quoted_rows, unquoted_rows, strict=True) if row != unquoted]
    needs_quotes = [re.search('["\t,]', "".join(row.cells)) for row in changed]
    return len(changed) >= len(quoted_rows) - 1 or all(needs_quotes)


def _entries(rows: list[Row], delimiter: str) -> list[Entry] | None:
    if len(rows) < 2 or (delimiter == " " and len(rows[0].cells) != 2):
        return None
    header, *body = rows
    columns = _columns_by_header(header.cells, [row.cells for row in body])
    if columns is None:
        columns = _columns_by_content([row.cells for row in rows])
        body = rows
    if columns is None:
        return None
    return [_entry(row, columns, width=len(header.cells)) for row in body]


def _columns_by_header(header: list[str], body: list[list[str]]) -> _Columns | None:
    headings = [heading(cell) for cell in header]
    numeric = columns_of_numbers(body)
    ids = [column for column in numeric if column < len(headings) and headings[column] in ID_HEADINGS]
    if len(ids) > 1:
        raise Refused("line 1", f"{quoted(header[ids[0]])} and {quoted(header[ids[1]])} may both be ids. Keep one.")
    tokens = [column for column, name in enumerate(headings) if name in TOKEN_HEADINGS]
    if not ids and tokens and headings[0] == "" and _counts_up(body, 0):
        ids = [0]  # pandas gives its index no heading.
    if not tokens:
        tokens = [column for column, name in enumerate(headings) if name and column not in numeric]
    if len(ids) == len(tokens) == 1:
        return _Columns(tokens[0], ids[0])
    return None


def _columns_by_content(rows: list[list[str]]) -> _Columns | None:
    numeric = columns_of_numbers(rows)
    ids = [column for column in numeric if _counts_up(rows, column)]
    tokens = [column for column in range(len(rows[0])) if column not in numeric]
    if len(ids) == len(tokens) == 1 and _count(rows[:1], ids[0], _WHOLE_NUMBER.fullmatch):
        return _Columns(tokens[0], ids[0])
    return None


def _counts_up(rows: list[list[str]], column: int) -> bool:
    """Whether the numbers leave no gap, in any order but falling, which is that of counts."""
    numbers = [int(cells[column]) for cells in rows if _count([cells], column, _WHOLE_NUMBER.fullmatch)]
    if len(numbers) < 2 or numbers == sorted(numbers, reverse=True):
        return False
    gaps = max(numbers) - min(numbers) + 1 - len(numbers)
    faulty_rows = len(rows) - len(numbers)
    return len(set(numbers)) == len(numbers) and gaps <= faulty_rows


def _refuse_padding(entries: list[Entry]) -> None:
    """A token may start or end with a space. If all do, that is more likely the table's layout, as in `7, alpha`."""
    tokens = [str(entry.token) for entry in entries]
    if len(tokens) > 1 and all(token != token.strip(" ") for token in tokens):
        fix = "Remove those spaces. If they are part of the tokens, save the file as JSON."
        raise Refused(entries[0].place, f"every token has a space beside it, as {quoted(tokens[0])} has. {fix}")


def _entry(row: Row, columns: _Columns, width: int) -> Entry:
    place = f"line {row.line}"
    if len(row.cells) != width:
        fix = "In CSV, a token that holds the separator or a quote stands in quotes."
        raise Refused(place, f"has {len(row.cells)} columns, and the first row has {width}. {fix}")
    token, token_id = row.cells[columns.token], row.cells[columns.id]
    if not _WHOLE_NUMBER.fullmatch(token_id):
        raise Refused(place, f"the id {quoted(token_id)} is no whole number. Correct it.")
    if not token:
        raise Refused(place, f"the id {int(token_id)} has no token. Write it, or remove the row.")
    return Entry(int(token_id), token, row.line)
