"""Wrappers of a SentencePiece model that cannot be adopted exactly."""

import pytest

import hubtok
from drawn.sentencepiece import trained
from inference.adopting.handwritten import preparing
from observing.validating.handwritten import tiny

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("with_fewer_checks")]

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

    def prepared(self, text):
        return text

    def _tokenize(self, text):
        return list(map(self.model.id_to_piece, self.model.encode(self.prepared(text))))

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


def adopted(tmp_path, body="pass", allow=(), **options):
    model = trained(normalization_rule_name="identity", **options)
    original = tiny(tmp_path / "old", body, module=MODULE, files={"pieces.model": model})
    return hubtok.adopt(original, tmp_path / "new", allow=allow)


def test_a_unigram_model_needs_its_ties_allowed(tmp_path):
    result = adopted(tmp_path, model_type="unigram")
    assert (result.ok, result.family) == (False, "sentencepiece")
    assert [each for each in result.allow if not each.endswith(":foreign")] == ["ids.ties:own"]
    assert "ids.ties:own" in [each.id for each in hubtok.diff(tmp_path / "old", tmp_path / "new").differences]


def test_allowed_ties_hide_no_other_difference(tmp_path):
    result = adopted(tmp_path, preparing("text[:50_000]"), allow="ids.ties", model_type="unigram")
    assert not result.ok
    assert "ids.text:own" in result.allow


def test_control_pieces_that_it_leaves_blank_are_found(tmp_path):
    result = adopted(tmp_path, HIDES_CONTROL_PIECES)
    assert result.family == "sentencepiece"
    assert [each for each in result.allow if not each.endswith(":foreign")] == []


def test_it_says_why_a_family_refused(tmp_path):
    result = adopted(tmp_path, treat_whitespace_as_suffix=True)
    assert not result.ok
    assert "puts the space after a word" in " ".join(result.notes + result.problems)
