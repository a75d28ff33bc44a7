"""Wrappers of a SentencePiece model that the family does not say as they are."""

import pytest

import hubtok
from drawn.sentencepiece import trained
from inference.adopting.handwritten import spec_of
from observing.validating.handwritten import tiny

pytestmark = pytest.mark.exhaustive

MODULE = """\
from sentencepiece import SentencePieceProcessor
from transformers import PreTrainedTokenizer


class Wrapper(PreTrainedTokenizer):
    vocab_files_names = {"vocab_file": "pieces.model"}
    model_input_names = ["input_ids", "attention_mask"]

    def __init__(self, vocab_file, **kwargs):
        self.model = SentencePieceProcessor(model_file=vocab_file)
        super().__init__(**{"unk_token": "<unk>", **kwargs})

    @property
    def vocab_size(self):
        return len(self.model)

    def get_vocab(self):
        return {self._convert_id_to_token(number): number for number in range(len(self.model))}

    def _prepared(self, text):
        return text

    def _tokenize(self, text):
        return list(map(self.model.id_to_piece, self.model.encode(self._prepared(text))))

    def _convert_token_to_id(self, token):
        return self.model.piece_to_id(token)

    def _convert_id_to_token(self, index):
        return self.model.id_to_piece(index)

    def convert_tokens_to_string(self, tokens):
        return self.model.decode(tokens)


class TinyTokenizer(Wrapper):
"""
HIDES_CONTROL_PIECES = """
def _convert_id_to_token(self, index):
    return "" if self.model.is_control(index) else self.model.id_to_piece(index)
"""


def adopted(tmp_path, body="pass", allow=(), more_pieces=b"", **options):
    model = trained(normalization_rule_name="identity", **options) + more_pieces
    original = tiny(tmp_path / "old", body, module=MODULE, files={"pieces.model": model})
    return hubtok.adopt(original, tmp_path / "new", allow=allow)


def test_a_unigram_model_keeps_its_code_unless_its_ties_are_allowed(tmp_path):
    result = adopted(tmp_path, model_type="unigram")
    assert (result.ok, result.family) == (True, "python"), result
    (other,) = result.passed_over
    assert other.family == "sentencepiece"
    assert [each for each in other.allow if not each.endswith(":foreign")] == ["ids.ties:own", "decoding"]
    ties, decoding = other.reasons
    assert ties.endswith("may be taken. No such text was found, but one may exist.")
    assert "is ' \u2047 ' in the original, and would be '<unk>'" in decoding
    assert spec_of(result)["code"]["packages"] == ["sentencepiece"]


def test_with_its_ties_allowed_it_keeps_only_its_decoding(tmp_path):
    result = adopted(tmp_path, model_type="unigram", allow="ids.ties")
    assert (result.ok, result.family, "decode" in result.kept) == (True, "sentencepiece", True), result
    assert "No such text was found, but one may exist." in (result.folder / "README.md").read_text("utf-8")


def test_control_pieces_that_it_leaves_blank_are_found(tmp_path):
    result = adopted(tmp_path, HIDES_CONTROL_PIECES, allow="ids.text:foreign,ids.special-text:foreign")
    assert (result.ok, result.family) == (True, "sentencepiece"), result


def test_a_piece_that_no_merge_forms_leaves_no_doubt(tmp_path):
    piece = b"\x0a\x06zqxzqx"  # Field 1 of a piece is its text, and field 1 of a model is a piece.
    result = adopted(tmp_path, more_pieces=b"\x0a\x08" + piece, allow="ids.text:foreign,ids.special-text:foreign")
    assert (result.ok, result.family) == (True, "sentencepiece"), result
