"""The formats of a corpus. Each reader takes numbered lines, and gives texts with the number of their first line."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

MAX_TEXT = 1_000_000

Record = tuple[int, str]


class Line(NamedTuple):
    """A line without its end. One that is too long to hold comes in parts."""

    number: int
    text: str
    goes_on: bool


class BadRecord(Exception):
    def __init__(self, number: int, message: str) -> None:
        super().__init__(message)
        self.number = number


def read_text(lines: Iterator[Line]) -> Iterator[Record]:
    for line in lines:
        if line.goes_on:
            raise BadRecord(line.number, f"longer than {MAX_TEXT:,} characters. Break it into lines.")
        if line.text:
            yield line.number, line.text


def read_json_lines(lines: Iterator[Line], field: str) -> Iterator[Record]:
    for number, text in read_text(lines):
        if text.isspace():
            continue
        try:
            record = json.loads(text)
        except (ValueError, RecursionError) as error:
            reason = getattr(error, "msg", "it nests too deep")
            raise BadRecord(number, f"not valid JSON ({reason}). Write one object on each line.") from None
        if not isinstance(record, dict):
            raise BadRecord(number, f"is no object. Write {{{json.dumps(field)}: ...}} on each line.")
        if field in record and record[field] is None:
            continue
        if not isinstance(record.get(field), str):
            others = ", ".join(json.dumps(name) for name in islice(record, 10) if isinstance(record[name], str))
            fix = "Give each object a string under that key."
            if others:
                fix = f"Give --field one of: {others}."
            raise BadRecord(number, f"has no text in {json.dumps(field)}. {fix}")
        if record[field]:
            yield number, record[field]


def read_fasta(lines: Iterator[Line]) -> Iterator[Record]:
    """A sequence's lines are joined. One as long as a chromosome is given in parts."""
    parts: list[str] = []
    size = first_number = 0
    has_header = False
    for number, text, goes_on in lines:
        text = text.strip()
        is_header = text.startswith(">")
        if goes_on and text.startswith((">", ";")):
            raise BadRecord(number, f"this header or comment is longer than {MAX_TEXT:,} characters. Shorten it.")
        if parts and (is_header or size + len(text) > MAX_TEXT):
            yield first_number, "".join(parts)
            parts, size = [], 0
        has_header |= is_header
        if is_header or not text or text.startswith(";"):
            continue
        if not has_header:
            raise BadRecord(number, "a sequence comes before any >header. Add one, or rename the file to .txt.")
        if not parts:
            first_number = number
        parts.append(text)
        size += len(text)
    if parts:
        yield first_number, "".join(parts)


def read_fastq(lines: Iterator[Line]) -> Iterator[Record]:
    """A record is an @header, a sequence, a + and as many qualities as the sequence has letters."""
    filled = ((number, text.strip()) for number, text in read_text(lines) if not text.isspace())
    for header_number, header in filled:
        if not header.startswith("@"):
            raise BadRecord(header_number, "a FASTQ record starts with @. Check that the one before is whole.")
        sequence = ""
        for _, text in filled:
            if text.startswith("+") or len(sequence) > MAX_TEXT:
                break
            sequence += text
        else:
            raise BadRecord(header_number, "this record ends before its + line. Check that the file is whole.")
        qualities = 0
        while qualities < len(sequence) and (line := next(filled, None)):
            qualities += len(line[1])
        if qualities != len(sequence):
            counts = f"{len(sequence):,} letters and {qualities:,} qualities"
            raise BadRecord(header_number, f"this record has {counts}. Check that the file is whole.")
        if sequence:
            yield header_number + 1, sequence
