"""One id for each character of an alphabet."""

from hubtok.families import components as parts
from hubtok.families.alphabet.keys import AlphabetKeys
from hubtok.families.base import Setting
from hubtok.families.lookup import Lookup
from hubtok.families.regexes import ANY, none_of
from hubtok.spec.vocabulary.table import Ordinary


class Alphabet(Lookup):
    Keys = AlphabetKeys
    keys: AlphabetKeys
    engine = "alphabet"

    def ordinary(self) -> dict[int, Ordinary] | None:
        if bool(self.keys.symbols) == (self.keys.file is not None):
            self.problems.at_key("vocab.symbols", "an alphabet needs either this key or vocab.file. Give one of them.")
            return None
        if self.keys.file is not None:
            return self.words_of_file(lengths=(1,))
        symbols = self.listed("vocab.symbols", self.keys.symbols)
        if symbols is None:
            return None
        return self.numbered(symbols)

    def cutting_steps(self) -> list[parts.Component]:
        """Each token is a word of its own, which is what whole-word masking and token classification need."""
        if self.spec.encode.fuse_unknown:
            return [parts.split(f"{none_of(self.letters)}+|{ANY}")]
        return [parts.split(ANY)]

    def can_be_piece(self, token: str) -> bool:
        return token != self.gap

    def summary(self) -> str:
        unknown = "Any other character"
        if self.spec.encode.fuse_unknown:
            unknown = "A run of other characters"
        return f"Each of {len(self.letters):,} symbols is one token. {unknown} is the unknown token."

    def engine_settings(self) -> list[Setting]:
        return self.lookup_settings()


FAMILY = Alphabet
