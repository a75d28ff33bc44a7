"""BERT's algorithm: text is split into words, and each word into the longest tokens that match."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import Field

from hubtok.families.base import Family, Pipeline
from hubtok.families.drafting import CERTAIN, Drafter, draft_of, use_file_of_words
from hubtok.families.evidence import Evidence
from hubtok.pipeline import components as parts
from hubtok.pipeline.characters import WHITESPACE
from hubtok.pipeline.regexes import one_of
from hubtok.spec.blocks import token_key
from hubtok.spec.draft import Draft
from hubtok.spec.limits import MAX_TOKEN_BYTES
from hubtok.spec.model import Lower, Vocab
from hubtok.spec.problems import quoted
from hubtok.spec.vocabulary.found import FoundFile
from hubtok.spec.vocabulary.table import Ordinary
from hubtok.spec.vocabulary.tokens import file_words
from hubtok.steps.sequence import normalizers_of

_PREFIX = "##"
_LONGEST_WORD = 100  # As in BERT.
_FEWEST_CONTINUATIONS = 0.05  # Of BERT's tokens a fifth or more continue a word. Other lists have a few, such as ###.
_BERT_TOKENS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
_OPTIONS_FOR_STEPS = {"strip-accents": "strip_accents", "lower": "lowercase"}


class WordPieceKeys(Vocab):
    """BERT's algorithm, from a vocab.txt."""

    family: Literal["wordpiece"]
    """The algorithm."""
    split: Annotated[Literal["bert", "punctuation", "whitespace"], Lower] = "bert"
    """Words end at "whitespace"; or at "punctuation" too; or, with "bert", also at each Chinese character."""
    prefix: Annotated[str, Field(max_length=16)] = _PREFIX
    """What a token starts with if it continues a word."""
    longest_word: Annotated[int, Field(ge=1, le=MAX_TOKEN_BYTES)] = _LONGEST_WORD
    """A word of more characters is the unknown token."""


class WordPieceDrafter(Drafter):
    preference = 80

    def sample(self) -> Draft:
        draft = _blank()
        draft.files["vocab.txt"] = "\n".join([*_BERT_TOKENS, "play", "##ing", "##ed", "!", ""]).encode()
        draft.set("vocab.file", "vocab.txt", "a stand-in for yours")
        for token_id, token in enumerate(_BERT_TOKENS):
            draft.add_special(token, token_id, f"{token.strip('[]').lower()}_token")
        draft.set("encode.steps", ["strip-accents", "lower"], "as in an uncased BERT")
        _make_like_bert(draft)
        draft.examples = [("Playing!", [2, 5, 6, 8, 3])]
        return draft

    def fit(self, found: FoundFile) -> int:
        """A tokenizer.json says more than this family can, and gains nothing from it."""
        if not found.file.tokenizer and found.file.format != "sentencepiece" and _has_continuations(found.words):
            return CERTAIN
        return 0

    def from_file(self, found: FoundFile) -> Draft:
        draft = _blank()
        if "[UNK]" in found.texts:
            # Others that look special, such as [unused0] and <S>, are ordinary tokens in BERT.
            use_file_of_words(draft, found, is_special=_BERT_TOKENS.__contains__)
        else:
            use_file_of_words(draft, found)
        if not any(char.isascii() and char.isupper() for word in found.words for char in word):
            doubt = "The file has no capital letters, so this does what an uncased BERT does."
            draft.guess("encode.steps", ["strip-accents", "lower"], doubt)
        if {"[CLS]", "[SEP]"} <= draft.special_tokens.keys():
            _make_like_bert(draft)
        return draft

    def candidates(self, evidence: Evidence) -> Iterator[Draft]:
        if not any(word.startswith(_PREFIX) and word != _PREFIX for word in evidence.plain):
            return
        draft = evidence.draft(_blank())
        evidence.add_words(draft, evidence.plain)
        longest_word = evidence.longest_word(_repeatable_letter(evidence))
        if longest_word != _LONGEST_WORD:
            draft.set("vocab.longest_word", longest_word or MAX_TOKEN_BYTES, "a longer word is the unknown token")
        for split in ("bert", "punctuation", "whitespace"):
            with_split = draft.copy()
            with_split.set("vocab.split", split, "where words end: bert, punctuation or whitespace")
            yield evidence.with_unknown(with_split)


def _has_continuations(words: list[str]) -> bool:
    continuations = [word for word in words if word.startswith(_PREFIX) and word.strip("#")]
    return len(continuations) > _FEWEST_CONTINUATIONS * len(words)


def _blank() -> Draft:
    return draft_of("wordpiece", "BERT's algorithm", "A WordPiece tokenizer.")


def _make_like_bert(draft: Draft) -> None:
    draft.set("encode.single", "[CLS] $A [SEP]", "as in BERT")
    draft.set("encode.pair", "[CLS] $A [SEP] $B:1 [SEP]:1")
    draft.set("config.model_input_names", ["input_ids", "token_type_ids", "attention_mask"])
    draft.set("config.clean_up_tokenization_spaces", True, "decoding puts no space before punctuation")


def _repeatable_letter(evidence: Evidence) -> str:
    letters = [word for word in evidence.plain if len(word) == 1 and word.isalpha()]
    return next((letter for letter in letters if _PREFIX + letter in evidence.plain), "a")


class WordPiece(Family):
    Keys = WordPieceKeys
    keys: WordPieceKeys
    drafter = WordPieceDrafter()
    refused_keys = {"decode.errors"}

    def ordinary(self) -> dict[int, Ordinary] | None:
        if self.spec.config.unk_token is None:
            fix = 'Add "[UNK]" to [special_tokens], and unk_token = "[UNK]" to [config].'
            self.problems.at_key("config.unk_token", f"is required, for words that no tokens make. {fix}")
        file = self.read_file()
        if file is None:
            return None
        return file_words(self.spec, file, self.problems)

    def check(self) -> None:
        """WordPiece looks up whatever it is given. A special token may be found so, as in BERT, but no other."""
        for token in self.vocabulary.others():
            if token not in self.spec.tokens and self._can_be_found(token):
                message = f"{quoted(token)} would be found in ordinary text. Give it another name."
                self.problems.at_key(token_key(self.spec, token), message)
                return

    def _can_be_found(self, token: str) -> bool:
        from tokenizers.pre_tokenizers import BertPreTokenizer

        text = token.removeprefix(self.keys.prefix) or token
        if self.keys.split == "whitespace":
            return text.split() == [text]
        return [word for word, _ in BertPreTokenizer().pre_tokenize_str(text)] == [text]

    def gives_token_for(self, text: str) -> bool:
        """The model looks up any of its tokens."""
        return self._can_be_found(text)

    def pipeline(self) -> Pipeline:
        keys = self.keys
        if keys.split == "whitespace":
            normalizers = self.step_normalizers()
            pre_tokenizer = parts.drop_matches(f"{one_of(WHITESPACE)}+")
        else:
            normalizers = self._bert_normalizers()
            pre_tokenizer = {"type": "BertPreTokenizer"}
        model = parts.word_piece(self.vocabulary.ids, self.spec.config.unk_token or "", keys.prefix, keys.longest_word)
        cleans_up = self.spec.config.clean_up_tokenization_spaces
        decoders = [{"type": "WordPiece", "prefix": keys.prefix, "cleanup": cleans_up}]
        if self.spec.decode.replace:
            decoders.append(parts.FUSE)
        return Pipeline(normalizers, [pre_tokenizer], model, decoders)

    def _bert_normalizers(self) -> list[parts.Component]:
        """BertNormalizer takes the last steps itself where it can, so the ids are BERT's for every character."""
        steps = list(self.steps.all)
        options: dict[str, Any] = dict.fromkeys(_OPTIONS_FOR_STEPS.values(), False)
        while steps and steps[-1].key in _OPTIONS_FOR_STEPS:
            options[_OPTIONS_FOR_STEPS[steps.pop().key]] = True
        bert = {"type": "BertNormalizer", "clean_text": True, "handle_chinese_chars": self.keys.split == "bert"}
        return [*normalizers_of(steps, identity=str), bert | options]

    def summary(self) -> str:
        return (
            f"Text is split into words, and each word, from the left, into the longest of "
            f"{len(self.vocabulary.ordinary):,} tokens that match. A word that they cannot make is the unknown token."
        )


FAMILY = WordPiece
