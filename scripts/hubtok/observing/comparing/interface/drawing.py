"""Arguments that a method may accept, guessed from a parameter's name, annotation and default.

A wrong guess costs nothing: a call that the old tokenizer refuses is not compared.
"""

import ast
import random
import re
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from hubtok.observing.comparing.interface.members import Parameter
from hubtok.observing.comparing.repertoire import Repertoire
from hubtok.observing.running.sides import Side

_PLACE_ON_DISK_OR_ONLINE = re.compile(r"(^|_)(file|filename|path|dir|directory|folder|url|uri|repo)s?($|_)")
_TYPES = {
    r"\bbool\b": bool,
    r"\bint\b": int,
    r"\bfloat\b": float,
    r"\bstr\b|textinput|literal": str,
    r"\bbytes\b": bytes,
    r"list|sequence|iterable|tuple|collection|encodedinput": list,
    r"set\b|collection": set,
    r"dict|mapping": dict,
}
_CONTENTS = re.compile(r"\b(list|sequence|iterable|tuple|collection|\w*set|dict|mapping)\[[^\[\]]*\]")
_NUMBERS = [3, 1, 2, 8, 0, 64]
_MOST_SPECIAL_TOKENS = 24
_WORDS_IN_A_TEXT = (5, 24)
_TOOL = {
    "type": "function",
    "function": {
        "name": "weather",
        "description": "Today's weather",
        "parameters": {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]},
    },
}


def names_a_place(parameter: Parameter) -> bool:
    """Whether it takes a file or an address. Such a parameter is never given a value."""
    return bool(_PLACE_ON_DISK_OR_ONLINE.search(parameter.name.lower())) or "Path" in parameter.annotation


def distinct(values: Iterable[Any]) -> list[Any]:
    return list({repr(value): value for value in values}.values())


def own_texts(repertoire: Repertoire, counts: Iterable[int]) -> list[str]:
    """For each count, a text of that many of the tokenizer's own words."""
    rng = random.Random(0)
    words = [word for word in repertoire.plain_words if word.isprintable()] or [repertoire.sample]
    return [repertoire.glue.join(rng.choices(words, k=count)) for count in counts]


class Material:
    """The texts, tokens and ids that arguments are made of.

    With a `new` side, only texts that get the same ids there are taken, so that one cause is not counted twice.
    """

    def __init__(self, repertoire: Repertoire, new: Side | None = None) -> None:
        self.old = old = repertoire.old
        self._repertoire = repertoire
        self._new = new
        sample = repertoire.sample
        self.special = sorted(set(old.special) & old.vocab.keys(), key=old.vocab.__getitem__)[:_MOST_SPECIAL_TOKENS]
        self.texts = self._agreed([sample, *own_texts(repertoire, _WORDS_IN_A_TEXT)]) or [sample]
        self.ids = repertoire.encode([self.texts[-1]])[0] or [0]
        self.tokens = [old.tokens[token_id] for token_id in self.ids if token_id in old.tokens]

    def _agreed(self, texts: list[str]) -> list[str]:
        before = self.old.side.values("wrapped", texts)
        after = self._new.values("wrapped", texts) if self._new else before
        return [text for text, old, new in zip(texts, before, after, strict=True) if old is not None and old == new]

    @cached_property
    def varied_texts(self) -> list[str]:
        """Texts that a switch may treat otherwise: in another case, with spaces, foreign letters or special tokens."""
        text = self.texts[0]
        odd = [text.swapcase(), f" {text}  {text}\n", f"{text}\u00e9\U0001f9ff 12"]
        last = self.old.tokens[max(self.old.tokens)]  # A class may keep its control tokens there, and not list them.
        odd += [text + token + text for token in distinct([*self.special[:1], *self.special[-1:], last])]
        return distinct([*self.texts, *self._agreed(odd)])

    @cached_property
    def rows(self) -> list[list[int]]:
        """Ids to decode: of those texts, with repeats, and of part of a character."""
        *rows, character = self._repertoire.encode([*self.varied_texts, "\U0001f9ff"])
        return distinct(row for row in [*rows, self.ids[:1] * 2 + self.ids, (character or [])[:1]] if row)

    @cached_property
    def conversations(self) -> list[list[dict[str, Any]]]:
        roles = ("system", "user", "assistant", "user")
        whole = [{"role": role, "content": self.texts[turn % len(self.texts)]} for turn, role in enumerate(roles)]
        return [whole[1:2], whole[1:3], whole[1:], whole]

    @property
    def tools(self) -> list[list[dict[str, Any]]]:
        return [[_TOOL], [_TOOL["function"]]]  # type: ignore[list-item]

    def values(self, parameter: Parameter, words: list[str]) -> list[Any]:
        """The likeliest first, and never the default. `words` are those in the method's code."""
        if names_a_place(parameter):
            return []
        default = ast.literal_eval(parameter.default) if parameter.default else None
        candidates = [*self._near(default), *self._by_name(parameter.name.lower(), words), *self._any(words)]
        types = _types_of(parameter.annotation) or {type(default)} - {type(None)}
        if tuple in types:
            types.add(list)
        fitting = [value for value in candidates if not types or type(value) in types]
        return [value for value in distinct(fitting) if repr(value) != parameter.default]

    def _near(self, default: Any) -> list[Any]:
        if isinstance(default, bool):
            return [not default]
        if isinstance(default, int):
            return [default + 2, default - 1]
        return []

    def _by_name(self, name: str, words: list[str]) -> list[Any]:
        special_ids = [self.old.vocab[token] for token in self.special]
        turns = [(text, text) for text in self.texts[:2]]
        guesses: dict[str, list[Any]] = {
            r"^(add|use|do|is|with|keep|skip|strip|remove|include|lower|upper)(_|case)": [True, False],
            r"return_tensors": ["np", "pt"],
            r"^errors$": ["ignore", "replace", "strict"],
            r"history|messages|conversation|dialog|chat": [*self.conversations, turns, []],
            r"tools|functions": self.tools,
            r"allowed": [set(), set(self.special[:1]), "all"],
            r"(^|_)(ids|indices|labels)($|_)": [self.ids, [self.ids, self.ids[:1]], special_ids + self.ids],
            r"(^|_)(id|index|idx)$": [self.ids[0], *special_ids],
            r"(^|_)(len|length|size|num|max|min|count|k|n)($|_)|mers?$": list(_NUMBERS),
            r"tokens|pieces|words": [self.tokens, self.ids],
            r"role|mode|lang|task|style|format|type|method|strategy": list(words),
            r"token|symbol|char|name|tag|command|key": [*self.special, *self.tokens[:2], *words],
            r"(text|sequence|seq|sentence|string|prompt|input)s$|batch|list$": [self.texts],
            r"text|query|seq|prompt|content|message|string|sentence|smiles|input": self.varied_texts,
        }
        return [value for pattern, values in guesses.items() if re.search(pattern, name) for value in values]

    def _any(self, words: list[str]) -> list[Any]:
        text = self.texts[0]
        records = [[{word: text}] for word in words if word.isidentifier()]
        collections = [self.ids, self.tokens, self.texts, [self.ids], self.conversations[1], {"text": text}, set()]
        return [*self.texts, *_NUMBERS[:2], *collections, True, False, 0.5, text.encode(), *words, *records, *_NUMBERS]


def _types_of(annotation: str) -> set[type]:
    """The outermost types of an annotation. It is empty if one of them is not known here."""
    text = annotation.lower()
    while _CONTENTS.search(text):
        text = _CONTENTS.sub(r"\1", text)
    if re.search(r"\bany\b", text):
        return set()
    return {kind for pattern, kind in _TYPES.items() if re.search(pattern, text)}
