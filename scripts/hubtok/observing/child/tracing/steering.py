"""Changes a text so that it may take a branch: by what the code looked for there, or at random."""

from __future__ import annotations

import random
import sys
from collections.abc import Iterator
from itertools import islice
from typing import Any

from ..findings import things_held
from .patterns import examples_of
from .recording import Hint

_TABLES = (dict, set, frozenset, list, tuple, range)
_MEMBERS_TRIED = 12
_MEMBERS_OF_A_HELD_TABLE = 300
_LONGEST_HELD_WORD = 200
_LONGEST_ROW = 64
_PLACES_TRIED = 8
_LONGEST_WORD = 5000


class Steering:
    def __init__(self, tokens: dict[int, str], letters: str, words: list[str], glue: str) -> None:
        self.longest = 4000
        """No longer text is made. It grows as long texts prove to be quick."""
        self._tokens = tokens
        self._letters = letters or "A"
        self._words = words or ["A"]
        self._glue = glue
        self._draw = random.Random(0)
        self._examples: dict[str, list[str]] = {}

    def towards(self, text: str, hint: Hint) -> Iterator[str]:
        """Either side of a comparison may be the one that came from the text."""
        for seen, wanted in ((hint.seen, hint.wanted), (hint.wanted, hint.seen)):
            if type(seen) in (int, float) and type(wanted) in (int, float):
                yield from self._with_number(text, seen, wanted)
                continue
            if type(seen) is int and isinstance(wanted, _TABLES):
                for member in islice(wanted, _MEMBERS_TRIED):
                    yield from self._with_number(text, seen, member)
            found = self._as_text(seen)
            for word in self.words_in(wanted):
                yield from self._with_word(text, found, word)

    def words_held_by(self, tok: Any) -> list[str]:
        """From the strings, tables and patterns that it holds, which it may have read or built while it loaded."""
        tokens = set(self._tokens.values())
        words = []
        for thing in things_held(tok):
            if type(thing).__name__ == "Pattern":
                words += self.words_in(thing)
            elif isinstance(thing, _TABLES) and not isinstance(thing, range):
                members = [*thing, *thing.values()] if isinstance(thing, dict) else list(thing)
                if len(members) > 10 * _MEMBERS_OF_A_HELD_TABLE:  # The vocabulary, or merges, in one more form.
                    members = [each for each in members if isinstance(each, str)]
                others = [word for word in map(self._as_text, [*members, thing]) if word not in tokens]
                words += others[:: len(others) // _MEMBERS_OF_A_HELD_TABLE + 1]
            elif isinstance(thing, (str, bytes)) and len(thing) <= _LONGEST_HELD_WORD:
                words.append(self._as_text(thing))
        return [word for word in dict.fromkeys(words) if word and word not in tokens]

    def words_in(self, wanted: Any) -> list[str]:
        """The texts that may give the code what it looks for."""
        pattern = getattr(wanted, "pattern", None) if type(wanted).__name__ == "Pattern" else wanted
        if isinstance(pattern, str) and len(pattern) <= _LONGEST_WORD:
            if pattern not in self._examples:
                self._examples[pattern] = examples_of(pattern, self._letters, getattr(wanted, "flags", 0))
            if pattern is wanted:
                return list(dict.fromkeys([pattern, *self._examples[pattern]]))
            return self._examples[pattern]
        if isinstance(wanted, _TABLES):
            members = list(islice(wanted, _MEMBERS_TRIED))
            characters = [chr(each) for each in members if type(each) is int and 0 <= each <= sys.maxunicode]
            words = [*map(self._as_text, members), self._as_text(members), *characters]
        else:
            words = [self._as_text(wanted)]
        return [word for word in words if word]

    def _as_text(self, value: Any) -> str:
        if isinstance(value, str):
            return value
        if isinstance(value, bytes):
            return value.decode(errors="ignore")
        if type(value) is int:
            return self._tokens.get(value, "")
        if isinstance(value, (list, tuple)) and len(value) <= _LONGEST_ROW:
            return self._glue.join(self._as_text(each) for each in value if isinstance(each, (str, bytes, int)))
        return ""

    def _with_word(self, text: str, found: str, word: str) -> Iterator[str]:
        yield from self._in_place_of(text, found, word)
        middle = len(text) // 2
        yield from (word, word + text, text + word, text[:middle] + word + text[middle:], f"{text} {word} {text}")

    def _in_place_of(self, text: str, found: str, word: str) -> Iterator[str]:
        if not found or found not in text:
            return
        yield text.replace(found, word)
        places = [at for at in range(len(text)) if text.startswith(found, at)]
        for at in dict.fromkeys(places[: _PLACES_TRIED - 2] + places[-2:]):
            yield text[:at] + word + text[at + len(found) :]

    def _with_number(self, text: str, seen: float, wanted: float) -> Iterator[str]:
        """The number may be a length, a count, a character, an id, or one that is written in the text."""
        if type(seen) is not int or type(wanted) is not int:
            return
        for number in (wanted, wanted + 1, wanted - 1):
            yield from self._resized(text, len(text) + number - seen)
            yield from self._resized(text, number)
            yield from self._in_place_of(text, str(seen), str(number))
            if 0 <= number <= sys.maxunicode and 0 <= seen <= sys.maxunicode:
                yield from self._in_place_of(text, chr(seen), chr(number))
                yield text + chr(number)
        if seen > 0:
            yield from self._resized(text, len(text) * (wanted // seen + 1))
        if wanted in self._tokens:
            yield from self._with_word(text, self._as_text(seen), self._tokens[wanted])

    def _resized(self, text: str, length: int) -> Iterator[str]:
        length = min(length, self.longest)
        if length <= 0 or not text:
            return
        for unit in dict.fromkeys([text, text + self._glue]):
            yield (unit * (length // len(unit) + 1))[:length]
        yield text[:length].ljust(length, text[-1])
        yield text[-length:].rjust(length, text[0])

    def at_random(self, text: str, other: str) -> str:
        draw = self._draw
        start = draw.choice([0, len(text), draw.randint(0, len(text))])
        stop = min(len(text), start + draw.choice([0, 0, 1, 1, 2, 3, 8]))
        letter = draw.choice(self._letters)
        word = draw.choice(self._words)
        part = text[start:stop]
        middles = ["", letter, letter, word, word, f" {word} ", other, part.swapcase(), text[:start][::-1], text]
        middles += [unit * draw.choice([2, 3, 10, 40]) for unit in (letter, part, word[:20])]
        middles.append("".join(draw.choices(self._letters, k=draw.choice([2, 3, 6, 30]))))
        return (text[:start] + draw.choice(middles) + text[stop:])[: self.longest]
