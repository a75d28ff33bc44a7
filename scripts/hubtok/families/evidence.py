"""What `adopt` has seen of a running tokenizer, from which each family drafts its candidates."""

import json
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from hubtok.pipeline.backend import Backend
from hubtok.spec.draft import Draft
from hubtok.spec.limits import MAX_TOKEN_BYTES
from hubtok.spec.vocabulary.found import FoundFile, copy_into
from hubtok.spec.vocabulary.readings import bytes_written_out
from hubtok.spec.vocabulary.special import looks_special
from hubtok.spec.vocabulary.spelling import BYTE_LEVEL, unspell

_MOST_LISTED = 80
"""A spec lists up to this many words itself. As many letters still fit on one line."""


@dataclass
class Evidence:
    vocabulary: dict[str, int]
    base: Draft
    """It has the special and added tokens, and the roles."""
    encode: Callable[[list[str]], list[list[int] | None]]
    """Runs the tokenizer, without special tokens. None stands for an exception."""
    patterns: list[str] = field(default_factory=list)
    files: list[FoundFile] = field(default_factory=list)
    """The vocabularies in its folder, and then those that it holds in memory."""
    taken_names: frozenset[str] = frozenset()
    """Those of its repo's files."""
    backends: list[Backend] = field(default_factory=list)
    """The backends that it holds in memory, or else its tokenizer.json."""
    string_pairs: list[tuple[str, str]] = field(default_factory=list)
    """Strings that stand side by side in its code."""

    @cached_property
    def plain(self) -> dict[str, int]:
        """The tokens that are neither special nor added, in the order of their ids."""
        declared = self.base.declared_ids
        tokens = [item for item in self.vocabulary.items() if item[0] and item[0] not in declared and item[1] >= 0]
        return dict(sorted(tokens, key=lambda item: item[1]))

    @cached_property
    def words(self) -> dict[str, int]:
        return {token: token_id for token, token_id in self.plain.items() if not looks_special(token)}

    @cached_property
    def byte_strings(self) -> dict[bytes, int]:
        """The plain tokens as bytes, in whichever way they are spelled."""
        is_byte_level = BYTE_LEVEL[ord(" ")] in self.plain and " " not in self.plain
        strings = {}
        for token, token_id in self.plain.items():
            data = unspell(token) if is_byte_level else bytes_written_out(token) or token.encode(errors="replace")
            if data:
                strings[data] = token_id
        return strings

    def longest_word(self, letter: str) -> int | None:
        """How often a word may repeat the letter and not be the unknown token, if there is such a limit."""
        unknown_id = self.base.declared_ids.get(self.base.config.get("unk_token", ""))
        if unknown_id is None:
            return None

        def is_too_long(length: int) -> bool:
            return self.encode([letter * length]) == [[unknown_id]]

        if not is_too_long(MAX_TOKEN_BYTES + 1):
            return None
        return bisect_left(range(1, MAX_TOKEN_BYTES + 1), True, key=is_too_long) or None

    def draft(self, blank: Draft) -> Draft:
        draft = self.base.copy()
        draft.vocab = dict(blank.vocab)
        draft.hub |= blank.hub
        draft.comments |= blank.comments
        return draft

    def add_file(self, draft: Draft, name: str, data: bytes) -> None:
        """Make `data` the draft's vocabulary, under a name that the repo does not have."""
        while name in self.taken_names:
            name = f"hubtok_{name}"
        draft.files[name] = data
        draft.set("vocab.file", name, "written from the original's vocabulary")

    def add_words(self, draft: Draft, words: dict[str, int]) -> None:
        """As the original's own file if it has one that says the same, and else as a new one."""
        self.declare_rest(draft, {token_id: word for word, token_id in words.items()})
        known = words | draft.declared_ids
        for found in self.files:
            is_plain_list = not found.file.tokenizer and not found.file.sentencepiece
            if is_plain_list and words.items() <= found.texts.items() <= known.items():
                draft.set("vocab.file", copy_into(draft, found.path), "the original's own")
                return
        self.add_file(draft, "ids.json", json.dumps(words, indent=1, ensure_ascii=False).encode() + b"\n")

    def list_words(self, draft: Draft, words: dict[str, int]) -> bool:
        """Write them into the spec itself, if they are few and their ids are in a row."""
        first_id = min(words.values())
        if len(words) > _MOST_LISTED or list(words.values()) != list(range(first_id, first_id + len(words))):
            return False
        are_letters = all(len(word) == 1 for word in words)
        draft.set("vocab.symbols", "".join(words) if are_letters else list(words), "in the order of their ids")
        draft.set("vocab.first_id", first_id)
        self.declare_rest(draft, {token_id: word for word, token_id in words.items()})
        return True

    def declare_rest(self, draft: Draft, ordinary: Mapping[int, str | None]) -> None:
        """`ordinary` has the spelling that the family gives each of its ids, or None if that is not known.

        Every other plain token is added if a text encodes to it, and else reserved. A special token that has an
        ordinary id under another spelling cannot stay.
        """
        for token, token_id in draft.declared_ids.items():
            if ordinary.get(token_id, token) not in (token, None):
                draft.remove_token(token)
        rest = [token for token, token_id in self.plain.items() if token_id not in ordinary]
        for token, ids in zip(rest, self.encode(rest), strict=True):
            table = draft.added_tokens if ids == [self.plain[token]] else draft.reserved_tokens
            table[token] = {"id": self.plain[token]}

    def with_unknown(self, draft: Draft) -> Draft:
        """Where the original has no unknown token, one is added after its last id."""
        if "unk_token" not in draft.config:
            name = next(name for name in ("<unk>", "<unknown>", "<|unknown|>") if name not in self.vocabulary)
            draft.add_special(name, max(self.vocabulary.values()) + 1)
            draft.set("config.unk_token", name, "The original has no such token, and this family needs one.")
        return draft


def fused_or_not(draft: Draft) -> Iterator[Draft]:
    yield draft
    fused = draft.copy()
    fused.set("encode.fuse_unknown", True, "a run of unknowns is one token")
    yield fused
