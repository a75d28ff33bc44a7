"""Padding and truncation."""

from __future__ import annotations

from typing import Any

from ..calls import SIDES
from ..calls.shaping import EVEN_ROOM, MAX_LENGTH, setting
from ..faults import Fault, Skip, brief, expect
from ..subject import Subject, contains
from .registry import check


def padded(row: list[Any], length: int, side: str, filler: Any) -> list[Any]:
    fill = [filler] * (length - len(row))
    return row + fill if side == "right" else fill + row


@check("pad.sides", "Give pad_token an id of 0 or more, and pass padding_side on to transformers' own _pad.")
def pads(subject: Subject) -> None:
    """It pads on either side, set as an attribute or for one call, to the longest row or a given length."""
    if subject.tok.pad_token is None:
        raise Skip("there is no pad token")
    texts, pad = [subject.short, subject.long], subject.tok.pad_token_id
    rows = [subject.ids(text) for text in texts]
    widths = {"padded-batch": len(rows[1]), "padded-to-multiple": -(-len(rows[1]) // 7) * 7}

    def with_pad_ids(row: list[int | None]) -> list[int]:
        return [pad if number is None else number for number in row]

    for side in SIDES:
        wanted = padded(rows[0], len(rows[0]) + 2, side, pad)
        with subject.case("padding"):
            expect(with_pad_ids(subject.ask(f"padded-{side}", texts[0])), wanted, "padding is wrong")
            with subject.case("the argument padding_side"):
                got = with_pad_ids(subject.ask(f"padded-by-argument-{side}", texts[0]))
                expect(got, wanted, "the argument padding_side is ignored")
            for name, width in widths.items():
                got_rows = list(map(with_pad_ids, subject.ask(f"{name}-{side}", texts)))
                expect(got_rows, [padded(row, width, side, pad) for row in rows], "a batch is padded wrongly")


@check("truncate.sides", "Leave truncate_sequences to transformers, and add special tokens only after it has run.")
def truncates(subject: Subject) -> None:
    """It truncates on either side, keeps its special tokens, and truncates a pair to the length asked for."""
    text = subject.long
    ids, bare = subject.ids(text), subject.bare(text)
    start = contains(ids, bare)
    room = MAX_LENGTH - (len(ids) - len(bare))
    for side in SIDES if room > 0 else ():
        with subject.case("truncation"):
            got = subject.ask(f"truncated-{side}", text)
            message = f"truncation on the {side} is wrong"
            if start is None:  # Its special tokens stand amid the text's, so only the length is known.
                expect(len(got), MAX_LENGTH, message)
            else:
                kept = bare[:room] if side == "right" else bare[-room:]
                expect(got, ids[:start] + kept + ids[start + len(bare) :], message)
            expect(subject.ask(f"truncated-batch-{side}", [text, text]), [got, got], "a batch is truncated wrongly")
    with subject.case("truncating a pair"):
        subject.need("pair", [text, text])
        length = len(subject.ask("pair", [text, text])) - 2 * len(bare) + EVEN_ROOM
        if length >= EVEN_ROOM:  # input.pair reports a pair that loses a text.
            expect(len(subject.ask("pair-cut-evenly", [text, text])), length, "a truncated pair has the wrong length")
    with setting(subject.tok, "truncation_side", "left"):
        subject.ids(text)
        expect(subject.tok.truncation_side, "left", "a call changes truncation_side")
    expect(subject.ids(text), ids, "truncation stays on after the call that asked for it")


@check("truncate.overflow", "Pass stride and return_overflowing_tokens on to transformers.")
def overflows(subject: Subject) -> None:
    """What truncation cuts off comes back as overflow, with the stride, and nothing is lost."""
    bare = subject.bare(subject.long)
    special_count = len(subject.ids(subject.long)) - len(bare)
    width = max(4, special_count + 2)  # tokenizers wants room for the special tokens, even if none are added.
    if len(bare) <= width:
        raise Skip("its sample text is too short to overflow")
    options = {"truncation": True, "max_length": width, "stride": 1, "add_special_tokens": False}
    with subject.case("asking for overflow"), setting(subject.tok, "truncation_side", "right"):
        output = subject.tok(subject.long, return_overflowing_tokens=True, **options)
        if "overflowing_tokens" in output:
            windows = [output["input_ids"], output["overflowing_tokens"]]
            expect(windows, [bare[:width], bare[width - 1 :]], "the overflow is not what was cut off")
        elif "overflow_to_sample_mapping" in output:
            wanted = [bare[start : start + width] for start in range(0, len(bare) - 1, width - 1)]
            expect(output["input_ids"], wanted, "the overflow is not what was cut off")
        else:
            raise Fault("the overflow is missing", brief(list(output)), "overflowing_tokens, or a row for each window")
