"""A SentencePiece model, BPE or Unigram, with the ids of that library."""

import re
from functools import cached_property
from typing import Annotated, Literal

from hubtok.families.base import STREAM_NOTE, Family, Pipeline, RuntimeGap, Setting
from hubtok.families.sentencepiece.character_map import CharacterMap
from hubtok.families.sentencepiece.drafts import MODEL_NAME, SentencePieceDrafter
from hubtok.families.sentencepiece.merges import Merges
from hubtok.families.sentencepiece.names import NameCutter, cut_unmade
from hubtok.families.sentencepiece.spaces import MARKS, SPACE, Spaces
from hubtok.families.sentencepiece.unsupported import unsupported_feature
from hubtok.pipeline import components as parts
from hubtok.pipeline.characters import spare_characters
from hubtok.pipeline.regexes import longest_of
from hubtok.spec.blocks import token_key
from hubtok.spec.model import Lower, Vocab
from hubtok.spec.problems import quoted
from hubtok.spec.vocabulary.pieces import Kind, Piece, SentencePieceModel
from hubtok.spec.vocabulary.readings import HEX_BYTE
from hubtok.spec.vocabulary.table import Ordinary

_SPACE_INSIDE_WORD = re.compile(f"[^{SPACE}]{SPACE}")
_SPARE_NUL = "<0x+0>"  # It decodes as the byte 0, as "<0x00>" does.
_CANNOT = "No tokenizer.json can do that, so hubtok cannot render it."


class SentencePieceKeys(Vocab):
    """A SentencePiece model, whose pieces are numbered from `first_id`."""

    family: Literal["sentencepiece"]
    """The algorithm."""
    dummy_prefix: Annotated[Literal["every", "first"], Lower] = "every"
    """The model puts a space before a text. With "every", it puts one after each special token too."""
    split: Annotated[Literal["words", "none"], Lower] = "words"
    """"none" leaves the pre-tokenizer out. The ids stay and gigatoken reads the file, but `word_ids` has one word."""
    ties: Annotated[Literal["exact", "any"], Lower] = "exact"
    """"any" accepts other ids than the library's where two splits have the same score. Unigram needs it."""


class SentencePiece(Family):
    Keys = SentencePieceKeys
    keys: SentencePieceKeys
    engine = "sentencepiece"
    drafter = SentencePieceDrafter()
    reads_sentencepiece = True

    model: SentencePieceModel
    character_map: CharacterMap | None = None

    def ordinary(self) -> dict[int, Ordinary] | None:
        file = self.read_file()
        if file is None:
            return None
        if file.sentencepiece is None:
            self._refuse_file("is no SentencePiece model. Name a .model file, or choose another family.")
            return None
        self.model = file.sentencepiece
        if unsupported := unsupported_feature(self.model):
            self._refuse_file(f"{unsupported}. {_CANNOT}")
            return None
        self._check_named_pieces()
        self.least_size = self.keys.first_id + len(self.model.pieces)
        return {
            token_id: Ordinary(self._spelling_of(piece), _data_of(piece))
            for token_id, piece in enumerate(self.model.pieces, self.keys.first_id)
            if piece.kind in (Kind.NORMAL, Kind.BYTE) or piece.spelling in self.user_pieces
        }

    def _refuse_file(self, message: str) -> None:
        self.problems.in_file(self.keys.file or "", "", message)

    def _is_spare_nul(self, piece: Piece) -> bool:
        """The library gives the byte's piece for a NUL, even if the model has a piece for that character."""
        return piece.spelling == "\0" and self.model.byte_fallback

    def _spelling_of(self, piece: Piece) -> str:
        """tokenizer.json would find the spare piece in a text, if it kept its spelling."""
        if self._is_spare_nul(piece):
            return _SPARE_NUL
        return piece.spelling

    def _check_named_pieces(self) -> None:
        """A wrapper may rename a control piece, or give it another id. But the spec must say what it does."""
        declared_ids = set(self.spec.declared_ids.values())
        for token_id, piece in enumerate(self.model.pieces, self.keys.first_id):
            is_declared = piece.spelling in self.spec.declared_ids or token_id in declared_ids
            if piece.kind in (Kind.CONTROL, Kind.UNKNOWN) and not is_declared:
                fix = f"Add it to [special_tokens] with id {token_id}."
                self._refuse_file(f"the control piece {quoted(piece.spelling)} is not in the spec. {fix}")
        if self.spec.config.unk_token is None and not self.model.byte_fallback:
            fix = f"Write unk_token = {quoted(self.model.spellings(Kind.UNKNOWN)[0])} in [config]."
            self.problems.at_key("config.unk_token", f"is required, for characters that have no piece. {fix}")

    def check(self) -> None:
        self._check_character_map()
        self._check_hidden_tokens()
        if self.keys.dummy_prefix == "first" and not self.model.adds_dummy_prefix:
            self.problems.at_key("vocab.dummy_prefix", "has no effect: the model adds no dummy space. Remove it.")
        elif self.keys.dummy_prefix == "first" and self._can_lose_first_character:
            reason = "tokenizer.json finds the start of a text by its first character, and [encode] may drop that"
            self.problems.at_key("vocab.dummy_prefix", f'cannot be exact: {reason}. Write "every", or drop nothing.')
        if self.is_bpe and self.keys.file != MODEL_NAME:
            message = f'llama.cpp takes the scores only from "{MODEL_NAME}", and else gives other ids. Rename the file.'
            self.problems.warn_at_key("vocab.file", message)
        if self.is_bpe:
            self._check_merges()
        elif self.keys.ties != "any":
            reason = "Where two cuts of a text have the same score, even the library's own versions choose differently"
            self.problems.at_key("vocab.ties", f'a Unigram model cannot be exact. {reason}. Write "any" to accept it.')

    @property
    def _can_lose_first_character(self) -> bool:
        return "" in self.changes.values() or not all(step.keeps_first_character for step in self.leading_steps)

    def _check_character_map(self) -> None:
        try:
            if self.model.character_map:
                self.character_map = CharacterMap.of(self.model.character_map)
        except ValueError as error:
            self._refuse_file(f"has a character map that tokenizer.json cannot follow: {error}.")
        if spoiled := self._spoiled_user_pieces():
            self._refuse_file(f"keeps the user-defined piece {quoted(spoiled[0])} from being normalized. {_CANNOT}")

    def _spoiled_user_pieces(self) -> list[str]:
        """Those that our normalizer would change. The library leaves every user-defined piece as it is."""
        pieces = sorted(self.user_pieces)
        if self.character_map is None:
            return [piece for piece in pieces if " " in piece]
        harmless = set(self.character_map.kept_characters(pieces))
        if self.character_map.rules.get(SPACE) == " " and not self.model.removes_extra_spaces:
            harmless.add(SPACE)  # It becomes a space, and that is written as it was.
        return [piece for piece in pieces if " " in piece or self.character_map.rules_within(piece) - harmless]

    def _check_hidden_tokens(self) -> None:
        for token in self.hidden_tokens:
            if self.name_cutter.safe_cut(token) is None:
                message = f"{quoted(token)} would be found in ordinary text, as if it were a piece. Rename it."
                self.problems.at_key(token_key(self.spec, token), message)
                return
        for token in self.vocabulary.others():
            if HEX_BYTE.fullmatch(token):
                message = f"{quoted(token)} would be decoded as a byte. Give it another name."
                self.problems.at_key(token_key(self.spec, token), message)
                return

    def _check_merges(self) -> None:
        for piece, merge in self.merges.of_piece.items():
            if not self.ranks.keys() >= set(merge):
                self._refuse_file(f"makes {quoted(piece)} of a character that is no piece. {_CANNOT}")
                return
        for piece, first_token in self.merges.unmade.items():
            if self.user_pieces and first_token == piece:
                finding = f"has user-defined pieces, and {quoted(piece)}, none of whose characters is a piece"
                self._refuse_file(f"{finding}. {_CANNOT}")
                return
        if self.keys.ties != "any" and (rivals := self.merges.rivals):
            finding = f"{quoted(rivals[0])} and {quoted(rivals[1])} have the same score, and tokenizer.json has no ties"
            self.problems.at_key("vocab.ties", f'cannot be exact: {finding}. Write "any" to accept that.')

    @property
    def is_bpe(self) -> bool:
        return self.model.algorithm == "bpe"

    @cached_property
    def user_pieces(self) -> set[str]:
        """The user-defined pieces, but for those whose id the spec gives to a token of its own."""
        renamed = {token_id: token for token, token_id in self.spec.declared_ids.items()}
        return {
            piece.spelling
            for token_id, piece in enumerate(self.model.pieces, self.keys.first_id)
            if piece.kind == Kind.USER_DEFINED and renamed.get(token_id, piece.spelling) == piece.spelling
        }

    @cached_property
    def ranks(self) -> dict[str, float]:
        normal_pieces = [piece for piece in self.model.pieces if piece.kind == Kind.NORMAL]
        return {piece.spelling: -piece.score for piece in normal_pieces if not self._is_spare_nul(piece)}

    @cached_property
    def merges(self) -> Merges:
        return Merges(self.ranks, byte_fallback=self.model.byte_fallback)

    @cached_property
    def name_cutter(self) -> NameCutter:
        return NameCutter([*self.ranks, *self.user_pieces], byte_fallback=self.model.byte_fallback)

    @cached_property
    def hidden_tokens(self) -> list[str]:
        """The tokens that the model would find by their spelling, and must not, unless a substitute spoils them."""
        return [token for token in self._findable_tokens if self.substitutes.keys().isdisjoint(token)]

    @cached_property
    def substitutes(self) -> dict[str, str]:
        """Another unknown character for one of a token that has no place to cut it, as "<unk>" among capitals."""
        if self.model.byte_fallback:
            return {}
        in_pieces = set("".join([*self.ranks, *self.user_pieces]))
        uncuttable_tokens = [token for token in self._findable_tokens if self.name_cutter.safe_cut(token) is None]
        unknown_characters = [[char for char in token if char not in in_pieces] for token in uncuttable_tokens]
        replaced = sorted({chars[0] for chars in unknown_characters if chars})
        return dict(zip(replaced, spare_characters(set("".join(self.vocabulary.ids)), MARKS), strict=False))

    @cached_property
    def _findable_tokens(self) -> list[str]:
        """The model never sees an added token."""
        others = [token for token in self.vocabulary.others() if token not in self.spec.added_tokens]
        if self.is_bpe and not self.user_pieces:
            return [token for token in others if len(token) == 1]
        spare_nuls = [_SPARE_NUL for piece in self.model.pieces if self._is_spare_nul(piece)]
        return [token for token in others if " " not in token] + self.model.spellings(Kind.BYTE) + spare_nuls

    @cached_property
    def words_are_independent(self) -> bool:
        return SPACE in self.ranks and not any(map(_SPACE_INSIDE_WORD.search, [*self.ranks, *self.user_pieces]))

    @property
    def spaces(self) -> Spaces:
        return Spaces(self.model.adds_dummy_prefix, self.keys.dummy_prefix == "first", self.model.removes_extra_spaces)

    def pipeline(self) -> Pipeline:
        character_steps = []
        if self.character_map:
            character_steps = self.character_map.steps(sorted(self.user_pieces))
        normalizers = self.step_normalizers() + self.spaces.normalizers(character_steps)
        normalizers += [parts.replace(char, substitute) for char, substitute in self.substitutes.items()]

        cuts = self.spaces.pre_tokenizers()
        if self.keys.split == "words" and self.words_are_independent:
            cuts.append(parts.split(f"{SPACE}*[^{SPACE}]+|{SPACE}+"))
        if self.is_bpe and self.user_pieces:
            cuts.append(parts.split(longest_of(self.user_pieces)))
        if self.hidden_tokens:
            cuts.append(self.name_cutter.step(self.hidden_tokens))
        if self.is_bpe and self.user_pieces:
            cuts += cut_unmade(self.merges.unmade)
        model = self._bpe_model() if self.is_bpe else self._unigram_model()
        return Pipeline(normalizers, cuts, model, self.spaces.decoders())

    def _bpe_model(self) -> parts.Component:
        return parts.bpe(
            self.vocabulary.ids,
            self.merges.in_order,
            unk_token=self.spec.config.unk_token,
            fuse_unk=True,
            byte_fallback=self.model.byte_fallback,
            ignore_merges=bool(self.user_pieces),  # No merge gives those.
        )

    def _unigram_model(self) -> parts.Component:
        scores = {piece: -rank for piece, rank in self.ranks.items()}
        # The library gives a user-defined piece a score with which it always wins.
        scores |= {piece: round(0.1 * (len(piece.encode()) - 1), 1) for piece in self.user_pieces}
        unknown = self.spec.config.unk_token or self.vocabulary.others()[0]
        return {
            "type": "Unigram",
            "unk_id": self.vocabulary.ids[unknown],
            "byte_fallback": self.model.byte_fallback,
            "vocab": [[token, scores.get(token, 0.0)] for token in self.vocabulary.ids],
        }

    def summary(self) -> str:
        algorithm = "BPE" if self.is_bpe else "Unigram"
        unknown = "its bytes" if self.model.byte_fallback else "the unknown token"
        return (
            f"A SentencePiece {algorithm} model splits the text into {len(self.vocabulary.ordinary):,} pieces. "
            f"A character that has no piece is {unknown}."
        )

    def engine_file(self) -> str:
        merges_in_numpy = self.is_bpe and self.model.byte_fallback and SPACE in self.ranks
        return "sentencepiece" if merges_in_numpy else "sentencepiece_by_backend"

    def engine_settings(self) -> list[Setting]:
        dummy_prefix = self.keys.dummy_prefix if self.model.adds_dummy_prefix else "none"
        of_spaces = [
            Setting(
                "dummy_prefix", dummy_prefix, 'A space goes before "every" stretch of text, the "first" or "none".'
            ),
            Setting("removes_extra_spaces", self.model.removes_extra_spaces, "Whether only single inner spaces stay."),
        ]
        if self.engine_file() != "sentencepiece":
            return of_spaces
        changes_characters = bool(self.changes or self.steps.unicode_form or self.character_map)
        user_pieces = spare_character = ""
        if self.user_pieces:
            user_pieces = longest_of(piece.replace(SPACE, " ") for piece in self.user_pieces)
            spare_character = next(spare_characters(set("".join(self.vocabulary.ids))))
        return [
            *of_spaces,
            Setting("changes_characters", changes_characters, "Whether the normalizer touches more than spaces."),
            Setting("user_pieces", user_pieces, "A regex for the user-defined pieces, if there are any."),
            Setting("spare_character", spare_character, "If there are any, a character that no token has."),
            Setting("cuts_before_spaces", self.words_are_independent, "Whether a token ends between a-z and a space."),
        ]

    @property
    def unknown_character(self) -> str | None:
        if self.model.byte_fallback:
            return None
        rules = self.character_map.rules if self.character_map else {}
        return next(spare_characters(set("".join(self.vocabulary.ids)), rules, self.changes))

    def merged_tokens(self) -> list[str]:
        return list(self.ranks)

    def runtime_gaps(self) -> list[RuntimeGap]:
        if self.character_map is None:
            return []
        reason = "cannot load this tokenizer.json: its regexes lack what the character map needs."
        return [RuntimeGap("@huggingface/tokenizers for JavaScript", reason, is_silent=False)]

    def notes(self) -> list[str]:
        notes = super().notes()
        if self.keys.ties == "any":
            notes.append(
                "Where two ways to split a text have the same score, this may choose another than the sentencepiece "
                "library. That library's own versions differ in the same way."
            )
        if self.model.byte_fallback:
            notes.append(STREAM_NOTE)
        return notes


def _data_of(piece: Piece) -> bytes:
    if piece.kind == Kind.BYTE:
        return bytes.fromhex(piece.spelling[3:5])
    return piece.spelling.replace(SPACE, " ").encode()


FAMILY = SentencePiece
