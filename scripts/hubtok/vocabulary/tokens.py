"""Turns a file's entries into ordinary tokens: as letters or as bytes, and without those that the spec declares."""

import re
import unicodedata

from hubtok.spec.checks import token_key
from hubtok.spec.limits import MAX_TOKEN_BYTES
from hubtok.spec.model import Spec
from hubtok.spec.problems import Problems, quoted
from hubtok.spec.sources import Sources
from hubtok.vocabulary.files import TOKEN_SIZE, Entry, VocabFile, place, read_vocab_file
from hubtok.vocabulary.spelling import BYTE_LEVEL, spell, unspell
from hubtok.vocabulary.table import Ordinary, placeholder

_HEX_BYTE = re.compile(r"<0x([0-9A-Fa-f]{2})>")


def file_letters(spec: Spec, file: VocabFile, problems: Problems) -> dict[int, Ordinary]:
    """The file's tokens, each of which is one character."""
    letters = {}
    for entry in _undeclared(spec, file, problems):
        letter = as_text(entry.token)
        if letter is not None and len(letter) == 1:
            letters[entry.id] = Ordinary(letter, letter.encode())
        elif letter is not None and len(unicodedata.normalize("NFC", letter)) == 1:
            problems.in_file(file.name, place(entry), f"{letter!a} is a letter and an accent. Save the file in NFC.")
        else:
            fix = f'If it is a special token, add it to [special_tokens] with id {entry.id}; else use family "greedy".'
            problems.in_file(file.name, place(entry), f"{quoted(entry.token)} is not one character. {fix}")
    return letters


def file_bytes(spec: Spec, file: VocabFile, problems: Problems) -> dict[int, Ordinary]:
    """The file's tokens as byte strings, among which are all 256 single bytes."""
    byte_level = is_byte_level(file)
    seen: dict[bytes, Entry] = {}
    for entry in _undeclared(spec, file, problems):
        data = as_bytes(entry.token, byte_level)
        if data is None:
            fix = f"If it is a special token, add it to [special_tokens] with id {entry.id}."
            problems.in_file(file.name, place(entry), f"{quoted(entry.token)} is not in GPT-2's byte spelling. {fix}")
        elif len(data) > MAX_TOKEN_BYTES:
            problems.in_file(file.name, place(entry), TOKEN_SIZE)
        elif (other := seen.setdefault(data, entry)) is not entry:
            problems.in_file(file.name, place(entry), f"the bytes {quoted(data)} repeat {place(other)}. Keep one.")
    if missing := [f"0x{byte:02X}" for byte in range(256) if bytes([byte]) not in seen]:
        shown = ", ".join(missing[:8]) + (f" and {len(missing) - 8} more" if len(missing) > 8 else "")
        fix = f"Add each as a token of its own; a text or JSON file may write it <{missing[0]}>."
        problems.in_file(file.name, "", f"lacks the single byte {shown}, so some text could not be encoded. {fix}")
    return {entry.id: Ordinary(spell(data), data) for data, entry in seen.items()}


def as_text(token: str | bytes) -> str | None:
    try:
        return token if isinstance(token, str) else token.decode()
    except UnicodeDecodeError:
        return None


def is_byte_level(file: VocabFile) -> bool:
    """Whether text tokens are in GPT-2's spelling, and not plain text with <0xNN> for a single byte."""
    tokens = {entry.token for entry in file.entries}
    return "<0xFF>" not in tokens and " " not in tokens and BYTE_LEVEL[ord(" ")] in tokens


def as_bytes(token: str | bytes, byte_level: bool) -> bytes | None:
    if isinstance(token, bytes):
        return token
    if byte_level:
        return unspell(token)
    return bytes.fromhex(found[1]) if (found := _HEX_BYTE.fullmatch(token)) else token.encode()


def named_file(spec: Spec, sources: Sources) -> VocabFile | None:
    """`vocab.file`, with its ids counted from `vocab.first_id` if it has none of its own."""
    if spec.vocab.file is None:
        sources.problems.at_key("vocab.file", f'is required with family "{spec.vocab.family}". Name the vocabulary.')
        return None
    file = read_vocab_file(sources, spec.vocab.file)
    if file and spec.vocab.first_id:
        if file.has_ids:
            sources.problems.at_key("vocab.first_id", f"{file.name} gives the ids itself. Remove this key.")
        file.entries = [entry._replace(id=entry.id + spec.vocab.first_id) for entry in file.entries]
    return file


def _undeclared(spec: Spec, file: VocabFile, problems: Problems) -> list[Entry]:
    """The entries that are no placeholder and no token of the spec. A lone character is ordinary as well."""
    tokens = spec.tokens
    for added in file.added:
        table = "special_tokens" if added.get("special") else "added_tokens"
        if added["content"] not in getattr(spec, table):
            fix = f"Add it to [{table}] with id {added['id']}."
            problems.in_file(file.name, "added_tokens", f"{quoted(added['content'])} is not in the spec. {fix}")
    listed = {added["content"] for added in file.added}
    kept = []
    for entry in file.entries:
        text = as_text(entry.token)
        if text is not None and text in tokens:
            if tokens[text].id != entry.id:
                message = (
                    f"has id {tokens[text].id} here but {entry.id} in {file.name} ({place(entry)}). Make them agree."
                )
                problems.at_key(token_key(spec, text), message)
            elif len(text) == 1 and (text.isascii() or spec.vocab.family == "alphabet"):
                kept.append(entry)
        elif text not in listed and (text is None or len(text) == 1 or text != placeholder(spec, entry.id)):
            kept.append(entry)
    return kept
