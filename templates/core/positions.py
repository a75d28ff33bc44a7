"""It returns `position_ids`: 0, 1, 2 and so on over a row, and 0 under padding."""

from __future__ import annotations

from itertools import accumulate
from typing import Any

from transformers import BatchEncoding

from templates.core.sharing import _Sharing


class _Positions(_Sharing):
    def __call__(self, *args: Any, **kwargs: Any) -> BatchEncoding:
        result = super().__call__(*args, **kwargs)
        if "position_ids" in self.model_input_names and len(result.encodings or []) > 0:
            result["position_ids"] = _positions_in(result)
        return result

    def _pad(self, encoded_inputs: Any, *args: Any, **kwargs: Any) -> Any:
        """`pad` calls this for each row."""
        row = super()._pad(encoded_inputs, *args, **kwargs)
        if "position_ids" in row and "position_ids" in self.model_input_names:
            zeros = [0] * (len(row["input_ids"]) - len(row["position_ids"]))
            if (kwargs.get("padding_side") or self.padding_side) == "left":
                row["position_ids"] = zeros + row["position_ids"]
            else:
                row["position_ids"] = row["position_ids"] + zeros
        return row


def _positions_in(result: BatchEncoding) -> Any:
    """They have the form that the result's ids have: one row, a list of rows, or a tensor."""
    ids = result["input_ids"]
    mask: Any = result.get("attention_mask")
    if getattr(mask, "ndim", 0) == 2:
        return (mask.cumsum(-1) - 1) * mask
    is_one_row = isinstance(ids, list) and not (ids and isinstance(ids[0], list))
    if mask is None:
        masks = [encoding.attention_mask for encoding in result.encodings or []]
    elif is_one_row:
        masks = [mask]
    else:
        masks = mask
    rows = [[int(count - 1) if is_token else 0 for is_token, count in zip(row, accumulate(row))] for row in masks]
    if is_one_row:
        return rows[0]
    if isinstance(ids, list):
        return rows
    tensor_type = "np" if type(ids).__module__ == "numpy" else "pt"
    return BatchEncoding({"rows": rows}, tensor_type=tensor_type)["rows"]
