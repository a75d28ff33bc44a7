"""From text to ids. Each method calls the next as it did in transformers, so that the kept class may override any."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from typing import Any

from transformers import BatchEncoding

from templates.kept.roles import _StockPythonClass
from templates.kept.shaping import _CALL_OPTIONS, _NO_STRATEGIES, _KeptShaping
from templates.kept.splitting import _apply_token_options

_ENCODE_OPTIONS = ("add_special_tokens", "padding", "truncation", "max_length", "stride", "padding_side")
_ENCODE_DEFAULTS = {name: _CALL_OPTIONS[name] for name in (*_ENCODE_OPTIONS, "return_tensors")}
# The private methods take a strategy in place of `padding` and of `truncation`.
_STRATEGY_OPTIONS: dict[str, Any] = {
    "add_special_tokens": True,
    **_NO_STRATEGIES,
    **{name: value for name, value in _CALL_OPTIONS.items() if name not in ("padding", "truncation")},
}
_BATCH_OPTIONS = _STRATEGY_OPTIONS.keys() - {"is_split_into_words", "return_offsets_mapping"}


def _is_batch_of_texts(text: Any, is_split_into_words: bool) -> bool:
    if not isinstance(text, (list, tuple)) or (text and isinstance(text[0], int)):
        return False
    return not is_split_into_words or (len(text) > 0 and isinstance(text[0], (list, tuple)))


def _batch_rows(texts: Any, second_texts: Any) -> Any:
    if second_texts is None:
        return texts
    if isinstance(second_texts, str) or len(second_texts) != len(texts):
        raise ValueError("If `text` is a batch, `text_pair` must be a batch of the same length.")
    return list(zip(texts, second_texts))


def _text_and_pair(row: Any, is_split_into_words: bool) -> tuple[Any, Any]:
    if not _is_batch_of_texts(row, is_split_into_words):
        return row, None
    if len(row) not in (1, 2):
        raise ValueError(f"A row of a batch is a text or a pair, and one has {len(row)} parts.")
    return row[0], row[1] if len(row) == 2 else None


class _KeptEncoding(_KeptShaping):
    _kept_options_for_words: dict[str, Any] = {}

    def __call__(
        self,
        text: Any = None,
        text_pair: Any = None,
        text_target: Any = None,
        text_pair_target: Any = None,
        *args: Any,
        **kwargs: Any,
    ) -> BatchEncoding:
        if text is None and text_target is None:
            raise ValueError("You need to specify either `text` or `text_target`.")
        kwargs.update(kwargs.pop("tokenizer_kwargs", None) or {})
        if not kwargs.get("sanitize_control_tokens", True):  # The chat templates of transformers 5 always pass it.
            del kwargs["sanitize_control_tokens"]
        target_length = kwargs.pop("max_target_length", None)
        options = self._kept_options(_CALL_OPTIONS, args, kwargs)
        if text is not None:
            if not self._in_target_context_manager:
                self._switch_to_input_mode()
            inputs = self._kept_call(text, text_pair, options)
            if text_target is None:
                return inputs
        options["max_length"] = target_length or options["max_length"]
        with self.as_target_tokenizer():
            targets = self._kept_call(text_target, text_pair_target, options)
        if text is None:
            return targets
        inputs["labels"] = targets["input_ids"]
        return inputs

    @contextmanager
    def as_target_tokenizer(self) -> Iterator[None]:
        self._switch_to_target_mode()
        self._in_target_context_manager = True
        try:
            yield
        finally:
            self._in_target_context_manager = False
            self._switch_to_input_mode()

    def _switch_to_input_mode(self) -> None:
        """A tokenizer for translation overrides this and the next."""

    def _switch_to_target_mode(self) -> None:
        pass

    def _kept_call(self, text: Any, text_pair: Any, options: dict[str, Any]) -> BatchEncoding:
        options = self._kept_with_strategies(dict(options))
        if _is_batch_of_texts(text, options["is_split_into_words"]):
            return self._kept_encode_batch(_batch_rows(text, text_pair), options)
        return self._kept_encode_one(text, text_pair, options)

    def encode(self, text: Any, text_pair: Any = None, *args: Any, **kwargs: Any) -> Any:
        options = self._kept_options(_ENCODE_DEFAULTS, args, kwargs)
        return self._kept_encode(text, text_pair, options)["input_ids"]

    def _kept_encode(self, text: Any, text_pair: Any, options: dict[str, Any]) -> BatchEncoding:
        return self._kept_encode_one(text, text_pair, self._kept_with_strategies({**_CALL_OPTIONS, **options}))

    def encode_plus(self, text: Any, text_pair: Any = None, *args: Any, **kwargs: Any) -> BatchEncoding:
        options = self._kept_with_strategies(self._kept_options(_CALL_OPTIONS, args, kwargs))
        return self._encode_plus(text=text, text_pair=text_pair, **options)

    def batch_encode_plus(self, batch_text_or_text_pairs: Any, *args: Any, **kwargs: Any) -> BatchEncoding:
        options = self._kept_with_strategies(self._kept_options(_CALL_OPTIONS, args, kwargs))
        return self._batch_encode_plus(batch_text_or_text_pairs=batch_text_or_text_pairs, **options)

    def _encode_plus(self, text: Any, text_pair: Any = None, *args: Any, **kwargs: Any) -> BatchEncoding:
        return self._kept_encode_one(text, text_pair, self._kept_options(_STRATEGY_OPTIONS, args, kwargs))

    def _kept_encode_one(self, text: Any, text_pair: Any, options: dict[str, Any]) -> BatchEncoding:
        [(ids, pair_ids)] = self._kept_rows_of_ids([(text, text_pair)], options)
        if self._kept_is_overridden("prepare_for_model"):
            return self._kept_own_shaping(ids, pair_ids, options, prepend_batch_axis=True)
        return self._kept_shape_one(ids, pair_ids, options, adds_axis=True)

    def _batch_encode_plus(self, batch_text_or_text_pairs: Any, *args: Any, **kwargs: Any) -> BatchEncoding:
        return self._kept_encode_batch(batch_text_or_text_pairs, self._kept_options(_STRATEGY_OPTIONS, args, kwargs))

    def _kept_encode_batch(self, texts_or_pairs: Any, options: dict[str, Any]) -> BatchEncoding:
        pairs = [_text_and_pair(row, options["is_split_into_words"]) for row in texts_or_pairs]
        rows = self._kept_rows_of_ids(pairs, options)
        return self._batch_prepare_for_model(rows, **{name: options[name] for name in options.keys() & _BATCH_OPTIONS})

    def _batch_prepare_for_model(self, batch_ids_pairs: Any, **kwargs: Any) -> BatchEncoding:
        return self._kept_shape_batch(batch_ids_pairs, {**_STRATEGY_OPTIONS, **kwargs})

    def _kept_rows_of_ids(self, pairs: list[Any], options: dict[str, Any]) -> list[tuple[list[int], Any]]:
        if options["return_offsets_mapping"]:
            raise NotImplementedError("A tokenizer in Python has no offsets, so return_offsets_mapping cannot be used.")
        own_options = {name: options[name] for name in options.keys() - _STRATEGY_OPTIONS.keys()}
        are_words = options["is_split_into_words"]
        ids_of = partial(self._kept_ids_of, are_words=are_words, own_options=own_options, known_ids={})
        return [(ids_of(text), None if second_text is None else ids_of(second_text)) for text, second_text in pairs]

    def _kept_ids_of(self, text: Any, are_words: bool, own_options: dict[str, Any], known_ids: dict[Any, int]) -> Any:
        if isinstance(text, str) and own_options.get("sanitize_control_tokens"):
            marked_chat = _StockPythonClass._encode_plus(self, text, add_special_tokens=False, **own_options)
            return marked_chat["input_ids"]
        if isinstance(text, str):
            tokens = self.tokenize(text, **own_options)
        elif not isinstance(text, (list, tuple)):
            raise ValueError(f"The text must be a str, or a list of str or of ids. It is a {type(text).__name__}.")
        elif text and isinstance(text[0], int):
            return list(text)
        elif are_words:
            word_options = {**own_options, **self._kept_options_for_words}
            tokens = list(chain.from_iterable(self.tokenize(word, **word_options) for word in text))
        else:
            tokens = list(text)
        if isinstance(tokens, list) and not self._kept_is_overridden("convert_tokens_to_ids"):
            return self._kept_look_up(tokens, known_ids)
        return self.convert_tokens_to_ids(tokens)

    def tokenize(self, text: str, **kwargs: Any) -> list[Any]:
        splits_special_tokens = kwargs.pop("split_special_tokens", self.split_special_tokens)
        text = self._kept_prepared(text, kwargs)
        if splits_special_tokens:
            return list(self._tokenize(text)) if text else []

        added_ids = self._added_tokens_encoder
        parts = self.tokens_trie.split(text)
        for place, part in enumerate(parts):
            if part in added_ids:
                _apply_token_options(parts, place, self._added_tokens_decoder[added_ids[part]])
        whole_parts = self._kept_parts_that_stay_whole()
        tokens = []
        for part in filter(None, parts):
            if part in added_ids or part in whole_parts:
                tokens.append(part)
            else:
                tokens.extend(self._tokenize(part))
        return tokens

    def _kept_prepared(self, text: str, options: dict[str, Any]) -> str:
        text, _ = self.prepare_for_tokenization(text, **options)
        return text

    def _kept_parts_that_stay_whole(self) -> Any:
        """Those besides the added tokens."""
        return ()

    def convert_tokens_to_ids(self, tokens: Any) -> Any:
        if tokens is None or isinstance(tokens, (str, bytes)):
            return self._convert_token_to_id_with_added_voc(tokens)
        return self._kept_look_up(list(tokens), {})

    def _kept_look_up(self, tokens: list[Any], known_ids: dict[Any, int]) -> list[int]:
        """The kept class is asked once for each distinct token of a call. Most of the gain in speed comes from that."""
        convert = self._convert_token_to_id_with_added_voc
        for token in dict.fromkeys(tokens):
            if token not in known_ids:
                known_ids[token] = convert(token)
        return list(map(known_ids.__getitem__, tokens))

    def _convert_token_to_id_with_added_voc(self, token: Any) -> Any:
        if token in self._added_tokens_encoder:
            return self._added_tokens_encoder[token]
        return None if token is None else self._convert_token_to_id(token)
