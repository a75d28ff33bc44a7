"""What PreTrainedTokenizer did only in transformers 4."""

from __future__ import annotations

import re as stdlib_re
from itertools import groupby
from typing import Any

from transformers import BatchEncoding

from templates.kept.base import _KeptBase
from templates.kept.encoding import _batch_rows, _is_batch_of_texts

# They only hand a call on. Unless the kept class overrides one, a call goes past them.
_METHODS_ON_THE_WAY = ("_call_one", "encode_plus", "_encode_plus", "batch_encode_plus", "_batch_encode_plus")


class _KeptLike4(_KeptBase):
    model_input_names = ["input_ids", "token_type_ids", "attention_mask"]
    max_model_input_sizes: dict[str, int] = {}
    pretrained_init_configuration: dict[str, Any] = {}
    _decode_use_source_tokenizer = False
    _kept_always_passes_clean_up = True
    _kept_options_for_words = {"is_split_into_words": True}

    def __getattr__(self, name: str) -> Any:
        """Up to 4.46, a role was stored under a name like `_pad_token`."""
        if name.startswith("_") and name[1:] in self._special_tokens_map:
            return self._special_tokens_map[name[1:]]
        return super().__getattr__(name)

    def get_chat_template(self, chat_template: str | None = None, tools: Any = None) -> str:
        if chat_template is None and self.chat_template is None:
            chat_template = getattr(self, "default_chat_template", None)
        return super().get_chat_template(chat_template, tools)

    def prepare_seq2seq_batch(
        self,
        src_texts: Any,
        tgt_texts: Any = None,
        max_length: Any = None,
        max_target_length: Any = None,
        **kwargs: Any,
    ) -> BatchEncoding:
        options = {name: kwargs[name] for name in kwargs.keys() - {"src_lang", "tgt_lang"}}
        options.update(max_length=max_length, max_target_length=max_target_length)
        return self(src_texts, text_target=tgt_texts, **{"padding": "longest", "truncation": True, **options})

    def _kept_call(self, text: Any, text_pair: Any, options: dict[str, Any]) -> BatchEncoding:
        if self._kept_is_overridden(*_METHODS_ON_THE_WAY):
            return self._call_one(text=text, text_pair=text_pair, **options)
        return super()._kept_call(text, text_pair, options)

    def _call_one(self, text: Any, text_pair: Any = None, **options: Any) -> BatchEncoding:
        if _is_batch_of_texts(text, options.get("is_split_into_words", False)):
            return self.batch_encode_plus(batch_text_or_text_pairs=_batch_rows(text, text_pair), **options)
        return self.encode_plus(text=text, text_pair=text_pair, **options)

    def _kept_encode(self, text: Any, text_pair: Any, options: dict[str, Any]) -> BatchEncoding:
        if self._kept_is_overridden(*_METHODS_ON_THE_WAY):
            return self.encode_plus(text, text_pair=text_pair, **options)
        return super()._kept_encode(text, text_pair, options)

    def _kept_prepared(self, text: str, options: dict[str, Any]) -> str:
        text = super()._kept_prepared(text, options)
        if not getattr(self, "do_lower_case", False):
            return text
        added_tokens = [token.content for token in self._added_tokens_decoder.values() if not token.special]
        return _lower_case_except([*self.all_special_tokens, *added_tokens], text)

    def _kept_cut_with_overflow(self, ids: list[int], count: int, stride: int) -> tuple[list[int], list[int]]:
        """A text stays whole rather than become empty."""
        return (ids, []) if count >= len(ids) else super()._kept_cut_with_overflow(ids, count, stride)

    def _kept_text_of(self, tokens: list[Any], skips_special_tokens: bool, adds_spaces: bool) -> str:
        if skips_special_tokens:
            special_tokens = set(self.all_special_tokens)
            tokens = [token for token in tokens if token not in special_tokens]
        added_tokens = self._added_tokens_encoder.keys() & tokens
        apart = added_tokens.difference(self.all_special_tokens) if added_tokens else added_tokens
        for token in added_tokens.intersection(self.additional_special_tokens):
            if self._added_tokens_encoder[token] >= self.vocab_size:
                apart.add(token)
        texts = self._kept_texts_around(apart, tokens)
        return (" " if adds_spaces else "").join([*filter(None, texts[:-1]), *texts[-1:]])

    def _kept_texts_around(self, apart: Any, tokens: list[Any]) -> list[str]:
        """The tokens in `apart` stand for themselves, and the class joins what lies between them."""
        if not apart:
            return [self.convert_tokens_to_string(list(tokens))] if tokens else []
        texts: list[str] = []
        for is_apart, group in groupby(tokens, apart.__contains__):
            run = list(group)
            texts += run if is_apart else [self.convert_tokens_to_string(run)]
        return texts


def _lower_case_except(tokens: list[str], text: str) -> str:
    """transformers lowers one character at a time, so a sigma at the end of a word is like any other."""
    any_token = "|".join(map(stdlib_re.escape, tokens))
    parts = stdlib_re.split(f"({any_token})", text) if tokens else [text]
    parts[::2] = [part.replace("\u03a3", "\u03c3").lower() for part in parts[::2]]
    return "".join(parts)
