"""Pieces of text, cut at whitespace, by a pattern or by longest match, and each looked up whole."""

import re
from collections.abc import Hashable
from functools import cached_property
from typing import Annotated, Literal

from hubtok.families.base import Setting
from hubtok.families.lookup import Lookup
from hubtok.families.words.drafts import WordsDrafter
from hubtok.pipeline import components as parts
from hubtok.pipeline.characters import WHITESPACE
from hubtok.pipeline.patterns.portable import portable_pattern
from hubtok.pipeline.patterns.tree import Chars, Node, PatternError, looks_around, sets_in
from hubtok.pipeline.patterns.writing import write_pattern
from hubtok.pipeline.regexes import ANY, END, START, longest_of, none_of, one_of
from hubtok.spec.limits import MAX_TOKEN_BYTES
from hubtok.spec.model import Lower, Vocab
from hubtok.spec.problems import quoted
from hubtok.spec.vocabulary.table import Ordinary

_SPACE = one_of(WHITESPACE)
_NO_SPACE = none_of(WHITESPACE)


class WordsKeys(Vocab):
    """Pieces of text, each looked up whole."""

    family: Literal["words"]
    """The algorithm."""
    symbols: str | list[str] | None = None
    """The words, in the order of their ids. Give either this key or `file`."""
    split: Annotated[Literal["whitespace", "pattern", "longest"], Lower] | None = None
    """How text is split. By default "pattern" if there is one, else "whitespace"."""
    pattern: str | None = None
    """A regex in Python's syntax, whose whole matches are the pieces."""
    unmatched: Annotated[Literal["unknown", "drop"], Lower] | None = None
    """What becomes of text that no pattern or word matches. By default it is "unknown"."""


class Words(Lookup):
    Keys = WordsKeys
    keys: WordsKeys
    engine = "words"
    drafter = WordsDrafter()
    tree: Node
    """The pattern, if the text is cut by one."""
    pattern_sets: list[Chars] = []

    @property
    def split(self) -> str:
        if self.keys.split:
            return self.keys.split
        if self.keys.pattern is not None:
            return "pattern"
        return "whitespace"

    @property
    def drops_unmatched(self) -> bool:
        return self.keys.unmatched == "drop"

    @property
    def gives_unknown(self) -> bool:
        return not (self.split == "longest" and self.drops_unmatched)

    def ordinary(self) -> dict[int, Ordinary] | None:
        problems_before = self.problems.count
        self._check_keys()
        words = self._read_words()
        if self.problems.count > problems_before:
            return None
        return words

    def _read_words(self) -> dict[int, Ordinary] | None:
        if bool(self.keys.symbols) == (self.keys.file is not None):
            self.problems.at_key("vocab.symbols", "words need either this key or vocab.file. Give one of them.")
            return None
        if self.keys.file is not None:
            return self.words_of_file()
        words = self.listed("vocab.symbols", self.keys.symbols, as_letters=False) or []
        if any(len(word.encode()) > MAX_TOKEN_BYTES for word in words):
            self.problems.at_key("vocab.symbols", f"a token has at most {MAX_TOKEN_BYTES:,} bytes. Shorten it.")
        if self.split == "longest":
            return self.with_inserted_tokens(self.numbered(words))
        return self.numbered(words)

    def _check_keys(self) -> None:
        encode = self.spec.encode
        refuse = self.problems.at_key
        if self.split == "pattern":
            try:
                self._read_pattern()
            except PatternError as error:
                refuse("vocab.pattern", str(error))
        elif self.keys.pattern is not None:
            refuse("vocab.pattern", f'has no effect with split = "{self.split}". Remove one of the two.')
        if self.split == "whitespace" and self.keys.unmatched == "unknown":
            refuse("vocab.unmatched", 'is always "drop" with split = "whitespace". Remove this key.')
        if self.split == "whitespace" and self.steps.drops_whitespace:
            message = "would make one word of every text. Keep whitespace: splitting at it drops it."
            refuse(self.key_of_step("whitespace"), message)
        if encode.fuse_unknown and self.split == "pattern":
            reason = "tokenizer.json cannot join two matches of a pattern"
            refuse("encode.fuse_unknown", f'cannot be exact, since {reason}. Remove it, or use split = "longest".')
        if encode.fuse_unknown and self.split == "longest" and self.drops_unmatched:
            refuse("encode.fuse_unknown", 'has no effect with unmatched = "drop". Remove one of the two.')

    def _read_pattern(self) -> None:
        if not self.keys.pattern:
            raise PatternError('is required with split = "pattern". Give the regex whose matches are the pieces.')
        tree = portable_pattern(self.keys.pattern)
        if not self.drops_unmatched and looks_around(tree):
            raise PatternError(
                "looks at the text around a match, so tokenizer.json could not tell a match from text between two. "
                'Write it without anchors and lookarounds, or set unmatched = "drop".'
            )
        self.tree = tree
        self.pattern_sets = sets_in(tree)

    def check(self) -> None:
        super().check()
        if self.split != "whitespace":
            return
        if "separator" not in self.spec.decode.model_fields_set:
            message = (
                'is missing, so decoded words run together. Write separator = " " in [decode], or "" to keep that.'
            )
            self.problems.warn_at_key("decode.separator", message)
        for word in self.words:
            if word.split() != [word]:
                fix = f'Add it to [reserved_tokens] with id {self.vocabulary.ids[word]}, or use split = "longest".'
                self.problems.at_key("vocab.split", f"never gives {quoted(word)}, which holds whitespace. {fix}")
                return

    def refuse_unguarded(self, token: str) -> None:
        if token not in self.words:
            super().refuse_unguarded(token)
            return
        finding = f"does not match the word {quoted(token)}, which tokenizer.json would still find between two matches"
        self.problems.at_key("vocab.pattern", f'{finding}. Match it too, or set unmatched = "drop".')

    def identity(self, char: str) -> Hashable:
        if char in self.letters or char == self.gap:
            return char
        if self.split == "whitespace":
            return char in WHITESPACE
        return tuple(char in chars for chars in self.pattern_sets)

    def cutting_steps(self) -> list[parts.Component]:
        if self.split == "whitespace":
            return self._cut_at_whitespace()
        if self.split == "pattern":
            regex = write_pattern(self.tree)
        else:
            regex = longest_of(self.words)
        if self.drops_unmatched:
            return [parts.keep_matches(regex)]
        if self.split == "longest" and not self.spec.encode.fuse_unknown:
            return [parts.split(f"{regex}|{ANY}")]
        return [parts.split(regex)]

    def _cut_at_whitespace(self) -> list[parts.Component]:
        if not self.spec.encode.fuse_unknown:
            return [parts.drop_matches(f"{_SPACE}+")]
        known_word = f"(?<!{_NO_SPACE}){longest_of(self.words)}(?!{_NO_SPACE})"
        outer_spaces = f"{START}{_SPACE}+|(?<!{_SPACE}){_SPACE}+{END}"
        return [parts.split(known_word), parts.drop_matches(outer_spaces)]

    def can_be_piece(self, token: str) -> bool:
        if self.spec.encode.fuse_unknown:
            return True
        if self.split == "whitespace":
            return token.split() == [token]
        if self.split == "longest":
            return len(token) == 1 and not self.drops_unmatched
        if looks_around(self.tree):
            return True
        return bool(self._python_pattern.fullmatch(token)) or self._can_be_between_matches(token)

    def hidden_tokens(self) -> list[str]:
        """Text between two matches is unknown, even if it spells a word."""
        if self.split != "pattern":
            return super().hidden_tokens()
        return super().hidden_tokens() + list(filter(self._can_be_between_matches, self.words))

    def _can_be_between_matches(self, text: str) -> bool:
        return not self.drops_unmatched and self._python_pattern.search(text) is None

    @cached_property
    def _python_pattern(self) -> re.Pattern[str]:
        return re.compile(self.keys.pattern or "")

    @property
    def unknown_character(self) -> str | None:
        stranger = self.strangers[0]
        if not self.drops_unmatched or self.split == "whitespace":
            return stranger
        if self.split == "pattern" and self._python_pattern.fullmatch(stranger):
            return stranger
        return None

    def summary(self) -> str:
        count = f"{len(self.words):,}"
        if self.split == "whitespace":
            return f"Text is split at whitespace. Each piece is one of {count} words, or else the unknown token."
        fate = "dropped" if self.drops_unmatched else "unknown"
        if self.split == "pattern":
            return f"Each match of a pattern is one of {count} words, or else unknown. Text between matches is {fate}."
        return f"From the left, the longest of {count} words that matches is taken. Other characters are {fate}."

    def engine_file(self) -> str:
        return f"words_by_{self.split}"

    def engine_settings(self) -> list[Setting]:
        # Python's idea of a letter or a digit outside ASCII moves with its version.
        settings = self.lookup_settings(ascii_only=any(chars.categories for chars in self.pattern_sets))
        if self.split == "pattern":
            pattern = write_pattern(self.tree, for_ascii=True)
            settings.append(Setting("pattern", pattern, "The regex whose matches are the pieces."))
        if self.split != "whitespace":
            settings.append(Setting("drops_unmatched", self.drops_unmatched, "Whether unmatched text has no token."))
        return settings

    def sample_text(self) -> str:
        if self.split == "whitespace":
            return " ".join(self.sample_words())
        return super().sample_text()


FAMILY = Words
