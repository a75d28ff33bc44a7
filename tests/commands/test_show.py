"""`hubtok show`."""

import json

import pytest
from rich.console import Console

from hubtok.commands.show import MAX_TEXT, Shown, ShownToken, print_shown, show, visible
from hubtok.errors import UsageError
from observing.validating.handwritten import hubtok, stock_files, tiny, write


def test_tokens_ids_spans_and_the_decoded_text_in_colour(tmp_path, monkeypatch):
    terminal = Console(force_terminal=True, color_system="standard", no_color=False)
    monkeypatch.setattr("hubtok.commands.show.stdout", terminal)
    code, out, _ = hubtok("show", write(tmp_path, stock_files()), "é \x1b")
    assert code == 0
    assert "\x1b[1;35m  1  <s>" in out
    for row in ("198  <0xC3>  0:1   é", " 35  <0x20>  1:2   ␣", r" 30  <0x1B>  2:3   \x1b", r"<s>é␣\x1b</s>"):
        assert row in out
    assert "[1, 198, 172, 35, 30, 2]" in out


def test_stdin_loses_its_mark_and_one_line_end_and_spans_may_be_unknown(tmp_path):
    code, out, _ = hubtok("show", tiny(tmp_path), "-", "--json", stdin=b"\xef\xbb\xbfa\n\r\n")
    data = json.loads(out)
    assert (code, data["text"], data["ids"]) == (0, "a\n", [1, 100, 13, 2])
    assert data["tokens"][1] == {"id": 100, "token": "<0x61>", "span": None, "special": False}


def test_a_tokenizer_that_raises_gives_a_message(tmp_path):
    code, out, errors = hubtok("show", tiny(tmp_path, "def _tokenize(self, text):\n    raise KeyError(text)"), "a")
    assert (code, out) == (1, "")
    assert "KeyError: 'a' (tokenization_tiny.py, line" in errors


def test_bad_text_is_refused_before_anything_runs(tmp_path):
    code, _, errors = hubtok("show", tmp_path, "-", stdin=b"caf\xe9 noir")
    assert code == 2
    assert "stdin, byte 3" in errors
    with pytest.raises(UsageError, match="limit"):
        show(tmp_path, "a" * (MAX_TEXT + 1))


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("a b\tc\r\n", r"a␣b\tc\r\n"),
        ("\x00\xa0\u200d\ufeff\u202e\ud800\u3164", r"\x00\xa0\u200d\ufeff\u202e\ud800\u3164"),
        ("\\n␣", r"\\n\u2423"),
        ("\u0301e\u0301中😀", "\\u0301e\u0301中😀"),
    ],
)
def test_invisible_characters_are_made_visible_without_ambiguity(text, shown):
    assert visible(text) == shown


def test_markup_stays_text(capsys):
    print_shown(Shown("folder", "[bold]:cat:", (ShownToken(0, "[bold]:cat:", (0, 11), False),), "[bold]:cat:"))
    assert capsys.readouterr().out.count("[bold]:cat:") == 3
