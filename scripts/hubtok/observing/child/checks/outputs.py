"""The fields of a call's output."""

from __future__ import annotations

from importlib.util import find_spec
from typing import Any

from ..calls import SIDES
from ..calls.actions import tokens_of_characters
from ..calls.shaping import setting
from ..faults import Fault, Raised, Skip, brief, expect
from ..subject import Subject, contains, fields_of
from .registry import check
from .shaping import padded


@check("output.tensors", "Return a BatchEncoding that was given tensor_type, with a batch axis for one text too.")
def gives_tensors(subject: Subject) -> None:
    """`return_tensors` gives integer arrays with the values of the lists, for numpy and, if installed, torch."""

    def compare(kind: str, given: Any, **options: Any) -> None:
        lists = subject.tok(given, **options)
        wanted = {name: [rows] if isinstance(given, str) else rows for name, rows in lists.items()}
        arrays = subject.tok(given, return_tensors=kind, **options)
        for name, array in arrays.items():
            if "int" not in str(getattr(array, "dtype", "")):
                raise Fault(f"{name} is not an array of integers", brief(array), "an array of integers")
        expect({name: array.tolist() for name, array in arrays.items()}, wanted, "arrays and lists differ")

    text = subject.short
    for kind in ["np", "pt"] if find_spec("torch") else ["np"]:
        with subject.case("return_tensors"):
            compare(kind, text)
            subject.need("batch", [subject.short, subject.long])
            compare(kind, [text, text])
            subject.need_padding()
            compare(kind, [text, subject.long], padding=True)


@check("output.masks", "Make get_special_tokens_mask mirror build_inputs_with_special_tokens; leave _pad as it is.")
def gives_masks(subject: Subject) -> None:
    """The attention mask marks all but padding; the special tokens' mask marks padding and what the call added."""
    text = subject.short
    ids, bare = subject.ids(text), subject.bare(text)
    start = contains(ids, bare)
    special = None if start is None else [int(not start <= at < start + len(bare)) for at in range(len(ids))]

    def compare(side: str, length: int, **options: Any) -> None:
        output = fields_of(subject.tok(text, return_attention_mask=True, return_special_tokens_mask=True, **options))
        expect(output.get("attention_mask"), padded([1] * len(ids), length, side, 0), "attention_mask is wrong")
        if special is not None:
            expect(output.get("special_tokens_mask"), padded(special, length, side, 1), "special_tokens_mask is wrong")

    with subject.case("asking for masks"):
        compare("right", len(ids))
        subject.need_padding()
        for side in SIDES:
            with setting(subject.tok, "padding_side", side):
                compare(side, len(ids) + 2, padding="max_length", max_length=len(ids) + 2)


@check("output.type-ids", "Make create_token_type_ids_from_sequences mirror build_inputs_with_special_tokens.")
def gives_type_ids(subject: Subject) -> None:
    """There is one type id for each token, of one text and of a pair."""
    for texts in ([subject.short], [subject.short, subject.short]):
        with subject.case("asking for type ids"):
            subject.need("pair", texts)
            types = fields_of(subject.tok(*texts, return_token_type_ids=True)).get("token_type_ids")
            if types is None or not all(isinstance(each, int) and each >= 0 for each in types):
                raise Fault("token_type_ids is wrong", brief(types), "an integer of 0 or more for each token")


@check("output.offsets", "Extend PreTrainedTokenizerFast over a tokenizer.json, which keeps offsets right by itself.")
def gives_offsets(subject: Subject) -> None:
    """Offsets and `char_to_token` point into the text, and follow the tokens under truncation and padding."""
    text = subject.long
    try:
        offsets = subject.tok(text, return_offsets_mapping=True).get("offset_mapping")
    except Raised as fault:
        if not isinstance(fault.error, NotImplementedError):
            fault.message = "asking for offsets raises"
            raise
        offsets = None
    else:
        if offsets is None:
            wanted = "offset_mapping, or NotImplementedError"
            subject.faults.append(Fault("offsets are silently missing", "no offset_mapping", wanted, warning=True))
    if offsets is not None:
        subject.each("asking for offsets", subject.texts, lambda each: _check_spans(subject, each))
    if subject.tok(text).encodings:
        _check_char_to_token(subject, text)
    elif offsets is None and not subject.faults:
        raise Skip("it says that it has no offsets")


def _check_spans(subject: Subject, text: str) -> None:
    output = fields_of(subject.tok(text, add_special_tokens=False, return_offsets_mapping=True))
    spans = [tuple(span) for span in output["offset_mapping"]]
    if not all(0 <= start <= end <= len(text) for start, end in spans):
        raise Fault("an offset is outside the text", brief(spans), f"spans within 0 and {len(text)}")
    if text == subject.sample and (spans != sorted(spans) or _end_too_soon(subject, text, spans)):
        raise Fault("offsets do not follow the text", brief(spans), f"ascending spans that end at {len(text)}")


def _end_too_soon(subject: Subject, text: str, spans: list[tuple[int, ...]]) -> bool:
    """The end of a text may have no token of its own: a pattern drops it, or it is the rest of the last k-mer."""
    last_start, last_end = spans[-1]
    if last_end >= len(text.rstrip()):
        return False
    tokens_from_there = sum(start == last_start for start, _ in spans)
    return len(subject.bare(text[last_start:])) > tokens_from_there


def _check_char_to_token(subject: Subject, text: str) -> None:
    def tokens(**options: Any) -> list[int | None]:
        return tokens_of_characters(subject.tok, text, **options)

    count, plain = len(subject.bare(text)), tokens()
    with subject.case("char_to_token"), setting(subject.tok, "truncation_side", "left"):
        cut = next((at for at in reversed(plain) if at is not None and at <= count - 3), 0)
        wanted = [None if at is None or at < cut else at - cut for at in plain]
        got = tokens(truncation=True, max_length=count - cut)
        expect(got, wanted, "char_to_token is wrong under left truncation")
    for side in SIDES:
        with subject.case("char_to_token"):
            subject.need_padding()
            wanted = [at if at is None or side == "right" else at + 2 for at in plain]
            got = tokens(padding="max_length", max_length=count + 2, padding_side=side)
            expect(got, wanted, "char_to_token is wrong with the argument padding_side")
