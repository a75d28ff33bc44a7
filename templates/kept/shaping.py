"""From ids to a model's inputs: truncation, the special tokens around a text, type ids, masks and padding."""

from __future__ import annotations

from typing import Any

from transformers import BatchEncoding
from transformers.tokenization_utils_base import TruncationStrategy
from transformers.utils import PaddingStrategy

from templates.kept.tokens import _KeptTokens

# The options of a call and their defaults, in the order of transformers' signatures.
_CALL_OPTIONS: dict[str, Any] = {
    "add_special_tokens": True,
    "padding": False,
    "truncation": None,
    "max_length": None,
    "stride": 0,
    "is_split_into_words": False,
    "pad_to_multiple_of": None,
    "padding_side": None,
    "return_tensors": None,
    "return_token_type_ids": None,
    "return_attention_mask": None,
    "return_overflowing_tokens": False,
    "return_special_tokens_mask": False,
    "return_offsets_mapping": False,
    "return_length": False,
    "verbose": True,
}
_SHAPING_OPTIONS = {name: value for name, value in _CALL_OPTIONS.items() if name != "is_split_into_words"}
_NO_STRATEGIES = {
    "padding_strategy": PaddingStrategy.DO_NOT_PAD,
    "truncation_strategy": TruncationStrategy.DO_NOT_TRUNCATE,
}
_PADDING_OPTIONS = ("max_length", "pad_to_multiple_of", "padding_side", "return_attention_mask")
_MASK_FILLERS = {"attention_mask": 0, "special_tokens_mask": 1}


def _columns_of(rows: list[Any]) -> dict[str, list[Any]]:
    columns: dict[str, list[Any]] = {"input_ids": []}
    for row in rows:
        for name, value in row.items():
            columns.setdefault(name, []).append(value)
    return columns


class _KeptShaping(_KeptTokens):
    def _kept_options(self, defaults: dict[str, Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
        """Every option of a call by its name, whether it was given by position, by name or not at all."""
        return {**defaults, **dict(zip(defaults, args)), **kwargs}

    def build_inputs_with_special_tokens(self, token_ids_0: list[int], token_ids_1: Any = None) -> list[int]:
        return [*token_ids_0, *(token_ids_1 or [])]

    def create_token_type_ids_from_sequences(self, token_ids_0: list[int], token_ids_1: Any = None) -> list[int]:
        """Unlike in transformers 4, the special tokens around a text get a type id too."""
        first = len(self.build_inputs_with_special_tokens(list(token_ids_0), None))
        if token_ids_1 is None:
            return [0] * first
        both = len(self.build_inputs_with_special_tokens(list(token_ids_0), list(token_ids_1)))
        return [0] * min(first, both) + [1] * (both - first)

    def get_special_tokens_mask(
        self, token_ids_0: list[int], token_ids_1: Any = None, already_has_special_tokens: bool = False
    ) -> list[int]:
        if already_has_special_tokens:
            if token_ids_1 is not None:
                raise ValueError("With already_has_special_tokens, give the ids as one list.")
            special_ids = set(self.all_special_ids)
            return [int(int(token_id) in special_ids) for token_id in token_ids_0]
        # An id of a text is known by its type, wherever `build_inputs_with_special_tokens` puts it.
        first: list[int] = list(map(_IdOfText, token_ids_0))
        second = None if token_ids_1 is None else list(map(_IdOfText, token_ids_1))
        return [int(type(each) is not _IdOfText) for each in self.build_inputs_with_special_tokens(first, second)]

    def num_special_tokens_to_add(self, pair: bool = False) -> int:
        return len(self.build_inputs_with_special_tokens([], [] if pair else None))

    def truncate_sequences(
        self,
        ids: list[int],
        pair_ids: Any = None,
        num_tokens_to_remove: int = 0,
        truncation_strategy: Any = "longest_first",
        stride: int = 0,
    ) -> tuple[list[int], Any, list[int]]:
        """Returns both texts, and the tokens that overflow."""
        strategy = TruncationStrategy(truncation_strategy)
        excess = num_tokens_to_remove
        overflow: list[int] = []
        if excess <= 0 or strategy == "do_not_truncate":
            return ids, pair_ids, overflow
        if strategy == "longest_first" and pair_ids is not None:
            from_longer = min(abs(len(ids) - len(pair_ids)), excess)
            from_first = (excess - from_longer) // 2 + (from_longer if len(ids) > len(pair_ids) else 0)
            return self._kept_shortened(ids, from_first), self._kept_shortened(pair_ids, excess - from_first), overflow
        if strategy != "only_second":
            ids, overflow = self._kept_cut_with_overflow(ids, excess, stride)
        elif pair_ids is not None:
            pair_ids, overflow = self._kept_cut_with_overflow(pair_ids, excess, stride)
        return ids, pair_ids, overflow

    def _kept_shortened(self, ids: list[int], count: int) -> list[int]:
        return ids[count:] if self.truncation_side == "left" else ids[: max(len(ids) - count, 0)]

    def _kept_cut_with_overflow(self, ids: list[int], count: int, stride: int) -> tuple[list[int], list[int]]:
        overflow = ids[: count + stride] if self.truncation_side == "left" else ids[-count - stride :]
        return self._kept_shortened(ids, count), overflow

    def prepare_for_model(self, ids: list[int], pair_ids: Any = None, *args: Any, **kwargs: Any) -> BatchEncoding:
        options = self._kept_with_strategies(self._kept_options(_SHAPING_OPTIONS, args, kwargs))
        return self._kept_shape_one(ids, pair_ids, options, options.get("prepend_batch_axis", False))

    def _kept_with_strategies(self, options: dict[str, Any]) -> dict[str, Any]:
        """The options, with `padding_strategy` and `truncation_strategy` in place of `padding` and `truncation`."""
        padding, truncation = options.pop("padding"), options.pop("truncation")
        if options.pop("pad_to_max_length", False) and not padding:
            padding = "longest" if options["max_length"] is None else "max_length"
        if padding is False and not truncation and options["max_length"] is None:
            options.update(_NO_STRATEGIES)
            return options
        options["padding_strategy"], options["truncation_strategy"], options["max_length"], _ = (
            self._get_padding_truncation_strategies(
                padding=padding,
                truncation=truncation,
                max_length=options["max_length"],
                pad_to_multiple_of=options["pad_to_multiple_of"],
                verbose=options["verbose"],
            )
        )
        return options

    def _kept_shape_one(self, ids: list[int], pair_ids: Any, options: dict[str, Any], adds_axis: bool) -> BatchEncoding:
        fields = self._kept_unpadded_fields(ids, pair_ids, options)
        is_padded = options["padding_strategy"] != "do_not_pad"
        has_mask = self._kept_wants("attention_mask", options)
        if is_padded or (has_mask and self._kept_is_overridden("pad", "_pad")):
            fields = self._kept_padded(fields, {**options, "return_attention_mask": has_mask})
        elif has_mask:
            fields["attention_mask"] = [1] * len(fields["input_ids"])
        if options["return_length"]:
            fields["length"] = len(fields["input_ids"])
        return BatchEncoding(fields, tensor_type=options["return_tensors"], prepend_batch_axis=adds_axis)

    def _kept_shape_batch(self, rows: list[tuple[list[int], Any]], options: dict[str, Any]) -> BatchEncoding:
        has_own_shaping = self._kept_is_overridden("prepare_for_model")
        unpadded = {"padding": False, "pad_to_multiple_of": None, "return_attention_mask": False}
        shaped_rows = []
        for ids, pair_ids in rows:
            if has_own_shaping:
                row = self._kept_own_shaping(ids, pair_ids, options, **unpadded, return_tensors=None)
            else:
                row = self._kept_unpadded_fields(ids, pair_ids, options)
            if options["return_length"]:
                row["length"] = len(row["input_ids"])
            shaped_rows.append(row)
        return self._kept_padded_batch(_columns_of(shaped_rows), options)

    def _kept_padded_batch(self, fields: dict[str, list[Any]], options: dict[str, Any]) -> BatchEncoding:
        if self._kept_is_overridden("pad", "_pad"):
            return BatchEncoding(self._kept_padded(fields, options), tensor_type=options["return_tensors"])
        if self._kept_wants("attention_mask", options):
            fields.setdefault("attention_mask", [[1] * len(ids) for ids in fields["input_ids"]])
        if options["padding_strategy"] != "do_not_pad":
            self._kept_pad_in_place(fields, options)
        return BatchEncoding(fields, tensor_type=options["return_tensors"])

    def _kept_pad_in_place(self, fields: dict[str, list[Any]], options: dict[str, Any]) -> None:
        """As `pad` does, but it looks nothing up again for each row."""
        longest = max(map(len, fields["input_ids"]), default=0)
        width = longest if options["padding_strategy"] == "longest" else options["max_length"]
        width += -width % (options["pad_to_multiple_of"] or 1)
        side = options.get("padding_side") or self.padding_side
        if side not in ("left", "right"):
            raise ValueError(f'padding_side is "left" or "right", and cannot be {side!r}.')
        fillers = {"input_ids": self.pad_token_id, "token_type_ids": self.pad_token_type_id, **_MASK_FILLERS}
        missing = [width - len(ids) for ids in fields["input_ids"]]
        for name in fillers.keys() & fields.keys():
            filler, rows = [fillers[name]], zip(fields[name], missing)
            fields[name] = [row + filler * count if side == "right" else filler * count + row for row, count in rows]

    def _kept_own_shaping(self, ids: list[int], pair_ids: Any, options: dict[str, Any], **changes: Any) -> Any:
        given = {name: options[name] for name in _SHAPING_OPTIONS if name in options}
        strategies = {"padding": options["padding_strategy"].value, "truncation": options["truncation_strategy"].value}
        return self.prepare_for_model(ids, pair_ids, **{**given, **strategies, **changes})

    def _kept_unpadded_fields(self, ids: list[int], pair_ids: Any, options: dict[str, Any]) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        max_length, strategy = options["max_length"], options["truncation_strategy"]
        adds_tokens = options["add_special_tokens"]
        if options["return_overflowing_tokens"] and strategy == "longest_first" and pair_ids is not None:
            raise ValueError('The overflowing tokens of a pair need truncation="only_first" or "only_second".')
        if max_length:
            added = self.num_special_tokens_to_add(pair=pair_ids is not None) if adds_tokens else 0
            excess = len(ids) + len(pair_ids or []) + added - max_length
            overflow: list[int] = []
            if excess > 0 and strategy != "do_not_truncate":
                ids, pair_ids, overflow = self.truncate_sequences(
                    ids, pair_ids, num_tokens_to_remove=excess, truncation_strategy=strategy, stride=options["stride"]
                )
            if options["return_overflowing_tokens"]:
                fields = {"overflowing_tokens": overflow, "num_truncated_tokens": excess}

        if adds_tokens:
            sequence = self.build_inputs_with_special_tokens(ids, pair_ids)
        else:
            sequence = [*ids, *(pair_ids or [])]
        fields["input_ids"] = sequence
        if self._kept_wants("token_type_ids", options):
            types = self.create_token_type_ids_from_sequences(ids, pair_ids) if adds_tokens else [0] * len(sequence)
            fields["token_type_ids"] = types
        if options["return_special_tokens_mask"]:
            mask = self.get_special_tokens_mask(ids, pair_ids) if adds_tokens else [0] * len(sequence)
            fields["special_tokens_mask"] = mask
        self._eventual_warn_about_too_long_sequence(sequence, max_length, options["verbose"])
        return fields

    def _kept_wants(self, field: str, options: dict[str, Any]) -> bool:
        asked = options[f"return_{field}"]
        return field in self.model_input_names if asked is None else asked

    def _kept_padded(self, fields: dict[str, Any], options: dict[str, Any]) -> Any:
        given = {name: options[name] for name in _PADDING_OPTIONS if options.get(name) is not None}
        if options["padding_strategy"] == "longest":
            given.pop("max_length", None)  # It has no effect, and transformers would warn of that.
        return self.pad(fields, padding=options["padding_strategy"].value, **given)


class _IdOfText(int):
    pass
