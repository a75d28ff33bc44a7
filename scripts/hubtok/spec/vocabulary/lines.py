"""The formats that have a token on each line: plain, a table, fairseq's, RWKV's and tiktoken's."""

import base64
import binascii
import codecs
import re
from collections.abc import Callable
from itertools import pairwise

from hubtok.spec.limits import MAX_IDS, MAX_TOKEN_BYTES
from hubtok.spec.problems import quoted
from hubtok.spec.vocabulary.doubts import UNSURE_TABLE, doubt_about
from hubtok.spec.vocabulary.entries import TOKEN_SIZE, TOO_MANY, Doubt, Entry, Format, Refused, VocabFile
from hubtok.spec.vocabulary.tables import read_table

_LONGEST_LINE = 11 * MAX_TOKEN_BYTES  # An escape takes up to ten characters.
_RWKV_LINE = re.compile(r"""\s*([0-9]{1,9})[ \t]+([bB]?)(['"])(.*)\3[ \t]+([0-9]{1,9})\s*""", re.DOTALL)
_TIKTOKEN_LINE = re.compile(r"\s*((?:[A-Za-z0-9+/]{2}[A-Za-z0-9+/=]{2})+|=)[ \t]+([0-9]{1,9})\s*")
_FAIRSEQ_LINE = re.compile(r"([^ \t]+)[ \t]+([0-9]{1,20})( #fairseq:overwrite)?[ \t]*")
_TABLE_ROW = re.compile(r"[^,;]+[,;] ?[0-9]+\s*")
_FAIRSEQ_FIRST_TOKENS = ("<s>", "<pad>", "</s>", "<unk>")
_SHARE_THAT_TELLS_THE_FORMAT = 0.75  # The other lines are then faults, such as a header or one that is cut off.
_ESCAPE = re.compile(r"""\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|[0-3]?[0-7]{1,2}|[\\'"abfnrtv])""")


def read_lines(name: str, text: str, complain: Callable[[str, str], None]) -> VocabFile:
    lines = _split(text)
    line_format = _format_of(lines)
    if line_format in ("rwkv", "tiktoken"):
        return _read_each_line(VocabFile(name, line_format), lines, complain)
    table = None
    if line_format == "lines" or not _is_numbered_from_zero(lines):
        table = read_table(name, text)
    if table is not None:
        table.doubt = doubt_about(lines, "table")
        return table
    doubt = doubt_about(lines, line_format)
    if line_format == "lines" and _mostly(_TABLE_ROW, [line for line in lines if line.strip()]):
        raise Refused(*(doubt or Doubt("", UNSURE_TABLE)))
    return _read_each_line(VocabFile(name, line_format, doubt=doubt), lines, complain)


def _is_numbered_from_zero(lines: list[str]) -> bool:
    """Such a file is a list, whose ids `first_id` may move, and not a table."""
    matches = [_FAIRSEQ_LINE.fullmatch(line) for line in lines if line.strip()]
    return all(found and int(found[2]) == number for number, found in enumerate(matches))


def _read_each_line(file: VocabFile, lines: list[str], complain: Callable[[str, str], None]) -> VocabFile:
    if file.format == "lines":
        lines = _without_stray_spaces(lines)
    while file.format == "fairseq" and not lines[-1].strip():
        lines.pop()
    for number, line in enumerate(lines, 1):
        if line.strip() or not file.has_ids:
            try:
                file.entries.append(_READERS[file.format](line, number))
            except ValueError as error:
                complain(f"line {number}", str(error))
    if file.format == "fairseq" and len(file.entries) == len(lines):
        file.entries = _numbered_as_by_fairseq(file.entries, lines)
    return file


def _numbered_as_by_fairseq(entries: list[Entry], lines: list[str]) -> list[Entry]:
    """fairseq puts four tokens of its own before those of the file. Other programs write files of the same shape."""
    matches = [found for found in map(_FAIRSEQ_LINE.fullmatch, lines) if found]
    numbers = [int(found[2]) for found in matches]
    if numbers == list(range(len(numbers))):
        return entries
    if len(numbers) > 1 and all(earlier < later for earlier, later in pairwise(numbers)):
        doubt = "its numbers rise, so they may be ids and not the counts of a fairseq dictionary"
        raise Refused("", f"{doubt}. If they are ids, write the header token id above them.")
    is_overwritten = {found[1]: bool(found[3]) for found in matches if found[1] in _FAIRSEQ_FIRST_TOKENS}
    if not all(is_overwritten.values()):  # fairseq would not load this file, so it lists all of its tokens itself.
        return entries
    first = [Entry(number, token) for number, token in enumerate(_FAIRSEQ_FIRST_TOKENS) if token not in is_overwritten]
    return first + [entry._replace(id=entry.id + len(_FAIRSEQ_FIRST_TOKENS)) for entry in entries]


def _split(text: str) -> list[str]:
    if text.rstrip("\n").count("\n") >= MAX_IDS:
        raise Refused("", TOO_MANY)
    lines = text.split("\n")
    while lines and not lines[-1]:
        lines.pop()
    for number, line in enumerate(lines, 1):
        if len(line) > _LONGEST_LINE:
            raise Refused(f"line {number}", TOKEN_SIZE)
    return lines


def _format_of(lines: list[str]) -> Format:
    filled = [line for line in lines if line.strip()]
    if not filled:
        return "lines"
    if _RWKV_LINE.fullmatch(filled[0]):
        return "rwkv"
    # Ranks look like tokens with their counts, but they hold the single bytes, whose base64 ends in "==".
    has_single_bytes = any(line.split()[0].endswith("==") for line in filled)
    if _TIKTOKEN_LINE.fullmatch(filled[0]) and has_single_bytes:
        return "tiktoken"
    if filled[0].startswith("#version:"):
        raise Refused("", "is a list of merges. Give the vocab.json that belongs to it.")
    if _mostly(_FAIRSEQ_LINE, filled):
        return "fairseq"
    return "lines"


def _mostly(pattern: re.Pattern[str], lines: list[str]) -> bool:
    matching = sum(bool(pattern.fullmatch(line)) for line in lines)
    return matching > 0 and matching >= _SHARE_THAT_TELLS_THE_FORMAT * len(lines)


def _without_stray_spaces(lines: list[str]) -> list[str]:
    """Only plain text for bytes, which has <0xFF>, has tokens that end in a space, other than a lone one."""
    if "<0xFF>" in lines:
        return lines
    tidy_lines = []
    for line in lines:
        if len(line) > 1:
            line = line.rstrip(" \t")
        tidy_lines.append(line)
    while tidy_lines and not tidy_lines[-1]:
        tidy_lines.pop()
    return tidy_lines


def _plain_entry(line: str, number: int) -> Entry:
    if not line:
        raise ValueError("a blank line may shift every id after it. Remove it, or use a JSON file of {token: id}.")
    return Entry(number - 1, line, number)


def _fairseq_entry(line: str, number: int) -> Entry:
    found = _FAIRSEQ_LINE.fullmatch(line)
    if not found:
        raise ValueError("a line of a fairseq dictionary is a token and its count, like `the 12`. Correct it.")
    return _plain_entry(found[1], number)


def _tiktoken_entry(line: str, number: int) -> Entry:
    fault = "a line of tiktoken ranks is a token in base64 and its rank, like `YQ== 64`. Correct it."
    found = _TIKTOKEN_LINE.fullmatch(line)
    if not found:
        raise ValueError(fault)
    if found[1] == "=":
        return Entry(int(found[2]), b"", number)
    try:
        return Entry(int(found[2]), base64.b64decode(found[1], validate=True), number)
    except binascii.Error:
        raise ValueError(fault) from None


def _rwkv_entry(line: str, number: int) -> Entry:
    fault = "a line of RWKV's format is an id, a Python literal and a length, like `98 'a' 1`. Correct it."
    found = _RWKV_LINE.fullmatch(line)
    if not found:
        raise ValueError(fault)
    token_id, prefix, quote, body, length = found.groups()
    token = _literal(body, quote, is_bytes=bool(prefix))
    if token is None:
        raise ValueError(fault)
    if len(token) != int(length):
        raise ValueError(f"{quoted(token)} has {len(token)} bytes, not {length}. Correct the token or the length.")
    return Entry(int(token_id), token, number)


def _literal(body: str, quote: str, *, is_bytes: bool) -> bytes | None:
    """The bytes of a Python literal's body, found without evaluating anything. None if it is no valid body."""
    if not is_bytes and "\\" not in body and quote not in body:
        return body.encode()
    without_escapes = _ESCAPE.sub("", body)
    if "\\" in without_escapes or quote in without_escapes:
        return None
    if is_bytes and (not body.isascii() or any(escape[1] in "uU" for escape in _ESCAPE.findall(body))):
        return None
    try:
        text = _ESCAPE.sub(lambda escape: codecs.decode(escape[0], "unicode_escape"), body)
        if is_bytes:
            return text.encode("latin-1")
        return text.encode()
    except UnicodeError:
        return None


_READERS = {"lines": _plain_entry, "fairseq": _fairseq_entry, "tiktoken": _tiktoken_entry, "rwkv": _rwkv_entry}
