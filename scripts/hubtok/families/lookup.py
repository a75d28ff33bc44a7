"""What the families share that cut a text into pieces and look each up whole: alphabet, kmer and words."""

from abc import abstractmethod
from collections.abc import Container, Hashable
from functools import cached_property
from itertools import cycle, islice

from hubtok.families import guards
from hubtok.families.base import Family, Pipeline, RuntimeGap, Setting
from hubtok.pipeline import components as parts
from hubtok.pipeline.characters import (
    WHITESPACE,
    effective_changes,
    lengthening_steps,
    replacing_steps,
    spare_characters,
)
from hubtok.pipeline.regexes import END, escape, one_of
from hubtok.spec.blocks import token_key
from hubtok.spec.problems import quoted
from hubtok.spec.vocabulary.readings import HEX_BYTE
from hubtok.spec.vocabulary.table import Ordinary
from hubtok.spec.vocabulary.tokens import file_words
from hubtok.steps.sequence import normalizers_of

_MOST_SUBSTITUTES = 256  # Each is a step of the normalizer.


class Lookup(Family):
    optional_keys = {"encode.fuse_unknown", "decode.separator"}

    @abstractmethod
    def cutting_steps(self) -> list[parts.Component]:
        """The pre-tokenizer steps that cut a text into the pieces to look up."""

    @abstractmethod
    def can_be_piece(self, token: str) -> bool:
        """Whether cutting can give this text, which is not an ordinary token. When in doubt, it can."""

    @property
    def gives_unknown(self) -> bool:
        return True

    def load(self) -> None:
        if self.spec.config.unk_token is None and self.gives_unknown:
            fix = 'Add "<unk>" to [special_tokens], and unk_token = "<unk>" to [config].'
            self.problems.at_key("config.unk_token", f"is required, for text outside the vocabulary. {fix}")
        super().load()

    def listed(self, key: str, tokens: str | list[str] | None, *, as_letters: bool = True) -> list[str] | None:
        """The tokens that a key lists; None if they are refused."""
        problems_before = self.problems.count
        seen = set()
        for token in tokens or "":
            if as_letters and len(token) != 1:
                fix = 'A longer token belongs in [special_tokens] or [added_tokens], or needs family "words".'
                self.problems.at_key(key, f"{quoted(token)} is not one character. {fix}")
            elif not token:
                self.problems.at_key(key, "holds an empty token. Remove it.")
            elif token in seen:
                self.problems.at_key(key, f"{quoted(token)} is there twice. Remove one.")
            seen.add(token)
        if self.problems.count > problems_before:
            return None
        return list(tokens or "")

    def numbered(self, words: list[str]) -> dict[int, Ordinary]:
        return {token_id: Ordinary(word, word.encode()) for token_id, word in enumerate(words, self.keys.first_id)}

    def words_of_file(self, lengths: tuple[int, ...] = (), special: Container[str] = ()) -> dict[int, Ordinary] | None:
        file = self.read_file()
        if file is None:
            return None
        problems_before = self.problems.count
        words = file_words(self.spec, file, self.problems, lengths=lengths, special=special)
        if not words and self.problems.count == problems_before:
            self.problems.in_file(file.name, "", "has only tokens that the spec declares. Add the ordinary ones.")
        return words or None

    def check(self) -> None:
        dropped = self.letters.intersection(WHITESPACE)
        if dropped and self.steps.drops_whitespace:
            fix = "Keep whitespace, and drop other kinds of it with replace."
            self.problems.at_key(self.key_of_step("whitespace"), f"would drop the symbol {quoted(min(dropped))}. {fix}")
        if self.vocabulary.ids.get(self.unknown) in self.vocabulary.ordinary:
            self.problems.at_key("config.unk_token", "is a symbol too. To map characters to it, use encode.replace.")
        if self.spec.decode.errors != "replace":
            self.problems.warn_at_key("decode.errors", "has no effect, since every token is whole text. Remove it.")
        if self.uncuttable_tokens and not self.allows_marking:
            self.refuse_unguarded(self.uncuttable_tokens[0])

    def gives_token_for(self, text: str) -> bool:
        is_unknown_character = len(text) == 1 and text == self.unknown
        return is_unknown_character or super().gives_token_for(text)

    def with_inserted_tokens(self, ordinary: dict[int, Ordinary]) -> dict[int, Ordinary]:
        """A special or added character that a step inserts is a symbol too, as the | of a vocabulary for speech."""
        symbols = {token.spelling for token in ordinary.values()}
        tokens = self.spec.tokens
        inserted = [text for text in self.steps.inserted_texts() if len(text) == 1 and text in tokens]
        new_symbols = [char for char in inserted if char not in symbols and char != self.unknown]
        return {tokens[char].id: Ordinary(char, char.encode()) for char in new_symbols} | ordinary

    def refuse_unguarded(self, token: str) -> None:
        message = f"{quoted(token)} would be taken for a piece of ordinary text. Give it another name."
        self.problems.at_key(token_key(self.spec, token), message)

    @property
    def unknown(self) -> str:
        return self.spec.config.unk_token or ""

    @cached_property
    def words(self) -> list[str]:
        return [token.spelling for token in self.vocabulary.ordinary.values()]

    @cached_property
    def longest(self) -> int:
        return max(map(len, self.words))

    @cached_property
    def letters(self) -> set[str]:
        return set("".join(self.words))

    @property
    def gap(self) -> str:
        return self.steps.gap

    def identity(self, char: str) -> Hashable:
        """Characters with the same identity are cut and looked up alike. That of a plainly unknown one is None."""
        if char in self.letters or char == self.gap:
            return char
        return None

    @cached_property
    def strangers(self) -> list[str]:
        """Characters that are in no token and never change."""
        in_tokens = set("".join(self.vocabulary.ids))
        return list(islice(spare_characters(in_tokens, self.changes), _MOST_SUBSTITUTES + 2))

    @property
    def unknown_character(self) -> str | None:
        return self.strangers[0]

    @cached_property
    def effective_changes(self) -> dict[str, str]:
        return effective_changes(self.changes, self.identity)

    @cached_property
    def substitutes(self) -> dict[str, str]:
        """A stranger for each unknown character that is a token which no text may encode to.

        They differ, so that tokens which a user adds still differ once they are normalized.
        """
        alike = self.identity(self.strangers[0])
        characters = [token for token in self.vocabulary.others() if len(token) == 1 and token != self.unknown]
        characters = [char for char in characters if self.identity(char) == alike]
        return dict(zip(characters, cycle(self.strangers[2:])))

    def hidden_tokens(self) -> list[str]:
        """The tokens that the model could find, and must not. It finds none that is longer than the longest word."""
        short_tokens = [token for token in self.vocabulary.others() if len(token) <= self.longest]
        return [
            token
            for token in short_tokens
            if token != self.unknown and self.substitutes.keys().isdisjoint(token) and self.can_be_piece(token)
        ]

    @cached_property
    def uncuttable_tokens(self) -> list[str]:
        return [token for token in self.hidden_tokens() if guards.shortest_cut(token, self.vocabulary.ids) is None]

    @property
    def allows_marking(self) -> bool:
        return " " not in self.letters and not any(token.startswith(" ") for token in self.vocabulary.ids)

    def pipeline(self) -> Pipeline:
        gap_steps = []
        if self.gap:
            gap_steps = [parts.drop_matches(" +")]
        pre_tokenizers = [*gap_steps, *self.cutting_steps(), *self._guard()]
        return Pipeline(self.normalizers(), pre_tokenizers, self._model(), self._decoders())

    def normalizers(self) -> list[parts.Component]:
        filler = self.strangers[1]
        lengthened = self._lengthened_strangers(filler)
        changes = {char: outcome for char, outcome in self.effective_changes.items() if char not in lengthened}
        steps = normalizers_of(self.leading_steps, self.identity)
        steps += lengthening_steps(lengthened, filler) + replacing_steps(changes)
        hidden_characters: dict[str, list[str]] = {}
        for char, substitute in self.substitutes.items():
            hidden_characters.setdefault(substitute, []).append(char)
        return steps + [parts.replace_matches(one_of(chars), new) for new, chars in hidden_characters.items()]

    def _lengthened_strangers(self, filler: str) -> dict[str, int]:
        """The characters like `filler` that become several such, and how many. Upper case has about ninety."""
        alike = self.identity(filler)
        return {
            char: len(outcome)
            for char, outcome in self.effective_changes.items()
            if len(outcome) > 1 and all(self.identity(each) == alike for each in char + outcome)
        }

    def _guard(self) -> list[parts.Component]:
        hidden = self.hidden_tokens()
        if not hidden:
            return []
        if self.uncuttable_tokens:
            return guards.marking_guard(hidden, self.strangers[0])
        return guards.cutting_guard(hidden, self.vocabulary.ids)

    def _model(self) -> parts.Component:
        """WordPiece looks whole pieces up, since no token has the prefix.

        WordLevel would do the same. But without a prefix, the token-classification pipeline takes all letters between
        two spaces for one word.
        """
        prefix = "##"
        if any(token.startswith(prefix) for token in self.vocabulary.ids):
            prefix = self.strangers[0]
        return parts.word_piece(self.vocabulary.ids, self.unknown, prefix, self.longest)

    def _decoders(self) -> list[parts.Component]:
        steps = []
        if not any(map(HEX_BYTE.fullmatch, self.vocabulary.ids)):
            steps.append(parts.BYTE_FALLBACK)  # It has nothing to do, but llguidance refuses a decoder without it.
        separator = self.spec.decode.separator
        if not separator:
            return [*steps, parts.FUSE]
        add_separators = parts.replace_matches(END, separator)
        remove_last_separator = parts.replace_matches(escape(separator) + END, "")
        return [*steps, add_separators, parts.FUSE, remove_last_separator]

    def lookup_settings(self, *, ascii_only: bool = False) -> list[Setting]:
        """The engine asks the backend what a character outside ASCII becomes."""
        changes = {char: outcome for char, outcome in self.effective_changes.items() if char.isascii()}
        return [
            Setting(
                "unknown_id", self.vocabulary.ids.get(self.unknown, -1), "The id of what is not in the vocabulary."
            ),
            Setting("fuse_unknown", self.spec.encode.fuse_unknown, "Whether a run of unknowns is one token."),
            Setting("gap", self.gap, "A character that has no token and divides the text, if there is one."),
            *self.change_settings(changes, ascii_only=ascii_only),
        ]

    def sample_words(self) -> list[str]:
        return self.words[:: len(self.words) // 4 + 1]

    def sample_text(self) -> str:
        return "".join(self.sample_words())

    def runtime_gaps(self) -> list[RuntimeGap]:
        if not self.uncuttable_tokens:
            return []
        reason = "does not run the Metaspace steps that keep text from encoding to a reserved token."
        return [RuntimeGap("tokenizers 1.0", reason, is_silent=True)]
