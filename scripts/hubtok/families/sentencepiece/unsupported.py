"""The features of a SentencePiece model that no tokenizer.json has."""

from hubtok.families.sentencepiece.spaces import SPACE
from hubtok.spec.vocabulary.pieces import Kind, SentencePieceModel

_BYTE_PIECES = [f"<0x{byte:02X}>" for byte in range(256)]


def unsupported_feature(model: SentencePieceModel) -> str | None:
    """The first such feature, as words that follow the file's name."""
    if model.algorithm not in ("bpe", "unigram"):
        return f'is a "{model.algorithm}" model, and neither BPE nor Unigram'
    if model.space_is_suffix:
        return "puts the space after a word"
    if not model.escapes_spaces:
        return f"does not write a space as {SPACE}"
    if model.has_denormalizer:
        return "has rules for decoding (a denormalizer)"
    if model.algorithm == "bpe" and model.spellings(Kind.UNUSED):
        return "has unused pieces, which it splits again"
    needed_byte_pieces = _BYTE_PIECES if model.byte_fallback else []
    if sorted(model.spellings(Kind.BYTE)) != needed_byte_pieces:
        return "has other byte pieces than byte fallback needs"
    spellings = {piece.spelling for piece in model.pieces}
    if "" in spellings or len(spellings) < len(model.pieces):
        return "has a piece twice, or an empty one"
    return None
