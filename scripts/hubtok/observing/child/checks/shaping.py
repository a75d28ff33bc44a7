"""Padding and truncation."""

from typing import Any

from ..faults import Fault, Skip, brief, expect
from ..subject import Subject, contains, fields_of
from .registry import check

SIDES = ("right", "left")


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
    length = len(rows[0]) + 2
    for side in SIDES:
        wanted = padded(rows[0], length, side, pad)
        with subject.case("padding"):
            with subject.setting("padding_side", side) as tok:
                output = fields_of(tok(texts[0], padding="max_length", max_length=length))
                expect(output["input_ids"], wanted, "padding is wrong")
            with subject.case("the argument padding_side"):
                output = fields_of(subject.tok(texts[0], padding="max_length", max_length=length, padding_side=side))
                expect(output["input_ids"], wanted, "the argument padding_side is ignored")
            subject.need_batches()
            with subject.setting("padding_side", side) as tok:
                for options, width in (({}, len(rows[1])), ({"pad_to_multiple_of": 7}, -(-len(rows[1]) // 7) * 7)):
                    got = tok(texts, padding=True, **options)["input_ids"]
                    expect(got, [padded(row, width, side, pad) for row in rows], "a batch is padded wrongly")


@check("truncate.sides", "Leave truncate_sequences to transformers, and add special tokens only after it has run.")
def truncates(subject: Subject) -> None:
    """It truncates on either side, keeps its special tokens, and cuts a pair to the length asked for."""
    text = subject.long
    ids, bare = subject.ids(text), subject.bare(text)
    start = contains(ids, bare)
    before, after = ([], []) if start is None else (ids[:start], ids[start + len(bare) :])
    options = {"add_special_tokens": False} if start is None else {}
    for side, kept in zip(SIDES, (bare[:3], bare[-3:])):
        wanted = before + kept + after
        with subject.case("truncation"), subject.setting("truncation_side", side) as tok:
            output = fields_of(tok(text, truncation=True, max_length=len(wanted), **options))
            expect(output["input_ids"], wanted, f"truncation on the {side} is wrong")
            subject.need_batches()
            rows = tok([text], truncation=True, max_length=len(wanted), **options)["input_ids"]
            expect(rows, [wanted], "a batch is truncated wrongly")
    with subject.case("truncating a pair"):
        subject.need("a pair", lambda: subject.tok(text, text))
        length = len(subject.tok(text, text)["input_ids"]) - 3
        output = fields_of(subject.tok(text, text, truncation=True, max_length=length))
        expect(len(output["input_ids"]), length, "a truncated pair has the wrong length")
    expect(subject.ids(text), ids, "truncation stays on after the call that asked for it")


@check("truncate.overflow", "Pass stride and return_overflowing_tokens on to transformers.")
def overflows(subject: Subject) -> None:
    """What truncation cuts off comes back as overflow, with the stride, and nothing is lost."""
    bare = subject.bare(subject.long)
    options = {"truncation": True, "max_length": 4, "stride": 1, "add_special_tokens": False}
    with subject.case("asking for overflow"), subject.setting("truncation_side", "right") as tok:
        output = tok(subject.long, return_overflowing_tokens=True, **options)
        if "overflowing_tokens" in output:
            windows = [output["input_ids"], output["overflowing_tokens"]]
            expect(windows, [bare[:4], bare[3:]], "the overflow is not what was cut off")
        elif "overflow_to_sample_mapping" in output:
            wanted = [bare[start : start + 4] for start in range(0, len(bare) - 1, 3)]
            expect(output["input_ids"], wanted, "the overflow is not what was cut off")
        else:
            raise Fault("the overflow is missing", brief(list(output)), "overflowing_tokens, or a row for each window")
