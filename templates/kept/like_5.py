"""What PreTrainedTokenizer does only in transformers 5."""

from __future__ import annotations

from typing import Any

from transformers import AddedToken, BatchEncoding
from transformers.utils import PaddingStrategy, to_py_obj

from templates.kept.base import _KeptBase
from templates.kept.encoding import _STRATEGY_OPTIONS, _batch_rows, _is_batch_of_texts, _text_and_pair
from templates.kept.roles import _Assignable
from templates.kept.shaping import _CALL_OPTIONS, _columns_of

# For each `special_tokens_pattern`, the roles before a text, between the texts of a pair, and at the end.
_KEPT_PATTERNS = {
    "bos": (["bos"], ["bos"], []),
    "eos": ([], ["eos"], ["eos"]),
    "bos_eos": (["bos"], ["eos"], ["eos"]),
    "cls_sep": (["cls"], ["sep"], ["sep"]),
    "cls_double_sep": (["cls"], ["sep", "sep"], ["sep"]),
}
_ROW_OF_A_BATCH = {
    "padding_strategy": PaddingStrategy.DO_NOT_PAD,
    "return_attention_mask": False,
    **dict.fromkeys(["pad_to_multiple_of", "padding_side", "return_tensors"]),
}


class _KeptLike5(_KeptBase):
    model_input_names = ["input_ids", "attention_mask"]
    special_tokens_pattern: str | None = None
    token_type_ids_pattern = "bert_style"
    token_type_ids_include_special_tokens = True
    _kept_name_of_list = "extra_special_tokens"
    _kept_chat_returns_dict = True
    _extra_special_tokens = _KeptBase._kept_listed_tokens

    def __init__(self, **kwargs: Any) -> None:
        """Any argument whose name ends in `_token` is a role."""
        for name in ("special_tokens_pattern", "token_type_ids_pattern", "token_type_ids_include_special_tokens"):
            setattr(self, name, kwargs.pop(name, getattr(_KeptLike5, name)))
        tokens = {name: value for name, value in kwargs.items() if isinstance(value, (str, AddedToken))}
        roles = {name: token for name, token in tokens.items() if name.endswith("_token")}
        self._kept_roles_of_spec = {**self._kept_roles_of_spec, **roles}
        super().__init__(**kwargs)

    @_Assignable
    def special_tokens_map(self) -> dict[str, Any]:
        tokens = self._special_tokens_map.items()
        return {role: str(token) for role, token in tokens if token and role != "additional_special_tokens"}

    def _kept_tokens_to_add(self) -> list[Any]:
        """By their text, and so without their options."""
        return self.all_special_tokens

    def _kept_parts_that_stay_whole(self) -> Any:
        return [token for token in self._special_tokens_map.values() if isinstance(token, str)]

    def _kept_call(self, text: Any, text_pair: Any, options: dict[str, Any]) -> BatchEncoding:
        may_add_offsets = options["return_offsets_mapping"] and self._kept_is_overridden("__call__")
        if may_add_offsets or self._kept_is_overridden("_encode_plus"):
            return self._encode_plus(text=text, text_pair=text_pair, **self._kept_with_strategies(dict(options)))
        return super()._kept_call(text, text_pair, options)

    def _kept_encode(self, text: Any, text_pair: Any, options: dict[str, Any]) -> BatchEncoding:
        return self._kept_call(text, text_pair, {**_CALL_OPTIONS, **options})

    def _encode_plus(self, text: Any, text_pair: Any = None, *args: Any, **kwargs: Any) -> BatchEncoding:
        """It takes a batch too, and is then called again for each row. Offsets are for the kept class to add."""
        options = {**self._kept_options(_STRATEGY_OPTIONS, args, kwargs), "return_offsets_mapping": False}
        if not _is_batch_of_texts(text, options["is_split_into_words"]):
            return self._kept_encode_one(text, text_pair, options)
        rows = []
        for row in _batch_rows(text, text_pair):
            first, second = _text_and_pair(row, options["is_split_into_words"])
            rows.append(self._encode_plus(text=first, text_pair=second, **{**options, **_ROW_OF_A_BATCH}))
        return self._kept_padded_batch(_columns_of(rows), options)

    def build_inputs_with_special_tokens(self, token_ids_0: list[int], token_ids_1: Any = None) -> list[int]:
        if self.special_tokens_pattern == "prefix_suffix":
            before, between, after = getattr(self, "prefix_tokens", []), [], getattr(self, "suffix_tokens", [])
        elif self.special_tokens_pattern in _KEPT_PATTERNS:
            before, between, after = map(self._kept_ids_of_roles, _KEPT_PATTERNS[self.special_tokens_pattern])
        else:
            return super().build_inputs_with_special_tokens(token_ids_0, token_ids_1)
        second = [] if token_ids_1 is None else [*between, *token_ids_1]
        return [*before, *token_ids_0, *second, *after]

    def _kept_ids_of_roles(self, roles: list[str]) -> list[int]:
        return [getattr(self, f"{role}_token_id") for role in roles]

    def create_token_type_ids_from_sequences(self, token_ids_0: list[int], token_ids_1: Any = None) -> list[int]:
        type_ids = super().create_token_type_ids_from_sequences(token_ids_0, token_ids_1)
        has_two_types = self.token_type_ids_pattern == "bert_style" and self.special_tokens_pattern != "prefix_suffix"
        return type_ids if has_two_types else [0] * len(type_ids)

    def batch_decode(self, sequences: Any, *args: Any, **kwargs: Any) -> list[str]:
        """A flat list of ids is one text."""
        rows = sequences if isinstance(sequences, list) else to_py_obj(sequences)
        is_flat = isinstance(rows, list) and rows and isinstance(rows[0], int)
        return super().batch_decode([rows] if is_flat else rows, *args, **kwargs)
