"""One id for each character of an alphabet."""

from collections.abc import Iterator
from typing import Literal

from hubtok.families.base import Setting
from hubtok.families.drafting import LIKELY, MOSTLY, Drafter, add_sample_tokens, draft_of, use_file_of_words
from hubtok.families.evidence import Evidence, fused_or_not
from hubtok.families.lookup import Lookup
from hubtok.pipeline import components as parts
from hubtok.pipeline.regexes import ANY, none_of
from hubtok.spec.draft import Draft
from hubtok.spec.model import Vocab
from hubtok.spec.vocabulary.found import FoundFile
from hubtok.spec.vocabulary.special import role_of
from hubtok.spec.vocabulary.table import Ordinary


class AlphabetKeys(Vocab):
    """One id for each character of an alphabet."""

    family: Literal["alphabet"]
    """The algorithm."""
    symbols: str | list[str] | None = None
    """The characters, in the order of their ids. Any other is the unknown token. Give either this key or `file`."""


class AlphabetDrafter(Drafter):
    preference = 20

    def sample(self) -> Draft:
        draft = _blank()
        draft.set("vocab.symbols", "ACGT", "in the order of their ids")
        add_sample_tokens(draft)
        draft.set("encode.case", "keep", "keep, upper or lower")
        draft.set("encode.whitespace", "keep", "keep or drop")
        draft.examples = [("GATX", [4, 2, 5, 1])]
        return draft

    def fit(self, found: FoundFile) -> int:
        is_letters = {len(word) for word in found.words} == {1} and len(found.single_bytes) < 256
        return LIKELY if is_letters else 0

    def from_file(self, found: FoundFile) -> Draft:
        draft = _blank()
        use_file_of_words(draft, found)
        for word in found.words:
            if len(word) > 1:
                draft.add_special(word, found.texts[word])
        if _is_for_speech(found):
            doubt = 'In vocabularies for speech, "|" stands for the space between words.'
            draft.guess("encode.replace", {" ": "|"}, doubt)
            draft.set("decode.replace", {"|": " "})
        return draft

    def candidates(self, evidence: Evidence) -> Iterator[Draft]:
        letters = {word: token_id for word, token_id in evidence.words.items() if len(word) == 1}
        if not letters or len(letters) < MOSTLY * len(evidence.words):
            return
        draft = evidence.draft(_blank())
        if not evidence.list_words(draft, letters):
            evidence.add_words(draft, letters)
        yield from fused_or_not(evidence.with_unknown(draft))


def _blank() -> Draft:
    return draft_of("alphabet", "one id for each character", "A tokenizer with one token for each character.")


def _is_for_speech(found: FoundFile) -> bool:
    """CTC needs a pad token, and speech has no letter case and hardly any punctuation. A list for OCR has those."""
    letters = "".join(word for word in found.words if len(word) == 1)
    signs = {char for char in letters if char.isascii() and not char.isalnum()}
    has_one_case = letters in (letters.lower(), letters.upper())
    has_pad_token = "pad_token" in map(role_of, found.texts)
    return has_pad_token and has_one_case and {"|"} <= signs <= set("|'-.")


class Alphabet(Lookup):
    Keys = AlphabetKeys
    keys: AlphabetKeys
    engine = "alphabet"
    drafter = AlphabetDrafter()

    def ordinary(self) -> dict[int, Ordinary] | None:
        if bool(self.keys.symbols) == (self.keys.file is not None):
            self.problems.at_key("vocab.symbols", "an alphabet needs either this key or vocab.file. Give one of them.")
            return None
        if self.keys.file is not None:
            return self.words_of_file(lengths=(1,))
        symbols = self.listed("vocab.symbols", self.keys.symbols)
        if symbols is None:
            return None
        return self.with_inserted_tokens(self.numbered(symbols))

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
