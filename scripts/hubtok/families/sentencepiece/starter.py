"""The first spec of a SentencePiece model."""

from hubtok.errors import UsageError
from hubtok.families.starting import CERTAIN, assign_roles, draft_of
from hubtok.resources import resource
from hubtok.spec.draft import Draft
from hubtok.spec.vocabulary.found import FoundFile, copy_into
from hubtok.spec.vocabulary.pieces import Kind

TIES_COMMENT = "Where two cuts have the same score, ids may differ from the library's. Unigram renders only so."


def blank() -> Draft:
    return draft_of("sentencepiece", "the ids of that library, without it", "A SentencePiece tokenizer.")


def sample() -> Draft:
    draft = from_file(FoundFile.read(resource("bundles") / "sentencepiece-bpe" / "pieces.model"))
    draft.comments["vocab.file"] = "a stand-in for your .model"
    draft.guesses.clear()
    draft.examples = [("the work", [269, 443])]
    return draft


def fit(found: FoundFile) -> int:
    return CERTAIN if found.file.sentencepiece else 0


def from_file(found: FoundFile) -> Draft:
    model = found.file.sentencepiece
    if model is None:
        raise UsageError(f"{found.path}: is no SentencePiece model. Give a .model file, or leave out --family.")
    draft = blank()
    draft.set("vocab.file", copy_into(draft, found.path))
    if model.algorithm == "unigram":
        draft.guess("vocab.ties", "any", TIES_COMMENT)
    if model.adds_dummy_prefix:
        doubt = 'The library puts a space before every text. Some wrappers do so only for the "first" of its stretches.'
        draft.guess("vocab.dummy_prefix", "every", doubt)
    for token_id, piece in enumerate(model.pieces):
        if piece.kind == Kind.UNKNOWN:
            draft.add_special(piece.spelling, token_id, "unk_token")
        elif piece.kind == Kind.CONTROL:
            draft.add_special(piece.spelling, token_id)
    assign_roles(draft)
    return draft
