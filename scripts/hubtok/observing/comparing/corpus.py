"""A corpus file, a batch of texts at a time. Its suffix tells its format."""

import gzip
import io
import os
import re
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from hubtok.errors import UsageError
from hubtok.files import UTF8, encoding_of
from hubtok.observing.comparing import records
from hubtok.observing.comparing.records import MAX_TEXT, BadRecord, Line, Record
from hubtok.progress import Advance, Progress, silent

BATCH_LINES = 512
BATCH_CHARACTERS = 200_000

_FASTA = (".fa", ".fasta", ".fas", ".fna", ".faa", ".ffn", ".frn")
_FASTQ = (".fq", ".fastq")
_JSON_LINES = (".jsonl", ".ndjson", ".json")
_UNREADABLE = (".bz2", ".xz", ".zst", ".zip", ".tar", ".parquet", ".arrow", ".bam", ".cram", ".2bit")
_GZIP_START = b"\x1f\x8b"

Batch = list[Record]


@dataclass(frozen=True)
class Corpus:
    """With no path, it has no texts."""

    path: Path | None = None
    field: str | None = None

    @staticmethod
    def of(path: str | PathLike[str] | None, field: str | None = None) -> "Corpus":
        corpus = Corpus(None if path is None else Path(path), field)
        if field is not None and corpus.suffix not in _JSON_LINES:
            raise UsageError("--field names the text in JSON Lines. Give it with a --corpus that ends in .jsonl.")
        if corpus.suffix in _UNREADABLE:
            raise UsageError(
                f"--corpus: {path} is not text, FASTA, FASTQ or JSON Lines. Unpack it; only gzip may stay."
            )
        return corpus

    @property
    def suffix(self) -> str:
        name = self.path.name.lower() if self.path else ""
        return Path(name.removesuffix(".gz").removesuffix(".bgz")).suffix

    @contextmanager
    def open(self, say: Progress = silent) -> Iterator[Iterable[Batch]]:
        """The file may be a pipe."""
        if self.path is None:
            yield ()
            return
        try:
            file = self.path.open("rb")
        except OSError as error:
            raise UsageError(f"--corpus: {self.path} cannot be read ({error.strerror}). Give a text file.") from None
        with file:
            if not file.peek(1):
                raise UsageError(f"--corpus: {self.path} is empty. Give a file with one text on each line.")
            yield self._batches(file, say)

    def _batches(self, file: io.BufferedReader, say: Progress) -> Iterator[Batch]:
        size = os.fstat(file.fileno()).st_size
        count = 0
        told = time.monotonic()
        try:
            for batch in _in_batches(self._records(_lines(file))):
                yield batch
                count += len(batch)
                if time.monotonic() > told + 1:
                    told = time.monotonic()
                    fraction = file.tell() / size if size and not file.closed else None
                    say(Advance.of(f"Compared {count:,} texts of the corpus", fraction))
        except BadRecord as error:
            raise UsageError(f"{self.path}, line {error.number}: {error}") from None
        if count == 0:
            raise UsageError(f"--corpus: {self.path} holds no text. Give a file that has some.")

    def _records(self, lines: Iterator[Line]) -> Iterator[Record]:
        if self.suffix in _FASTA:
            return records.read_fasta(lines)
        if self.suffix in _FASTQ:
            return records.read_fastq(lines)
        if self.suffix in _JSON_LINES:
            return records.read_json_lines(lines, self.field or "text")
        return records.read_text(lines)


def _lines(file: io.BufferedReader) -> Iterator[Line]:
    number = 1
    try:
        data: Any = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP_START) else file
        encoding = encoding_of(data.peek(4))
        text = io.TextIOWrapper(data, encoding, "surrogateescape" if encoding == UTF8 else "strict")
        while line := text.readline(MAX_TEXT + 1):
            goes_on = len(line) > MAX_TEXT and not line.endswith("\n")
            line = line.removesuffix("\n")
            _check_encoding(number, line)
            yield Line(number, line, goes_on)
            number += not goes_on
    except UnicodeError:
        raise BadRecord(number, f"not valid {encoding.upper()}, here or soon after. Save it as UTF-8.") from None
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise BadRecord(number, "the gzip data is cut off or damaged, here or soon after. Fetch it again.") from None


def _check_encoding(number: int, line: str) -> None:
    if not line.isascii() and (bad := re.search("[\udc80-\udcff]", line)):
        raise BadRecord(number, f"the byte 0x{ord(bad[0]) & 255:02X} is not UTF-8. Save it as UTF-8.")
    if number == 1 and len(line) > 1 and 2 * line.count("\0") >= len(line) - 1:
        raise BadRecord(number, "looks like UTF-16 without a byte order mark. Save it as UTF-8.")


def _in_batches(texts: Iterator[Record]) -> Iterator[Batch]:
    batch: Batch = []
    size = 0
    for record in texts:
        batch.append(record)
        size += len(record[1])
        if len(batch) >= BATCH_LINES or size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
