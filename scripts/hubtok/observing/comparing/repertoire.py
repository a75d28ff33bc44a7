"""What the old tokenizer can encode. That decides the scope of a difference, and what the probes are made of."""

import re
import string
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from itertools import islice, pairwise

from hubtok.observing.child.texts import PLAIN
from hubtok.observing.comparing.descriptions import Description
from hubtok.observing.comparing.differences import Scope
from hubtok.pipeline.regexes import longest_of

_MOST_TOKENS = 3000
_BLOCK = 128
_STRANGERS = "\u2603\u0c20\u3405"  # No two of these are one token in any vocabulary.


class Repertoire:
    """A character is the tokenizer's own unless it is unknown, dropped or an error wherever it was tried."""

    def __init__(self, old: Description) -> None:
        self.old = old
        self._encoded: dict[str, list[int] | None] = {}
        self._call = self._call_without_special_tokens()
        self.unknown_ids = self._unknown_ids()
        self.words = self._words()
        """Texts of ordinary tokens, spread over the vocabulary. Each encodes to something, and to nothing unknown."""
        self._is_own = dict.fromkeys("".join(self.words), True)

    def encode(self, texts: list[str]) -> list[list[int] | None]:
        """The ids without special tokens, or None where it raises. Each text is asked once."""
        new_texts = [text for text in dict.fromkeys(texts) if text not in self._encoded]
        for text, ids in zip(new_texts, self.old.side.values(self._call, new_texts), strict=True):
            is_row = isinstance(ids, list) and all(type(token_id) is int for token_id in ids)
            self._encoded[text] = ids if is_row else None
        return [self._encoded[text] for text in texts]

    def is_clean(self, ids: list[int] | None) -> bool:
        return bool(ids) and self.unknown_ids.isdisjoint(ids or ())

    def _call_without_special_tokens(self) -> str:
        """A class may refuse add_special_tokens=False. Not all its text is foreign for that."""
        texts = [*PLAIN, *islice(self.old.vocab, _BLOCK)]
        return "text" if any(self.old.side.values("text", texts)) else "tokenize"

    def _unknown_ids(self) -> set[int]:
        """That of the role; and the one id, if there is one, that characters of three scripts all get."""
        found = {role[1] for name, role in self.old.roles.items() if name == "unk_token"}
        rows = self.encode(list(_STRANGERS))
        if rows[0] and rows.count(rows[0]) == len(rows):
            found.add(rows[0][-1])
        return found

    def _words(self) -> list[str]:
        special = set(self.old.special)
        ids = sorted(token_id for token_id, token in self.old.tokens.items() if token not in special and token_id >= 0)
        ids = sorted({*ids[:256], *ids[:: len(ids) // _MOST_TOKENS + 1]})
        spellings = [self.old.tokens[token_id] for token_id in ids]
        decoded = self.old.side.values("decode", [[token_id] for token_id in ids])
        decoded = [text if isinstance(text, str) else "" for text in decoded]
        words = []
        rows = zip(ids, spellings, self.encode(spellings), decoded, self.encode(decoded), strict=True)
        for token_id, spelling, ids_of_spelling, text, ids_of_text in rows:
            if ids_of_spelling == [token_id] and token_id not in self.unknown_ids:
                words.append(spelling)
            elif self.is_clean(ids_of_text) and "\ufffd" not in text:
                words.append(text)
        return list(dict.fromkeys(words))

    @cached_property
    def plain_words(self) -> list[str]:
        """The words, less the added tokens among them unless nearly all are added."""
        added = set(self.old.added)
        plain = [word for word in self.words if word not in added]
        return plain if len(plain) > len(self.words) / 10 else self.words

    @cached_property
    def glue(self) -> str:
        """What must stand between two words, so that both are found."""
        pairs = list(pairwise(self.plain_words[:: len(self.plain_words) // 40 + 1]))
        clean_counts = {
            glue: sum(map(self.is_clean, self.encode([glue.join(pair) for pair in pairs]))) for glue in ("", " ")
        }
        return " " if clean_counts[" "] > clean_counts[""] else ""

    @cached_property
    def sample(self) -> str:
        """A short text that it encodes well."""
        words = [word for word in self.plain_words if word == word.strip() and word.isprintable()] or self.plain_words
        letters = [word for word in words if word.isalpha()] or words
        texts = [
            self.glue.join(letters[start : start + count]) for count in (2, 1, 6) for start in (len(letters) // 2, 0)
        ]
        clean = [text for text, ids in zip(texts, self.encode(texts), strict=True) if self.is_clean(ids)]
        return next(iter(clean), "A")

    @cached_property
    def letters(self) -> str:
        """The characters that most of its text is made of."""
        own = self.own_among(string.ascii_letters + string.digits + string.punctuation + " ")
        in_words = set("".join(self.plain_words))
        return "".join([char for char in own if char in in_words] or own or sorted(in_words)[:_BLOCK])

    @cached_property
    def _typical_word(self) -> str:
        lengths = Counter(map(len, self.plain_words))
        return max(self.plain_words, key=lambda word: lengths[len(word)], default="")

    @cached_property
    def _matched_spellings(self) -> re.Pattern[str]:
        """Finds the special tokens that it reads in a text. Their characters are not unknown there."""
        tokens = [token for token in self.old.special if token and token in self.old.vocab]
        rows = zip(tokens, self.encode(tokens), strict=True)
        matched = [token for token, ids in rows if self.is_clean(ids) and self.old.vocab[token] in (ids or ())]
        return re.compile(longest_of(matched) if matched else "(?!)")

    def scope_of(self, text: str) -> Scope:
        characters = sorted(set(self._matched_spellings.sub("", text)))
        if any(self._is_own.get(char) is False for char in characters):
            return "foreign"
        untried = [char for char in characters if char not in self._is_own]
        for group in (untried[:4], untried[4:]):  # One foreign character is enough, and the first few often have one.
            if len(self.own_among(group)) < len(group):
                return "foreign"
        return "own"

    def own_part(self, text: str) -> str:
        own = set(self.own_among(set(text)))
        return "".join(char for char in text if char in own)

    def own_among(self, characters: Iterable[str]) -> list[str]:
        characters = sorted(characters)
        untried = [char for char in characters if char not in self._is_own]
        rare = [char for char in untried if ord(char) > 0xFF and not char.isspace()]
        blocks = ["".join(rare[start : start + _BLOCK]) for start in range(0, len(rare), _BLOCK)]
        for block, ids in zip(blocks, self.encode(blocks), strict=True):
            if ids is not None and self.unknown_ids.issuperset(ids):
                self._is_own |= dict.fromkeys(block, False)
        self._try([char for char in untried if char not in self._is_own])
        return [char for char in characters if self._is_own[char]]

    def _try(self, characters: list[str]) -> None:
        """A letter of a k-mer means nothing alone, and neither does the space between words. So try several places."""
        word = self._typical_word
        self._try_in(characters, "", "")
        self._try_in(characters, word[:-1], "")
        self._try_in([char for char in characters if char.isspace()], word, word)
        for char in characters:
            self._is_own.setdefault(char, False)

    def _try_in(self, characters: list[str], before: str, after: str) -> None:
        characters = [char for char in characters if char not in self._is_own]
        if not characters:
            return
        without, *rows = self.encode([before + char + after for char in ["", *characters]])
        for char, ids in zip(characters, rows, strict=True):
            if self.is_clean(ids) and ids != without:
                self._is_own[char] = True
