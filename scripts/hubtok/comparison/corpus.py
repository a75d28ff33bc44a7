"""A corpus file, a line at a time."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hubtok.errors import UsageError

MAX_LINE = 1_000_000
BATCH_LINES, BATCH_CHARACTERS = 512, 200_000

Batch = list[tuple[int, str]]


@contextmanager
def open_corpus(path: Path) -> Iterator[Iterator[Batch]]:
    """The non-empty lines with their numbers, in batches. The file may be a pipe."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise UsageError(f"--corpus: {path} cannot be read ({error.strerror}). Give a text file.") from None
    with file:
        if not file.peek(1):
            raise UsageError(f"--corpus: {path} is empty. Give a file with one text on each line.")
        wide = file.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = io.TextIOWrapper(file, "utf-16" if wide else "utf-8-sig", "strict" if wide else "surrogateescape")
        yield _batches(path, text)


def _batches(path: Path, file: io.TextIOWrapper) -> Iterator[Batch]:
    batch: Batch = []
    size = number = 0
    while True:
        number += 1
        try:
            line = file.readline(MAX_LINE + 1)
        except UnicodeError:
            raise UsageError(f"{path}, line {number} or soon after: not valid UTF-16. Save it as UTF-8.") from None
        if not line:
            break
        line = line.removesuffix("\n")
        if len(line) > MAX_LINE:
            raise UsageError(f"{path}, line {number}: longer than {MAX_LINE:,} characters. Break it into lines.")
        if bad := re.search("[\udc80-\udcff]", line):
            raise UsageError(
                f"{path}, line {number}: the byte 0x{ord(bad[0]) & 255:02X} is not UTF-8. Save it as UTF-8."
            )
        if number == 1 and len(line) > 1 and 2 * line.count("\0") >= len(line) - 1:
            raise UsageError(f"{path}, line 1: looks like UTF-16 without a byte order mark. Save it as UTF-8.")
        if line:
            batch.append((number, line))
            size += len(line)
        if len(batch) >= BATCH_LINES or size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
