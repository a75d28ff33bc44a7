"""The routes of calls with options, and of the fields beside the ids. None means that there is nothing to compare."""

from __future__ import annotations

import inspect
from collections.abc import Mapping
from copy import deepcopy
from functools import partial
from typing import Any

from .route import Route, on_side

SWITCHES = ("add_bos_token", "add_eos_token")

_FIELDS = ("attention_mask", "position_ids", "token_type_ids")
_LONGEST_LIMIT = 140_000
_PADDED_CALL = "tok({0}, padding='max_length', max_length=its length + 2)"
_TRUNCATED_CALL = "tok({0}, truncation=True, max_length=6)"
_CUT_PAIR_CALL = "tok(*{0}, truncation=True, max_length=its special tokens + %d)"


def _with_blank_padding(tok: Any, ids: list[int], mask: list[int]) -> list[int | None]:
    """The pad id is compared on its own, as the default side is."""
    return [None if not seen and number == tok.pad_token_id else number for number, seen in zip(ids, mask)]


def _padded(tok: Any, text: str, side: str) -> Any:
    length = len(tok(text)["input_ids"])
    if not length:  # transformers pads a lone row of no tokens in its fast classes only
        return []
    options = {"padding": "max_length", "max_length": length + 2, "return_attention_mask": True}
    output = on_side(tok, "padding_side", side, lambda: tok(text, **options))
    return _with_blank_padding(tok, output["input_ids"], output["attention_mask"])


def _rows_with_blank_padding(tok: Any, output: Any) -> Any:
    return list(map(partial(_with_blank_padding, tok), output["input_ids"], output["attention_mask"]))


def _padded_batch(tok: Any, texts: list[str], **options: Any) -> Any:
    return _rows_with_blank_padding(tok, tok(texts, padding=True, return_attention_mask=True, **options))


def _padded_by_argument(tok: Any, texts: list[str]) -> Any:
    from transformers import PreTrainedTokenizerBase

    if "padding_side" not in inspect.signature(PreTrainedTokenizerBase.pad).parameters:
        return None
    return [_padded_batch(tok, texts, padding_side=side) for side in ("right", "left")]


def _padded_array(tok: Any, texts: list[str]) -> Any:
    output = tok(texts, padding=True, return_attention_mask=True, return_tensors="np")
    return _rows_with_blank_padding(tok, {name: output[name].tolist() for name in ("input_ids", "attention_mask")})


def _collated(tok: Any, texts: list[str]) -> Any:
    return _rows_with_blank_padding(tok, tok.pad([tok(text) for text in texts], return_attention_mask=True))


def _truncated(tok: Any, texts: str | list[str], side: str) -> Any:
    return on_side(tok, "truncation_side", side, lambda: tok(texts, truncation=True, max_length=6)["input_ids"])


def _truncated_by_encode(tok: Any, text: str) -> Any:
    return on_side(tok, "truncation_side", "right", lambda: tok.encode(text, truncation=True, max_length=6))


def _truncated_by_default(tok: Any, text: str) -> Any:
    """How many ids are left of a text that is repeated until it is too long, and the last of them."""
    if tok.model_max_length > _LONGEST_LIMIT:
        return None
    count = len(tok(text, add_special_tokens=False)["input_ids"])
    ids = tok(text * (2 * int(tok.model_max_length) // count + 2), truncation=True)["input_ids"]
    return [len(ids), ids[-8:]]


def _truncated_pair(tok: Any, texts: list[str], room: int) -> Any:
    """`room` is how many tokens of the two texts may stay."""
    own_count = sum(len(tok(text, add_special_tokens=False)["input_ids"]) for text in texts)
    special_count = len(tok(*texts)["input_ids"]) - own_count
    return tok(*texts, truncation=True, max_length=special_count + room)["input_ids"]


def _pair_cut_by_name(tok: Any, texts: list[str]) -> Any:
    """One token is cut off the first text, and then off the second."""
    if min(len(tok(text, add_special_tokens=False)["input_ids"]) for text in texts) < 2:
        return None
    max_length = len(tok(*texts)["input_ids"]) - 1
    return [tok(*texts, truncation=name, max_length=max_length)["input_ids"] for name in ("only_first", "only_second")]


def _encode_plus(tok: Any, text: str) -> Any:
    if not hasattr(tok, "batch_encode_plus"):  # transformers 5 has neither method.
        return None
    return [tok.encode_plus(text)["input_ids"], *tok.batch_encode_plus([text])["input_ids"]]


def _field(tok: Any, text: str, name: str, **options: Any) -> Any:
    """Many classes give a field of another length than the ids. Nothing can use that."""
    output = tok(text, **options)
    if name not in output or len(output[name]) != len(output["input_ids"]):
        return None
    return output[name]


def _field_of_padded_batch(tok: Any, texts: list[str], name: str) -> Any:
    output = tok(texts, padding=True)
    if name not in output or list(map(len, output[name])) != list(map(len, output["input_ids"])):
        return None
    return output[name]


def _chat(tok: Any, texts: list[str]) -> Any:
    messages = [{"role": role, "content": text} for role, text in zip(("user", "assistant"), texts)]
    output = tok.apply_chat_template(messages, tokenize=True)
    return output["input_ids"] if isinstance(output, Mapping) else output


def _switched(tok: Any, text: str, name: str) -> Any:
    tok = deepcopy(tok)
    rows = []
    for value in (True, False):
        setattr(tok, name, value)
        rows.append(tok(text)["input_ids"])
    return rows


OPTION_ROUTES = {
    "padded-right": Route(f"tok.padding_side = 'right'; {_PADDED_CALL}", partial(_padded, side="right")),
    "padded-left": Route(f"tok.padding_side = 'left'; {_PADDED_CALL}", partial(_padded, side="left")),
    "padded-batch": Route("tok({0}, padding=True)", _padded_batch),
    "padded-by-argument": Route("tok({0}, padding=True, padding_side='right', and 'left')", _padded_by_argument),
    "padded-to-multiple": Route(
        "tok({0}, padding=True, pad_to_multiple_of=7)", partial(_padded_batch, pad_to_multiple_of=7)
    ),
    "padded-array": Route("tok({0}, padding=True, return_tensors='np')", _padded_array),
    "collated": Route("tok.pad([tok(text) for text in {0}])", _collated),
    "truncated-right": Route(f"tok.truncation_side = 'right'; {_TRUNCATED_CALL}", partial(_truncated, side="right")),
    "truncated-left": Route(f"tok.truncation_side = 'left'; {_TRUNCATED_CALL}", partial(_truncated, side="left")),
    "truncated-by-default": Route("the length and end of tok({0} * many, truncation=True)", _truncated_by_default),
    "pair-cut-evenly": Route(_CUT_PAIR_CALL % 4, partial(_truncated_pair, room=4)),
    "pair-cut-oddly": Route(_CUT_PAIR_CALL % 5, partial(_truncated_pair, room=5)),
    "pair-cut-by-name": Route(
        "tok(*{0}, truncation='only_first', and 'only_second', max_length=its length - 1)", _pair_cut_by_name
    ),
    "pairs-as-tuples": Route("tok([tuple({0})] * 2)", lambda tok, x: tok([tuple(x)] * 2)["input_ids"]),
    "pairs-as-columns": Route(
        "tok(*[[text] * 2 for text in {0}])", lambda tok, x: tok([x[0]] * 2, [x[1]] * 2)["input_ids"]
    ),
    "bare-batch": Route(
        "tok({0}, add_special_tokens=False)", lambda tok, x: tok(x, add_special_tokens=False)["input_ids"]
    ),
    "batch-of-one": Route("tok({0}[:1])", lambda tok, x: tok(x[:1])["input_ids"]),
    "large-batch": Route("tok({0} * 150)", lambda tok, x: tok(x * 150)["input_ids"]),
    "encode-bare": Route(
        "tok.encode({0}, add_special_tokens=False)", lambda tok, x: tok.encode(x, add_special_tokens=False)
    ),
    "encode-pair": Route("tok.encode(*{0})", lambda tok, x: tok.encode(*x)),
    "encode-plus": Route("tok.encode_plus({0}), and batch_encode_plus", _encode_plus),
    "encode-truncated": Route("tok.encode({0}, truncation=True, max_length=6)", _truncated_by_encode),
    "bare-pair": Route(
        "tok(*{0}, add_special_tokens=False)", lambda tok, x: tok(*x, add_special_tokens=False)["input_ids"]
    ),
    "bare-types": Route(
        "tok(*{0}, add_special_tokens=False).token_type_ids",
        lambda tok, x: tok(*x, add_special_tokens=False).get("token_type_ids"),
    ),
    "asked-to-wrap": Route(
        "tok({0}, add_special_tokens=True)", lambda tok, x: tok(x, add_special_tokens=True)["input_ids"]
    ),
    "target": Route("tok(text_target={0})", lambda tok, x: tok(text_target=x)["input_ids"]),
    "array": Route("tok({0}, return_tensors='np')", lambda tok, x: tok(x, return_tensors="np")["input_ids"].ravel()),
    "special-mask": Route(
        "tok({0}, return_special_tokens_mask=True).special_tokens_mask",
        partial(_field, name="special_tokens_mask", return_special_tokens_mask=True),
    ),
    "chat": Route("tok.apply_chat_template(a user's and an assistant's {0})", _chat),
    **{name: Route(f"tok({{0}}).{name}", partial(_field, name=name)) for name in _FIELDS},
    **{
        f"padded-{name}": Route(f"tok({{0}}, padding=True).{name}", partial(_field_of_padded_batch, name=name))
        for name in _FIELDS
    },
    **{name: Route(f"tok.{name} = True, and False; tok({{0}})", partial(_switched, name=name)) for name in SWITCHES},
}
