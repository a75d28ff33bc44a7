"""Drafts a spec of the sentencepiece family: a sample, from a file, or from a running tokenizer."""

from collections import Counter
from collections.abc import Iterator

from hubtok.errors import UsageError
from hubtok.families.drafting import CERTAIN, Drafter, assign_roles, draft_of
from hubtok.families.evidence import Evidence
from hubtok.resources import resource
from hubtok.spec.draft import Draft
from hubtok.spec.vocabulary.found import FoundFile, copy_into
from hubtok.spec.vocabulary.pieces import Kind, SentencePieceModel

MODEL_NAME = "tokenizer.model"  # llama.cpp takes the scores from a file of this name, and from no other.
TIES_COMMENT = "Where two cuts have the same score, ids may differ from the library's. Unigram renders only so."


class SentencePieceDrafter(Drafter):
    preference = 70

    def sample(self) -> Draft:
        draft = self.from_file(FoundFile.read(resource("bundles") / "sentencepiece-bpe" / MODEL_NAME))
        draft.comments["vocab.file"] = "a stand-in for your .model"
        draft.guesses.clear()
        draft.examples = [("the work", [269, 443])]
        return draft

    def fit(self, found: FoundFile) -> int:
        return CERTAIN if found.file.sentencepiece else 0

    def from_file(self, found: FoundFile) -> Draft:
        model = found.file.sentencepiece
        if model is None:
            raise UsageError(f"{found.path}: is no SentencePiece model. Give a .model file, or leave out --family.")
        draft = _blank()
        _use_model(draft, found, model)
        if model.algorithm == "unigram":
            draft.guess("vocab.ties", "any", TIES_COMMENT)
        if model.adds_dummy_prefix:
            doubt = 'The library puts a space before every text. With "first", none follows a special token.'
            draft.guess("vocab.dummy_prefix", "every", doubt)
        for token_id, piece in enumerate(model.pieces):
            if piece.kind == Kind.UNKNOWN:
                draft.add_special(piece.spelling, token_id, "unk_token")
            elif piece.kind == Kind.CONTROL:
                draft.add_special(piece.spelling, token_id)
        assign_roles(draft)
        return draft

    def candidates(self, evidence: Evidence) -> Iterator[Draft]:
        for found in evidence.files:
            model = found.file.sentencepiece
            if model is None:
                continue
            draft = evidence.draft(_blank())
            is_name_free = found.path.name == MODEL_NAME or MODEL_NAME not in evidence.taken_names
            _use_model(draft, found, model, is_name_free=is_name_free)
            draft.comments["vocab.file"] = "the original's own"
            _number_pieces(evidence, draft, model)
            if model.algorithm == "unigram":
                draft.set("vocab.ties", "any", TIES_COMMENT)
            yield from _for_each_dummy_prefix(draft, model)
            if model.algorithm == "bpe" and _has_equal_scores(model):
                inexact = draft.copy()
                inexact.set("vocab.ties", "any", "Where two merges tie, ids may differ from the library's.")
                yield from _for_each_dummy_prefix(inexact, model)


def _blank() -> Draft:
    return draft_of("sentencepiece", "the ids of that library, without it", "A SentencePiece tokenizer.")


def _use_model(draft: Draft, found: FoundFile, model: SentencePieceModel, *, is_name_free: bool = True) -> None:
    name = copy_into(draft, found.path)
    if is_name_free:
        draft.files = {file.replace(name, MODEL_NAME, 1): data for file, data in draft.files.items()}
        name = MODEL_NAME
    draft.set("vocab.file", name)
    is_like_llama = model.algorithm == "bpe" and model.byte_fallback
    needs_regexes = model.character_map or model.removes_extra_spaces or model.spellings(Kind.USER_DEFINED)
    if is_like_llama and not needs_regexes:
        draft.set("vocab.split", "none", 'as in Llama\'s tokenizer.json; "words" gives word_ids, and the same ids')


def _for_each_dummy_prefix(draft: Draft, model: SentencePieceModel) -> Iterator[Draft]:
    yield draft
    if model.adds_dummy_prefix:
        only_first = draft.copy()
        only_first.vocab.pop("split", None)  # gigatoken cannot read this either way.
        only_first.set("vocab.dummy_prefix", "first", "no space is put after a special token")
        yield only_first


def _has_equal_scores(model: SentencePieceModel) -> bool:
    scores = [piece.score for piece in model.pieces if piece.kind == Kind.NORMAL and len(set(piece.spelling)) > 1]
    return len(set(scores)) < len(scores)


def _number_pieces(evidence: Evidence, draft: Draft, model: SentencePieceModel) -> None:
    ids = evidence.vocabulary
    offsets = Counter(ids[piece.spelling] - place for place, piece in enumerate(model.pieces) if piece.spelling in ids)
    first_id = max(offsets, key=offsets.__getitem__, default=0)
    if first_id:
        draft.set("vocab.first_id", first_id, "what the original adds to the model's ids")
    ordinary: dict[int, str | None] = {}
    for token_id, piece in enumerate(model.pieces, first_id):
        if piece.kind in (Kind.NORMAL, Kind.BYTE):
            ordinary[token_id] = piece.spelling
        elif piece.kind == Kind.USER_DEFINED:
            ordinary[token_id] = None  # The spec may rename one.
    evidence.declare_rest(draft, ordinary)
    unknown = model.spellings(Kind.UNKNOWN)[0]
    if "unk_token" not in draft.config and unknown in draft.reserved_tokens:
        draft.add_special(unknown, draft.reserved_tokens.pop(unknown)["id"], "unk_token")
