"""`tokenize`, `encode` and a call agree, and leave no truncation or padding behind to be saved.

The stock class does the work. All its calls of the backend go through `_call_backend`.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from transformers import BatchEncoding, PreTrainedTokenizerFast

from templates.core.sharing import _Sharing
from templates.stand_ins import LONE_SURROGATE


class _Encoding(_Sharing):
    def encode(self, text: Any, text_pair: Any = None, *args: Any, **kwargs: Any) -> Any:
        """A list of ids is put into the template, as a slow tokenizer does."""
        if isinstance(text, (list, tuple)) and text and isinstance(text[0], int):
            return self.prepare_for_model(list(text), text_pair, *args, **kwargs)["input_ids"]
        return super().encode(text, text_pair, *args, **kwargs)

    def tokenize(self, text: Any, pair: Any = None, add_special_tokens: bool = False, **kwargs: Any) -> list[str]:
        """The stock method may give " <mask>" for a "<mask>" that takes the space before it."""
        if not isinstance(text, str):
            return super().tokenize(text, pair, add_special_tokens, **kwargs)
        return self._tokens_of(self.encode(text, text_pair=pair, add_special_tokens=add_special_tokens, **kwargs))

    def _tokens_of(self, ids: list[int]) -> list[str]:
        return list(map(self._tokenizer.id_to_token, ids))

    def _encode_plus(self, text: Any, text_pair: Any = None, **options: Any) -> BatchEncoding:  # type: ignore[override]
        return self._call_backend(super()._encode_plus, text, text_pair, **options)

    if hasattr(PreTrainedTokenizerFast, "batch_encode_plus"):  # Only transformers 4 has these two.

        def batch_encode_plus(self, *args: Any, **kwargs: Any) -> BatchEncoding:
            kwargs.setdefault("split_special_tokens", self.split_special_tokens)
            return super().batch_encode_plus(*args, **kwargs)  # type: ignore[misc]

        def _batch_encode_plus(self, batch_text_or_text_pairs: Any, **options: Any) -> BatchEncoding:
            return self._call_backend(super()._batch_encode_plus, batch_text_or_text_pairs, **options)  # type: ignore[misc]

    def _call_backend(self, stock_method: Callable[..., BatchEncoding], *texts: Any, **options: Any) -> BatchEncoding:
        if options.get("split_special_tokens") is None:
            options["split_special_tokens"] = self.split_special_tokens
        with self._backend_lock():
            try:
                return stock_method(*_without_surrogates(texts), **options)
            finally:  # The stock class leaves these in the backend, from where they would be saved.
                self._tokenizer.no_truncation()
                self._tokenizer.no_padding()


def _without_surrogates(text: Any) -> Any:
    """A text, or lists of them, made fit for UTF-8."""
    if type(text) in (list, tuple):
        return type(text)(map(_without_surrogates, text))
    if not isinstance(text, str) or text.isascii():
        return text
    if LONE_SURROGATE is None:
        text.encode()  # This raises UnicodeEncodeError, with the place.
        return text
    if LONE_SURROGATE == "\ufffd":  # Two that make a pair become their character.
        return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    return LONE_SURROGATE.join(re.split("[\ud800-\udfff]", text))
