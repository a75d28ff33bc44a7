"""A model's character map as normalizer steps.

SentencePiece applies the longest rule at each place. The Precompiled normalizer has the same rules, but applies one to
a whole grapheme, which differs: it turns "ª" with an accent into a plain "a". So here it only ever sees one character
at a time, and NFC then composes what a longer rule would have given. Fences in the text keep the two in bounds.
"""

import base64
from copy import deepcopy
from functools import cache, lru_cache

from hubtok.pipeline import components as parts
from hubtok.pipeline.regexes import ANY, class_members, longest_of
from hubtok.spec.vocabulary.sentencepiece import character_rules

# No rule holds a NUL, and a NUL ends a grapheme.
_NUL_OF_TEXT = "\0" + "0"
_RULE_FENCE = "\0" + "1"  # Nothing composes across this.
_CHARACTER_FENCE = "\0" + "2"  # This is gone before NFC.
_DISGUISE = "\0" + "3{:07}"  # With the number of a character that the rules must not see.
_JOINS_GRAPHEME = r"\n\x{200D}\x{E33}\x{EB3}\p{M}\p{Cn}\p{Grapheme_Extend}\p{Emoji_Modifier}"
_MOST_CORRECTIONS = 2000  # Each is a pass over the text.
_LONGEST_RULE = 4  # In characters: NFKC composes a letter with up to three marks.


class CharacterMap:
    """Raises ValueError, with the reason, for a map that these steps cannot follow."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.rules = character_rules(data)
        if any("\0" in old + new for old, new in self.rules.items()):
            raise ValueError("a rule holds a NUL")
        if _changed_by_nfc() - self.rules.keys():
            raise ValueError("its rules are not based on NFKC")
        self.long_rules = [old for old in self.rules if len(old) > 1]
        self.corrections = self._corrections()
        self._steps: dict[tuple[str, ...], list[parts.Component]] = {}

    @staticmethod
    @lru_cache(maxsize=1)
    def of(data: bytes) -> "CharacterMap":
        """Reading one takes a second, and `adopt` tries many specs with the same model."""
        return CharacterMap(data)

    def _corrections(self) -> dict[str, str]:
        """Where NFC gives something else than a rule: for characters that are newer than its tables, or folded."""
        one_by_one = ["".join(self.rules.get(char, char) for char in old) for old in self.rules]
        composed = _nfc("\0".join(one_by_one)).split("\0")
        corrections = {got: new for got, new in zip(composed, self.rules.values(), strict=True) if got != new}
        if len(corrections) > _MOST_CORRECTIONS or any(len(got) < 2 for got in corrections):
            raise ValueError("its rules are too far from NFKC")
        return corrections

    def steps(self, kept_pieces: list[str]) -> list[parts.Component]:
        """`kept_pieces` are the user-defined ones, which no rule may reach into."""
        key = tuple(kept_pieces)
        if key not in self._steps:
            self._steps[key] = self._new_steps(kept_pieces)
        return deepcopy(self._steps[key])

    def _new_steps(self, kept_pieces: list[str]) -> list[parts.Component]:
        followers = class_members(char for text in [*self.long_rules, *self.corrections] for char in text[1:])
        before_follower = rf"{ANY}\K(?=[{followers}{_JOINS_GRAPHEME}])"
        after_whole = [rf"{longest_of(texts)}\K" for texts in (kept_pieces, self.long_rules) if texts]
        longest_first = sorted(self.corrections, key=lambda got: (-len(got), got))
        disguises = {char: _DISGUISE.format(ord(char)) for char in self.kept_characters(kept_pieces)}
        return [
            parts.replace("\0", _NUL_OF_TEXT),
            parts.replace_matches("|".join([*after_whole, before_follower]), _RULE_FENCE),
            parts.replace_matches(before_follower, _CHARACTER_FENCE),
            *(parts.replace(char, disguise) for char, disguise in disguises.items()),
            {"type": "Precompiled", "precompiled_charsmap": base64.b64encode(self.data).decode()},
            parts.replace(_CHARACTER_FENCE, ""),
            {"type": "NFC"},
            *(parts.replace(got, self.corrections[got]) for got in longest_first),
            parts.replace(_RULE_FENCE, ""),
            *(parts.replace(disguise, char) for char, disguise in disguises.items()),
            parts.replace(_NUL_OF_TEXT, "\0"),
        ]

    def kept_characters(self, kept_pieces: list[str]) -> list[str]:
        """Those that a rule would change, and that stay wherever they are since each is a user-defined piece."""
        candidates = [piece for piece in kept_pieces if len(piece) == 1 and piece in self.rules]
        return [char for char in candidates if not any(char in rule[1:] for rule in self.long_rules)]

    def rules_within(self, text: str) -> set[str]:
        lengths = range(1, _LONGEST_RULE + 1)
        stretches = {text[start : start + length] for start in range(len(text)) for length in lengths}
        return stretches & self.rules.keys()


def _nfc(text: str) -> str:
    """The backend's own NFC, whose tables are not Python's."""
    from tokenizers.normalizers import NFC

    return str(NFC().normalize_str(text))


@cache
def _changed_by_nfc() -> frozenset[str]:
    characters = [chr(code) for code in (*range(1, 0xD800), *range(0xF900, 0xFC00))]
    composed = _nfc("\0".join(characters)).split("\0")
    return frozenset(char for char, outcome in zip(characters, composed, strict=True) if char != outcome)
