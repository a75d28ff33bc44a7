"""Reading a call's arguments. Whatever the direct path does not know for sure is declined."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from templates.accelerator.guide import _Declined

# The direct path takes a call with one of these only if it is None or False.
_RARE_ARGUMENTS = ("text_target", "text_pair_target", "is_split_into_words", "return_offsets_mapping")


class _Options(NamedTuple):
    """The keyword arguments that the direct path knows, with the meanings and defaults that transformers gives them."""

    add_special_tokens: bool = True
    split_special_tokens: bool | None = None
    truncation: Any = None
    max_length: int | None = None
    stride: int = 0
    padding: Any = False
    padding_side: str | None = None
    pad_to_multiple_of: int | None = None
    return_tensors: Any = None
    return_token_type_ids: bool | None = None
    return_attention_mask: bool | None = None
    return_special_tokens_mask: bool = False
    return_overflowing_tokens: bool = False
    return_length: bool = False
    verbose: bool = True


class _Truncation(NamedTuple):
    room: int  # What `max_length` leaves beside the template's tokens.
    stride: int  # How many tokens a window shares with the one before it.
    side: str


class _Padding(NamedTuple):
    width: int | None  # None: that of the longest row.
    multiple: int  # The width is rounded up to a multiple of this.
    side: str
    token: str
    fillers: dict[str, int]  # What each field holds under padding.

    def width_for(self, lengths: list[int]) -> int:
        width = self.width or max(lengths)
        return width + -width % self.multiple


def _read_options(arguments: dict[str, Any]) -> _Options:
    for name, value in arguments.items():
        is_unset = name in _RARE_ARGUMENTS and (value is None or value is False)
        if name not in _Options._fields and not is_unset:
            raise _Declined(f"the direct path does not take `{name}`")
    return _Options(**{name: value for name, value in arguments.items() if name in _Options._fields})


def _read_shape(tokenizer: Any, options: _Options, template_size: int) -> tuple[_Truncation | None, _Padding | None]:
    # transformers itself says what this mix of arguments means, and gives its usual warnings and errors.
    how_to_pad, how_to_truncate, max_length, _ = tokenizer._get_padding_truncation_strategies(
        options.padding, options.truncation, options.max_length, options.pad_to_multiple_of, options.verbose
    )
    truncation = None
    if how_to_truncate.value == "only_second":
        raise _Declined("there is no second text to truncate")
    if how_to_truncate.value != "do_not_truncate":
        stride = _read_number(options.stride, least=0)
        room = _read_number(max_length, least=template_size + stride + 1) - template_size
        truncation = _Truncation(room, stride, _read_side(tokenizer.truncation_side))
    if how_to_pad.value == "do_not_pad":
        return truncation, None

    width = _read_number(max_length, least=1) if how_to_pad.value == "max_length" else None
    multiple = 1 if options.pad_to_multiple_of is None else _read_number(options.pad_to_multiple_of, least=1)
    side = _read_side(tokenizer.padding_side if options.padding_side is None else options.padding_side)
    fillers = {"input_ids": tokenizer.pad_token_id, "token_type_ids": tokenizer.pad_token_type_id}
    fillers |= {"attention_mask": 0, "special_tokens_mask": 1}
    return truncation, _Padding(width, multiple, side, tokenizer.pad_token, fillers)


def _read_number(value: Any, *, least: int) -> int:
    if not isinstance(value, (int, np.integer)) or not least <= value < 2**63:
        raise _Declined(f"{value!r} is no usable length")
    return int(value)


def _read_side(side: Any) -> str:
    if side not in ("left", "right"):
        raise _Declined(f"{side!r} is no side")
    return side


def _read_fields(options: _Options, model_input_names: list[str]) -> list[str]:
    """The fields that have a value for each token. One that the call says nothing of is given if the model takes it."""
    asked = {
        "input_ids": True,
        "token_type_ids": options.return_token_type_ids,
        "attention_mask": options.return_attention_mask,
        "special_tokens_mask": bool(options.return_special_tokens_mask),
    }
    return [field for field, wanted in asked.items() if wanted or (wanted is None and field in model_input_names)]


def _is_list_of(kind: type, values: Any) -> bool:
    if not isinstance(values, (list, tuple)) or len(values) == 0:
        return False
    return all(issubclass(found, kind) for found in set(map(type, values)))
