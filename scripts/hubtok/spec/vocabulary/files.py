"""Reads a vocabulary file in any of the supported formats. The content tells which one it is."""

import re
from collections.abc import Callable
from functools import partial

from hubtok.files import is_binary
from hubtok.spec.limits import MAX_IDS, MAX_TOKEN_BYTES, MAX_VOCAB_BYTES
from hubtok.spec.problems import quoted
from hubtok.spec.sources import Sources
from hubtok.spec.vocabulary.entries import TOKEN_SIZE, Entry, Refused, VocabFile
from hubtok.spec.vocabulary.json_files import read_json
from hubtok.spec.vocabulary.lines import read_lines
from hubtok.spec.vocabulary.sentencepiece import looks_like_sentencepiece, read_sentencepiece

Complain = Callable[[str, str], None]  # It takes a place and a message.

_ARCHIVES = (b"\x1f\x8b", b"PK\x03\x04", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd")  # gzip, zip, xz and zstd
_PICKLES = (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05")


def read_vocab_file(sources: Sources, name: str, key: str = "vocab.file") -> VocabFile | None:
    """The file's entries; or None, with the reasons in `sources.problems`."""
    earlier_problems = sources.problems.count
    complain = partial(sources.problems.in_file, name)
    try:
        file = _read(sources, name, key, complain)
    except Refused as refusal:
        complain(refusal.place, refusal.message)
        return None
    if file is None:
        return None
    _check_entries(file, complain)
    if sources.problems.count > earlier_problems:
        return None
    file.empty_ids = [entry.id for entry in file.entries if not entry.token]
    file.entries = [entry for entry in file.entries if entry.token]
    if not file.entries:
        complain("", "has no tokens. Write one token a line.")
        return None
    return file


def _read(sources: Sources, name: str, key: str, complain: Complain) -> VocabFile | None:
    data = sources.data(name, key, MAX_VOCAB_BYTES)
    if data is None:
        return None
    if looks_like_sentencepiece(data):
        return read_sentencepiece(name, data)
    if data.startswith(_ARCHIVES):
        raise Refused("", "is compressed, or an archive. Unpack it, and give the vocabulary itself.")
    if data.startswith(_PICKLES):
        raise Refused("", "is a pickle, which could run code if it were read. Save it as JSON of {token: id}.")
    if is_binary(data) and b"\0\0" in data[:4096]:
        raise Refused("", "is binary, and no SentencePiece model. Give a .model, or a vocabulary in text or JSON.")
    if data.startswith(b"version https://git-lfs"):
        raise Refused("", "is a Git LFS pointer, not the file itself. Fetch that with `git lfs pull`.")
    if re.match(rb"(?i)\s*<!doctype html>\s*<html", data):
        raise Refused("", "is a web page, not the file itself. Download it from the page's link to the raw file.")
    text = sources.as_text(name, data)
    if text is None:
        return None
    return read_json(name, text) or read_lines(name, text, complain)


def _check_entries(file: VocabFile, complain: Complain) -> None:
    by_id: dict[int, Entry] = {}
    by_token: dict[str | bytes, Entry] = {}
    for entry in file.entries:
        token = entry.token
        if not 0 <= entry.id < MAX_IDS:
            complain(quoted(token), f"an id is between 0 and {MAX_IDS - 1:,}, which is the limit. Correct it.")
        elif isinstance(token, str) and not token.isascii() and re.search("[\ud800-\udfff]", token):
            complain(entry.place, f"{quoted(token)} has a lone surrogate, which no text can hold. Remove it.")
        elif len(token) > MAX_TOKEN_BYTES:
            complain(entry.place, TOKEN_SIZE)
        elif (other := by_id.setdefault(entry.id, entry)) is not entry:
            complain(entry.place, f"{quoted(token)} and {quoted(other.token)} share id {entry.id}. Give each its own.")
        elif token and (other := by_token.setdefault(token, entry)) is not entry:
            complain(entry.place, f"{quoted(token)} repeats {other.place}; removing one may shift ids. Rename one.")
