"""A user's text in Markdown, as an independent parser reads it."""

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from hubtok.rendering import markdown

PIECES = [*"`*_[]()<>|~&#\\!-+=.1a ", "``", "```", "<b>", "&amp;", "    "]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join).filter(str.strip)
LINES = st.lists(TEXTS, min_size=1, max_size=3).map("\n".join)
PARSER = MarkdownIt().enable(["table", "strikethrough"])
drawn = settings(max_examples=200, derandomize=True, deadline=None, database=None)


def inline_parts(source):
    opening, inline, _ = PARSER.parse(source)
    assert opening.type == "paragraph_open"
    return [(part.type, part.content) for part in inline.children]


@drawn
@given(LINES)
def test_prose_reads_as_it_was_written(text):
    assert inline_parts(markdown.prose(text)) == [("text", " ".join(text.split()))]


@drawn
@given(LINES, TEXTS)
def test_a_sentence_has_no_markup_but_code(text, value):
    assert {kind for kind, _ in inline_parts(markdown.sentence(text))} <= {"text", "code_inline"}
    assert inline_parts(markdown.sentence(f"{markdown.code(value)} is gone")) == [
        ("code_inline", value),
        ("text", " is gone"),
    ]


@drawn
@given(LINES)
def test_a_block_holds_all_of_its_text(text):
    (fence,) = PARSER.parse(markdown.block(text))
    assert fence.content == text + "\n"
