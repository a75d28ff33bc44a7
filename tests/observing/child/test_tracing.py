"""The parts of the search for branches that need no tokenizer."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hubtok.observing.child.tracing.patterns import examples_of
from hubtok.observing.child.tracing.recording import Recorder
from hubtok.observing.child.tracing.rewriting import RECORDER, Rewriter

SOURCE = '''
import re
from contextlib import suppress

class Base:
    def split(self, text):
        return text.split()

class Cutter(Base):
    __secret = "x"

    def split(self, text, /, *more, limit=3, **options):
        """Its docstring."""
        log = []

        def noted(value):
            nonlocal log
            log = [*log, value]
            return value

        words = [word for word in super().split(text) if word and not word.startswith(self.__secret)]
        while words and (last := words[-1]).isdigit():
            words.pop()
        for word in words:
            try:
                noted(int(word) or None)
            except ValueError:
                continue
            if noted(1) < noted(len(word)) <= noted(limit):
                break
        else:
            noted(re.sub("a+", lambda found: "b" if len(found[0]) > 1 else "", text, count=1))
        with suppress(ZeroDivisionError):
            noted((len(text) % len(words), 7 // len(words), "%s" % text, text.isdigit() & (not log), text.find("a")))
        match words:
            case []:
                noted("none")
            case [word, *_] if "a" in word:
                noted(f"{word.replace('a', 'c')!r}")
        return words or text and text[0], log, list(each for each in text if each != " ")
'''


def cutter(rewritten):
    recorder = Recorder()
    recorder.trace.name = "a call"
    tree = Rewriter(recorder.sites, recorder.functions, "cutter.py", SOURCE).rewritten() if rewritten else SOURCE
    names = {RECORDER: recorder}
    exec(compile(tree, "cutter.py", "exec"), names)
    return names["Cutter"]()


PLAIN, REWRITTEN = cutter(False), cutter(True)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text("ax 0129", max_size=12))
def test_rewritten_code_does_what_it_did_in_the_same_order(text):
    assert REWRITTEN.split(text) == PLAIN.split(text)
    assert REWRITTEN.split.__doc__ == "Its docstring."


@pytest.mark.parametrize(
    "pattern",
    [
        r"\d{4}-\d\d-\d\d",
        r"(?:[WB][PNBRQK])?([a-h][1-8]){2}",
        r"<(\w+)>[^<]+</\1>",
        r"ATG((?!TAA|TAG|TGA)[ACGT]{3}){100,}TAA",
        r"(?x) a \s+ b  # a comment",
        r"[\U00020000-\U0002A6DF]\S",
    ],
)
def test_the_examples_of_a_pattern_match_it(pattern):
    examples = examples_of(pattern, "ACGT")
    assert sum(bool(re.fullmatch(pattern, example)) for example in examples) > len(examples) / 2


def test_every_alternative_has_an_example():
    words = [first + last for first in "BCFKMNPS" for last in "aeiou"]
    assert set(examples_of("|".join(words))) == set(words)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text(r"a1\()[]{}|*+?^$.,-:!=<pL9", max_size=14))
def test_any_string_gives_examples_or_none(pattern):
    assert all(0 < len(example) <= 5000 for example in examples_of(pattern))


def test_a_pattern_of_enormous_texts_is_given_up():
    assert examples_of("(((a{4000}){4000}){4000}){4000}") == []
