"""Reads a vocabulary file in any of the supported formats. The content tells which one it is."""

import base64
import binascii
import codecs
import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from hubtok.spec.limits import MAX_IDS, MAX_TOKEN_BYTES, MAX_VOCAB_BYTES
from hubtok.spec.problems import quoted
from hubtok.spec.sources import Sources

Format = Literal["lines", "json list", "json object", "tokenizer.json", "rwkv", "tiktoken"]
TOKEN_SIZE = f"a token has 1 to {MAX_TOKEN_BYTES:,} bytes, which is the limit. Correct it."

_LONGEST_LINE = 11 * MAX_TOKEN_BYTES  # An escape takes up to ten characters.
_RWKV_LINE = re.compile(r"""\s*([0-9]{1,9})[ \t]+([bB]?)(['"])(.*)\3[ \t]+([0-9]{1,9})\s*""", re.DOTALL)
_TIKTOKEN_LINE = re.compile(r"\s*((?:[A-Za-z0-9+/]{2}[A-Za-z0-9+/=]{2})+)[ \t]+([0-9]{1,9})\s*")
_ESCAPE = re.compile(r"""\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|[0-3]?[0-7]{1,2}|[\\'"abfnrtv])""")


class Entry(NamedTuple):
    id: int
    token: str | bytes
    line: int = 0
    """0 where the format has no lines to speak of."""


@dataclass
class VocabFile:
    name: str
    format: Format
    entries: list[Entry] = field(default_factory=list)
    added: list[dict[str, Any]] = field(default_factory=list)
    """The added tokens of a tokenizer.json, as it lists them."""
    tokenizer: dict[str, Any] = field(default_factory=dict)
    """The whole of a tokenizer.json."""

    @property
    def has_ids(self) -> bool:
        return self.format not in ("lines", "json list")


def place(entry: Entry) -> str:
    return f"line {entry.line}" if entry.line else f"id {entry.id}"


class _Refused(Exception):
    """Its arguments are the place and the message."""


def read_vocab_file(sources: Sources, name: str, key: str = "vocab.file") -> VocabFile | None:
    """The file's entries; or None, with the reasons in `sources.problems`."""
    text = sources.text(name, key, MAX_VOCAB_BYTES)
    if text is None:
        return None
    before = sources.problems.count

    def complain(where: str, message: str) -> None:
        sources.problems.in_file(name, where, message)

    try:
        file = _read_json(name, text) or _read_lines(name, text, complain)
    except _Refused as refusal:
        complain(*refusal.args)
        return None
    _check_entries(file, complain)
    if not file.entries and sources.problems.count == before:
        complain("", "has no tokens. Write one token a line.")
    return file if sources.problems.count == before else None


def _too_many() -> _Refused:
    return _Refused("", f"has more than {MAX_IDS:,} tokens, which is the limit. Make it smaller.")


def _read_lines(name: str, text: str, complain: Callable[[str, str], None]) -> VocabFile:
    text = text.rstrip("\n")
    if text.count("\n") >= MAX_IDS:
        raise _too_many()
    lines = text.split("\n") if text else []
    if max(map(len, lines), default=0) > _LONGEST_LINE:
        raise _Refused(f"line {next(n for n, line in enumerate(lines, 1) if len(line) > _LONGEST_LINE)}", TOKEN_SIZE)
    first = next((line for line in lines if line.strip()), "")
    if _RWKV_LINE.fullmatch(first):
        file, read = VocabFile(name, "rwkv"), _rwkv_entry
    elif _TIKTOKEN_LINE.fullmatch(first):
        file, read = VocabFile(name, "tiktoken"), _tiktoken_entry
    else:
        file, read = VocabFile(name, "lines"), _plain_entry
        if "<0xFF>" not in lines:  # Only plain text for bytes has tokens, other than a lone one, that end in a space.
            lines = [line if len(line) == 1 else line.rstrip(" \t") for line in lines]
            while lines and not lines[-1]:
                lines.pop()
    for number, line in enumerate(lines, 1):
        if line.strip() or not file.has_ids:
            try:
                file.entries.append(read(line, number))
            except ValueError as error:
                complain(f"line {number}", str(error))
    return file


def _plain_entry(line: str, number: int) -> Entry:
    if not line:
        raise ValueError("a blank line may shift every id after it. Remove it, or use a JSON file of {token: id}.")
    return Entry(number - 1, line, number)


def _tiktoken_entry(line: str, number: int) -> Entry:
    found = _TIKTOKEN_LINE.fullmatch(line)
    try:
        if found:
            return Entry(int(found[2]), base64.b64decode(found[1], validate=True), number)
    except binascii.Error:
        pass
    raise ValueError("a line of tiktoken ranks is a token in base64 and its rank, like `YQ== 64`. Correct it.")


def _rwkv_entry(line: str, number: int) -> Entry:
    found = _RWKV_LINE.fullmatch(line)
    token = _literal(found[4], found[3], is_bytes=bool(found[2])) if found else None
    if not found or token is None:
        raise ValueError(
            "a line of RWKV's format is an id, a Python literal and a length, like `98 'a' 1`. Correct it."
        )
    if len(token) != int(found[5]):
        raise ValueError(f"{quoted(token)} has {len(token)} bytes, not {found[5]}. Correct the token or the length.")
    return Entry(int(found[1]), token, number)


def _literal(body: str, quote: str, *, is_bytes: bool) -> bytes | None:
    """The bytes of a Python literal's body, found without evaluating anything."""
    if not is_bytes and "\\" not in body and quote not in body:
        return body.encode()
    plain = _ESCAPE.sub("", body)
    if "\\" in plain or quote in plain or (is_bytes and not body.isascii()):
        return None

    def unescape(escape: re.Match[str]) -> str:
        if is_bytes and escape[0][1] in "uU":
            raise UnicodeError
        return codecs.decode(escape[0], "unicode_escape")

    try:
        return _ESCAPE.sub(unescape, body).encode("latin-1" if is_bytes else "utf-8")
    except UnicodeError:
        return None


def _read_json(name: str, text: str) -> VocabFile | None:
    """None if the file is not JSON. A vocab.txt may well start with [PAD] or {."""
    must_be_json = name.lower().endswith(".json") or bool(re.match(r'\s*[\[{]\s*"[^"\n]+"\s*[:,]', text))
    if not must_be_json and not re.match(r'\s*[\[{]\s*"', text):
        return None
    if _json_tokens(text) > MAX_IDS:
        raise _too_many()
    try:
        content = json.loads(text, object_pairs_hook=lambda pairs: _without_repeats(pairs, text))
    except (ValueError, RecursionError) as error:
        if not must_be_json:
            return None
        if isinstance(error, json.JSONDecodeError):
            raise _Refused(f"line {error.lineno}", f"not valid JSON: {error.msg}. Correct it.") from None
        raise _Refused("", "not valid JSON: a value is too large or too deeply nested. Correct it.") from None
    if isinstance(content, list):
        return VocabFile(name, "json list", [_json_entry(token, index) for index, token in enumerate(content)])
    if not isinstance(content, dict):
        raise _Refused("", "must be a JSON object of {token: id}, a list of tokens, or a tokenizer.json.")
    if isinstance(content.get("model"), dict):
        return _read_tokenizer_json(name, content)
    return VocabFile(name, "json object", [_json_entry(token, index) for token, index in content.items()])


def _json_tokens(text: str) -> int:
    """About how many tokens the JSON has, counted far sooner than it could be parsed."""
    if re.match(r"\s*\[", text):
        return text.count('",') - text.count('\\",') + 1
    vocab = re.search(r'"vocab"\s*:\s*\{', text)
    start = vocab.end() if vocab else 0
    return text.count('":', start) - text.count('\\":', start)


def _without_repeats(pairs: list[tuple[str, Any]], text: str) -> dict[str, Any]:
    table = dict(pairs)
    if len(table) == len(pairs):
        return table
    seen: set[str] = set()
    repeated = next(key for key, _ in pairs if key in seen or seen.add(key))  # type: ignore[func-returns-value]
    forms = "|".join(re.escape(json.dumps(repeated, ensure_ascii=escaped)) for escaped in (False, True))
    ends = [found.end() for found in re.finditer(rf"(?:{forms})\s*:", text)]
    where = f"line {text.count(chr(10), 0, ends[-1]) + 1}" if ends else ""
    raise _Refused(where, f"the key {quoted(repeated)} is repeated, so one of its ids would be lost. Keep one.")


def _json_entry(token: Any, index: Any) -> Entry:
    if not isinstance(token, str):
        raise _Refused(f"entry {str(index)[:20]}", "a token must be a string. Put it in quotes.")
    if type(index) is not int:
        raise _Refused(quoted(token), "an id must be a whole number, without quotes. Correct it.")
    return Entry(index, token)


def _read_tokenizer_json(name: str, content: dict[str, Any]) -> VocabFile:
    vocab, added = content["model"].get("vocab"), content.get("added_tokens") or []
    if not isinstance(vocab, dict):
        raise _Refused("model.vocab", "must be an object of {token: id}. A Unigram model fits no family.")
    if not isinstance(added, list) or not all(isinstance(token, dict) for token in added):
        raise _Refused("added_tokens", "must be a list of objects with id and content. Correct it.")
    entries = [_json_entry(token, index) for token, index in vocab.items()]
    for token in added:
        entry = _json_entry(token.get("content"), token.get("id"))
        if vocab.get(entry.token) != entry.id:
            entries.append(entry)
    return VocabFile(name, "tokenizer.json", entries, added, content)


def _check_entries(file: VocabFile, complain: Callable[[str, str], None]) -> None:
    by_id: dict[int, Entry] = {}
    by_token: dict[str | bytes, Entry] = {}
    for entry in file.entries:
        token = entry.token
        if not 0 <= entry.id < MAX_IDS:
            complain(quoted(token), f"an id is between 0 and {MAX_IDS - 1:,}, which is the limit. Correct it.")
        elif isinstance(token, str) and not token.isascii() and re.search("[\ud800-\udfff]", token):
            complain(place(entry), f"{quoted(token)} has a lone surrogate, which no text can hold. Remove it.")
        elif not 0 < len(token) <= MAX_TOKEN_BYTES:
            complain(place(entry), TOKEN_SIZE)
        elif (other := by_id.setdefault(entry.id, entry)) is not entry:
            complain(place(entry), f"{quoted(token)} and {quoted(other.token)} share id {entry.id}. Give each its own.")
        elif (other := by_token.setdefault(token, entry)) is not entry:
            complain(place(entry), f"{quoted(token)} repeats {place(other)}; removing one may shift ids. Rename one.")
