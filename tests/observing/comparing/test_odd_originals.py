"""Originals that are slow, exit, reach for the network or have every code point as a token."""

import socket

import pytest

import hubtok
from hubtok.observing.comparing.pace import Pace
from inference.adopting.handwritten import dna, dna_files, with_tokens
from observing.validating.handwritten import tiny_files

SLOW = "def _tokenize(self, text):\n    time.sleep(max(0, len(text) - 300) ** 2 / 2e6)\n    return list(text)"
EVERY_CODE_POINT = """\
from transformers import PreTrainedTokenizer


class TinyTokenizer(PreTrainedTokenizer):
    vocab_size = 0xE000

    def get_vocab(self):
        return {chr(number): number for number in range(self.vocab_size)}

    def _tokenize(self, text):
        return list(text)

    def _convert_token_to_id(self, token):
        return ord(token)

    def _convert_id_to_token(self, index):
        return chr(index)

    def convert_tokens_to_string(self, tokens):
        return "".join(tokens)

"""


@pytest.mark.parametrize(("seconds", "allowed"), [((0.01, 0.04), True), ((0.01, 0.64), False), ((1, 4), False)])
def test_a_longer_text_is_tried_if_the_growth_so_far_leaves_time(seconds, allowed):
    pace = Pace(timeout=120)
    pace.record(1000, seconds[0])
    pace.record(4000, seconds[1])
    assert pace.allows(16_000) is allowed


@pytest.mark.exhaustive
def test_one_that_is_slow_on_long_texts_is_compared_on_the_others(tmp_path, all_probes):
    """A text of 10,000 characters would take it four times the timeout."""
    folders = dna(tmp_path / "old", SLOW), dna(tmp_path / "new")
    result = hubtok.diff(*folders, timeout=12, transformers="4.57.6")
    assert result.same
    assert any("slow on long texts" in note for note in result.notes)


@pytest.mark.exhaustive
def test_one_that_exits_while_it_loads_gets_its_own_error(tmp_path):
    old = dna(tmp_path / "old", "__import__('sys').exit('set GENOME_DIR first')")
    (difference,) = hubtok.diff(old, dna(tmp_path / "new")).differences
    assert difference.kind == "load.old"
    assert "set GENOME_DIR first" in difference.old
    assert "--with" not in difference.old


@pytest.mark.slow
def test_a_probe_is_never_fetched(compared):
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        body = f"""
        def _tokenize(self, text):
            if text == "fetch it":
                __import__("socket").create_connection(("127.0.0.1", {port})).close()
            return list(text)
        """
        result = compared(dna_files(body), dna_files())
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert any("does not let a tokenizer reach '127.0.0.1'" in each.old for each in result.differences)


@pytest.mark.exhaustive
def test_tokens_that_are_lone_surrogates_are_compared(compared):
    old = tiny_files(module=EVERY_CODE_POINT)
    new = tiny_files(
        "def _tokenize(self, text):\n    return list(text.replace('\\udabc', '?'))", module=EVERY_CODE_POINT
    )
    (difference,) = compared(old, new).differences
    assert difference.example == "tok('\\udabc', add_special_tokens=False)"


@pytest.mark.exhaustive
def test_one_whose_config_names_no_class_is_told_the_key_that_4_needs(tmp_path):
    config = {"auto_map": {"AutoTokenizer": ["tokenization_tiny.TinyTokenizer", None]}}
    old = dna(tmp_path / "old", files={"tokenizer_config.json": config})
    (difference,) = hubtok.diff(old, dna(tmp_path / "new"), transformers="4.57.6").differences
    assert difference.kind == "load.old"
    assert 'needs "tokenizer_class"' in difference.old


def test_a_filler_token_is_known_by_a_decode_without_options(differ):
    body = "def decode(self, ids):\n    return ''.join(TOKENS[number] for number in ids if number < 8)"
    found = differ(dna_files(body), dna_files(body, module=with_tokens("<unused0>")))
    assert "vocab.added-placeholder" in found
    assert "vocab.added" not in found
