"""`pad`, which a collator calls on every step of training, with rows that were encoded earlier."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from transformers import BatchEncoding, PreTrainedTokenizerFast

from templates.accelerator.guide import _Declined
from templates.accelerator.options import _is_list_of, _Options, _read_fields, _read_shape
from templates.accelerator.runs import _as_matrix, _Run, _with_padding
from templates.accelerator.tables import _Accelerated

_PAD_OPTIONS = ("padding", "max_length", "pad_to_multiple_of", "padding_side", "return_attention_mask", "verbose")


class _DirectPadding(_Accelerated):
    def pad(self, encoded_inputs: Any, *args: Any, **kwargs: Any) -> Any:
        return self._direct_or_core(self._pad_directly, super().pad, encoded_inputs, *args, **kwargs)

    def _pad_directly(self, batch: Any, *args: Any, return_tensors: Any = None, **kwargs: Any) -> BatchEncoding:
        """Pad a batch into matrices. Other fields, such as labels, are converted and not padded, as usual."""
        if args or not kwargs.keys() <= set(_PAD_OPTIONS) or return_tensors not in ("np", "pt"):
            raise _Declined("the direct path pads only into numpy or torch, with options given by name")
        if self.model_input_names[0] != "input_ids" or type(self)._pad is not PreTrainedTokenizerFast._pad:
            raise _Declined("this tokenizer pads in a way of its own")
        data = _lists_by_field(batch)
        options = _Options(**{"padding": True, "truncation": False, **kwargs})
        _, padding = _read_shape(self, options, template_size=0)
        lengths = list(map(len, data["input_ids"]))
        if padding is None or not 0 < max(lengths) <= (width := padding.width_for(lengths)):
            raise _Declined("no padding was asked for, or the rows are empty or longer than `max_length`")

        missing = [width - length for length in lengths]
        wants_mask = "attention_mask" in _read_fields(options, self.model_input_names)
        for field, filler in padding.fillers.items():
            rows = data.get(field)
            if field == "attention_mask" and not wants_mask:
                continue
            if rows is not None and not _are_rows_of_ints(rows, lengths):
                raise _Declined(f"`{field}` is not rows of whole numbers, as long as those of the ids")
            if field == "attention_mask" and (rows is None or [row.count(1) for row in rows] == lengths):
                data[field] = _as_matrix(_with_padding([_Run(lengths, 1)], missing, filler, padding.side))
            elif rows is not None:
                try:
                    data[field] = _as_matrix(_with_padding([_Run(lengths, rows=rows)], missing, filler, padding.side))
                except (TypeError, OverflowError):
                    raise _Declined(f"`{field}` holds something other than whole numbers") from None
        return BatchEncoding(data, tensor_type=return_tensors)


def _lists_by_field(batch: Any) -> dict[str, Any]:
    """A batch as a dictionary of lists. It may have come as a list of dictionaries, and with tensors for rows."""
    from transformers.utils import is_torch_tensor, to_py_obj  # Here, so that loading does not depend on them.

    if _is_list_of(Mapping, batch):
        batch = {field: [example[field] for example in batch] for field in batch[0]}
    if not isinstance(batch, Mapping) or not isinstance(rows := batch.get("input_ids"), list):
        raise _Declined("it is not a batch of ids")
    if all(is_torch_tensor(row) and row.ndim == 1 for row in rows):
        batch = to_py_obj(dict(batch))
    has_entry_for_each_row = all(isinstance(values, list) and len(values) == len(rows) for values in batch.values())
    if not has_entry_for_each_row or not _is_list_of(list, batch["input_ids"]):
        raise _Declined("a field is not a list with an entry for each row")
    return dict(batch)


def _are_rows_of_ints(rows: list[Any], lengths: list[int]) -> bool:
    if not _is_list_of(list, rows) or list(map(len, rows)) != lengths:
        return False
    return all(type(row[0]) is int for row in rows if row)
