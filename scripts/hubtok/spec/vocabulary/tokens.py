"""Turns a file's entries into ordinary tokens: as text or as bytes, and without those that the spec declares."""

import re
import unicodedata
from collections.abc import Container

from hubtok.spec.blocks import token_key
from hubtok.spec.limits import MAX_TOKEN_BYTES
from hubtok.spec.model import Spec
from hubtok.spec.problems import Problems, quoted
from hubtok.spec.vocabulary.entries import TOKEN_SIZE, Entry, VocabFile
from hubtok.spec.vocabulary.spelling import BYTE_LEVEL, spell, unspell
from hubtok.spec.vocabulary.table import Ordinary, placeholder

_HEX_BYTE = re.compile(r"<0x([0-9A-Fa-f]{2})>")
_MOST_BYTES_SHOWN = 8


def file_words(
    spec: Spec, file: VocabFile, problems: Problems, *, lengths: tuple[int, ...] = (), special: Container[str] = ()
) -> dict[int, Ordinary]:
    """The file's tokens as text, with those of the spec that are in `special`.

    With `lengths`, each must have one of those numbers of characters.
    """
    words = {}
    for entry in _undeclared(spec, file, problems, is_text=True, special=special):
        word = as_text(entry.token)
        if word is not None and (not lengths or len(word) in lengths):
            words[entry.id] = Ordinary(word, word.encode())
        else:
            problems.in_file(file.name, entry.place, _why_no_word(entry, lengths))
    return words


def _why_no_word(entry: Entry, lengths: tuple[int, ...]) -> str:
    word = as_text(entry.token)
    if word is None:
        return f'{quoted(entry.token)} is not UTF-8. For tokens of bytes, use family "greedy" or "bpe".'
    if len(unicodedata.normalize("NFC", word)) in lengths:
        return f"{word!a} is a letter and an accent. Save the file in NFC."
    wanted = "one character"
    if max(lengths) > 1:
        wanted = f"{max(lengths)} characters"
    fix = f'If it is a special token, add it to [special_tokens] with id {entry.id}; else use family "words".'
    return f"{quoted(word)} is not {wanted}. {fix}"


def file_bytes(spec: Spec, file: VocabFile, problems: Problems) -> dict[int, Ordinary]:
    """The file's tokens as byte strings."""
    byte_level = is_byte_level(file)
    seen: dict[bytes, Entry] = {}
    for entry in _undeclared(spec, file, problems, is_text=False):
        data = as_bytes(entry.token, byte_level)
        if data is None:
            fix = f"If it is a special token, add it to [special_tokens] with id {entry.id}."
            problems.in_file(file.name, entry.place, f"{quoted(entry.token)} is not in GPT-2's byte spelling. {fix}")
        elif len(data) > MAX_TOKEN_BYTES:
            problems.in_file(file.name, entry.place, TOKEN_SIZE)
        elif (other := seen.setdefault(data, entry)) is not entry:
            problems.in_file(file.name, entry.place, f"the bytes {quoted(data)} repeat {other.place}. Keep one.")
    return {entry.id: Ordinary(spell(data), data) for data, entry in seen.items()}


def missing_bytes(tokens: dict[int, Ordinary]) -> list[int]:
    single_bytes = {token.data[0] for token in tokens.values() if len(token.data) == 1}
    return sorted(set(range(256)) - single_bytes)


def missing_bytes_message(missing: list[int]) -> str:
    shown = ", ".join(f"0x{byte:02X}" for byte in missing[:_MOST_BYTES_SHOWN])
    if len(missing) > _MOST_BYTES_SHOWN:
        shown += f" and {len(missing) - _MOST_BYTES_SHOWN} more"
    fix = f"Add each as a token of its own; a text or JSON file may write it <0x{missing[0]:02X}>."
    return f"lacks the single byte {shown}, so some text could not be encoded. {fix}"


def as_text(token: str | bytes) -> str | None:
    if isinstance(token, str):
        return token
    try:
        return token.decode()
    except UnicodeDecodeError:
        return None


def is_byte_level(file: VocabFile) -> bool:
    """Whether text tokens are in GPT-2's spelling, and not plain text with <0xNN> for a single byte."""
    tokens = {entry.token for entry in file.entries}
    tokens.difference_update(added["content"] for added in file.added)
    return "<0xFF>" not in tokens and " " not in tokens and BYTE_LEVEL[ord(" ")] in tokens


def as_bytes(token: str | bytes, byte_level: bool) -> bytes | None:
    if isinstance(token, bytes):
        return token
    if byte_level:
        return unspell(token)
    if hex_byte := _HEX_BYTE.fullmatch(token):
        return bytes.fromhex(hex_byte[1])
    return token.encode()


def _undeclared(
    spec: Spec, file: VocabFile, problems: Problems, *, is_text: bool, special: Container[str] = ()
) -> list[Entry]:
    """The entries that are no placeholder and no token of the spec, other than those in `special`.

    A lone character is ordinary as well, unless it is reserved: it cannot be kept from being a token.
    """
    _require_added_tokens(spec, file, problems)
    added = {token["content"] for token in file.added}
    kept = []
    for entry in file.entries:
        text = as_text(entry.token)
        if text is None:
            kept.append(entry)
        elif text not in spec.declared_ids:
            is_placeholder = len(text) > 1 and text == placeholder(spec, entry.id)
            if text not in added and not is_placeholder:
                kept.append(entry)
        elif spec.declared_ids[text] != entry.id:
            ids = f"has id {spec.declared_ids[text]} here but {entry.id} in {file.name} ({entry.place})"
            problems.at_key(token_key(spec, text), f"{ids}. Make them agree.")
        elif text in special or (len(text) == 1 and text in spec.tokens and (is_text or text.isascii())):
            kept.append(entry)
    return kept


def _require_added_tokens(spec: Spec, file: VocabFile, problems: Problems) -> None:
    for added in file.added:
        table = "added_tokens"
        if added.get("special"):
            table = "special_tokens"
        if added["content"] not in getattr(spec, table):
            fix = f"Add it to [{table}] with id {added['id']}."
            problems.in_file(file.name, "added_tokens", f"{quoted(added['content'])} is not in the spec. {fix}")
