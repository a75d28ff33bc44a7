"""A text with an empty second text is a pair, as it is in a batch."""

from __future__ import annotations

from typing import Any

from transformers import BatchEncoding

from templates.core.encoding import _Encoding


class _EmptyPair(_Encoding):
    def _encode_plus(self, text: Any, text_pair: Any = None, **options: Any) -> BatchEncoding:  # type: ignore[override]
        if not (isinstance(text, str) and text_pair == ""):
            return super()._encode_plus(text, text_pair, **options)
        encode_batch = getattr(super(), "_batch_encode_plus", super()._encode_plus)  # Version 5 has only the latter.
        batch = encode_batch([(text, text_pair)], **options)
        if options.get("return_tensors") or options.get("return_overflowing_tokens"):
            return batch
        row = {field: values if field == "length" else values[0] for field, values in batch.items()}
        return BatchEncoding(row, batch.encodings)
