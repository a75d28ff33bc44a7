"""The longest token that matches, again and again, over the bytes of UTF-8."""

import string

from hubtok.families import components as parts
from hubtok.families.base import NO_JAVASCRIPT, Family, Pipeline, RuntimeGap, Setting
from hubtok.families.changes import change_steps
from hubtok.families.greedy.keys import GreedyKeys
from hubtok.families.regexes import ANY, END, START, longest_of, one_of
from hubtok.spec.vocabulary.spelling import spell
from hubtok.spec.vocabulary.table import Ordinary
from hubtok.spec.vocabulary.tokens import file_bytes, missing_bytes, missing_bytes_message

_BLANK = one_of(string.whitespace)
_SPACE = spell(b" ")


class Greedy(Family):
    Keys = GreedyKeys
    keys: GreedyKeys
    engine = "greedy"

    def ordinary(self) -> dict[int, Ordinary] | None:
        file = self.read_file()
        if file is None:
            return None
        problems_before = self.problems.count
        tokens = file_bytes(self.spec, file, self.problems)
        missing = missing_bytes(tokens)
        if missing and self.problems.count == problems_before:
            other_fix = 'For tokens of whole characters, use family "words" with split = "longest".'
            self.problems.in_file(file.name, "", f"{missing_bytes_message(missing)} {other_fix}")
        return tokens

    def check(self) -> None:
        if self.keys.longest_word is None:
            return
        if self.keys.split == "none":
            self.problems.at_key("vocab.longest_word", 'needs words. Write split = "before-space", or remove this key.')
        elif self.spec.config.unk_token is None:
            self.problems.at_key("vocab.longest_word", "needs config.unk_token, for a longer word. Name one.")

    def pipeline(self) -> Pipeline:
        """Split does the matching and WordPiece only looks its pieces up: alone, WordPiece takes near-cubic time."""
        normalizers = change_steps(self.spec.encode, self.changes)
        if self.keys.strip:
            normalizers.append(parts.replace_matches(f"{START}{_BLANK}+|(?<!{_BLANK}){_BLANK}+{END}", ""))
        normalizers.append(parts.TO_BYTE_LEVEL)

        tokens = [token.spelling for token in self.vocabulary.ordinary.values()]
        piece = longest_of(tokens, compact=False)
        longest_piece = max(map(len, tokens))
        if self.keys.longest_word is not None:
            # Such a word stays whole, and WordPiece gives the unknown token for a piece that is too long.
            piece = f"{START}{ANY}{{{self.keys.longest_word + 1},}}|{piece}"
            longest_piece = min(longest_piece, self.keys.longest_word)
        cuts = [parts.split(piece)]
        if self.keys.split == "before-space":
            cuts.insert(0, parts.split(f"{_SPACE}[^{_SPACE}]*"))

        unknown = self.spec.config.unk_token or "<unk>"  # The model needs the name, even if it never uses it.
        model = parts.word_piece(self.vocabulary.ids, unknown, "", longest_piece)
        return Pipeline(normalizers, cuts, model, parts.byte_level_decoders(self.spec))

    def summary(self) -> str:
        count = len(self.vocabulary.ordinary)
        what = "the UTF-8 text" if self.keys.split == "none" else "each word of the UTF-8 text"
        return f"From the left, {what} is cut at the longest of {count:,} byte strings that matches."

    @property
    def keeps_text(self) -> bool:
        return not self.keys.strip and self.keys.longest_word is None

    def engine_settings(self) -> list[Setting]:
        longest = max(len(token.data) for token in self.vocabulary.ordinary.values())
        return [
            Setting("longest_token", longest, "The bytes in the longest token."),
            Setting(
                "strips", self.keys.strip, "Whether ASCII whitespace is dropped at both ends of a stretch of text."
            ),
            Setting("has_words", self.keys.split != "none", "Whether each space starts a word, which no token leaves."),
            Setting("longest_word", self.keys.longest_word, "A word of more bytes is the unknown token."),
            *self.change_settings(self.changes, ascii_only=self.spec.encode.case != "keep"),
        ]

    def notes(self) -> list[str]:
        if self.keys.longest_word is None:
            return []
        return [
            f"A word of over {self.keys.longest_word} bytes is one unknown token. Only a space ends a word, so that "
            "includes a long address, and a sentence of Chinese."
        ]

    def runtime_gaps(self) -> list[RuntimeGap]:
        return [NO_JAVASCRIPT]


FAMILY = Greedy
