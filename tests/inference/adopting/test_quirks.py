"""What no spec can say is never adopted in silence."""

import ast
import re

import pytest

import hubtok
from inference.adopting.handwritten import dna, preparing

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("with_fewer_checks")]

STATE = """
calls = 0

def prepared(self, text):
    self.calls += 1
    return text[1:] if self.calls % 500 == 0 else text
"""
WINDOWS = """
def build_inputs_with_special_tokens(self, token_ids_0, token_ids_1=None):
    if len(token_ids_0) > 2046:
        token_ids_0 = [*token_ids_0[:2046], 2, *token_ids_0[2046:]]
    return super().build_inputs_with_special_tokens(token_ids_0, token_ids_1)
"""
ALWAYS_PADS_RIGHT = """
def _pad(self, *arguments, **options):
    return super()._pad(*arguments, **{**options, "padding_side": "right"})
"""
LOOKS_UP_LISTS_ONLY = """
def convert_tokens_to_ids(self, tokens):
    return [self._convert_token_to_id(token) for token in tokens]

def build_inputs_with_special_tokens(self, token_ids_0, token_ids_1=None):
    return [*token_ids_0, self.sep_token_id]
"""


def own_difference(tmp_path, body, kind="ids.text"):
    result = hubtok.adopt(dna(tmp_path / "old", body), tmp_path / "new", allow=f"{kind}:foreign")
    assert not result.ok
    return {each.id: each for each in result.differences}[f"{kind}:own"]


def text_of(difference):
    return ast.literal_eval(re.fullmatch(r"tok\((.*), add_special_tokens=False\)", difference.example)[1])


def test_a_cap_on_length(tmp_path):
    assert own_difference(tmp_path, preparing("text[:50_000]")).example.endswith("# 50,001 characters")


def test_a_cap_on_runs(tmp_path):
    assert text_of(own_difference(tmp_path, preparing("re.sub('N{101,}', 'N' * 100, text)"))) == "N" * 101


def test_a_reverse_complement(tmp_path):
    canonical = preparing("min(text, text[::-1].translate(str.maketrans('ACGT', 'TGCA')))")
    assert text_of(own_difference(tmp_path, canonical)) in ("G", "T")


def test_a_rule_for_one_motif(tmp_path):
    assert text_of(own_difference(tmp_path, preparing("text.replace('GAATTC', 'GNNNNC')"))) == "GAATTC"


def test_state_between_calls(tmp_path):
    difference = own_difference(tmp_path, STATE)
    assert difference.old != difference.new


def test_special_tokens_that_only_a_long_text_gets(tmp_path):
    assert own_difference(tmp_path, WINDOWS, "ids.wrapped").example.endswith("# 2,047 characters")


def test_padding_on_the_side_that_is_not_the_default(tmp_path):
    assert own_difference(tmp_path, ALWAYS_PADS_RIGHT, "ids.padded").example.startswith("tok.padding_side = 'left'")


def test_rows_that_are_no_ids(tmp_path):
    original = dna(tmp_path / "old", LOOKS_UP_LISTS_ONLY)
    result = hubtok.adopt(original, tmp_path / "new", transformers="4.57.6")
    assert (result.ok, result.folder) == (False, None)
    assert "no ids that a model can take" in result.differences[0].old
