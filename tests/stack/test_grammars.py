"""Constrained decoding with xgrammar and llguidance, which must know the bytes of every token."""

import json

import llguidance
import llguidance.hf
import pytest
import xgrammar

from stack.contracts import BET, BLT, BYT5, EVO1, OF_SEQUENCES, RWKV7
from stack.kit import only

RIGHT = [BET, RWKV7, *OF_SEQUENCES]
UNPRINTABLE = {*range(0x21), *range(0x7F, 0xA1), 0xAD}


class XGrammar:
    misreads_in_char_spelling = {0, *range(0x80, 0xA1), 0xAD}

    def __init__(self, tokenizer, bundle):
        self.info = xgrammar.TokenizerInfo.from_huggingface(tokenizer, stop_token_ids=[stop(bundle)])
        self.bytes_of = self.info.decoded_vocab.__getitem__

    def accepts(self, text, ids):
        grammar = xgrammar.GrammarCompiler(self.info).compile_grammar(
            f"root ::= {json.dumps(text, ensure_ascii=False)}"
        )
        return all(map(xgrammar.GrammarMatcher(grammar).accept_token, ids))


class LLGuidance:
    misreads_in_char_spelling = UNPRINTABLE

    def __init__(self, tokenizer, bundle):
        self.tokenizer = llguidance.hf.from_tokenizer(tokenizer, eos_token=stop(bundle))

    def bytes_of(self, index):
        return self.tokenizer.decode_bytes([index])

    def accepts(self, text, ids):
        grammar = llguidance.LLMatcher.grammar_from_lark(f"start: {json.dumps(text, ensure_ascii=False)}")
        return all(map(llguidance.LLMatcher(self.tokenizer, grammar, log_level=0).consume_token, ids))


def stop(bundle):
    return bundle.pad if bundle.eos is None else bundle.eos


@pytest.fixture(params=[XGrammar, LLGuidance])
def engine(request, bundle, tokenizer):
    return request.param(tokenizer, bundle)


def misread(engine, bundle):
    """The ordinary tokens that an engine gets wrong. 0xFF is never in UTF-8, and llguidance reserves it."""
    pieces = {index: data for index, data in bundle.reference.pieces.items() if index != bundle.pad and data != b"\xff"}
    return {data for index, data in pieces.items() if engine.bytes_of(index) != data}


@only(*RIGHT)
def test_every_token_is_read_rightly_and_a_grammar_takes_its_own_text_only(bundle, engine):
    assert misread(engine, bundle) == set()
    text = bundle.texts[1].upper().replace("U", "T")
    assert engine.accepts(text, [*bundle.cut(text), stop(bundle)])
    assert not engine.accepts(text, bundle.cut(bundle.texts[0]))
    assert "xgrammar" not in (bundle.folder / "README.md").read_text("utf-8")


@only(BLT)
def test_gap_decimal_spellings_are_read_as_digits(bundle, engine):
    assert misread(engine, bundle) == {bytes([byte]) for byte in range(255)}
    assert engine.accepts("65", bundle.cut("A")) and not engine.accepts("A", bundle.cut("A"))
    assert "silently wrong" in (bundle.folder / "README.md").read_text("utf-8")


@only(EVO1, BYT5)
def test_gap_some_char_spellings_are_misread(bundle, engine):
    wrong = engine.misreads_in_char_spelling - ({bundle.pad} if bundle is EVO1 else set())
    assert misread(engine, bundle) == {bytes([byte]) for byte in wrong}
    assert engine.accepts("ACGT", [*bundle.cut("ACGT"), stop(bundle)])
    assert not engine.accepts("日", bundle.cut("日"))
    assert "silently wrong" in (bundle.folder / "README.md").read_text("utf-8")
