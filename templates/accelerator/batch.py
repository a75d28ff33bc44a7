"""`__call__` and `encode`, for a text or a list of texts."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import Any

from tokenizers import Encoding
from transformers import BatchEncoding

from templates.accelerator.encoder import _Encoder
from templates.accelerator.guide import _Declined
from templates.accelerator.options import (
    _is_list_of,
    _Options,
    _Padding,
    _read_fields,
    _read_options,
    _read_shape,
    _Truncation,
)
from templates.accelerator.runs import _as_list, _as_matrix, _fill_lists, _Run, _with_padding
from templates.accelerator.tables import _Accelerated
from templates.engines.base import Row, _BaseEngine


class _DirectEncoding(_Accelerated):
    def __call__(self, *args: Any, **kwargs: Any) -> BatchEncoding:
        return self._direct_or_core(self._call_directly, super().__call__, *args, **kwargs)

    def encode(self, text: Any, text_pair: Any = None, *args: Any, **kwargs: Any) -> Any:
        return self._direct_or_core(self._encode_directly, super().encode, text, text_pair, *args, **kwargs)

    def _call_directly(self, text: Any = None, text_pair: Any = None, *args: Any, **kwargs: Any) -> BatchEncoding:
        is_one_text = isinstance(text, str)
        if text_pair is not None or args or not (is_one_text or _is_list_of(str, text)):
            raise _Declined("the direct path takes only a text or a list of texts, with options given by name")
        if is_one_text and not kwargs and self.model_input_names == ["input_ids", "attention_mask"]:
            # A short cut, since reading the options would take longer than encoding a short text.
            encoder = self._encoder(len(text))
            ids = self._ids_of_one(encoder, text, add_special_tokens=True)
            result = BatchEncoding(None, _LazyEncodings(lambda: [encoder.encoding_of(text, True)], 1), n_sequences=1)
            result.data = {"input_ids": ids, "attention_mask": [1] * len(ids)}
            return result
        return self._encode_batch([text] if is_one_text else list(text), _read_options(kwargs), is_one_text)

    def _encode_directly(self, text: Any, text_pair: Any, *args: Any, **kwargs: Any) -> Any:
        if not isinstance(text, str):
            raise _Declined("`encode` was given something other than a text")
        if text_pair is not None or args or not kwargs.keys() <= {"add_special_tokens"}:
            kwargs["return_attention_mask"] = False
            return self._call_directly(text, text_pair, *args, **kwargs)["input_ids"]
        return self._ids_of_one(self._encoder(len(text)), text, kwargs.get("add_special_tokens", True))

    def _encoder(self, characters: int, split_special_tokens: bool | None = None) -> _Encoder:
        if split_special_tokens is None:
            split_special_tokens = self.split_special_tokens
        encoder: _Encoder = self._table("encoding", bool(split_special_tokens), characters, self._new_encoder)
        if not encoder.is_usable:
            raise _Declined("the template is unusual, or an added token has normalized=True")
        return encoder

    def _new_encoder(self, engine: _BaseEngine, split_special_tokens: bool) -> _Encoder:
        for subclass in takewhile(lambda base: base is not _DirectEncoding, type(self).__mro__):
            if "_encode_plus" in vars(subclass) or "_batch_encode_plus" in vars(subclass):
                raise _Declined(f"{subclass.__name__} encodes in a way of its own")
        return _Encoder(self._tokenizer, engine, split_special_tokens)

    def _ids_of_one(self, encoder: _Encoder, text: str, add_special_tokens: bool) -> list[int]:
        ids = _as_list(encoder.encode([text])[0])
        if add_special_tokens:
            ids[:0] = encoder.ids_before
            ids += encoder.ids_after
        if len(ids) > self.model_max_length:
            self._eventual_warn_about_too_long_sequence(ids, None, True)
        return ids

    def _encode_batch(self, texts: list[str], options: _Options, is_one_text: bool) -> BatchEncoding:
        encoder = self._encoder(sum(map(len, texts)), options.split_special_tokens)
        before, after = (encoder.ids_before, encoder.ids_after) if options.add_special_tokens else ([], [])
        truncation, padding = _read_shape(self, options, template_size=len(before + after))
        rows, samples = _truncated(encoder.encode(texts), truncation, options.return_overflowing_tokens)

        lengths = [len(before) + len(row) + len(after) for row in rows]
        width = padding.width_for(lengths) if padding else 0
        missing = [max(width - length, 0) for length in lengths]
        padded_lengths = [max(length, width) for length in lengths]
        if truncation is None and options.max_length is None:
            longest_row: Any = range(max(lengths))
            self._eventual_warn_about_too_long_sequence(longest_row, None, options.verbose)

        fields = _read_fields(options, self.model_input_names)
        is_matrix = options.return_tensors in ("np", "pt") and min(padded_lengths) == max(padded_lengths) > 0
        # New lists start the garbage collector, which scans the full ones. So all are made before any is filled.
        data: dict[str, Any] = {field: None if is_matrix else [[] for _ in rows] for field in fields}
        for field in fields:
            runs = _runs_of(field, before, rows, after, lengths)
            if padding:
                runs = _with_padding(runs, missing, padding.fillers[field], padding.side)
            if is_matrix:
                data[field] = _as_matrix(runs)
            else:
                _fill_lists(data[field], runs)
        if is_one_text and not options.return_tensors and not options.return_overflowing_tokens:
            data = {field: lists[0] for field, lists in data.items()}
        if options.return_length:
            data["length"] = padded_lengths
        if options.return_overflowing_tokens:
            data["overflow_to_sample_mapping"] = samples

        encodings = _LazyEncodings(lambda: _encodings(encoder, texts, options, truncation, padding, width), len(rows))
        return BatchEncoding(data, encodings, options.return_tensors, n_sequences=1)


def _truncated(rows: list[Row], truncation: _Truncation | None, with_windows: bool) -> tuple[list[Row], list[int]]:
    """What is kept of each row, or windows that cover all of it. Also the number of the text that each is from."""
    if truncation is None:
        return rows, list(range(len(rows)))
    room, stride, side = truncation
    if not with_windows:
        kept = slice(room) if side == "right" else slice(-room, None)
        return [row[kept] for row in rows], list(range(len(rows)))
    windows: list[Row] = []
    samples: list[int] = []
    for sample, row in enumerate(rows):
        length = len(row)
        distances = range(0, max(length - stride, 1), room - stride)
        if side == "right":
            windows += [row[distance : distance + room] for distance in distances]
        else:
            windows += [row[max(length - distance - room, 0) : length - distance] for distance in distances]
        samples += [sample] * len(distances)
    return windows, samples


def _runs_of(field: str, before: list[int], rows: list[Row], after: list[int], lengths: list[int]) -> list[_Run]:
    """Describe a field before padding. `before` and `after` are the template's ids."""
    if field == "attention_mask":
        return [_Run(lengths, 1)]
    if field == "token_type_ids":
        return [_Run(lengths, 0)]
    ones = [1] * len(rows)
    text_lengths = list(map(len, rows))
    if field == "special_tokens_mask":
        return [*(_Run(ones, 1) for _ in before), _Run(text_lengths, 0), *(_Run(ones, 1) for _ in after)]
    return [*(_Run(ones, i) for i in before), _Run(text_lengths, rows=rows), *(_Run(ones, i) for i in after)]


def _encodings(
    encoder: _Encoder,
    texts: list[str],
    options: _Options,
    truncation: _Truncation | None,
    padding: _Padding | None,
    width: int,
) -> list[Encoding]:
    encodings = []
    for text in texts:
        encoding = encoder.encoding_of(text, bool(options.add_special_tokens), truncation)
        if padding:
            pad_id, type_id = padding.fillers["input_ids"], padding.fillers["token_type_ids"]
            encoding.pad(width, direction=padding.side, pad_id=pad_id, pad_type_id=type_id, pad_token=padding.token)
        encodings.append(encoding)
        if options.return_overflowing_tokens:
            encodings += encoding.overflowing
    return encodings


class _LazyEncodings(Sequence[Any]):
    """The backend's Encodings, which are behind a result's `word_ids` and the like. They are made on first use."""

    def __init__(self, build: Callable[[], list[Encoding]], count: int) -> None:
        self.build = build
        self.count_of_rows = count
        self.built: list[Encoding] | None = None

    def __len__(self) -> int:
        return self.count_of_rows

    def __getitem__(self, index: Any) -> Any:
        if self.built is None:
            self.built = self.build()
        return self.built[index]

    def __add__(self, other: Sequence[Any]) -> list[Any]:
        return [*self, *other]

    def __radd__(self, other: Sequence[Any]) -> list[Any]:
        return [*other, *self]

    def __reduce__(self) -> tuple[Any, ...]:
        """It is pickled and copied as a plain list."""
        return list, (list(self),)
