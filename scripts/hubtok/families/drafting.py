"""How a family drafts a spec, for `new` and for `adopt`, and what the families share in doing so."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import ClassVar

from hubtok.errors import UsageError
from hubtok.families.evidence import Evidence
from hubtok.spec.draft import Draft
from hubtok.spec.vocabulary.found import FoundFile, copy_into
from hubtok.spec.vocabulary.special import looks_special, role_of
from hubtok.spec.vocabulary.tokens import as_bytes

CERTAIN, LIKELY, POSSIBLE, LAST_RESORT = 4, 3, 2, 1
MOSTLY = 0.8
"""The share of a vocabulary that must be letters, or k-mers. The rest may be tags that are not declared special."""
SAMPLE_BYTE_TOKENS = [*(bytes([byte]) for byte in range(256)), b"th", b"he", b"the", b" the"]


class Drafter(ABC):
    preference: ClassVar[int] = 100
    """Where several families fit equally well, the one with the lowest number is taken."""

    @abstractmethod
    def sample(self) -> Draft:
        """A draft that works as it is, with an example."""

    def fit(self, found: FoundFile) -> int:
        """How strongly a vocabulary file suggests the family: from CERTAIN down to 0, for not at all."""
        return 0

    def from_file(self, found: FoundFile) -> Draft:
        """Raises UsageError if the draft cannot be right."""
        family = self.sample().vocab["family"]
        raise UsageError(f'The family "{family}" takes no vocabulary file. Leave out --vocab or --family.')

    def candidates(self, evidence: Evidence) -> Iterator[Draft]:
        """Drafts of a running tokenizer, the likeliest first. Each is tried out: it may be wrong, but costs time."""
        return iter(())


def draft_of(family: str, comment: str, description: str) -> Draft:
    draft = Draft(hub={"description": description})
    draft.set("vocab.family", family, comment)
    return draft


def add_sample_tokens(draft: Draft) -> None:
    draft.add_special("<pad>", 0, "pad_token")
    draft.add_special("<unk>", 1, "unk_token")
    draft.set("vocab.first_id", 2)


def use_file_of_words(draft: Draft, found: FoundFile, is_special: Callable[[str], bool] = looks_special) -> None:
    """Name the file, and declare what looks special in it."""
    _use_file(draft, found)
    _declare_guessed(draft, found, [token for token in found.texts if is_special(token)])
    if "unk_token" not in draft.config:
        draft.add_special("<unk>", max(found.next_id, max(draft.declared_ids.values(), default=0) + 1))
        draft.guess("config.unk_token", "<unk>", "The file has no unknown token, so one was added after its last id.")


def use_file_of_bytes(draft: Draft, found: FoundFile) -> None:
    """The same for byte strings, among which text such as "<div>" is ordinary."""
    _use_file(draft, found)
    special = []
    for token, token_id in found.texts.items():
        if len(token) == 1 or token in draft.declared_ids or found.file.format in ("tiktoken", "tekken", "rwkv"):
            continue
        is_unreadable = as_bytes(token, found.is_byte_level) is None
        pattern = token.replace(str(token_id), "{id}")
        if is_unreadable and pattern != token and draft.vocab.setdefault("placeholder", pattern) == pattern:
            draft.set("vocab.size", found.next_id)
        elif is_unreadable or (not found.file.added and (role_of(token) or re.fullmatch(r"<\|.+\|>", token))):
            special.append(token)
    _declare_guessed(draft, found, special)


def _use_file(draft: Draft, found: FoundFile) -> None:
    draft.set("vocab.file", copy_into(draft, found.path))
    for added in found.file.added:
        table = draft.special_tokens if added.get("special") else draft.added_tokens
        table[added["content"]] = {"id": added["id"]} | {side: True for side in ("lstrip", "rstrip") if added.get(side)}


def _declare_guessed(draft: Draft, found: FoundFile, tokens: list[str]) -> None:
    for token in tokens:
        if token not in draft.declared_ids:
            draft.add_special(token, found.texts[token])
            draft.guesses["special_tokens"] = "These were taken for special by their spelling."
    assign_roles(draft)


def assign_roles(draft: Draft) -> None:
    for token in draft.special_tokens:
        if role := role_of(token):
            draft.config.setdefault(role, token)
