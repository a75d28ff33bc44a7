"""What the calls that pad and truncate do. None means that there is nothing to compare."""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .actions import encoded, tokens_of_characters

MAX_LENGTH = 6
EVEN_ROOM, ODD_ROOM = 4, 5
"""How many tokens of a pair's two texts may stay."""

_LONGEST_LIMIT = 140_000


@contextmanager
def setting(tok: Any, name: str, value: str) -> Iterator[None]:
    before = getattr(tok, name)
    setattr(tok, name, value)
    try:
        yield
    finally:
        setattr(tok, name, before)


def _with_blank_padding(tok: Any, ids: list[int], mask: list[int]) -> list[int | None]:
    """None stands for padding, since the pad id is compared on its own."""
    pad_id = tok.pad_token_id
    return [None if number == pad_id and not is_seen else number for number, is_seen in zip(ids, mask)]


def _rows_with_blank_padding(tok: Any, output: Any) -> Any:
    return [_with_blank_padding(tok, ids, mask) for ids, mask in zip(output["input_ids"], output["attention_mask"])]


def _padded_by_two(tok: Any, text: str, **options: Any) -> Any:
    length = len(tok(text)["input_ids"])
    if not length:  # transformers pads a lone row of no tokens in its fast classes only.
        return []
    output = tok(text, padding="max_length", max_length=length + 2, return_attention_mask=True, **options)
    return _with_blank_padding(tok, output["input_ids"], output["attention_mask"])


def padded(tok: Any, text: str, side: str) -> Any:
    with setting(tok, "padding_side", side):
        return _padded_by_two(tok, text)


def padded_by_argument(tok: Any, text: str, side: str) -> Any:
    from transformers import PreTrainedTokenizerBase

    if "padding_side" not in inspect.signature(PreTrainedTokenizerBase.pad).parameters:
        return None
    return _padded_by_two(tok, text, padding_side=side)


def padded_rows(tok: Any, texts: list[str], padding: Any = True, **options: Any) -> Any:
    return _rows_with_blank_padding(tok, tok(texts, padding=padding, return_attention_mask=True, **options))


def padded_batch(tok: Any, texts: list[str], side: str, **options: Any) -> Any:
    with setting(tok, "padding_side", side):
        return padded_rows(tok, texts, **options)


def padded_array(tok: Any, texts: list[str]) -> Any:
    output = tok(texts, padding=True, return_attention_mask=True, return_tensors="np")
    return _rows_with_blank_padding(tok, {name: output[name].tolist() for name in ("input_ids", "attention_mask")})


def collated(tok: Any, texts: list[str]) -> Any:
    return _rows_with_blank_padding(tok, tok.pad([tok(text) for text in texts], return_attention_mask=True))


def padded_field(tok: Any, texts: list[str], name: str) -> Any:
    output = tok(texts, padding=True)
    if name not in output or list(map(len, output[name])) != list(map(len, output["input_ids"])):
        return None
    return output[name]


def truncated(tok: Any, texts: str | list[str], side: str) -> Any:
    with setting(tok, "truncation_side", side):
        return tok(texts, truncation=True, max_length=MAX_LENGTH)["input_ids"]


def truncated_by_a_third(tok: Any, text: str) -> Any:
    max_length = len(tok(text)["input_ids"]) * 2 // 3
    if max_length < MAX_LENGTH:
        return None
    with setting(tok, "truncation_side", "right"):
        return tok(text, truncation=True, max_length=max_length)["input_ids"]


def truncated_by_encode(tok: Any, text: str) -> Any:
    with setting(tok, "truncation_side", "right"):
        return encoded(tok, text, truncation=True, max_length=MAX_LENGTH)


def truncated_by_default(tok: Any, text: str) -> Any:
    """How many ids are left of a text that is repeated until it is too long, and the last of them."""
    if tok.model_max_length > _LONGEST_LIMIT:
        return None
    count = len(tok(text, add_special_tokens=False)["input_ids"])
    ids = tok(text * (2 * int(tok.model_max_length) // count + 2), truncation=True)["input_ids"]
    return [len(ids), ids[-8:]]


def truncated_pair(tok: Any, texts: list[str], room: int) -> Any:
    own_count = sum(len(tok(text, add_special_tokens=False)["input_ids"]) for text in texts)
    special_count = len(tok(*texts)["input_ids"]) - own_count
    return tok(*texts, truncation=True, max_length=special_count + room)["input_ids"]


def pair_cut_by_name(tok: Any, texts: list[str]) -> Any:
    """One token is cut off the first text, and then off the second."""
    if min(len(tok(text, add_special_tokens=False)["input_ids"]) for text in texts) < 2:
        return None
    max_length = len(tok(*texts)["input_ids"]) - 1
    return [tok(*texts, truncation=name, max_length=max_length)["input_ids"] for name in ("only_first", "only_second")]


def offsets_truncated(tok: Any, text: str) -> Any:
    with setting(tok, "truncation_side", "left"):
        return tokens_of_characters(tok, text, truncation=True, max_length=2)


def offsets_padded(tok: Any, text: str) -> Any:
    with setting(tok, "padding_side", "left"):
        return tokens_of_characters(tok, text, padding="max_length", max_length=8, padding_side="right")
