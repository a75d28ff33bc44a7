"""KmerTokenizer, for transformers 4.46 or later.

Text is cut into 3-mers from the left. Where none starts, one letter is a token and the frame restarts.

tokenizer.json defines the ids. This file gives the same ids faster, and behaves alike on every version of
transformers. It uses no network and starts no program. It reads and writes only the tokenizer's own files.

It differs from the stock class in small ways. It takes ("A", "") for a pair, and decodes ids such as -100 as nothing.
It matches a new token before normalization, and turns one down that would get the id of another text.

hubtok generated it from hubtok.toml. To change it, edit that file and run `hubtok render`.

The file has four parts:

    settings         Plain values, which describe this tokenizer.
    engine           How text becomes ids. It is the same for every tokenizer of the family "kmer".
    runtime          The class that joins the engine to transformers. It is the same for every tokenizer.
    this tokenizer   The class to load. It adds no code.

To decide whether to trust it, read the settings.
`hubtok audit` checks, without running anything, that the engine and the runtime are hubtok's own, word for word.

To learn how it works, read the class `_Engine`, and then the guide at the start of the runtime.
"""

from __future__ import annotations

import json
import os
import re
import warnings
from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import deepcopy
from hashlib import sha256
from itertools import accumulate, groupby, repeat
from logging import getLogger
from pathlib import Path
from threading import RLock
from typing import Any, NamedTuple, Union

import numpy as np
import tokenizers
from tokenizers import AddedToken, Tokenizer
from transformers import BatchEncoding, PreTrainedTokenizerFast

__all__ = ["KmerTokenizer"]

# fmt: off

# The constructor's default arguments. tokenizer_config.json has the same.
DEFAULTS: dict[str, Any] = {
    "unk_token": "<unk>",
    "pad_token": "<pad>",
    "padding_side": "right",
    "truncation_side": "right",
    "split_special_tokens": False,
    "clean_up_tokenization_spaces": False,
    "model_input_names": ["input_ids", "attention_mask"],
}

# The model's own roles: {"image_token": "<image>"} gives the attributes `image_token` and `image_token_id`.
NAMED_TOKENS: dict[str, str] = {}

# The ids that the engine gives, as (first, last). Other ids are for added tokens, which include the special ones,
# or are reserved, or are placeholders for ids that no token has.
ORDINARY_IDS: list[tuple[int, int]] = [(2, 70)]

# The reserved ids, as (first, last). They are decoded, but no text encodes to them.
RESERVED_IDS: list[tuple[int, int]] = []

# The keyword arguments of `_Engine`.
ENGINE_SETTINGS: dict[str, Any] = {
    # The letters in a k-mer.
    "k": 3,
    # The letters from the start of one window to the start of the next.
    "stride": 3,
    # Letters that make no k-mer are "singles" or "unknown", or they "drop".
    "leftover": "singles",
    # The id of what is not in the vocabulary.
    "unknown_id": 1,
    # Whether a run of unknowns is one token.
    "fuse_unknown": False,
    # A character that has no token and divides the text, if there is one.
    "gap": "",
    # What characters become before a text is cut into tokens.
    "changes": {
        "a": "A", "c": "C", "g": "G", "n": "N", "t": "T", "\xdf": "SS", "\u0149": "\u02bcN", "\u01f0": "J\u030c",
        "\u0390": "\u0399\u0308\u0301", "\u03b0": "\u03a5\u0308\u0301", "\u0587": "\u0535\u0552", "\u1e96": "H\u0331",
        "\u1e97": "T\u0308", "\u1e98": "W\u030a", "\u1e99": "Y\u030a", "\u1e9a": "A\u02be", "\u1f50": "\u03a5\u0313",
        "\u1f52": "\u03a5\u0313\u0300", "\u1f54": "\u03a5\u0313\u0301", "\u1f56": "\u03a5\u0313\u0342",
        "\u1f80": "\u1f08\u0399", "\u1f81": "\u1f09\u0399", "\u1f82": "\u1f0a\u0399", "\u1f83": "\u1f0b\u0399",
        "\u1f84": "\u1f0c\u0399", "\u1f85": "\u1f0d\u0399", "\u1f86": "\u1f0e\u0399", "\u1f87": "\u1f0f\u0399",
        "\u1f88": "\u1f08\u0399", "\u1f89": "\u1f09\u0399", "\u1f8a": "\u1f0a\u0399", "\u1f8b": "\u1f0b\u0399",
        "\u1f8c": "\u1f0c\u0399", "\u1f8d": "\u1f0d\u0399", "\u1f8e": "\u1f0e\u0399", "\u1f8f": "\u1f0f\u0399",
        "\u1f90": "\u1f28\u0399", "\u1f91": "\u1f29\u0399", "\u1f92": "\u1f2a\u0399", "\u1f93": "\u1f2b\u0399",
        "\u1f94": "\u1f2c\u0399", "\u1f95": "\u1f2d\u0399", "\u1f96": "\u1f2e\u0399", "\u1f97": "\u1f2f\u0399",
        "\u1f98": "\u1f28\u0399", "\u1f99": "\u1f29\u0399", "\u1f9a": "\u1f2a\u0399", "\u1f9b": "\u1f2b\u0399",
        "\u1f9c": "\u1f2c\u0399", "\u1f9d": "\u1f2d\u0399", "\u1f9e": "\u1f2e\u0399", "\u1f9f": "\u1f2f\u0399",
        "\u1fa0": "\u1f68\u0399", "\u1fa1": "\u1f69\u0399", "\u1fa2": "\u1f6a\u0399", "\u1fa3": "\u1f6b\u0399",
        "\u1fa4": "\u1f6c\u0399", "\u1fa5": "\u1f6d\u0399", "\u1fa6": "\u1f6e\u0399", "\u1fa7": "\u1f6f\u0399",
        "\u1fa8": "\u1f68\u0399", "\u1fa9": "\u1f69\u0399", "\u1faa": "\u1f6a\u0399", "\u1fab": "\u1f6b\u0399",
        "\u1fac": "\u1f6c\u0399", "\u1fad": "\u1f6d\u0399", "\u1fae": "\u1f6e\u0399", "\u1faf": "\u1f6f\u0399",
        "\u1fb2": "\u1fba\u0399", "\u1fb3": "\u0391\u0399", "\u1fb4": "\u0386\u0399", "\u1fb6": "\u0391\u0342",
        "\u1fb7": "\u0391\u0342\u0399", "\u1fbc": "\u0391\u0399", "\u1fc2": "\u1fca\u0399", "\u1fc3": "\u0397\u0399",
        "\u1fc4": "\u0389\u0399", "\u1fc6": "\u0397\u0342", "\u1fc7": "\u0397\u0342\u0399", "\u1fcc": "\u0397\u0399",
        "\u1fd2": "\u0399\u0308\u0300", "\u1fd3": "\u0399\u0308\u0301", "\u1fd6": "\u0399\u0342",
        "\u1fd7": "\u0399\u0308\u0342", "\u1fe2": "\u03a5\u0308\u0300", "\u1fe3": "\u03a5\u0308\u0301",
        "\u1fe4": "\u03a1\u0313", "\u1fe6": "\u03a5\u0342", "\u1fe7": "\u03a5\u0308\u0342", "\u1ff2": "\u1ffa\u0399",
        "\u1ff3": "\u03a9\u0399", "\u1ff4": "\u038f\u0399", "\u1ff6": "\u03a9\u0342", "\u1ff7": "\u03a9\u0342\u0399",
        "\u1ffc": "\u03a9\u0399", "\ufb00": "FF", "\ufb01": "FI", "\ufb02": "FL", "\ufb03": "FFI", "\ufb04": "FFL",
        "\ufb05": "ST", "\ufb06": "ST", "\ufb13": "\u0544\u0546", "\ufb14": "\u0544\u0535", "\ufb15": "\u0544\u053b",
        "\ufb16": "\u054e\u0546", "\ufb17": "\u0544\u053d",
    },
    # Whether text outside ASCII is left to the backend.
    "ascii_only": False,
}

# What becomes of a lone surrogate in a text: an "error", a "?" ("replace"), nothing ("ignore"), U+FFFD ("fffd"), or
# UNKNOWN_CHARACTER ("unknown"), which encodes as the unknown token.
SURROGATES: str = "error"
UNKNOWN_CHARACTER: str = ""

# The default of `skip_special_tokens` in `decode`.
SKIP_SPECIAL_TOKENS: bool = False

# Decoding first clips each id of the vocabulary to this range, (lowest, highest), if there is one.
CLAMP: tuple[int, int] | None = None

# What decoding puts between two tokens.
SEPARATOR: str = ""

# What decoding makes of invalid UTF-8: U+FFFD ("replace") or nothing ("ignore").
INVALID_UTF8: str = "replace"

# What is replaced in decoded text, in this order.
DECODED_REPLACEMENTS: dict[str, str] = {}

# The name under which saving also writes the vocabulary, as {token: id}, if it does.
EXPORT: str | None = None

# Whether a saved copy may be loaded without this file, by the stock class.
CODE_IS_OPTIONAL: bool = True

# Hashes of the parts of tokenizer.json that the engine mirrors. If one has been edited, the engine is not used.
DIGESTS: dict[str, str] = {
    "normalizer": "f63251e203422991",
    "pre_tokenizer": "776b36cad5bd6bb4",
    "model": "e7499737279ceef4",
    "decoder": "ebe08c39504de215",
}

# Whether the model's hash covers the ordinary tokens alone, so that other tokens may be renamed.
ONLY_ORDINARY_SPELLINGS_MATTER: bool = False

# fmt: on


# --- engine: kmer ---


# == base ==============================================================================================================
# What every engine provides. An engine knows ordinary tokens only: no added tokens, template or padding.

# The ids of one text, in whichever form was fastest to make. As bytes, each byte is one id.
Row = Union[bytes, list[int], np.ndarray]


def _bare_copy(backend: Tokenizer) -> Tokenizer:
    """A backend that cuts text as this one does, and has no added tokens or template. It shares the vocabulary."""
    copy = Tokenizer(backend.model)
    if backend.normalizer is not None:
        copy.normalizer = backend.normalizer
    if backend.pre_tokenizer is not None:
        copy.pre_tokenizer = backend.pre_tokenizer
    return copy


class _BaseEngine:
    """The plainest engine, which leaves all encoding to the backend. A family overrides what it can do faster.

    An engine is made whenever a tokenizer is loaded, so it builds large tables only when it first needs them.
    """

    # The kind of model that the family's tokenizer.json has.
    model_type = ""

    # How many tokens at the end of a text can change when more text follows. None means any number, and then all
    # of a long text is encoded before it is truncated.
    unsettled_tokens: int | None = None

    # Whether `spans` is worth asking.
    knows_spans = False

    # Whether the backend turns invalid UTF-8 into the same U+FFFDs as `to_text` does.
    backend_replaces_alike = False

    def __init__(self, backend: Tokenizer, ordinary_ids: list[range]) -> None:
        self.backend = _bare_copy(backend)
        self.ordinary_ids = ordinary_ids

    def encode(self, texts: list[bytes]) -> list[Row]:
        """The ids of each text. The texts are valid UTF-8, and hold no added token."""
        return [self.encode_by_backend(text) for text in texts]

    def encode_continuations(self, texts: list[bytes]) -> list[Row]:
        """The same, for stretches of text that follow an added token. Few families treat those differently."""
        return self.encode(texts)

    def encode_by_backend(self, text: bytes) -> list[int]:
        return self.backend.encode(text.decode()).ids

    def spans(self, text: bytes) -> np.ndarray | None:
        """The first character of each token and the one past its last, as two columns. None if it cannot tell."""
        return None

    def spellings(self) -> dict[int, str]:
        """How tokenizer.json spells each ordinary token."""
        return {token_id: str(self.backend.id_to_token(token_id)) for ids in self.ordinary_ids for token_id in ids}

    def token_bytes(self) -> dict[int, bytes]:
        """The UTF-8 bytes that each ordinary token stands for. Decoding joins them."""
        return {token_id: spelling.encode() for token_id, spelling in self.spellings().items()}

    def to_text(self, joined_pieces: bytes | bytearray, errors: str) -> str:
        """The last step of decoding."""
        return joined_pieces.decode("utf-8", errors)

    @staticmethod
    def as_continuation(text: str, spellings: list[str]) -> str:
        """`text` is what these tokens decode to alone. This is what they decode to after other text."""
        return text

    def fault(self) -> str | None:
        """Why the backend cannot be this tokenizer's, even after an edit. None if it can."""
        if type(self.backend.model).__name__ != self.model_type:
            return f"its model is not {self.model_type}"
        return None


# == changing ==========================================================================================================
# For engines that change characters, such as to upper case, before they cut a text.


class _ChangingEngine(_BaseEngine):
    """`changes` is what characters become. With `ascii_only` it is complete for ASCII only."""

    def __init__(
        self, backend: Tokenizer, ordinary_ids: list[range], *, changes: dict[str, str], ascii_only: bool
    ) -> None:
        super().__init__(backend, ordinary_ids)
        self.changes = str.maketrans(changes)
        self.ascii_only = ascii_only
        if ascii_only:
            self.unsettled_tokens = None  # Unicode normalization can look any distance ahead.

    def encode(self, texts: list[bytes]) -> list[Row]:
        if not self.ascii_only:
            return self.cut(texts)
        ascii_rows = iter(self.cut([text for text in texts if text.isascii()]))
        rows: list[Row] = []
        for text in texts:
            if text.isascii():
                rows.append(next(ascii_rows))
            else:
                rows.append(self.encode_by_backend(text))
        return rows

    def cut(self, texts: list[bytes]) -> list[Row]:
        """The ids of texts that `changes` is complete for. The changes are not yet made."""
        raise NotImplementedError

    def changed(self, texts: list[bytes]) -> list[bytes]:
        if not self.changes:
            return texts
        return [text.decode().translate(self.changes).encode() for text in texts]


# == letters ===========================================================================================================
# For engines that cut a text of characters into pieces, and look each piece up whole.


def _code_points(text: str) -> np.ndarray:
    if text.isascii():
        return np.frombuffer(text.encode(), np.uint8)
    return np.frombuffer(text.encode("utf-32-le"), "<i4")


def _table_by_code_point(values: dict[int, int], *, default: int, dtype: type = np.int32) -> np.ndarray:
    """A table to read with `take(code_points, mode="clip")`. Its last entry stands for all higher code points."""
    table: np.ndarray = np.full(max(values, default=0) + 2, default, dtype)
    table[list(values)] = list(values.values())
    return table


class _LetterEngine(_ChangingEngine):
    """A piece that is no token has `unknown_id`. With `fuse_unknown`, a run of such pieces has one.

    `gap`, if there is one, is the character that dropped whitespace has become. No piece and no run crosses it.
    """

    model_type = "WordPiece"

    def __init__(
        self,
        backend: Tokenizer,
        ordinary_ids: list[range],
        *,
        unknown_id: int,
        fuse_unknown: bool,
        gap: str,
        **changes: Any,
    ) -> None:
        super().__init__(backend, ordinary_ids, **changes)
        self.unknown_id = unknown_id
        self.fuse_unknown = fuse_unknown
        self.gap = gap

    def cut(self, texts: list[bytes]) -> list[Row]:
        texts = self.changed(texts)
        if not self.fuse_unknown:
            return self.look_up(texts)
        if not self.gap:
            return [self._fused(row) for row in self.look_up(texts)]
        parts_of_texts = [text.split(self.gap.encode()) for text in texts]
        rows = map(self._fused, self.look_up([part for parts in parts_of_texts for part in parts]))
        return [np.concatenate([next(rows) for _ in parts]) for parts in parts_of_texts]

    def look_up(self, texts: list[bytes]) -> list[Row]:
        """The id of each piece of each text. The changes are made, and no unknowns are fused."""
        raise NotImplementedError

    def _fused(self, row: Row) -> np.ndarray:
        ids = np.asarray(row, np.int32)
        is_unknown = ids == self.unknown_id
        is_kept = np.ones(len(ids), bool)
        is_kept[1:] = ~(is_unknown[1:] & is_unknown[:-1])
        return ids[is_kept]

    def fault(self) -> str | None:
        fault = super().fault()
        if fault is None and self.unknown_id >= 0 and self.backend.token_to_id(self.backend.model.unk_token) is None:
            return "its model lacks the unknown token"
        return fault


# == kmer ==============================================================================================================
# Windows of k letters.

_FEWEST_CHARACTERS_FOR_NUMPY = 200
_TEXTS_AT_ONCE = 64  # The arrays of this many texts stay in the processor's cache.
_MOST_NUMBERS = 2**24  # The size of the largest table of k-mers.


class _KmerTable:
    """Looks k-mers up with numpy. A k-mer is a number, with the letters as its digits, and a table has its id."""

    def __init__(self, ids: dict[str, int], k: int, letters: list[str], unknown_id: int) -> None:
        self.k = k
        self.unknown_id = unknown_id
        self.base = len(letters)
        self.foreign_letter = next(chr(code) for code in range(len(letters) + 1) if chr(code) not in letters)
        self.foreign_digit = len(letters)
        digits = {ord(letter): digit for digit, letter in enumerate(letters)}
        digit_type = np.min_scalar_type(self.foreign_digit).type
        self.digit_of = _table_by_code_point(digits, default=self.foreign_digit, dtype=digit_type)
        single_ids = {ord(word): token_id for word, token_id in ids.items() if len(word) == 1}
        self.single_id_of = _table_by_code_point(single_ids, default=unknown_id)

        kmers = [word for word in ids if len(word) == k]
        self.id_of_number: np.ndarray = np.full(self.base**k, unknown_id, np.int32)
        if max(unknown_id, *ids.values()) < 2**15:
            self.id_of_number = self.id_of_number.astype(np.int16)  # Lists are made faster from these.
        self.id_of_number[self._numbers(self._digits("".join(kmers)), k)] = [ids[kmer] for kmer in kmers]

    def _digits(self, sequence: str) -> np.ndarray:
        return self.digit_of.take(_code_points(sequence), mode="clip")

    def _numbers(self, digits: np.ndarray, stride: int) -> np.ndarray:
        """The number of each whole window. That of one with a foreign digit means nothing."""
        count = max((len(digits) - self.k) // stride + 1, 0)
        numbers = np.zeros(count, np.int32)
        for place in range(self.k):
            numbers *= self.base
            numbers += digits[place::stride][:count]
        return numbers

    def cut_in_fixed_frame(self, sequences: list[str], stride: int, tail_is_unknown: bool) -> list[Row]:
        """Each sequence is filled up to whole strides with a foreign letter, which makes a short tail unknown."""
        filled = [sequence + self.foreign_letter * (-len(sequence) % stride) for sequence in sequences]
        digits = self._digits("".join(filled))
        ids = self.id_of_number.take(self._numbers(digits, stride), mode="clip")
        is_foreign = digits == self.foreign_digit
        if stride == self.k:
            ids[np.flatnonzero(is_foreign) // stride] = self.unknown_id
        elif is_foreign.any():
            for place in range(self.k):
                ids[is_foreign[place::stride][: len(ids)]] = self.unknown_id

        starts = accumulate((len(sequence) // stride for sequence in filled), initial=0)
        shortest_window = 1 if tail_is_unknown else self.k
        counts = [len(range(0, len(sequence) - shortest_window + 1, stride)) for sequence in sequences]
        return [ids[start : start + count] for start, count in zip(starts, counts)]

    def cut_with_restarts(self, sequences: list[str]) -> list[Row]:
        """Each run of letters is whole k-mers, then single letters: its rest, and the foreign letter that ends it."""
        code_points = _code_points(self.foreign_letter.join([*sequences, ""]))
        digits = self.digit_of.take(code_points, mode="clip")
        run_ends = np.flatnonzero(digits == self.foreign_digit)
        run_lengths = np.diff(run_ends, prepend=-1) - 1
        kmer_counts = run_lengths // self.k
        single_counts = run_lengths % self.k + 1

        letter_is_in_kmer = _alternating(kmer_counts * self.k, single_counts)
        token_is_kmer = _alternating(kmer_counts, single_counts)
        ids = np.empty(len(token_is_kmer), self.id_of_number.dtype)
        ids[token_is_kmer] = self.id_of_number.take(self._numbers(digits[letter_is_in_kmer], self.k), mode="clip")
        ids[~token_is_kmer] = self.single_id_of.take(code_points[~letter_is_in_kmer], mode="clip")

        # The last token of each row is the foreign letter that was put after its sequence, and is left out.
        joints = np.cumsum([len(sequence) + 1 for sequence in sequences]) - 1
        tokens_up_to_run = (kmer_counts + single_counts).cumsum()
        bounds = [0, *tokens_up_to_run[run_ends.searchsorted(joints)].tolist()]
        return [ids[start : stop - 1] for start, stop in zip(bounds, bounds[1:])]


def _alternating(true_counts: np.ndarray, false_counts: np.ndarray) -> np.ndarray:
    """A mask of runs: [2, 1] and [1, 1] give [True, True, False, True, False]."""
    values = np.tile([True, False], len(true_counts))
    return values.repeat(np.column_stack([true_counts, false_counts]).ravel())


class _Engine(_LetterEngine):
    """A window of `k` letters starts every `stride` letters. `leftover` says what becomes of one that is no k-mer:

    "unknown"   It is unknown, and so is a tail that is too short.
    "drop"      It is unknown, and a tail that is too short gives no token.
    "singles"   Its first letter is a token, and the next window starts right after that letter.
    """

    def __init__(
        self, backend: Tokenizer, ordinary_ids: list[range], *, k: int, stride: int, leftover: str, **settings: Any
    ) -> None:
        self.unsettled_tokens = k + 1
        super().__init__(backend, ordinary_ids, **settings)
        self.k = k
        self.stride = stride
        self.leftover = leftover
        self.ids = {word: token_id for token_id, word in self.spellings().items()}
        self.table: _KmerTable | None = None

        kmers = [word for word in self.ids if len(word) == k]
        self.letters = sorted(set("".join(kmers)))
        possible_kmers = len(self.letters) ** k
        restarts_at_holes = leftover == "singles" and len(kmers) < possible_kmers
        self.suits_table = possible_kmers <= _MOST_NUMBERS and not restarts_at_holes

    def look_up(self, texts: list[bytes]) -> list[Row]:
        sequences = [text.decode() for text in texts]
        if not self.suits_table or sum(map(len, sequences)) < _FEWEST_CHARACTERS_FOR_NUMPY * self.stride:
            return [self._cut_plainly(sequence) for sequence in sequences]
        if self.table is None:
            self.table = _KmerTable(self.ids, self.k, self.letters, self.unknown_id)
        rows: list[Row] = []
        for start in range(0, len(sequences), _TEXTS_AT_ONCE):
            group = sequences[start : start + _TEXTS_AT_ONCE]
            if self.leftover == "singles":
                rows += self.table.cut_with_restarts(group)
            else:
                rows += self.table.cut_in_fixed_frame(group, self.stride, self.leftover == "unknown")
        return rows

    def _cut_plainly(self, sequence: str) -> list[int]:
        """The rule itself. `_KmerTable` gives the same ids faster."""
        k = self.k
        if self.leftover == "singles":
            return self._cut_with_restarts(sequence)
        if self.leftover == "drop":
            words = [sequence[start : start + k] for start in range(0, len(sequence) - k + 1, self.stride)]
        else:
            words = [sequence[start : start + k] for start in range(0, len(sequence), k)]
        return [self.ids.get(word, self.unknown_id) for word in words]

    def _cut_with_restarts(self, sequence: str) -> list[int]:
        k, id_of, length = self.k, self.ids.get, len(sequence)
        ids = []
        start = 0
        while start <= length - k:
            kmer_id = id_of(sequence[start : start + k])
            if kmer_id is None:
                ids.append(id_of(sequence[start], self.unknown_id))
                start += 1
            else:
                ids.append(kmer_id)
                start += k
        ids += map(id_of, sequence[start:], repeat(self.unknown_id))
        return ids


# --- runtime ---
#
# The class that joins the engine to transformers. This part is the same in every module of one release of hubtok.
#
# The class is a `PreTrainedTokenizerFast`. Its "backend" is the `tokenizers.Tokenizer` that is loaded from
# tokenizer.json, and the backend alone says what the ids are. The "direct path" gives the same result sooner.
#
# A call such as `tokenizer(texts, padding=True)` goes through these sections, in this order:
#
#     encoding    `__call__` tries the direct path. If that raises anything, the stock method takes the call.
#     routing     `_current_encoder` makes sure that the direct path's tables still mirror the backend.
#     request     The arguments become a `_Request`.
#     encoder     Each text becomes a row of ids: added tokens are found, and the engine encodes the rest.
#     truncation  The rows are cut to `max_length`.
#     batch       Each field, such as `input_ids`, is described as runs: padding, BOS, the text, EOS.
#     runs        The runs become lists or a matrix.
#
# The direct path declines a call by raising _Declined. Any other failure gives one warning, and it is not tried again.
# Some of its short cuts serve only certain engines, and say which.
#
# The tables take time to build. So with over 2,000 tokens, the backend serves the first calls, until they have brought
# about a character for each token. A call counts as 100 characters more.
#
# When a token is added, the section "adding" puts it into the backend and marks the tables as in doubt. The backend
# serves the next calls in the same way, and for 20,000 characters more. Then, or at the next decoding, the section
# "tables" reads the added tokens from the backend again.


# == declining =========================================================================================================
# How the direct path says no.


class _Declined(Exception):
    """The direct path does not take this call, so the stock class does. The message completes "since ..."."""


# == routing ===========================================================================================================
# The two routes that a call can take: the direct path, and the backend.

# Building tables takes time, so the backend serves short calls until they have cost about as much as that.
# Costs are counted in characters that the backend could have encoded in the time.
_COST_OF_A_CALL = 100
_COST_OF_NEW_ADDED_TOKENS = 20_000
_LARGE_VOCABULARY = 2_000  # Over this size, each token costs one. Up to it, the tables are built at once.


class _Routing(PreTrainedTokenizerFast):
    """Keeps the direct path's tables in step with the backend, and lends the backend to one thread at a time.

    Its state is in `cache`, which is never pickled, and which `datasets` leaves out of its fingerprints:

        "tables"   The direct path's tables.
        "doubt"    Is there if the backend may have changed since they were built. Its value is an extra cost.
        "waited"   The cost of the calls that the backend has served while the tables were missing or in doubt.
        "broken"   The jobs for which the direct path has failed, and is no longer tried.
        "user"     The process in which a thread is using the backend. Each process has a "lock" too.

    During `__init__` it also has "roles being loaded": the role of each token that was given as plain text.
    """

    cache: dict[str, Any]
    _tokenizer: Any  # The backend. transformers gives it this name.

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "cache": {}}

    @property
    def backend_tokenizer(self) -> Tokenizer:
        self.cache.setdefault("doubt", 0)  # Whoever asks for the backend may edit any part of it.
        return self._tokenizer

    def _note_added_tokens(self) -> None:
        if "tables" in self.cache:
            self.cache["doubt"] = _COST_OF_NEW_ADDED_TOKENS
            self.cache["waited"] = 0

    def _current_encoder(self, characters: int, split_special_tokens: bool) -> _Encoder:
        """The encoder for a call on that many characters. Raises _Declined if the backend should take the call."""
        cache = self.cache
        if "broken" in cache:
            self._decline_if_broken("encoding")
        tables = cache.get("tables")
        if tables is None or "doubt" in cache or not tables.fit_for_encoding(self._tokenizer):
            if not self._tables_pay(characters):
                raise _Declined("too little text has come yet to pay for building or checking the tables")
            tables = self._renew_tables()
        return tables.encoders.get(split_special_tokens) or tables.add_encoder(split_special_tokens)

    def _current_decoder(self, skip_special_tokens: bool) -> _Decoder:
        self._decline_if_broken("decoding")
        tables = self.cache.get("tables")
        if tables is None or "doubt" in self.cache or not tables.fit_for_decoding(self._tokenizer):
            tables = self._renew_tables()
        return tables.decoders.get(skip_special_tokens) or tables.add_decoder(skip_special_tokens)

    def _decline_if_broken(self, job: str) -> None:
        if job in self.cache.get("broken", ()):
            raise _Declined("the direct path has failed before")

    def _tables_pay(self, characters: int) -> bool:
        """Count one more call. Whether the calls so far have cost the backend as much as the tables would."""
        cost = self.cache.get("doubt", 0)
        vocabulary_size = self._tokenizer.get_vocab_size(with_added_tokens=False)
        if vocabulary_size > _LARGE_VOCABULARY:
            cost += vocabulary_size
        self.cache["waited"] = waited = self.cache.get("waited", 0) + _COST_OF_A_CALL + characters
        return waited >= cost

    def _renew_tables(self) -> _Tables:
        with self._backend_to_itself():
            tables = _Tables(self._tokenizer, previous=self.cache.get("tables"))
            self.cache["tables"] = tables
            self.cache.pop("doubt", None)
            self.cache.pop("waited", None)
        return tables

    def _report(self, job: str, reason: Exception) -> None:
        """Say why the direct path gave no result, where the stock class has given one.

        Any reason but _Declined is a failure, most likely because a later library lacks something that it needs.
        """
        if isinstance(reason, _Declined):
            getLogger("hubtok").debug("%s: %s by the stock class, since %s.", type(self).__name__, job, reason)
            return
        broken_jobs = self.cache.setdefault("broken", set())
        is_first_failure = not broken_jobs
        broken_jobs.add(job)
        if is_first_failure:
            warnings.warn(
                f"The direct path of {type(self).__name__} failed ({reason!r}). It goes on as a stock tokenizer, "
                "with the same ids, but slower.",
                RuntimeWarning,
                stacklevel=3,
            )

    def _call_stock_method(self, stock_method: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        """Run one of the stock class's methods that encode. They leave a call's settings in the backend."""
        if kwargs.get("split_special_tokens") is None:
            kwargs["split_special_tokens"] = self.split_special_tokens
        with self._backend_to_itself():
            try:
                return stock_method(*_fit_for_backend(args), **_fit_for_backend(kwargs))
            finally:
                self._reset_backend()

    def _reset_backend(self) -> None:
        if self._tokenizer.truncation is not None:
            self._tokenizer.no_truncation()
        if self._tokenizer.padding is not None:
            self._tokenizer.no_padding()

    @contextmanager
    def _backend_to_itself(self) -> Iterator[None]:
        """Keep other threads off the backend. A forked process has its own lock: the parent's may be held for good."""
        process = os.getpid()
        with self.cache.setdefault(f"lock {process}", RLock()):
            earlier_user = self.cache.get("user")
            if earlier_user not in (None, process):
                # This process was forked while a thread was using the backend, and that thread will never finish.
                self._tokenizer = deepcopy(self._tokenizer)
                self._reset_backend()
                earlier_user = None
            self.cache["user"] = process
            try:
                yield
            finally:
                self.cache["user"] = earlier_user


# == tables ============================================================================================================
# The direct path's tables, and how it notices that the backend is no longer the one that they mirror.


def _make_engine(backend: Tokenizer) -> _BaseEngine:
    ordinary_ids = [range(first, last + 1) for first, last in ORDINARY_IDS]
    return _Engine(backend, ordinary_ids, **ENGINE_SETTINGS)


def _is_ordinary(token_id: int | None) -> bool:
    return token_id is not None and any(first <= token_id <= last for first, last in ORDINARY_IDS)


class _Tables:
    """The engine, encoders and decoders for one state of the backend. When that changes, they are replaced.

    The engine mirrors the parts of tokenizer.json that DIGESTS names, so it is used only while those are unedited.
    The added tokens and the template are read from the backend, and may be anything.
    """

    def __init__(self, backend: Tokenizer, previous: _Tables | None) -> None:
        """Look at all of the backend, and take over from `previous` whatever still fits it."""
        self.backend = backend
        parts = {name: _state_of(getattr(backend, name)) for name in DIGESTS}
        added_tokens = backend.get_added_tokens_decoder()
        self.hash_of_parts: int = hash(tuple(parts.values()))
        self.other_states: tuple[Any, ...] = (_state_of(backend.post_processor), repr(sorted(added_tokens.items())))
        self.encoders: dict[bool, _Encoder] = {}  # By split_special_tokens.
        self.decoders: dict[bool, _Decoder] = {}  # By skip_special_tokens.

        if previous is not None and previous.hash_of_parts == self.hash_of_parts:
            self.engine: _BaseEngine | None = previous.engine
            self.edited_parts: set[str] = previous.edited_parts
            if previous.other_states == self.other_states:
                self.encoders, self.decoders = previous.encoders, previous.decoders
        else:
            self.engine = None
            self.edited_parts = {name for name, state in parts.items() if _digest(name, state) != DIGESTS[name]}

        self.normalizes_added_tokens = any(token.normalized for token in added_tokens.values())
        self.normalizer_is_long = len(parts["normalizer"]) > 50_000
        self.next_id = max([backend.get_vocab_size(False) - 1, *added_tokens]) + 1
        self.encoding_fingerprint = self._fingerprint_for_encoding()
        self.decoding_fingerprint = self._fingerprint_for_decoding()

    def fit_for_encoding(self, backend: Tokenizer) -> bool:
        return backend is self.backend and self._fingerprint_for_encoding() == self.encoding_fingerprint

    def fit_for_decoding(self, backend: Tokenizer) -> bool:
        return backend is self.backend and self._fingerprint_for_decoding() == self.decoding_fingerprint

    # A fingerprint is what can be seen of the backend in microseconds, and so on every call. It sees a new token as
    # the spelling of `next_id`. `str` prints only the first five steps of a part, so a normalizer, to which people
    # append steps, is read in full unless that is too slow. It misses edits inside the model, and an added token that
    # takes an ordinary token's id. Those are noticed because `add_tokens` or `backend_tokenizer` was used.
    def _fingerprint_for_encoding(self) -> tuple[Any, ...]:
        backend = self.backend
        return (
            backend.get_vocab_size(False),
            backend.id_to_token(self.next_id),
            _state_of(backend.normalizer, briefly=self.normalizer_is_long),
            _state_of(backend.pre_tokenizer, briefly=True),
            _state_of(backend.post_processor),
        )

    def _fingerprint_for_decoding(self) -> tuple[Any, ...]:
        backend = self.backend
        return (
            backend.get_vocab_size(False),
            backend.id_to_token(self.next_id),
            _state_of(backend.decoder, briefly=True),
        )

    def add_encoder(self, split_special_tokens: bool) -> _Encoder:
        engine = self._engine_unless_edited("normalizer", "pre_tokenizer", "model")
        if self.normalizes_added_tokens:
            raise _Declined("an added token has normalized=True")
        _decline_unusual_template(self.backend)
        encoder = _Encoder(self.backend, engine, split_special_tokens)
        self.encoders[split_special_tokens] = encoder
        return encoder

    def add_decoder(self, skip_special_tokens: bool) -> _Decoder:
        engine = self._engine_unless_edited("model", "decoder")
        decoder = _make_decoder(self.backend, engine, skip_special_tokens)
        self.decoders[skip_special_tokens] = decoder
        return decoder

    def _engine_unless_edited(self, *needed_parts: str) -> _BaseEngine:
        if edited := self.edited_parts.intersection(needed_parts):
            raise _Declined(f"the backend's {min(edited)} has been edited")
        if self.engine is None:
            self.engine = _make_engine(self.backend)
        return self.engine


def _state_of(part: Any, briefly: bool = False) -> bytes | str:
    """A part of the backend, as JSON, or `briefly` as tokenizers prints it."""
    if part is None:
        return "null"
    try:
        if briefly:
            return str(part)
        return part.__getstate__()
    except Exception as error:
        if type(error) is not Exception:
            raise
        return '"written in Python"'  # tokenizers cannot describe such a part, and raises a plain Exception.


def _digest(name: str, state: bytes | str) -> str:
    """Options that are off are left out, since each version of tokenizers writes other ones."""

    def without_unset(table: dict[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in table.items() if value is not None and value is not False}

    part = json.loads(state, object_hook=without_unset)
    if name == "model" and ONLY_ORDINARY_SPELLINGS_MATTER:
        part["vocab"] = {token: token_id for token, token_id in dict(part["vocab"]).items() if _is_ordinary(token_id)}
    return sha256(json.dumps(part, sort_keys=True).encode()).hexdigest()[:16]


# == encoding ==========================================================================================================
# Encoding: each method tries the direct path, and else calls the stock method of the same name.

_USUAL_FIELDS = ["input_ids", "attention_mask"]


class _EncodingMethods(_Routing):
    def __call__(self, text: Any = None, text_pair: Any = None, *args: Any, **kwargs: Any) -> BatchEncoding:
        is_one_text = isinstance(text, str) and text_pair is None and not args and not kwargs
        try:
            if is_one_text and self.model_input_names == _USUAL_FIELDS:
                return self._call_on_one_text(text)
            return self._call_directly(text, text_pair, args, kwargs)
        except Exception as error:
            reason = error
        # If the call itself is at fault, the stock class now raises its usual error.
        result = self._call_stock_method(super().__call__, text, text_pair, *args, **kwargs)
        self._report("encoding", reason)
        if "position_ids" in self.model_input_names:
            _add_position_ids(result)
        return result

    def encode(self, text: Any, text_pair: Any = None, *args: Any, **kwargs: Any) -> Any:
        try:
            return self._encode_directly(text, text_pair, args, kwargs)
        except Exception as error:
            reason = error
        ids = self._call_stock_method(super().encode, text, text_pair, *args, **kwargs)
        self._report("encoding", reason)
        return ids

    def tokenize(self, text: Any, pair: Any = None, add_special_tokens: bool = False, **kwargs: Any) -> list[str]:
        if not isinstance(text, str):
            return self._call_stock_method(super().tokenize, text, pair, add_special_tokens, **kwargs)
        ids = self.encode(text, text_pair=pair, add_special_tokens=add_special_tokens, **kwargs)
        return list(map(self._tokenizer.id_to_token, ids))

    if hasattr(PreTrainedTokenizerFast, "batch_encode_plus"):  # Only transformers 4 has these two.

        def encode_plus(self, *args: Any, **kwargs: Any) -> BatchEncoding:
            return self._call_stock_method(super().encode_plus, *args, **kwargs)  # type: ignore[misc]

        def batch_encode_plus(self, *args: Any, **kwargs: Any) -> BatchEncoding:
            return self._call_stock_method(super().batch_encode_plus, *args, **kwargs)  # type: ignore[misc]

    def _call_directly(self, text: Any, text_pair: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> BatchEncoding:
        """The direct path for any call: read the arguments, get the encoder, and build the result."""
        if args:
            raise _Declined("options were given by position")
        texts = _read_texts(text, text_pair)
        options = _read_options(kwargs)
        split_special_tokens = options.split_special_tokens
        if split_special_tokens is None:
            split_special_tokens = self.split_special_tokens
        encoder = self._current_encoder(texts.count_characters(), bool(split_special_tokens))
        request = _read_request(self, texts, options)
        result, longest_row = _encode_batch(encoder, request)
        if request.may_be_too_long:
            self._eventual_warn_about_too_long_sequence(range(longest_row), None, options.verbose)  # type: ignore[arg-type]
        return result

    def _call_on_one_text(self, text: str) -> BatchEncoding:
        """A short cut for `tokenizer(text)`, where reading the arguments would take longer than encoding."""
        encoder = self._current_encoder(len(text), bool(self.split_special_tokens))
        ids = encoder.encode_one(text, True)
        if len(ids) > self.model_max_length:
            self._eventual_warn_about_too_long_sequence(ids, None, True)
        encodings = _LazyEncodings(lambda row: encoder.snapshot.encode([text], add_special_tokens=True), 1)
        result = BatchEncoding(None, encodings, n_sequences=1)
        result.data = {"input_ids": ids, "attention_mask": [1] * len(ids)}
        return result

    def _encode_directly(self, text: Any, text_pair: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if not isinstance(text, str):
            raise _Declined("`encode` was given something other than a text")
        if text_pair is not None or args or not kwargs.keys() <= {"add_special_tokens"}:
            return self._call_directly(text, text_pair, args, {**kwargs, "return_attention_mask": False})["input_ids"]
        encoder = self._current_encoder(len(text), bool(self.split_special_tokens))
        ids = encoder.encode_one(text, bool(kwargs.get("add_special_tokens", True)))
        if len(ids) > self.model_max_length:
            self._eventual_warn_about_too_long_sequence(ids, None, True)
        return ids


# == request ===========================================================================================================
# Reading a call's arguments. Whatever the direct path does not know for sure is declined.

# The direct path takes a call with one of these only if it is None or False.
_BACKEND_ONLY_ARGUMENTS = ("text_target", "text_pair_target", "is_split_into_words", "sanitize_control_tokens")


class _Texts(NamedTuple):
    columns: list[list[str]]  # The first text of each row, and for pairs a column of second texts.
    is_batch: bool

    def count_characters(self) -> int:
        return sum(sum(map(len, column)) for column in self.columns)


class _Options(NamedTuple):
    """The keyword arguments that the direct path knows, with the meanings and defaults that transformers gives them."""

    add_special_tokens: bool = True
    split_special_tokens: bool | None = None
    truncation: Any = None
    max_length: int | None = None
    stride: int = 0
    padding: Any = False
    padding_side: str | None = None
    pad_to_multiple_of: int | None = None
    return_tensors: Any = None
    return_token_type_ids: bool | None = None
    return_attention_mask: bool | None = None
    return_special_tokens_mask: bool = False
    return_offsets_mapping: bool = False
    return_overflowing_tokens: bool = False
    return_length: bool = False
    verbose: bool = True


class _Truncation(NamedTuple):
    max_length: int  # The template's tokens count too.
    side: str
    stride: int  # How many tokens a window shares with the one before it.


class _Padding(NamedTuple):
    width: int | None  # None: that of the longest row.
    multiple: int  # The width is rounded up to a multiple of this.
    side: str
    token: str
    token_id: int
    type_id: int

    def width_for(self, lengths: list[int]) -> int:
        width = self.width or max(lengths)
        return width + -width % self.multiple

    def filler_for(self, field: str) -> Any:
        """What a field holds under padding."""
        fillers = {
            "input_ids": self.token_id,
            "token_type_ids": self.type_id,
            "attention_mask": 0,
            "special_tokens_mask": 1,
            "offset_mapping": (0, 0),
            "position_ids": 0,
        }
        return fillers[field]


class _Request(NamedTuple):
    """A call, with the tokenizer's own settings filled in."""

    texts: _Texts
    add_special_tokens: bool
    truncation: _Truncation | None
    padding: _Padding | None
    fields: list[str]  # The keys of the result, in its order.
    return_tensors: Any
    may_be_too_long: bool  # No length was asked for, so transformers warns of a row that is too long for the model.


def _read_texts(text: Any, text_pair: Any) -> _Texts:
    """A text, two texts, a list of texts, two such lists, or a list of pairs."""
    given = [text]
    if text_pair is not None:
        given.append(text_pair)
    if _are_all(given, str):
        return _Texts([[each] for each in given], is_batch=False)
    if not _are_all(given, (list, tuple)) or not text:
        raise _Declined("the texts are neither strings nor lists of them")
    if text_pair is None and _are_all(text, (list, tuple)) and set(map(len, text)) == {2}:
        given = list(zip(*text))
    for column in given:
        if len(column) != len(text) or not _are_all(column, str):
            raise _Declined("the batch is neither of texts nor of pairs")
    return _Texts([list(column) for column in given], is_batch=True)


def _are_all(values: Any, kind: type | tuple[type, ...]) -> bool:
    return all(issubclass(found, kind) for found in set(map(type, values)))


def _read_options(kwargs: dict[str, Any]) -> _Options:
    known = {}
    for name, value in kwargs.items():
        if name in _Options._fields:
            known[name] = value
        elif name not in _BACKEND_ONLY_ARGUMENTS or value not in (None, False):
            raise _Declined(f"the direct path does not take `{name}`")
    return _Options(**known)


def _read_request(tokenizer: Any, texts: _Texts, options: _Options) -> _Request:
    # transformers itself says what this mix of arguments means, and gives its usual warnings and errors.
    padding_strategy, truncation_strategy, max_length, _ = tokenizer._get_padding_truncation_strategies(
        padding=options.padding,
        truncation=options.truncation,
        max_length=options.max_length,
        pad_to_multiple_of=options.pad_to_multiple_of,
        verbose=options.verbose,
    )
    return _Request(
        texts=texts,
        add_special_tokens=bool(options.add_special_tokens),
        truncation=_read_truncation(tokenizer, truncation_strategy.value, max_length, options, texts),
        padding=_read_padding(tokenizer, padding_strategy.value, max_length, options),
        fields=_read_fields(options, tokenizer.model_input_names),
        return_tensors=options.return_tensors,
        may_be_too_long=max_length is None,
    )


def _read_truncation(
    tokenizer: Any, strategy: str, max_length: Any, options: _Options, texts: _Texts
) -> _Truncation | None:
    if strategy == "do_not_truncate":
        return None
    if len(texts.columns) == 2 and options.return_overflowing_tokens:
        raise _Declined("the direct path makes no windows over pairs")
    is_only_text = strategy == "only_first" and len(texts.columns) == 1
    if strategy != "longest_first" and not is_only_text:
        raise _Declined(f"the direct path does not truncate by {strategy!r}")
    return _Truncation(
        max_length=_read_number(max_length, least=1),
        side=_read_side(tokenizer.truncation_side),
        stride=_read_number(options.stride, least=0),
    )


def _read_padding(tokenizer: Any, strategy: str, max_length: Any, options: _Options) -> _Padding | None:
    if strategy == "do_not_pad":
        return None
    width = None
    if strategy == "max_length":
        width = _read_number(max_length, least=1)
    multiple = 1
    if options.pad_to_multiple_of is not None:
        multiple = _read_number(options.pad_to_multiple_of, least=1)
    side = options.padding_side
    if side is None:
        side = tokenizer.padding_side
    return _Padding(
        width=width,
        multiple=multiple,
        side=_read_side(side),
        token=tokenizer.pad_token,
        token_id=tokenizer.pad_token_id,
        type_id=tokenizer.pad_token_type_id,
    )


def _read_number(value: Any, *, least: int) -> int:
    if not isinstance(value, (int, np.integer)) or not least <= value < 2**63:
        raise _Declined(f"{value!r} is no usable length")
    return int(value)


def _read_side(side: Any) -> str:
    if side not in ("left", "right"):
        raise _Declined(f"{side!r} is no side")
    return side


def _read_fields(options: _Options, model_input_names: list[str]) -> list[str]:
    """A field that the call says nothing of is returned if the model takes it."""
    asked = {
        "input_ids": True,
        "token_type_ids": options.return_token_type_ids,
        "attention_mask": options.return_attention_mask,
        "special_tokens_mask": bool(options.return_special_tokens_mask),
        "offset_mapping": bool(options.return_offsets_mapping),
        "length": bool(options.return_length),
        "overflow_to_sample_mapping": bool(options.return_overflowing_tokens),
        "position_ids": None,
    }
    return [field for field, wanted in asked.items() if wanted or (wanted is None and field in model_input_names)]


# == encoder ===========================================================================================================
# From texts to ids: added tokens are found first, and the engine encodes the stretches between them.

_BYTES_FOR_A_TOKEN = 8  # A generous guess. Where it is too low, a text is encoded again in full.


class _Encoder:
    """Gives the ids that the backend would give, as it was when this was made."""

    def __init__(self, backend: Tokenizer, engine: _BaseEngine, split_special_tokens: bool) -> None:
        self.engine = engine
        self.added_tokens = _AddedTokenFinder(backend.get_added_tokens_decoder(), split_special_tokens)
        self.snapshot = _Snapshot(backend, split_special_tokens)
        self.templates = {
            (is_pair, add_special_tokens): _read_template(backend, is_pair, add_special_tokens)
            for is_pair in (False, True)
            for add_special_tokens in (False, True)
        }
        self.ids_before, self.ids_after = _ids_around_text(self.templates[False, True])

    def encode_one(self, text: str, add_special_tokens: bool) -> list[int]:
        ids = _as_list(self._encode_utf8(_to_utf8([text]))[0])
        if add_special_tokens:
            ids[:0] = self.ids_before
            ids += self.ids_after
        return ids

    def encode(self, texts: list[str]) -> list[Row]:
        """The ids of each text, without the template's."""
        return self._encode_utf8(_to_utf8(texts))

    def encode_starts(self, texts: list[str], count: int) -> list[Row]:
        """As `encode`, but only the first `count` ids of a text must be there.

        Of a long text it reads only the start, if the engine has a number of `unsettled_tokens`.
        """
        whole_texts = _to_utf8(texts)
        if self.engine.unsettled_tokens is None:
            return self._encode_utf8(whole_texts)
        # The one more is for an added token that matches only as a whole word, at the very end of what is read.
        enough_tokens = count + self.engine.unsettled_tokens + 1
        enough_bytes = _BYTES_FOR_A_TOKEN * enough_tokens
        if max(map(len, whole_texts)) <= enough_bytes:
            return self._encode_utf8(whole_texts)
        starts = [self.added_tokens.safe_start_of(text, enough_bytes) for text in whole_texts]
        rows = self._encode_utf8(starts)
        for number, text in enumerate(whole_texts):
            if len(rows[number]) < enough_tokens and len(starts[number]) < len(text):
                rows[number] = self._encode_utf8([text])[0]
        return rows

    def spans(self, texts: list[str]) -> list[Row]:
        """For each text, where its tokens start and end."""
        if not self.engine.knows_spans:
            raise _Declined("this tokenizer's offsets come from the backend")
        return [self._spans_of(_without_surrogates(text)) for text in texts]

    def _spans_of(self, text: str) -> np.ndarray:
        utf8 = text.encode()
        if not self.added_tokens.which_hold_any([utf8]):
            spans = self.engine.spans(utf8)
            if spans is not None:
                return spans
        offsets = self.snapshot.encode([text], add_special_tokens=False).offsets
        return np.array(offsets, np.int64).reshape(-1, 2)

    def _encode_utf8(self, texts: list[bytes]) -> list[Row]:
        numbers = self.added_tokens.which_hold_any(texts)
        if not numbers:
            return self.engine.encode(texts)

        # The engine is fastest on many texts at once. So it gets all first stretches together, then all later ones.
        splits = {number: self._split(texts[number]) for number in numbers}
        first_stretches = list(texts)
        later_stretches = []
        for number, split in splits.items():
            first_stretches[number] = split.first_stretch
            later_stretches += split.later_stretches
        rows = self.engine.encode(first_stretches)
        later_rows = iter(self.engine.encode_continuations(later_stretches))
        for number, split in splits.items():
            parts = [rows[number]]
            for added_ids in split.added_ids:
                parts += [added_ids, next(later_rows)]
            rows[number] = _concatenated(parts)
        return rows

    def _split(self, text: bytes) -> _SplitText:
        split = self.added_tokens.split(text)
        if split is None:
            # A token in it has rules that only the backend knows, so the backend gives all of this text's ids.
            ids = self.snapshot.encode([text.decode()], add_special_tokens=False).ids
            return _SplitText(first_stretch=b"", added_ids=[ids], later_stretches=[b""])
        return split


# == added tokens ======================================================================================================
# Finding added tokens in a text. Special tokens are added tokens too.


class _SplitText(NamedTuple):
    """A text, split at its added tokens. Each entry of `added_ids` is followed by one of `later_stretches`."""

    first_stretch: bytes
    added_ids: list[list[int]]
    later_stretches: list[bytes]


class _AddedTokenFinder:
    """Finds them as the backend does: from the left, and of two that start at one place, the longer."""

    def __init__(self, added_tokens: dict[int, AddedToken], split_special_tokens: bool) -> None:
        self.ids: dict[bytes, int] = {}
        self.tokens_with_rules: set[bytes] = set()  # They swallow spaces, or match only as a whole word.
        for token_id, token in added_tokens.items():
            if not (split_special_tokens and token.special):
                self.ids[token.content.encode()] = token_id
            if token.lstrip or token.rstrip or token.single_word:
                self.tokens_with_rules.add(token.content.encode())

        # Under split_special_tokens the backend still finds special tokens, and then leaves them as text.
        spellings = sorted(token.content.encode() for token in added_tokens.values())
        self.longest = max(map(len, spellings), default=0)
        self.pattern = None
        if self.ids:
            self.pattern = re.compile(_regex_for_longest(spellings))

    def which_hold_any(self, texts: list[bytes]) -> list[int]:
        """The numbers of the texts that may hold an added token."""
        if self.pattern is None:
            return []
        search = self.pattern.search
        return [number for number, text in enumerate(texts) if search(text)]

    def split(self, text: bytes) -> _SplitText | None:
        """None if the text holds one of `tokens_with_rules`."""
        assert self.pattern is not None
        stretches = []
        added_ids = []
        start = 0
        for match in self.pattern.finditer(text):
            spelling = match[0]
            if spelling in self.ids:
                if spelling in self.tokens_with_rules:
                    return None
                stretches.append(text[start : match.start()])
                added_ids.append([self.ids[spelling]])
                start = match.end()
        stretches.append(text[start:])
        return _SplitText(stretches[0], added_ids, stretches[1:])

    def safe_start_of(self, text: bytes, size: int) -> bytes:
        """About `size` bytes from the start of a text, ending inside no character and inside no added token."""
        if len(text) <= size:
            return text
        # Spaces at the end are left off, since a token further on might swallow them.
        end = len(text[:size].decode(errors="ignore").rstrip().encode())
        if self.pattern is not None:
            for match in self.pattern.finditer(text, 0, end + self.longest):
                if match.start() < end < match.end():
                    return text[: match.end()]
        return text[:end]


def _regex_for_longest(words: list[bytes], depth: int = 8) -> bytes:
    """A regex for the longest of the sorted words: <a> and <b> give <(?:a>|b>).

    Words that start alike share that part of it, down to `depth` branchings, so it stays fast with thousands.
    """
    stem = _common_start(words[0], words[-1])
    tails = [word[len(stem) :] for word in words if word != stem]
    if not tails:
        return re.escape(stem)
    if depth > 0:
        groups = [list(group) for _, group in groupby(tails, key=lambda tail: tail[0])]
        branches = [_regex_for_longest(group, depth - 1) for group in groups]
    else:
        branches = [re.escape(tail) for tail in sorted(tails, key=len, reverse=True)]
    regex = re.escape(stem) + b"(?:" + b"|".join(branches) + b")"
    if words[0] == stem:
        regex += b"?"
    return regex


def _common_start(first: bytes, second: bytes) -> bytes:
    size = 0
    while size < min(len(first), len(second)) and first[size] == second[size]:
        size += 1
    return first[:size]


# == texts =============================================================================================================
# Lone surrogates, which UTF-8 cannot hold, and empty texts.

_SURROGATE = "[\ud800-\udfff]"


def _without_surrogates(text: str) -> str:
    if text.isascii() or not re.search(_SURROGATE, text):
        return text
    if SURROGATES == "error":
        text.encode()  # This raises UnicodeEncodeError, with the place.
    if SURROGATES == "fffd":
        # Two surrogates that make a pair become their character, as in tiktoken.
        return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    stand_ins = {"replace": "?", "ignore": "", "unknown": UNKNOWN_CHARACTER}
    return stand_ins[SURROGATES].join(re.split(_SURROGATE, text))


def _to_utf8(texts: list[str]) -> list[bytes]:
    try:
        return list(map(str.encode, texts))
    except UnicodeEncodeError:
        pass
    return [_without_surrogates(text).encode() for text in texts]


class _EmptyText(str):
    """An empty text that transformers cannot take for a missing one. So ("A", "") is a pair, as it is in a batch."""

    def __bool__(self) -> bool:
        return True


def _fit_for_backend(value: Any) -> Any:
    """Arguments of any shape, with each text in them made fit for the backend."""
    if isinstance(value, str):
        return _without_surrogates(value) or _EmptyText()
    if type(value) in (list, tuple):
        return type(value)(map(_fit_for_backend, value))
    if type(value) is dict:
        return {name: _fit_for_backend(item) for name, item in value.items()}
    return value


# == truncation ========================================================================================================
# Truncation and windows, as the backend makes them. `room` is what `max_length` leaves beside the template.


def _cut_to_fit(columns: list[list[Row]], room: int, side: str) -> list[list[Row]]:
    if len(columns) == 1:
        if side == "right":
            return [[row[:room] for row in columns[0]]]
        return [[row[-room:] for row in columns[0]]]
    firsts, seconds = [], []
    for first, second in zip(*columns):
        first_length = _length_of_first(len(first), len(second), room)
        firsts.append(_cut_to(first, first_length, side))
        seconds.append(_cut_to(second, room - first_length, side))
    return [firsts, seconds]


def _length_of_first(first_length: int, second_length: int, room: int) -> int:
    """Each text of a pair may have half of the room, and whatever the other does not need."""
    half = room // 2
    if first_length > second_length:
        half = room - half  # The longer text gets the odd token.
    return min(first_length, max(half, room - second_length))


def _cut_to(row: Row, length: int, side: str) -> Row:
    if side == "right":
        return row[:length]
    return row[max(len(row) - length, 0) :]


def _windows(rows: list[Row], room: int, truncation: _Truncation) -> tuple[list[Row], list[int]]:
    """Overlapping windows that cover each row, from the end that truncation keeps. Also the row that each is from."""
    windows: list[Row] = []
    samples: list[int] = []
    step = room - truncation.stride
    for sample, row in enumerate(rows):
        length = len(row)
        distances = range(0, max(length - room, 0) + step, step)
        if truncation.side == "right":
            windows += [row[distance : distance + room] for distance in distances]
        else:
            windows += [row[max(length - distance - room, 0) : length - distance] for distance in distances]
        samples += [sample] * len(distances)
    return windows, samples


# == batch =============================================================================================================
# From a request to its result: encode, truncate, put in the template, pad.


class _Rows(NamedTuple):
    """The rows of a result, before the template and padding. Each list of columns has one for each text of a pair."""

    id_columns: list[list[Row]]
    span_columns: list[list[Row]]  # Empty unless offsets were asked for.
    samples: list[int]  # For each row, the input that it comes from. With windows, several rows come from one.


def _encode_batch(encoder: _Encoder, request: _Request) -> tuple[BatchEncoding, int]:
    """The result, and the length of its longest row."""
    is_pair = len(request.texts.columns) == 2
    template = encoder.templates[is_pair, request.add_special_tokens]
    rows = _encode_and_truncate(encoder, request, template)

    slot_lengths = [_lengths_of_slot(slot, rows) for slot in template]
    lengths = [sum(row) for row in zip(*slot_lengths)]
    width = 0
    if request.padding:
        width = request.padding.width_for(lengths)
    padded_lengths = [max(length, width) for length in lengths]
    is_matrix = request.return_tensors in ("np", "pt") and min(padded_lengths) == max(padded_lengths) > 0

    # Making lists starts the garbage collector, which reads all that they hold. So all start out empty.
    list_fields = [field for field in request.fields if field == "offset_mapping" or not is_matrix]
    empty_lists: dict[str, list[list[Any]]] = {field: [[] for _ in lengths] for field in list_fields}

    data: dict[str, Any] = {}
    for field in request.fields:
        if field == "length":
            data[field] = padded_lengths
        elif field == "overflow_to_sample_mapping":
            data[field] = rows.samples
        else:
            runs = _runs_of_field(field, template, rows, slot_lengths, lengths)
            if request.padding and padded_lengths != lengths:
                runs = _with_padding(runs, field, request.padding, padded_lengths, lengths)
            data[field] = _build_field(runs, request, empty_lists.get(field))

    encodings = _encodings_on_demand(encoder, request, rows.samples, width)
    result = BatchEncoding(data, encodings, request.return_tensors, n_sequences=len(request.texts.columns))
    return result, max(padded_lengths)


def _encode_and_truncate(encoder: _Encoder, request: _Request, template: list[_Slot]) -> _Rows:
    columns, truncation = request.texts.columns, request.truncation
    samples = list(range(len(columns[0])))
    span_columns = []
    if "offset_mapping" in request.fields:
        span_columns = [encoder.spans(column) for column in columns]
    if truncation is None:
        return _Rows([encoder.encode(column) for column in columns], span_columns, samples)

    room = truncation.max_length - sum(slot.is_token for slot in template)
    if room <= truncation.stride or (truncation.stride and len(columns) == 2):
        raise _Declined("`max_length` may leave too little room beside the special tokens and `stride`")
    if "overflow_to_sample_mapping" in request.fields:
        id_windows, samples = _windows(encoder.encode(columns[0]), room, truncation)
        span_columns = [_windows(spans, room, truncation)[0] for spans in span_columns]
        return _Rows([id_windows], span_columns, samples)

    if len(columns) == 1 and truncation.side == "right":
        id_columns = [encoder.encode_starts(columns[0], room)]
    else:
        id_columns = [encoder.encode(column) for column in columns]
    if span_columns:
        span_columns = _cut_to_fit(span_columns, room, truncation.side)
    return _Rows(_cut_to_fit(id_columns, room, truncation.side), span_columns, samples)


def _lengths_of_slot(slot: _Slot, rows: _Rows) -> list[int]:
    """How many tokens a slot of the template takes up in each row."""
    if slot.is_token:
        return [1] * len(rows.samples)
    return list(map(len, rows.id_columns[slot.text_number]))


def _runs_of_field(
    field: str, template: list[_Slot], rows: _Rows, slot_lengths: list[list[int]], lengths: list[int]
) -> list[_Run]:
    """Describe a field before padding. Most have a run for each slot of the template."""
    if field == "attention_mask":
        return [_Run(lengths, value=1)]
    if field == "position_ids":
        positions = np.arange(max(lengths))
        return [_Run(lengths, rows=[positions[:length] for length in lengths])]
    return [_run_of_slot(field, slot, rows, sizes) for slot, sizes in zip(template, slot_lengths)]


def _run_of_slot(field: str, slot: _Slot, rows: _Rows, lengths: list[int]) -> _Run:
    if field == "token_type_ids":
        return _Run(lengths, value=slot.type_id)
    if field == "special_tokens_mask":
        return _Run(lengths, value=int(slot.is_token))
    if field == "offset_mapping":
        if slot.is_token:
            return _Run(lengths, value=(0, 0))
        return _Run(lengths, rows=[_as_tuples(spans) for spans in rows.span_columns[slot.text_number]])
    if slot.is_token:
        return _Run(lengths, value=slot.token_id)
    return _Run(lengths, rows=rows.id_columns[slot.text_number])


def _as_tuples(spans: Any) -> list[Any]:
    starts, ends = spans.T.tolist()
    return list(zip(starts, ends))


def _with_padding(
    runs: list[_Run], field: str, padding: _Padding, padded_lengths: list[int], lengths: list[int]
) -> list[_Run]:
    missing = [padded_length - length for padded_length, length in zip(padded_lengths, lengths)]
    padding_run = _Run(missing, value=padding.filler_for(field))
    if padding.side == "left":
        return [padding_run, *runs]
    return [*runs, padding_run]


def _build_field(runs: list[_Run], request: _Request, lists: list[list[Any]] | None) -> Any:
    """The lists, filled, or without them a matrix. BatchEncoding turns either into the tensor that was asked for."""
    if lists is None:
        return _as_matrix(runs)
    _fill_lists(lists, runs)
    if request.texts.is_batch or request.return_tensors or "overflow_to_sample_mapping" in request.fields:
        return lists
    return lists[0]


def _encodings_on_demand(encoder: _Encoder, request: _Request, samples: list[int], width: int) -> _LazyEncodings:
    """The backend's own Encoding for each row, for those who ask the result for `word_ids` and the like."""
    windows_of_sample: dict[int, list[tokenizers.Encoding]] = {}

    def build(row: int) -> tokenizers.Encoding:
        sample = samples[row]
        if sample not in windows_of_sample:
            texts = [column[sample] for column in request.texts.columns]
            encoding = encoder.snapshot.encode(texts, request.add_special_tokens, request.truncation)
            if request.padding:
                _pad_encoding(encoding, request.padding, width)
            windows_of_sample[sample] = [encoding]
            if "overflow_to_sample_mapping" in request.fields:
                windows_of_sample[sample] += encoding.overflowing
        return windows_of_sample[sample][row - bisect_left(samples, sample)]

    return _LazyEncodings(build, len(samples))


def _pad_encoding(encoding: tokenizers.Encoding, padding: _Padding, width: int) -> None:
    encoding.pad(
        width, direction=padding.side, pad_id=padding.token_id, pad_type_id=padding.type_id, pad_token=padding.token
    )


# == runs ==============================================================================================================
# Building one field of a result, as lists or as a matrix.

_FEWEST_IDS_TO_SHARE_NUMBERS = 100_000


class _Run(NamedTuple):
    """One part of every row of a field, such as the BOS tokens, the texts or the padding.

    The rows [[1, 7, 8], [1, 9, 0]] are three runs:

        _Run([1, 1], value=1), _Run([2, 1], rows=[[7, 8], [9]]), _Run([0, 1], value=0)
    """

    lengths: list[int]  # How long this part is in each row.
    value: Any = 0  # What it repeats, if it has no rows.
    rows: list[Row] | None = None


def _as_list(row: Row) -> list[int]:
    if isinstance(row, bytes):
        return list(row)
    if isinstance(row, list):
        return row
    return row.tolist()


def _as_array(row: Row) -> np.ndarray:
    if isinstance(row, bytes):
        return np.frombuffer(row, np.uint8)
    return np.asarray(row, np.int32)


def _concatenated(rows: list[Any]) -> np.ndarray:
    if set(map(type, rows)) == {bytes}:
        return np.frombuffer(b"".join(rows), np.uint8)
    return np.concatenate([_as_array(row) for row in rows])


def _list_maker(rows: list[Row]) -> Callable[[Any], list[int]]:
    """`tolist` makes a new Python number for each id. For int16, which k-mers have, sharing numbers is faster."""
    are_small_ids = all(isinstance(row, np.ndarray) and row.dtype == np.int16 for row in rows)
    if not are_small_ids or sum(map(len, rows)) < _FEWEST_IDS_TO_SHARE_NUMBERS:
        return _as_list
    numbers = np.arange(2**15).astype(object)
    return lambda row: numbers.take(row, mode="wrap").tolist()


def _put_rows(lists: list[list[Any]], rows: list[Row]) -> None:
    make_list = _list_maker(rows)
    for number, row in enumerate(rows):
        if isinstance(row, bytes):
            lists[number] += row
        else:
            # What the list holds so far is mostly short, so that is what is copied.
            ids = make_list(row)
            ids[:0] = lists[number]
            lists[number] = ids


def _fill_lists(lists: list[list[Any]], runs: list[_Run]) -> None:
    """Add each run to the list of each row."""
    for run in runs:
        if run.rows is not None:
            _put_rows(lists, run.rows)
        elif len(runs) == 1:
            for row, length in zip(lists, run.lengths):
                row.append(run.value)
                row *= length
        else:
            for row, length in zip(lists, run.lengths):
                row += [run.value] * length


def _as_matrix(runs: list[_Run]) -> np.ndarray:
    """For rows of one length. The matrix is made as one long row: first the values, then the ids in their places."""
    row_count = len(runs[0].lengths)
    if len(runs) == 1 and runs[0].rows is not None:
        return _concatenated(runs[0].rows).astype(np.int64).reshape(row_count, -1)
    part_lengths = np.array([run.lengths for run in runs]).T.ravel()
    part_values = np.tile(np.array([run.value for run in runs], np.int64), row_count)
    cells = part_values.repeat(part_lengths)
    for run in runs:
        if run.rows is not None:
            part_is_of_run = np.tile([other is run for other in runs], row_count)
            cells[part_is_of_run.repeat(part_lengths)] = _concatenated(run.rows)
    return cells.reshape(row_count, -1)


# == positions =========================================================================================================
# `position_ids`, for a model that takes them: 0, 1, 2 and so on over a row, and 0 under padding.


def _add_position_ids(result: BatchEncoding) -> None:
    """Add them to a result of the stock class, which does not know them, in the form that its ids have."""
    masks = [np.array(encoding.attention_mask, np.int64) for encoding in result.encodings or []]
    rows: list[Any] = [((mask.cumsum() - 1) * mask).tolist() for mask in masks]
    if not rows:
        return
    ids = result["input_ids"]
    if isinstance(ids, np.ndarray):
        result["position_ids"] = BatchEncoding({"rows": rows}, tensor_type="np")["rows"]
    elif not isinstance(ids, list):
        result["position_ids"] = BatchEncoding({"rows": rows}, tensor_type="pt")["rows"]
    elif ids and isinstance(ids[0], list):
        result["position_ids"] = rows
    else:
        result["position_ids"] = rows[0]


# == snapshot ==========================================================================================================
# The backend's own Encodings, which are behind `word_ids` and the like. They are made only when asked for.

_MOST_COPIES = 8


class _Snapshot:
    """The backend as it was at one time, so that a result's Encodings stay right when tokens are added later.

    It has a copy of the backend for each truncation. No copy is ever changed, so threads can share them freely.
    The copies share the backend's parts, such as its model, so an edit inside one of those shows in them.
    """

    def __init__(self, backend: Tokenizer, split_special_tokens: bool) -> None:
        self.bare_backend = _bare_copy(backend)
        self.post_processor = backend.post_processor
        self.added_tokens = [token for _, token in sorted(backend.get_added_tokens_decoder().items())]
        self.split_special_tokens = split_special_tokens
        self.copies: dict[_Truncation | None, Tokenizer] = {}
        # Try once what a result will ask for later. If this library cannot do it, the direct path must fail now.
        self.encode([""], add_special_tokens=False, truncation=_Truncation(2**31, "right", 0)).pad(1)

    def encode(
        self, texts: list[str], add_special_tokens: bool, truncation: _Truncation | None = None
    ) -> tokenizers.Encoding:
        """The Encoding of a text or a pair."""
        backend = self.copies.get(truncation)
        if backend is None:
            backend = self._copy_with(truncation)
            if len(self.copies) >= _MOST_COPIES:
                self.copies.clear()
            self.copies[truncation] = backend
        second_text = None
        if len(texts) == 2:
            second_text = _without_surrogates(texts[1])
        return backend.encode(_without_surrogates(texts[0]), second_text, add_special_tokens=add_special_tokens)

    def _copy_with(self, truncation: _Truncation | None) -> Tokenizer:
        backend = _bare_copy(self.bare_backend)
        if self.post_processor is not None:
            backend.post_processor = self.post_processor
        backend.add_tokens(self.added_tokens)
        backend.encode_special_tokens = self.split_special_tokens
        if truncation is not None:
            backend.enable_truncation(truncation.max_length, stride=truncation.stride, direction=truncation.side)
        return backend


class _LazyEncodings(Sequence[Any]):
    """Stands in for the list of Encodings in a result. `build` makes the one for a row."""

    def __init__(self, build: Callable[[int], tokenizers.Encoding], row_count: int) -> None:
        self.build = build
        self.built: list[tokenizers.Encoding | None] = [None] * row_count

    def __len__(self) -> int:
        return len(self.built)

    def __getitem__(self, index: Any) -> Any:
        rows = range(len(self))
        if isinstance(index, slice):
            return [self[row] for row in rows[index]]
        if self.built[index] is None:
            self.built[index] = self.build(rows[index])
        return self.built[index]

    def __add__(self, other: Sequence[Any]) -> list[Any]:
        return [*self, *other]

    def __radd__(self, other: Sequence[Any]) -> list[Any]:
        return [*other, *self]

    def __reduce__(self) -> tuple[Any, ...]:
        """It is pickled and copied as a plain list."""
        return list, (list(self),)


# == padding ===========================================================================================================
# `pad`, which a collator calls on every step of training, with rows that were encoded earlier.

_PAD_OPTIONS = (
    "padding",
    "max_length",
    "pad_to_multiple_of",
    "padding_side",
    "return_attention_mask",
    "return_tensors",
    "verbose",
)


class _PaddingMethods(_Routing):
    def pad(self, encoded_inputs: Any, *args: Any, **kwargs: Any) -> Any:
        try:
            return self._pad_directly(_by_field(encoded_inputs), args, kwargs)
        except Exception as error:
            reason = error
        result = self._pad_by_stock_class(encoded_inputs, args, kwargs)
        self._report("padding", reason)
        return result

    def _pad_directly(self, fields: dict[str, Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> BatchEncoding:
        """Pad a batch into matrices. Other fields, such as labels, are converted and not padded, as usual."""
        self._decline_if_broken("padding")
        if args or not kwargs.keys() <= set(_PAD_OPTIONS) or kwargs.get("return_tensors") not in ("np", "pt"):
            raise _Declined("the direct path pads only into numpy or torch, with options given by name")
        if self.model_input_names[0] != "input_ids" or type(self)._pad is not _Routing._pad:
            raise _Declined("this tokenizer pads in a way of its own")
        options = _Options(**{"padding": True, **kwargs})
        strategy, _, max_length, _ = self._get_padding_truncation_strategies(
            padding=options.padding, max_length=options.max_length, verbose=options.verbose
        )
        padding = _read_padding(self, strategy.value, max_length, options)
        if padding is None:
            raise _Declined("no padding was asked for")
        wants_mask = options.return_attention_mask
        if wants_mask is None:
            wants_mask = "attention_mask" in self.model_input_names

        padded_fields = ["input_ids", "token_type_ids", "special_tokens_mask"]
        if wants_mask:
            padded_fields.append("attention_mask")
        if "position_ids" in self.model_input_names:
            padded_fields.append("position_ids")
        data = _padded_fields(fields, padded_fields, padding)
        return BatchEncoding(data, tensor_type=options.return_tensors)

    def _pad_by_stock_class(self, encoded_inputs: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if "position_ids" not in self.model_input_names or "position_ids" not in _by_field(encoded_inputs):
            return super().pad(encoded_inputs, *args, **kwargs)
        # The stock class does not pad position_ids. It pads type ids with zeros, so they go through it as those.
        fields = _by_field(encoded_inputs)
        disguised = {"input_ids": fields["input_ids"], "token_type_ids": fields.pop("position_ids")}
        result = super().pad(fields, *args, **kwargs)
        result["position_ids"] = super().pad(disguised, *args, **kwargs)["token_type_ids"]
        return result


def _by_field(encoded_inputs: Any) -> dict[str, Any]:
    """A batch as a dictionary of lists. It may have come as a list of dictionaries."""
    if isinstance(encoded_inputs, Mapping):
        return dict(encoded_inputs)
    if isinstance(encoded_inputs, (list, tuple)) and encoded_inputs and isinstance(encoded_inputs[0], Mapping):
        return {field: [example[field] for example in encoded_inputs] for field in encoded_inputs[0]}
    return {}


def _padded_fields(fields: dict[str, Any], padded_fields: list[str], padding: _Padding) -> dict[str, Any]:
    if not _is_batch(fields.get("input_ids"), list):
        fields = _with_plain_lists(fields)
    lengths = [len(row) for row in fields["input_ids"]]
    width = padding.width_for(lengths)
    if not 0 < max(lengths) <= width:
        raise _Declined("the rows are empty, or longer than `max_length`")
    is_token = np.arange(width) < np.array(lengths)[:, np.newaxis]
    if padding.side == "left":
        is_token = is_token[:, ::-1]

    data: dict[str, Any] = {}
    for field, rows in fields.items():
        if not isinstance(rows, list) or len(rows) != len(lengths):
            raise _Declined(f"`{field}` is not a list with an entry for each row")
        if field not in padded_fields:
            data[field] = rows
            continue
        _decline_unless_rows_of_numbers(rows, lengths)
        if field == "attention_mask" and [row.count(1) for row in rows] == lengths:
            data[field] = is_token.astype(np.int64)
        else:
            data[field] = np.full(is_token.shape, padding.filler_for(field), np.int64)
            data[field][is_token] = _all_numbers(rows)
    if "attention_mask" in padded_fields and "attention_mask" not in data:
        data["attention_mask"] = is_token.astype(np.int64)
    return data


def _is_batch(rows: Any, row_type: Any) -> bool:
    return isinstance(rows, list) and len(rows) > 0 and _are_all(rows, row_type)


def _with_plain_lists(fields: dict[str, Any]) -> dict[str, Any]:
    """For rows that are torch tensors, as a dataset in that format gives them."""
    from transformers.utils import is_torch_tensor, to_py_obj  # Here, so that loading does not depend on them.

    rows = fields.get("input_ids")
    if not isinstance(rows, list) or not rows or not all(map(is_torch_tensor, rows)):
        raise _Declined("the rows are neither lists nor torch tensors")
    if any(row.ndim != 1 for row in rows):
        raise _Declined("the rows are not flat")
    return {field: to_py_obj(value) for field, value in fields.items()}


def _decline_unless_rows_of_numbers(rows: list[Any], lengths: list[int]) -> None:
    if not _is_batch(rows, list) or list(map(len, rows)) != lengths:
        raise _Declined("a field's rows do not match those of the ids")
    if not all(type(row[0]) is int for row in rows if row):
        raise _Declined("a field holds something other than whole numbers")


def _all_numbers(rows: list[Any]) -> np.ndarray:
    """The numbers of all rows, one after another. `array` reads a list faster than numpy does."""
    numbers = array("q")
    try:
        for row in rows:
            numbers.fromlist(row)
    except (TypeError, OverflowError):
        raise _Declined("a field holds something other than whole numbers") from None
    return np.frombuffer(numbers, np.int64)


# == decoding ==========================================================================================================
# Decoding: the methods. They accept what any version of transformers accepts.

# `clean_up_tokenization_spaces` removes the space before each of these, and the one after a lone apostrophe.
_ENDINGS_WITHOUT_SPACE = (".", "?", "!", ",", "' ", "n't", "'m", "'s", "'ve", "'re")


class _DecodingMethods(_Routing):
    def decode(
        self,
        token_ids: Any,
        skip_special_tokens: bool = SKIP_SPECIAL_TOKENS,
        clean_up_tokenization_spaces: bool | None = None,
        *args: Any,
        **kwargs: Any,
    ) -> Any:
        if isinstance(token_ids, Mapping):
            token_ids = token_ids["input_ids"]
        ids = _plain_list(token_ids)
        if _holds_rows(ids):
            return self._decode_rows(ids, skip_special_tokens, clean_up_tokenization_spaces)
        return self._decode_rows([ids], skip_special_tokens, clean_up_tokenization_spaces)[0]

    def batch_decode(
        self,
        sequences: Any,
        skip_special_tokens: bool = SKIP_SPECIAL_TOKENS,
        clean_up_tokenization_spaces: bool | None = None,
        *args: Any,
        **kwargs: Any,
    ) -> list[str]:
        rows = _plain_list(sequences)
        if rows and not _holds_rows(rows):
            # What a flat list of ids means here depends on the version of transformers.
            return super().batch_decode(rows, skip_special_tokens, clean_up_tokenization_spaces, **kwargs)
        if (
            type(self).decode is not _DecodingMethods.decode
            and type(self).batch_decode is _DecodingMethods.batch_decode
        ):
            # A subclass has changed `decode` alone, and expects each row to go through it.
            if clean_up_tokenization_spaces is not None:
                kwargs["clean_up_tokenization_spaces"] = clean_up_tokenization_spaces
            return [self.decode(row, skip_special_tokens=skip_special_tokens, **kwargs) for row in rows]
        return self._decode_rows(rows, skip_special_tokens, clean_up_tokenization_spaces)

    def convert_tokens_to_string(self, tokens: list[str]) -> str:
        """A string that is no token is taken for text, since pipelines pass whole words."""
        parts: list[str] = []
        for is_text, group in groupby(tokens, key=lambda token: self._tokenizer.token_to_id(token) is None):
            strings = list(group)
            if is_text:
                parts += strings
                continue
            ids = self.convert_tokens_to_ids(strings)
            (text,) = self._decode_rows([ids], SKIP_SPECIAL_TOKENS, clean_up_spaces=False)
            if parts:
                text = _Engine.as_continuation(text, strings)
            parts.append(text)
        return SEPARATOR.join(parts)

    def _decode_rows(self, rows: list[Any], skip_special_tokens: bool, clean_up_spaces: bool | None) -> list[str]:
        if set(map(type, rows)) != {list}:
            rows = list(map(_plain_list, rows))
        texts = self._decode_by_either_route(rows, bool(skip_special_tokens))
        if clean_up_spaces is None:
            clean_up_spaces = self.clean_up_tokenization_spaces
        if clean_up_spaces:
            for ending in _ENDINGS_WITHOUT_SPACE:
                texts = [text.replace(" " + ending, ending.strip()) for text in texts]
        return texts

    def _decode_by_either_route(self, rows: list[list[int]], skip_special_tokens: bool) -> list[str]:
        if self._can_decode_without_tables(rows):
            texts = self._decode_by_backend(rows, skip_special_tokens)
            if not _may_differ_in_invalid_utf8(texts):
                return texts
        try:
            return self._current_decoder(skip_special_tokens).decode(rows)
        except Exception as error:
            reason = error
        texts = self._decode_by_backend(rows, skip_special_tokens)
        self._report("decoding", reason)
        return texts

    def _can_decode_without_tables(self, rows: list[list[int]]) -> bool:
        """The first short rows need not wait for large tables, unless they need what the backend cannot do."""
        if "tables" in self.cache or CLAMP is not None or DECODED_REPLACEMENTS:
            return False
        if self._tables_pay(sum(map(len, rows))):
            return False
        other_ids = {token_id for row in rows for token_id in row if not _is_ordinary(token_id)}
        if not other_ids:
            return True
        # The backend may spell a placeholder out, and may misread a token that a user has added.
        are_from_the_spec = max(other_ids) < self._tokenizer.get_vocab_size(with_added_tokens=False)
        return are_from_the_spec and other_ids.issubset(self._tokenizer.get_added_tokens_decoder())

    def _decode_by_backend(self, rows: list[list[int]], skip_special_tokens: bool) -> list[str]:
        texts = []
        for row in rows:
            ids = [token_id for token_id in row if 0 <= token_id < 2**32]  # The backend raises on others, like -100.
            texts.append(self._tokenizer.decode(ids, skip_special_tokens=skip_special_tokens))
        return texts


def _may_differ_in_invalid_utf8(texts_by_backend: list[str]) -> bool:
    """Whether the direct path could decode these rows otherwise. The backend marks invalid UTF-8 with U+FFFD."""
    if INVALID_UTF8 == "replace" and _Engine.backend_replaces_alike:
        return False
    return any("\ufffd" in text for text in texts_by_backend)


def _plain_list(ids: Any) -> list[Any]:
    """A list, from a list, an array, a tensor, any other iterable, or one id."""
    if hasattr(ids, "tolist"):
        ids = ids.tolist()
    if type(ids) is list:
        return ids
    if isinstance(ids, int):
        return [ids]
    return list(ids)


def _holds_rows(items: list[Any]) -> bool:
    if not items:
        return False
    return isinstance(items[0], (list, tuple)) or getattr(items[0], "ndim", 0) > 0


# == decoder ===========================================================================================================
# From ids to text. Each id stands for a piece, which is some bytes, and a text is its ids' pieces joined.

_FEWEST_IDS_FOR_NUMPY = 500
_IDS_AT_ONCE = 5000  # The arrays of this many ids stay in the processor's cache.


def _make_decoder(backend: Tokenizer, engine: _BaseEngine, skip_special_tokens: bool) -> _Decoder:
    ordinary_pieces = engine.token_bytes()
    pieces = _all_pieces(backend, ordinary_pieces, skip_special_tokens)
    ids_are_mostly_bytes = min(ordinary_pieces) < 128 and max(ordinary_pieces) < 384
    if ids_are_mostly_bytes and not SEPARATOR and set(map(len, ordinary_pieces.values())) == {1}:
        return _TranslatingDecoder(pieces, engine)
    return _GatheringDecoder(pieces, engine)


def _all_pieces(backend: Tokenizer, ordinary_pieces: dict[int, bytes], skip_special_tokens: bool) -> list[bytes]:
    """The piece of each id. That of a placeholder or a skipped token is empty."""
    added_tokens = backend.get_added_tokens_decoder()
    pieces = {token_id: token.content.encode() for token_id, token in added_tokens.items()}
    for first, last in RESERVED_IDS:
        pieces |= {token_id: str(backend.id_to_token(token_id)).encode() for token_id in range(first, last + 1)}
    pieces |= ordinary_pieces

    skipped = set()
    if skip_special_tokens:
        skipped = {token_id for token_id, token in added_tokens.items() if token.special}
    pieces |= dict.fromkeys(skipped, b"")
    if CLAMP is not None:
        lowest, highest = CLAMP
        for token_id in set(range(backend.get_vocab_size(with_added_tokens=False))) - skipped:
            pieces[token_id] = pieces.get(min(max(token_id, lowest), highest), b"")

    if SEPARATOR:
        # It goes before every piece, and the one at the start of a text is taken off again.
        pieces = {token_id: SEPARATOR.encode() + piece for token_id, piece in pieces.items() if piece}
    return [pieces.get(token_id, b"") for token_id in range(max([255, *pieces]) + 1)]


class _Decoder:
    """The rule itself. The two subclasses join the same pieces faster."""

    def __init__(self, pieces: list[bytes], engine: _BaseEngine) -> None:
        self.pieces = pieces
        self.to_text = engine.to_text

    def decode(self, rows: list[list[int]]) -> list[str]:
        texts = self._texts(rows)
        if SEPARATOR:
            texts = [text[len(SEPARATOR) :] for text in texts]
        for old, new in DECODED_REPLACEMENTS.items():
            texts = [text.replace(old, new) for text in texts]
        return texts

    def _texts(self, rows: list[list[int]]) -> list[str]:
        return list(map(self._text_by_piece, rows))

    def _text_by_piece(self, ids: list[int]) -> str:
        """An id outside the vocabulary, such as -100, stands for nothing."""
        pieces = self.pieces
        id_count = len(pieces)
        joined = b"".join([pieces[token_id] for token_id in ids if 0 <= token_id < id_count])
        return self.to_text(joined, INVALID_UTF8)


class _TranslatingDecoder(_Decoder):
    """For vocabularies of single bytes: a row is read as bytes, and translated with a table.

    A piece that is not one byte, such as "<s>", is translated into a mark, which is a byte that no piece holds.
    The mark is then replaced by the piece. Only the first few such pieces have a mark, and the rest share one.
    """

    def __init__(self, pieces: list[bytes], engine: _BaseEngine) -> None:
        super().__init__(pieces, engine)
        low_pieces = pieces[:256]
        single_bytes = [piece for piece in low_pieces if len(piece) == 1]
        marked_pieces = list(dict.fromkeys(piece for piece in low_pieces if len(piece) != 1))[:8]
        unused_bytes = sorted(set(range(256)).difference(*single_bytes, *marked_pieces))

        self.table: bytes | None = None
        self.mark_of = dict(zip(marked_pieces, unused_bytes))
        self.shared_mark = None
        if len(unused_bytes) > len(marked_pieces):
            self.shared_mark = unused_bytes[-1]
        byte_of = {piece: piece[0] for piece in single_bytes} | self.mark_of
        table = [byte_of.get(piece, self.shared_mark) for piece in low_pieces]
        if None not in table:
            self.table = bytes(byte for byte in table if byte is not None)

    def _texts(self, rows: list[list[int]]) -> list[str]:
        if self.table is None:
            return super()._texts(rows)
        return list(map(self._text_by_table, rows))

    def _text_by_table(self, ids: list[int]) -> str:
        try:
            joined = bytearray(ids).translate(self.table)
        except ValueError:  # An id does not fit a byte.
            return self._text_by_piece(ids)
        if self.shared_mark is not None and self.shared_mark in joined:
            return self._text_by_piece(ids)
        for piece, mark in self.mark_of.items():
            if mark in joined:
                joined = joined.replace(bytes([mark]), piece)
        return self.to_text(joined, INVALID_UTF8)


class _GatheringDecoder(_Decoder):
    """For any vocabulary: numpy copies the bytes of many rows at once, out of one array of all pieces."""

    def __init__(self, pieces: list[bytes], engine: _BaseEngine) -> None:
        super().__init__(pieces, engine)
        self.all_bytes = np.frombuffer(b"".join(pieces), np.uint8)
        self.size_of = np.array([*map(len, pieces), 0])  # The last entry is for all higher ids.
        self.start_of = self.size_of.cumsum() - self.size_of

    def _texts(self, rows: list[list[int]]) -> list[str]:
        id_count = sum(map(len, rows))
        if id_count < _FEWEST_IDS_FOR_NUMPY:
            return super()._texts(rows)
        texts = []
        rows_at_once = _IDS_AT_ONCE * len(rows) // id_count + 1
        for first in range(0, len(rows), rows_at_once):
            texts += self._texts_by_gathering(rows[first : first + rows_at_once])
        return texts

    def _texts_by_gathering(self, rows: list[list[int]]) -> list[str]:
        # The ids start with one that stands for nothing, so that even an empty first row has a last id.
        all_ids = array("I", [len(self.pieces)])
        last_places = []
        try:
            for row in rows:
                all_ids.fromlist(row)
                last_places.append(len(all_ids) - 1)
        except OverflowError:  # An id is negative or huge.
            return super()._texts(rows)
        ids = np.frombuffer(all_ids, np.uintc).astype(np.intp)

        sizes = self.size_of.take(ids, mode="clip")
        ends = sizes.cumsum()
        # Each byte of the result is copied from `all_bytes`, at its own place plus the shift of its piece.
        shifts = self.start_of.take(ids, mode="clip") - (ends - sizes)
        sources = shifts.repeat(sizes)
        sources += np.arange(len(sources))
        joined = self.all_bytes.take(sources, mode="wrap").tobytes()  # With a mode, numpy checks less.

        bounds = [0, *ends.take(last_places).tolist()]
        return [self.to_text(joined[start:end], INVALID_UTF8) for start, end in zip(bounds, bounds[1:])]


# == adding ============================================================================================================
# Adding tokens, and giving a token a role such as `eos_token`.


class _AddingMethods(_Routing):
    """A new token goes into the backend, which gives it the next free id. The direct path then reads it from there.

    Some vocabularies spell a token otherwise than its text: the byte "A" may be spelled "65", or a space "Ġ". The
    checks here keep a spelling and a text from being mixed up, which would give a wrong id in silence.
    """

    def add_tokens(self, new_tokens: Any, special_tokens: bool = False) -> int:
        """A new token is always matched before normalization. One that `_may_add` turns down is skipped, or raises."""
        if not new_tokens:
            return 0
        if not isinstance(new_tokens, (list, tuple)):
            new_tokens = [new_tokens]
        with self._backend_to_itself():
            tokens = [self._as_added_token(token, special_tokens) for token in new_tokens]
            tokens = [token for token in tokens if self._may_add(token)]
            unknown = [token.content for token in tokens if self._tokenizer.token_to_id(token.content) is None]
            self._note_added_tokens()
            count = super().add_tokens(tokens, special_tokens)
            self._warn_if_backend_garbles(unknown)
        return count

    def add_special_tokens(self, special_tokens_dict: Any, *args: Any, **kwargs: Any) -> int:
        """The tokens are checked first, since the stock method sets the roles before it adds their tokens."""
        for value in special_tokens_dict.values():
            if isinstance(value, (list, tuple)):
                for token in value:
                    self._may_add(self._as_added_token(token, special=True))
            elif isinstance(value, (str, AddedToken)):
                self._may_add(self._as_added_token(value, special=True), gets_role=True)
        return super().add_special_tokens(special_tokens_dict, *args, **kwargs)

    def _as_added_token(self, token: Any, special: bool) -> AddedToken:
        flags: dict[str, Any] = {"content": token, "special": special}
        if isinstance(token, AddedToken):
            flags = {**token.__getstate__(), "special": special or token.special}
        # A special token stays special. Otherwise the backend would treat it as both, and a saved copy as neither.
        known = self._added_token_spelled(flags["content"])
        if known is not None and known.special:
            flags["special"] = True
        return AddedToken(**{**flags, "normalized": False})

    def _added_token_spelled(self, spelling: str) -> AddedToken | None:
        token_id = self._tokenizer.token_to_id(spelling)
        if token_id is None:
            return None
        return self._tokenizer.get_added_tokens_decoder().get(token_id)

    def _may_add(self, token: AddedToken, gets_role: bool = False) -> bool:
        """A token that is spelled like an ordinary one gets that token's id.

        For example, in a vocabulary that spells a line break "Ċ":

            "ing"                 is added, since that spelling stands for the same text.
            "Ċ"                   is skipped.
            "Ċ", special          raises ValueError.
            "Ċ", as eos_token     is added. But a role's token may not be half a character, or spelled in digits.
        """
        spelling = token.content
        role = self.cache.get("roles being loaded", {}).get(spelling)
        if role is not None:
            self._refuse_text_of_ordinary_token(role, spelling)
        token_id = self._tokenizer.token_to_id(spelling)
        if not _is_ordinary(token_id) or self._added_token_spelled(spelling) is not None:
            return True
        text = self._tokenizer.decode([token_id])
        if text == spelling:
            return True
        if not token.special:
            return False
        roles = [value for value in self.special_tokens_map.values() if isinstance(value, str)]
        is_whole_text = "\ufffd" not in text
        occurs_in_texts = spelling.isdigit()
        if (gets_role or spelling in roles) and is_whole_text and not occurs_in_texts:
            return True
        raise ValueError(
            f"{spelling!r} is how this vocabulary spells the ordinary token {token_id}, which stands for other bytes. "
            f"Spell the special token otherwise, such as {'<' + spelling + '>'!r}."
        )

    def _warn_if_backend_garbles(self, new_spellings: list[str]) -> None:
        for spelling in filter(None, new_spellings):
            text = self._tokenizer.decode([self._tokenizer.token_to_id(spelling)], skip_special_tokens=False)
            if spelling.strip() not in text:
                warnings.warn(
                    f"This class decodes the new token {spelling!r} rightly, but a program that loads only the saved "
                    f"tokenizer.json decodes it as {text!r}. Spell it in ASCII if that matters.",
                    stacklevel=3,
                )
                return

    def __setattr__(self, name: str, value: Any) -> None:
        if isinstance(value, str) and name in self.SPECIAL_TOKENS_ATTRIBUTES:
            self._refuse_text_of_ordinary_token(name, value)
        super().__setattr__(name, value)

    def _refuse_text_of_ordinary_token(self, role: str, text: str) -> None:
        """Roles go by spelling. The text of an ordinary token would get the unknown id, or a new one."""
        if self._tokenizer.token_to_id(text) is not None:
            return
        # Only the last id counts, since SentencePiece puts a space before a text.
        ids = self._tokenizer.encode(text, add_special_tokens=False).ids[-1:]
        if ids and _is_ordinary(ids[0]) and self._tokenizer.decode(ids, skip_special_tokens=False) == text:
            raise ValueError(
                f"{text!r} is the text of token {ids[0]}, and {role} takes a token's spelling. Pass "
                f"{role}={self._tokenizer.id_to_token(ids[0])!r}; or, for a new token with a new id, call "
                f"add_special_tokens({{{role!r}: {text!r}}})."
            )


# == wrapping ==========================================================================================================
# The methods that read or change the template. They work alike on every version of transformers.


class _TemplateMethods(_Routing):
    # What comes before a text is what comes after it in the reversed template.
    @property
    def add_bos_token(self) -> bool:
        return _has_after_text(_read_template(self._tokenizer, is_pair=False)[::-1], self.bos_token_id)

    @add_bos_token.setter
    def add_bos_token(self, wanted: bool | None) -> None:
        if wanted is not None and self.bos_token_id is not None and wanted != self.add_bos_token:
            is_eos_too = self.add_eos_token and self.eos_token_id == self.bos_token_id
            templates = [
                _set_after_texts(old[::-1], self.bos_token_id, wanted, is_eos_too)[::-1] for old in self._templates()
            ]
            with self._backend_to_itself():
                _write_templates(self._tokenizer, *templates)

    @property
    def add_eos_token(self) -> bool:
        return _has_after_text(_read_template(self._tokenizer, is_pair=False), self.eos_token_id)

    @add_eos_token.setter
    def add_eos_token(self, wanted: bool | None) -> None:
        if wanted is not None and self.eos_token_id is not None and wanted != self.add_eos_token:
            is_bos_too = self.add_bos_token and self.bos_token_id == self.eos_token_id
            templates = [_set_after_texts(old, self.eos_token_id, wanted, is_bos_too) for old in self._templates()]
            with self._backend_to_itself():
                _write_templates(self._tokenizer, *templates)

    def _templates(self) -> list[list[_Slot]]:
        return [_read_template(self._tokenizer, is_pair=False), _read_template(self._tokenizer, is_pair=True)]

    def _filled_template(self, first_ids: Any, second_ids: Any) -> list[_Slot]:
        """The template, with a slot for each id of each text."""
        texts = [first_ids, second_ids]
        slots = []
        for slot in _read_template(self._tokenizer, is_pair=second_ids is not None):
            if slot.is_token:
                slots.append(slot)
            else:
                slots += [slot._replace(token_id=token_id) for token_id in texts[slot.text_number] or []]
        return slots

    def build_inputs_with_special_tokens(self, token_ids_0: Any, token_ids_1: Any = None) -> list[int]:
        return [slot.token_id for slot in self._filled_template(token_ids_0, token_ids_1)]

    def create_token_type_ids_from_sequences(self, token_ids_0: Any, token_ids_1: Any = None) -> list[int]:
        return [slot.type_id for slot in self._filled_template(token_ids_0, token_ids_1)]

    def get_special_tokens_mask(
        self, token_ids_0: Any, token_ids_1: Any = None, already_has_special_tokens: bool = False
    ) -> list[int]:
        if already_has_special_tokens:
            return super().get_special_tokens_mask(token_ids_0, token_ids_1, already_has_special_tokens=True)
        return [int(slot.is_token) for slot in self._filled_template(token_ids_0, token_ids_1)]

    # transformers 5 has the next two only on tokenizers that are written in Python.
    def prepare_for_model(self, *args: Any, **kwargs: Any) -> BatchEncoding:
        from transformers import PreTrainedTokenizer

        return PreTrainedTokenizer.prepare_for_model(self, *args, **kwargs)  # type: ignore[arg-type]

    def truncate_sequences(self, *args: Any, **kwargs: Any) -> Any:
        from transformers import PreTrainedTokenizer

        return PreTrainedTokenizer.truncate_sequences(self, *args, **kwargs)  # type: ignore[arg-type]


# == template ==========================================================================================================
# The template: the tokens that go around a text or a pair, such as BOS and EOS. The backend holds it.

_NO_TOKEN = -1
_NO_TEXT = -1


class _Slot(NamedTuple):
    """One token of a template, or the place of a text in it."""

    type_id: int
    token_id: int = _NO_TOKEN
    text_number: int = _NO_TEXT  # 0 for the first text, and 1 for the second.

    @property
    def is_token(self) -> bool:
        return self.text_number == _NO_TEXT


def _read_template(backend: Tokenizer, is_pair: bool, add_special_tokens: bool = True) -> list[_Slot]:
    """Found by giving the backend's post-processor texts of one token, with ids that no real token has."""
    first_text_id = 2**31
    probe = Tokenizer(tokenizers.models.WordLevel({"A": first_text_id, "B": first_text_id + 1}, "A"))
    if backend.post_processor is not None:
        probe.post_processor = backend.post_processor
    if is_pair:
        encoding = probe.encode("A", "B", add_special_tokens=add_special_tokens)
    else:
        encoding = probe.encode("A", add_special_tokens=add_special_tokens)
    template = []
    for token_id, type_id in zip(encoding.ids, encoding.type_ids):
        if token_id < first_text_id:
            template.append(_Slot(type_id, token_id=token_id))
        else:
            template.append(_Slot(type_id, text_number=token_id - first_text_id))
    return template


def _decline_unusual_template(backend: Tokenizer) -> None:
    for is_pair, usual_texts in ((False, [0]), (True, [0, 1])):
        texts = [slot.text_number for slot in _read_template(backend, is_pair) if not slot.is_token]
        if texts != usual_texts:
            raise _Declined("the template drops, repeats or swaps texts")


def _ids_around_text(template: list[_Slot]) -> tuple[list[int], list[int]]:
    """The ids before the text and those after it, in a template for one text."""
    ids = [slot.token_id for slot in template]
    place = ids.index(_NO_TOKEN)
    return ids[:place], ids[place + 1 :]


def _has_after_text(template: list[_Slot], token_id: int | None) -> bool:
    return any(not slot.is_token and after.token_id == token_id for slot, after in zip(template, template[1:]))


def _set_after_texts(template: list[_Slot], token_id: int, wanted: bool, also_opens_texts: bool) -> list[_Slot]:
    """The template with that token right after each text, or without it there.

    Where BOS and EOS are one token, it `also_opens_texts`. Then the one right before a text belongs to that text.
    """
    slots = []
    follows_text = False
    for slot, following in zip(template, [*template[1:], None]):
        opens_text = also_opens_texts and following is not None and not following.is_token
        is_old_edge = follows_text and slot.token_id == token_id and not opens_text
        if not is_old_edge:
            slots.append(slot)
        follows_text = not slot.is_token
        if follows_text and wanted:
            slots.append(_Slot(slot.type_id, token_id=token_id))
    return slots


def _write_templates(backend: Tokenizer, single: list[_Slot], pair: list[_Slot]) -> None:
    """They are written as tokenizer.json has them. The short notation cannot spell a token with a colon in it."""
    tokens = {}

    def entry(slot: _Slot) -> dict[str, Any]:
        if not slot.is_token:
            return {"Sequence": {"id": "AB"[slot.text_number], "type_id": slot.type_id}}
        spelling = backend.id_to_token(slot.token_id)
        tokens[spelling] = {"id": spelling, "ids": [slot.token_id], "tokens": [spelling]}
        return {"SpecialToken": {"id": spelling, "type_id": slot.type_id}}

    content = {"single": list(map(entry, single)), "pair": list(map(entry, pair)), "special_tokens": tokens}
    post_processor = tokenizers.processors.TemplateProcessing("$A", "$A $B")
    post_processor.__setstate__(json.dumps({"type": "TemplateProcessing", **content}).encode())
    backend.post_processor = post_processor


# == loading ===========================================================================================================
# Loading and saving. This is the only part that reads or writes files, and only the tokenizer's own.


class _LoadingMethods(_TemplateMethods):
    vocab_files_names = {"tokenizer_file": "tokenizer.json"}
    if EXPORT is not None:
        vocab_files_names["vocab_file"] = EXPORT

    _auto_class = "AutoTokenizer"  # This makes `save_pretrained` copy this file.

    def __init__(self, tokenizer_file: str | os.PathLike[str] | None = None, **kwargs: Any) -> None:
        self.cache = {}
        path = Path(tokenizer_file or Path(__file__).with_name("tokenizer.json"))
        self.tokenizer_file = str(tokenizer_file or path)
        reads_file = "tokenizer_object" not in kwargs
        if reads_file and not path.is_file():
            raise ValueError(f"{path} is missing. Keep the tokenizer.json that came with this tokenizer beside it.")
        has_config = "name_or_path" in kwargs  # `from_pretrained` passes it, with all of tokenizer_config.json.
        if not has_config and "chat_template" not in kwargs:
            kwargs |= _chat_template_in(path.with_name("tokenizer_config.json"))
        _use_names_of_version_4(kwargs)
        # Given these two, transformers 5 would discard the template in tokenizer.json. So they are set afterwards.
        add_bos_token = kwargs.pop("add_bos_token", None)
        add_eos_token = kwargs.pop("add_eos_token", None)
        if NAMED_TOKENS and not has_config:
            kwargs.setdefault("extra_special_tokens", dict(NAMED_TOKENS))

        self._init_stock_class({**deepcopy(DEFAULTS), **kwargs})
        self._name_tokens_on_old_versions()
        if reads_file:
            self._refuse_foreign_backend()
        if not has_config and "additional_special_tokens" not in kwargs:
            self._list_special_tokens_without_role()
        self.add_bos_token = add_bos_token
        self.add_eos_token = add_eos_token

    def _init_stock_class(self, settings: dict[str, Any]) -> None:
        # The stock class adds each role's token if it is new. `_may_add` checks those that were given as plain text.
        roles = {name: settings.get(name) for name in self.SPECIAL_TOKENS_ATTRIBUTES}
        self.cache["roles being loaded"] = {token: name for name, token in roles.items() if isinstance(token, str)}
        try:
            super().__init__(tokenizer_file=self.tokenizer_file, **settings)
        except ValueError:
            if "_tokenizer" in vars(self) and "tokenizer_object" not in settings:
                self._refuse_foreign_backend()  # If it is foreign, that is the cause.
            raise
        except Exception as error:
            if type(error) is not Exception:
                raise
            # A plain Exception is how tokenizers reports a file that it cannot read.
            raise ValueError(f"{self.tokenizer_file} is not a valid tokenizer.json: {error}. Restore it.") from None
        del self.cache["roles being loaded"]

    def _name_tokens_on_old_versions(self) -> None:
        """transformers 4.46 knows no named tokens, so there they are plain attributes."""
        for name, default in NAMED_TOKENS.items():
            if not hasattr(self, name):
                token = str(self.init_kwargs.get(name, default))
                setattr(self, name, token)
                setattr(self, f"{name}_id", self.convert_tokens_to_ids(token))

    def _refuse_foreign_backend(self) -> None:
        try:
            fault = _make_engine(self._tokenizer).fault()
        except Exception:  # This library cannot run the check. The first call will find that too, and warn.
            return
        if fault is not None:
            raise ValueError(f"{self.tokenizer_file} does not fit {type(self).__name__}: {fault}. Restore it.")

    def _list_special_tokens_without_role(self) -> None:
        """tokenizer_config.json lists them. Without it, they are found in the backend."""
        listed = set(self.all_special_tokens)
        special_tokens = [token for token in self.added_tokens_decoder.values() if token.special]
        unlisted = [token for token in special_tokens if token.content not in listed]
        if unlisted:
            self.add_special_tokens({"additional_special_tokens": unlisted})  # type: ignore[dict-item]

    @classmethod
    def convert_to_native_format(cls, trust_remote_code: bool = False, **kwargs: Any) -> dict[str, Any]:
        """transformers 5 would rebuild the backend from its vocabulary alone, and lose the rest of tokenizer.json."""
        return kwargs

    def save_vocabulary(self, save_directory: str, filename_prefix: str | None = None) -> tuple[str]:
        name = EXPORT or "tokenizer.json"
        if filename_prefix:
            name = f"{filename_prefix}-{name}"
        path = Path(save_directory, name)
        if EXPORT is None:
            self._tokenizer.save(str(path))
        else:
            vocabulary = self._tokenizer.get_vocab(with_added_tokens=False)
            path.parent.mkdir(parents=True, exist_ok=True)
            _write_json(path, dict(sorted(vocabulary.items(), key=lambda item: item[1])))
        return (str(path),)

    def _save_pretrained(self, save_directory: Any, file_names: Any, *args: Any, **kwargs: Any) -> tuple[str, ...]:
        """`save_pretrained` calls this when it has written tokenizer_config.json, which is first in `file_names`."""
        self._make_config_portable(Path(file_names[0]))
        with self._backend_to_itself():
            saved = super()._save_pretrained(save_directory, file_names, *args, **kwargs)
        if EXPORT is not None:
            saved += self.save_vocabulary(save_directory, kwargs.get("filename_prefix"))
        return saved

    def _make_config_portable(self, path: Path) -> None:
        """Put back what transformers 5 leaves out or renames, so that every version reads the saved copy alike."""
        config = json.loads(path.read_bytes())
        added_tokens = self.added_tokens_decoder
        config["added_tokens_decoder"] = {token_id: token.__getstate__() for token_id, token in added_tokens.items()}
        _use_names_of_version_4(config)
        if isinstance(self.chat_template, str):
            config["chat_template"] = self.chat_template
        elif isinstance(self.chat_template, dict):
            config["chat_template"] = [{"name": name, "template": text} for name, text in self.chat_template.items()]
        if CODE_IS_OPTIONAL and type(self).__module__ == __name__:
            config["tokenizer_class"] = "PreTrainedTokenizerFast"
        _write_json(path, config)


def _use_names_of_version_4(config: dict[str, Any]) -> None:
    """transformers 5 lists special tokens under a name that crashes 4.57. It still reads the old name."""
    if isinstance(config.get("extra_special_tokens"), list):
        config["additional_special_tokens"] = config.pop("extra_special_tokens")


def _chat_template_in(config_path: Path) -> dict[str, Any]:
    if not config_path.is_file():
        return {}
    config = json.loads(config_path.read_bytes())
    return {key: value for key, value in config.items() if key == "chat_template"}


def _write_json(path: Path, content: Any) -> None:
    path.write_bytes(json.dumps(content, indent=2, ensure_ascii=False).encode() + b"\n")


# == tokenizer =========================================================================================================
# The parts above, as one class.


class _Tokenizer(_LoadingMethods, _EncodingMethods, _PaddingMethods, _DecodingMethods, _AddingMethods):
    """A `PreTrainedTokenizerFast` with a direct path."""


# --- this tokenizer ---


class KmerTokenizer(_Tokenizer):
    """Text is cut into 3-mers from the left. Where none starts, one letter is a token and the frame restarts.

    >>> tokenizer = KmerTokenizer()
    >>> tokenizer("AACNTTTG")["input_ids"]
    [3, 70, 65, 68]
    """
