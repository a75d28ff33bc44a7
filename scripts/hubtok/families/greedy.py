"""The longest token that matches, again and again, over the bytes of UTF-8."""

import string
from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field

from hubtok.families.base import NO_JAVASCRIPT, Family, Pipeline, RuntimeGap, Setting
from hubtok.families.drafting import POSSIBLE, SAMPLE_BYTE_TOKENS, Drafter, draft_of, use_file_of_bytes
from hubtok.families.evidence import Evidence
from hubtok.pipeline import components as parts
from hubtok.pipeline.regexes import ANY, START, longest_of
from hubtok.spec.draft import Draft
from hubtok.spec.limits import MAX_TOKEN_BYTES
from hubtok.spec.model import Lower, Vocab
from hubtok.spec.vocabulary.found import FoundFile, as_ranks, copy_into
from hubtok.spec.vocabulary.spelling import spell
from hubtok.spec.vocabulary.table import Ordinary
from hubtok.spec.vocabulary.tokens import file_bytes, missing_bytes, missing_bytes_message

_SPACE = spell(b" ")


class GreedyKeys(Vocab):
    """The longest byte string of `file` that matches, from the left."""

    family: Literal["greedy"]
    """The algorithm."""
    strip: bool = False
    """Whether ASCII whitespace is dropped at both ends of a text, and beside special tokens."""
    split: Annotated[Literal["none", "before-space"], Lower] = "none"
    """With "before-space", each space starts a word, and no token spans two words."""
    longest_word: Annotated[int, Field(ge=1, le=MAX_TOKEN_BYTES)] | None = None
    """A word of more bytes, its space included, is the unknown token. By default there is no limit."""


class GreedyDrafter(Drafter):
    preference = 30

    def sample(self) -> Draft:
        draft = _blank()
        lines = [f"{token_id} {token!r} {len(token)}\n" for token_id, token in enumerate(SAMPLE_BYTE_TOKENS)]
        draft.files["vocab.txt"] = "".join(lines).encode()
        draft.set("vocab.file", "vocab.txt", "a stand-in; yours needs all 256 single bytes too")
        draft.add_special("<|endoftext|>", len(SAMPLE_BYTE_TOKENS), "eos_token", "pad_token")
        draft.examples = [("then the", [258, 110, 259])]
        return draft

    def fit(self, found: FoundFile) -> int:
        has_all_bytes = len(found.single_bytes) == 256 and not any(word.startswith("▁") for word in found.words)
        return POSSIBLE if has_all_bytes or found.file.format == "rwkv" else 0

    def from_file(self, found: FoundFile) -> Draft:
        draft = _blank()
        use_file_of_bytes(draft, found)
        if found.file.format == "rwkv" and all(entry.id for entry in found.file.entries):
            draft.add_special("<|endoftext|>", 0, "eos_token")
            draft.guesses["special_tokens"] = "The file leaves id 0 free, which ends a text in RWKV's models."
        elif found.file.format != "rwkv" and not found.file.tokenizer:
            draft.guesses["vocab.family"] = 'A list does not say how text is split. For merges, the family is "bpe".'
        return draft

    def candidates(self, evidence: Evidence) -> Iterator[Draft]:
        for draft in _for_each_vocabulary(evidence):
            if _strips(evidence):
                draft.set("vocab.strip", True, "whitespace at the ends of a text gives no token")
            in_words = draft.copy()
            in_words.set("vocab.split", "before-space", "each space starts a word, which is matched on its own")
            if longest_word := evidence.longest_word("q"):
                in_words.set("vocab.longest_word", longest_word, "a word of more bytes is one unknown token")
            else:
                yield draft
            yield in_words


def _blank() -> Draft:
    return draft_of("greedy", "the longest token that matches, over bytes", "A longest-match tokenizer.")


def _for_each_vocabulary(evidence: Evidence) -> Iterator[Draft]:
    for found in evidence.files:
        if found.file.format == "rwkv":
            draft = evidence.draft(_blank())
            draft.set("vocab.file", copy_into(draft, found.path), "the original's own")
            evidence.declare_rest(draft, found.byte_level_spellings)
            yield draft
    strings = evidence.byte_strings
    if sum(len(data) == 1 for data in strings) == 256 < len(strings):
        draft = evidence.draft(_blank())
        evidence.add_file(draft, "tokens.tiktoken", as_ranks(strings))
        evidence.declare_rest(draft, {token_id: spell(data) for data, token_id in strings.items()})
        yield draft


def _strips(evidence: Evidence) -> bool:
    bare, with_blanks, blank_inside, doubled = evidence.encode(["a", " \na\n ", "a a", "aa"])
    return bare == with_blanks and blank_inside != doubled


class Greedy(Family):
    Keys = GreedyKeys
    keys: GreedyKeys
    engine = "greedy"
    drafter = GreedyDrafter()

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
        normalizers = self.step_normalizers()
        if self.keys.strip:
            normalizers.append(parts.strip(string.whitespace))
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
        return f"From the left, {what} is split at the longest of {count:,} byte strings that matches."

    @property
    def keeps_text(self) -> bool:
        return not self.keys.strip and self.keys.longest_word is None

    def engine_settings(self) -> list[Setting]:
        return [
            Setting(
                "strips", self.keys.strip, "Whether ASCII whitespace is dropped at both ends of a stretch of text."
            ),
            Setting("has_words", self.keys.split != "none", "Whether each space starts a word, which no token leaves."),
            Setting("longest_word", self.keys.longest_word, "A word of more bytes is the unknown token."),
            *self.change_settings(self.changes, ascii_only=self.steps.changes_case),
        ]

    def notes(self) -> list[str]:
        if self.keys.longest_word is None:
            return super().notes()
        return [
            *super().notes(),
            f"A word of over {self.keys.longest_word} bytes is one unknown token. Only a space ends a word, so that "
            "includes a long address, and a sentence of Chinese.",
        ]

    def runtime_gaps(self) -> list[RuntimeGap]:
        return [NO_JAVASCRIPT]


FAMILY = Greedy
