"""`hubtok show`: what a tokenizer makes of a text."""

import codecs
import re
import sys
import unicodedata
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from os import PathLike
from typing import Annotated, Any, NamedTuple

import typer
from rich.cells import cell_len
from rich.text import Text

from hubtok.commands.options import (
    JsonFlag,
    Options,
    TrustFlag,
    with_options_of,
)
from hubtok.commands.output import escaped, print_json, print_progress, stdout
from hubtok.errors import HubtokError, UsageError
from hubtok.files import encoding_of
from hubtok.hub.repo.targets import open_target
from hubtok.observing.child.faults import brief
from hubtok.observing.running.process import DEFAULT_TIMEOUT, check_timeout
from hubtok.observing.running.sides import Setup, Unusable, open_side, require_runnable

MAX_TEXT = 1_000_000

COLOURS = ("cyan", "green", "yellow", "blue")
SPECIAL_COLOUR = "bold magenta"
SPACE = "␣"
BLANK_LETTERS = "\u115f\u1160\u2800\u3164\uffa0"
WIDEST_COLUMN = 40


class _Row(NamedTuple):
    id: str
    token: str
    span: str = ""
    text: str = ""


@dataclass(frozen=True)
class ShownToken:
    """`span` is the token's place in the text, in characters; None if it has none, or the tokenizer does not say."""

    id: int
    token: str | None
    span: tuple[int, int] | None
    special: bool

    def to_json(self) -> dict[str, Any]:
        fields = asdict(self)
        if self.span:
            fields["span"] = list(self.span)
        return fields


@dataclass(frozen=True)
class Shown:
    target: str
    text: str
    tokens: tuple[ShownToken, ...]
    decoded: str

    @property
    def ids(self) -> list[int]:
        return [token.id for token in self.tokens]

    def to_json(self) -> dict[str, Any]:
        tokens = [token.to_json() for token in self.tokens]
        return {"target": self.target, "text": self.text, "ids": self.ids, "tokens": tokens, "decoded": self.decoded}


def show(
    target: Annotated[str | PathLike[str], typer.Argument(metavar="TARGET", help="A folder, or org/name@revision.")],
    text: Annotated[str, typer.Argument(metavar="TEXT", help="The text, or - to read it from stdin.")],
    *,
    trust_remote_code: TrustFlag = False,
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="The time allowed for the tokenizer.")
    ] = DEFAULT_TIMEOUT,
    progress: Callable[[str], None] | None = None,
) -> Shown:
    """Call the tokenizer of a folder, or of `org/name[@revision]`, on `text`, and decode the result."""
    check_timeout(timeout)
    if len(text) > MAX_TEXT:
        raise UsageError(f"The text is longer than the limit of {MAX_TEXT:,} characters. Give a part of it.")
    with open_target(target, progress, trust_remote_code=trust_remote_code) as opened, ExitStack() as stack:
        require_runnable(opened, trust_remote_code)
        side = open_side(stack, opened, Setup(timeout=timeout))
        side.must_encode = False
        try:
            side.load()
            answer = side.value("show", f"encoding and decoding {brief(text, 60)}", text=text)
        except Unusable as error:
            raise HubtokError(f"{error}\n  `hubtok validate {opened.name}` may say more.") from None
    return Shown(opened.name, text, _tokens(answer), str(answer["decoded"]))


def _tokens(answer: dict[str, Any]) -> tuple[ShownToken, ...]:
    ids = answer["ids"]
    special_ids = set(answer["special_ids"])
    offsets = answer["spans"]
    if not offsets:
        offsets = [None] * len(ids)
    tokens = []
    for token_id, token, offset in zip(ids, answer["tokens"], offsets, strict=False):
        tokens.append(ShownToken(token_id, token, _span(offset), special=token_id in special_ids))
    return tuple(tokens)


def _span(offset: list[int] | None) -> tuple[int, int] | None:
    """A tokenizer gives (0, 0) to a token that has no place in the text."""
    if not offset or not any(offset):
        return None
    return offset[0], offset[1]


@with_options_of(show)
def main(options: Options, as_json: JsonFlag = False) -> None:
    """Print a text's tokens, ids and spans, and what they decode to."""
    if options["text"] == "-":
        options["text"] = _read_stdin(MAX_TEXT)
    shown = show(**options, progress=print_progress)
    if as_json:
        print_json(shown.to_json())
    else:
        print_shown(shown)


def _read_stdin(limit: int) -> str:
    """The text as it is, but for a byte order mark and the one line end that `echo` or an editor adds."""
    most_bytes = 4 * limit + 8  # A character has at most four bytes, so a text past the limit still shows as one.
    data = sys.stdin.buffer.read(most_bytes)
    is_whole = len(data) < most_bytes
    decoder = codecs.getincrementaldecoder(encoding_of(data))()
    try:
        text = decoder.decode(data, final=is_whole)
    except UnicodeDecodeError as error:
        raise UsageError(f"stdin, byte {error.start}: not valid {error.encoding.upper()}. Give UTF-8 text.") from None
    return re.sub(r"\r?\n\Z", "", text)


def visible(text: str) -> str:
    """`text` with a space as ␣, and with an escape for all else that a terminal would hide, obey or merge."""
    previous_characters = " " + text
    return "".join(map(_visible_character, text, previous_characters))


def _visible_character(char: str, previous: str) -> str:
    if char == " ":
        return SPACE
    if char in ("\\", SPACE) or _is_hidden(char, previous):
        return escaped(char)
    return char


def _is_hidden(char: str, previous: str) -> bool:
    is_stray_mark = unicodedata.category(char) in ("Mn", "Me") and not previous.isalpha()
    is_variation_selector = "\ufe00" <= char <= "\ufe0f"
    return is_stray_mark or is_variation_selector or char in BLANK_LETTERS or not char.isprintable()


def print_shown(shown: Shown) -> None:
    _print_table(shown)
    remark = ""
    if shown.decoded == shown.text:
        remark = " (the same as the text)"
    stdout.print()
    stdout.print(Text.assemble(("ids      ", "dim"), str(shown.ids)))
    stdout.print(Text.assemble(("decoded  ", "dim"), visible(shown.decoded), (remark, "dim")))


def _print_table(shown: Shown) -> None:
    if any(token.span for token in shown.tokens):
        headings = _Row("id", "token", "span", "text")
    else:
        headings = _Row("id", "token")
    rows = [_row_of(token, shown.text) for token in shown.tokens]
    widths = [_width_of(column) for column in zip(headings, *rows, strict=True)]
    _print_row(headings, widths, "dim")
    for index, token in enumerate(shown.tokens):
        if token.special:
            colour = SPECIAL_COLOUR
        else:
            colour = COLOURS[index % len(COLOURS)]
        _print_row(rows[index], widths, colour)


def _row_of(token: ShownToken, text: str) -> _Row:
    spelling = visible(str(token.token))
    if not token.span:
        return _Row(str(token.id), spelling)
    start, end = token.span
    return _Row(str(token.id), spelling, f"{start}:{end}", visible(text[start:end]))


def _width_of(column: tuple[str, ...]) -> int:
    widest_cell = max(map(cell_len, column))
    return min(widest_cell, WIDEST_COLUMN)


def _print_row(row: _Row, widths: list[int], colour: str) -> None:
    """The id is aligned to the right, and the other cells to the left."""
    cells = [row.id.rjust(widths[0])]
    for cell, width in zip(row[1:], widths[1:], strict=True):
        padding = " " * (width - cell_len(cell))
        cells.append(cell + padding)
    stdout.print(Text("  ".join(cells).rstrip(" "), colour))
