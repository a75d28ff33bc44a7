"""A vocabulary file that is not yet part of a bundle, and how it gets into one."""

import base64
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from hubtok.files import LICENSE, RESERVED_NAMES
from hubtok.spec.draft import Draft
from hubtok.spec.limits import MAX_VOCAB_BYTES
from hubtok.spec.sources import Sources
from hubtok.spec.vocabulary.entries import VocabFile
from hubtok.spec.vocabulary.files import read_vocab_file
from hubtok.spec.vocabulary.special import looks_special
from hubtok.spec.vocabulary.spelling import spell
from hubtok.spec.vocabulary.tokens import as_bytes, as_text, is_byte_level


@dataclass
class FoundFile:
    path: Path
    file: VocabFile
    pattern: str | None = None
    """The pattern that a running tokenizer uses with it."""

    @staticmethod
    def read(path: Path) -> "FoundFile":
        """Raises SpecError."""
        real_path = path.resolve() if path.is_symlink() else path  # In the Hub's cache, every file is a link.
        sources = Sources(real_path.parent)
        file = read_vocab_file(sources, real_path.name, key="")
        if file is not None and file.doubt is not None:
            sources.problems.in_file(file.name, *file.doubt)
        if file is None or file.doubt is not None:
            raise sources.problems.error()
        return FoundFile(path, file)

    @cached_property
    def texts(self) -> dict[str, int]:
        """The tokens that are text, with their ids."""
        return {text: entry.id for entry in self.file.entries if (text := as_text(entry.token)) is not None}

    @cached_property
    def words(self) -> list[str]:
        """The tokens that are text, and do not look special."""
        added = {token["content"] for token in self.file.added}
        return [text for text in self.texts if text not in added and not looks_special(text)]

    @cached_property
    def is_byte_level(self) -> bool:
        return is_byte_level(self.file)

    @cached_property
    def single_bytes(self) -> set[bytes]:
        all_data = (as_bytes(entry.token, self.is_byte_level) for entry in self.file.entries)
        return {data for data in all_data if data is not None and len(data) == 1}

    @cached_property
    def byte_level_spellings(self) -> dict[int, str]:
        """How a family of byte strings spells each id."""
        all_data = {entry.id: as_bytes(entry.token, self.is_byte_level) for entry in self.file.entries}
        return {token_id: spell(data) for token_id, data in all_data.items() if data is not None}

    @property
    def next_id(self) -> int:
        return max(entry.id for entry in self.file.entries) + 1

    @cached_property
    def merges_beside(self) -> Path | None:
        """The list of merges that belongs to a vocab.json."""
        if self.file.format != "json object":
            return None
        wanted = (self.path.name.lower().replace("vocab.json", "merges.txt"), "merges.txt", "vocab.bpe")
        beside = {path.name.lower(): path for path in self.path.parent.iterdir() if path.is_file()}
        return next((beside[name] for name in wanted if name in beside and beside[name] != self.path), None)


def as_ranks(ids: dict[bytes, int]) -> bytes:
    """A file in tiktoken's format."""
    return b"".join(b"%s %d\n" % (base64.b64encode(token), rank) for token, rank in ids.items())


def copy_into(draft: Draft, path: Path) -> str:
    """Add the file to the draft, with its licence if one lies beside it. Returns its name there, which is free."""
    name = re.sub(r"[^\w.+-]", "_", path.name)
    if name.lower() in RESERVED_NAMES or name.endswith(".py") or name.startswith("."):
        name = f"source_{name}"
    for source, copy in ((path, name), (path.with_name(f"{path.name}.{LICENSE}"), f"{name}.{LICENSE}")):
        if source.is_file() and source.stat().st_size <= MAX_VOCAB_BYTES:
            draft.files[copy] = source.read_bytes()
    return name
