"""Differences in plain words."""

import pytest

from hubtok.observing.comparing.differences import Difference
from hubtok.observing.comparing.interface.changes import Change
from hubtok.observing.comparing.wording import in_brief, in_words


def difference(kind, summary, example, old, new, **others):
    return Difference(kind, "ids", summary, 1, example, old, new, **others)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (
            difference("ids.text", "a text gets other ids", "tok('\\xdf')", "[3]", "[4, 4]", scope="foreign"),
            "A text gets other ids. This was seen only with characters that the vocabulary lacks. "
            "For example, `tokenizer('\\xdf')` gave `[3]`, and now gives `[4, 4]`.",
        ),
        (
            difference("vocab.moved", "a token has another id", "'`'", "4", "5"),
            "A token has another id: ``'`'`` was `4`, and is now `5`.",
        ),
        (
            difference("default.padding_side", "it pads on the other side", "padding_side", "'right'", "'left'"),
            "`padding_side` was `'right'`, and is now `'left'`.",
        ),
        (
            difference("old-raises.ids.text", "only the old one raises", "tok('')", "raises IndexError: 0", "[]"),
            "Some calls that failed now work. "
            "For example, `tokenizer('')` failed with `IndexError: 0`, and now gives `[]`.",
        ),
    ],
)
def test_a_difference_is_a_few_sentences(given, words):
    assert in_words([given]) == [words]


def test_a_kind_is_told_once_by_the_example_most_like_real_input():
    foreign = difference("ids.text", "it differs", "tok('\\x00')", "[1]", "[]", scope="foreign")
    own = difference(
        "ids.text", "it differs", "tok('A')", "[1]", "[2]", scope="own", typical=("tok('GATTACA')", "7", "8")
    )
    (words,) = in_words([foreign, own])
    assert words.endswith("ordinary input. For example, `tokenizer('GATTACA')` gave `7`, and now gives `8`.")


def test_names_are_told_one_by_one_in_place_of_their_count():
    counted = difference("api.attribute", "an attribute is gone", "tok.a", "present", "missing")
    gone = [Change("api.attribute", name, f"`{name}` is gone.", "", "1", "missing") for name in "ab"]
    other = Change("api.attribute", "c", "`c` has another value.", "tok.c", "1", "2")
    assert in_words([counted], gone[:1]) == ["`a` is gone."]
    assert in_words([counted], [*gone, other]) == [
        "These attributes and methods are gone: `a`, `b`.",
        "`c` has another value. For example, `tokenizer.c` gave `1`, and now gives `2`.",
    ]


def test_in_brief_each_is_one_line_with_no_example():
    raised = [difference(f"old-raises.{kind}", "", "tok('')", "raises", "[]") for kind in ("ids.text", "ids.pair")]
    decoded = difference("decode.unused", "it decodes otherwise", "tok.decode([9])", "'a\\nb'", "''")
    method = Change("api.method", "c", "`c` answers otherwise.", "tok.c()", "1", "2")
    assert in_brief([*raised, decoded], [method]) == [
        "Some calls that failed now work.",
        "It decodes otherwise.",
        "`c` answers otherwise.",
    ]
