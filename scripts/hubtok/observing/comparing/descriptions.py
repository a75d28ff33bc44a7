"""The differences that need no text: vocabularies, special tokens, settings and the interface."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from hubtok.observing.child.behaviour import ROLES
from hubtok.observing.child.faults import brief, contrast
from hubtok.observing.child.texts import PLACEHOLDER
from hubtok.observing.comparing.tally import Tally
from hubtok.observing.running.sides import Side
from hubtok.spec.vocabulary.readings import readings

UNLIMITED = 10**20


@dataclass
class Description:
    """What a tokenizer declares. A role, and a named token, is [spelling, id]."""

    side: Side
    class_name: str
    vocab: dict[str, int]
    added: list[str]
    special: list[str]
    roles: dict[str, list[Any]]
    named: dict[str, list[Any]]
    settings: dict[str, Any]
    sizes: dict[str, Any]
    attributes: dict[str, str | None]
    arguments: list[str]
    is_fast: bool
    bypassed: bool
    switches: list[str]
    """Which of add_bos_token and add_eos_token a Python class has as an attribute."""

    @classmethod
    def of(cls, side: Side) -> "Description":
        return cls(side, **side.load())

    @cached_property
    def tokens(self) -> dict[int, str]:
        return {token_id: token for token, token_id in self.vocab.items()}

    @property
    def chat_templates(self) -> dict[str, Any]:
        templates = self.settings["chat_template"] or {}
        if isinstance(templates, dict):
            return templates
        return {"default": templates}

    def placeholders(self, tokens: list[str]) -> set[str]:
        """Those of `tokens` that decode to nothing although they are not special, and are no part of a character."""
        special = set(self.special)
        tokens = [token for token in tokens if token not in special and PLACEHOLDER.search(token)]
        verdicts = self.side.values("placeholder", tokens)
        return {token for token, is_placeholder in zip(tokens, verdicts, strict=True) if is_placeholder}


class VocabularyChanges:
    """Counts the changes into the tally, and keeps what the comparison of texts needs."""

    def __init__(self, old: Description, new: Description, tally: Tally) -> None:
        self.old = old
        self.new = new
        self.tally = tally
        self.appended: set[str] = set()
        """The special tokens that are new, on ids that were unused."""
        self.same_ids = {token_id for token_id, token in old.tokens.items() if new.tokens.get(token_id) == token}
        """The ids that mean the same on both sides."""
        self._replaced: set[str] = set()
        self._note_new_tokens()
        self._note_lost_tokens()

    def _note_new_tokens(self) -> None:
        old, new = self.old, self.new
        spelled_anew = self._spelled_anew()
        come = [token for token in new.vocab if token not in old.vocab and token not in spelled_anew]
        unused_before = old.placeholders([token for token in old.vocab if token not in new.vocab])
        unused_now = new.placeholders(come)
        special = set(new.special)
        new_ids = defaultdict(list)
        for token in sorted(come, key=new.vocab.__getitem__):
            token_id = new.vocab[token]
            before = old.tokens.get(token_id)
            was_free = before is None or before in unused_before
            if was_free and token in special:
                kind = "vocab.added-special"
                self.appended.add(token)
            elif was_free and token in unused_now:
                kind = "vocab.added-placeholder"
            elif before is not None and before not in new.vocab:
                self.tally.add("vocab.respelled", f"id {token_id}", brief(before), brief(token), size=len(token))
                self._replaced.add(before)
                continue
            else:
                kind = "vocab.added"
            self._replaced |= unused_before.intersection([before])
            new_ids[kind].append(token_id)
            self._note(kind, token)
        for kind, ids in new_ids.items():
            self.tally.add(kind, "", "", "", size=UNLIMITED, count=0, ids=tuple(ids))

    def _spelled_anew(self) -> set[str]:
        """The new spellings of tokens that have kept their id and their bytes."""
        pairs = {
            token_id: (before, self.new.tokens[token_id])
            for token_id, before in self.old.tokens.items()
            if token_id in self.new.tokens and token_id not in self.same_ids
        }
        pairs = {token_id: pair for token_id, pair in pairs.items() if readings(pair[0]) & readings(pair[1])}
        if pairs:
            token_id, (before, after) = next(iter(pairs.items()))
            self.tally.add("vocab.spelling", f"id {token_id}", brief(before), brief(after), count=len(pairs))
        self.same_ids.update(pairs)
        self._replaced.update(before for before, _ in pairs.values())
        return {after for _, after in pairs.values()}

    def _note_lost_tokens(self) -> None:
        for token, token_id in sorted(self.old.vocab.items(), key=lambda item: item[1]):
            if token not in self._replaced and self.new.vocab.get(token) != token_id:
                self._note("vocab.moved" if token in self.new.vocab else "vocab.removed", token)

    def _note(self, kind: str, token: str) -> None:
        ids = (str(side.vocab.get(token, "no such token")) for side in (self.old, self.new))
        self.tally.add(kind, brief(token), *ids, size=len(token))


def compare_special_tokens(old: Description, new: Description, tally: Tally) -> None:
    reported = set()
    for role in [*ROLES, *sorted({*old.named, *new.named})]:
        before = (old.roles | old.named).get(role)
        after = (new.roles | new.named).get(role)
        if (before and before[1]) == (after and after[1]):
            continue
        if role not in ROLES and None in (before, after):
            kind = "special.named"
        else:
            kind = "special.changed" if before else "special.added"
        tally.add(kind, role, _shown_role(before), _shown_role(after))
        reported |= {each[0] for each in (before, after) if each}
    for token in sorted((set(old.special) ^ set(new.special)) - reported):
        if token in old.vocab and token in new.vocab:
            states = ("special" if token in side.special else "not special" for side in (old, new))
            tally.add("special.status", brief(token), *states, size=len(token))


def _shown_role(role: list[Any] | None) -> str:
    if role is None:
        return "None"
    return f"{brief(role[0])}, id {role[1]}"


def compare_settings(old: Description, new: Description, tally: Tally) -> None:
    for name in old.settings.keys() - {"chat_template"}:
        before, after = _comparable(old.settings[name]), _comparable(new.settings[name])
        if before != after:
            tally.add(f"default.{name}", name, brief(before), brief(after))
    for name in sorted({*old.chat_templates, *new.chat_templates}):
        before, after = old.chat_templates.get(name), new.chat_templates.get(name)
        example = "chat_template" if name == "default" else f"chat_template[{name!r}]"
        if after is None:
            tally.add("chat.dropped", example, *contrast(before, after))
        elif before is None:
            tally.add("chat.added", example, *contrast(before, after))
        elif before != after:
            tally.add("chat.changed", example, *contrast(before, after))


def _comparable(setting: Any) -> Any:
    if isinstance(setting, int | float) and setting > UNLIMITED:
        return "no limit"
    if isinstance(setting, list):
        return sorted(map(str, setting))
    return setting


def compare_interfaces(old: Description, new: Description, tally: Tally) -> None:
    """A size that differs because the vocabulary or a role does is not told twice."""
    is_explained = any(each.kind.startswith(("vocab.add", "vocab.rem", "special.")) for each in tally.differences())
    for call, before in old.sizes.items():
        after = new.sizes.get(call)
        if before != after and (call == "tok.vocab_size" or not is_explained):
            tally.add("api.size", call, *contrast(before, after))
