"""The way of a call through a fast class in transformers 4. The kept class overrides or calls a method on it."""

from __future__ import annotations

from typing import Any

from transformers import BatchEncoding, PreTrainedTokenizerFast

from templates.kept.fast_helper import _KeptFastHelper


class _KeptFastLike4(PreTrainedTokenizerFast):
    def __call__(self, text: Any = None, text_pair: Any = None, *args: Any, **kwargs: Any) -> BatchEncoding:
        if args or kwargs.get("text_target") is not None:
            return super().__call__(text, text_pair, *args, **kwargs)
        first_text = text[0] if kwargs.get("is_split_into_words") and text else text
        if isinstance(first_text, (list, tuple)):
            return self.batch_encode_plus(text if text_pair is None else list(zip(text, text_pair)), **kwargs)
        return self.encode_plus(text, text_pair=text_pair, **kwargs)

    def encode(self, text: Any, text_pair: Any = None, add_special_tokens: bool = True, **kwargs: Any) -> Any:  # type: ignore[override]
        return self.encode_plus(text, text_pair=text_pair, add_special_tokens=add_special_tokens, **kwargs)["input_ids"]

    def encode_plus(self, text: Any, text_pair: Any = None, **kwargs: Any) -> BatchEncoding:
        return self._encode_plus(text=text, text_pair=text_pair, **self._kept_with_strategies(kwargs))

    def batch_encode_plus(self, batch_text_or_text_pairs: Any, **kwargs: Any) -> BatchEncoding:
        options = self._kept_with_strategies(kwargs)
        return self._batch_encode_plus(batch_text_or_text_pairs=batch_text_or_text_pairs, **options)

    def _kept_with_strategies(self, options: dict[str, Any]) -> dict[str, Any]:
        padding, truncation, max_length, _ = self._get_padding_truncation_strategies(**options)
        others = {name: options[name] for name in options.keys() - {"padding", "truncation"}}
        strategies = {"padding_strategy": padding, "truncation_strategy": truncation, "max_length": max_length}
        return {"add_special_tokens": True, "is_split_into_words": False, **others, **strategies}

    def _encode_plus(self, text: Any, text_pair: Any = None, **options: Any) -> BatchEncoding:  # type: ignore[override]
        batch = self._batch_encode_plus([(text, text_pair) if text_pair else text], **options)
        if options.get("return_tensors") or options.get("return_overflowing_tokens"):
            return batch
        row = {field: values[0] if isinstance(values[0], list) else values for field, values in batch.items()}
        return BatchEncoding(row, batch.encodings)

    def _batch_encode_plus(self, batch_text_or_text_pairs: Any, **options: Any) -> BatchEncoding:
        """In transformers 5, `_encode_plus` takes batches."""
        encode_batch = getattr(super(), "_batch_encode_plus", super()._encode_plus)
        return encode_batch(batch_text_or_text_pairs, **options)


class _KeptFastHelperLike4(_KeptFastHelper):
    _kept_mixins = (_KeptFastLike4,)
