"""SmallPiecesTokenizer, for transformers 4.46 or later and Python 3.9 or later.

A SentencePiece BPE model splits the text into 796 pieces. A character that has no piece is its bytes.

    tokens           "<0x00>"=4  "<0x01>"=5  "<0x02>"=6  "<0x03>"=7  "<0x04>"=8  ...  "3"=799  (796 in all)
    special tokens   "<unk>"=0  "<s>"=1  "</s>"=2  "<pad>"=3  "<image>"=800
    a text           "<s> $A"
    a pair           "<s> $A <s> $B"
    decoding         Tokens are joined with nothing between them.

tokenizer.json holds all of that. transformers' "stock class", `PreTrainedTokenizerFast`, loads it as a "backend", a
`tokenizers.Tokenizer`, and gives a text the same ids without this file. What this file adds is in these parts:

    core             Shared by many tokenizers. Each of its sections mends one thing in the stock class:
      sharing        Threads and forked processes can share it, with no "Already borrowed" error.
      loading        It loads by `from_pretrained` or by a call of the class, with all of tokenizer.json.
      saving         A copy that transformers 5 saves loads on 4, and the other way round.
      optional code  A copy names the stock class, so that it loads without `trust_remote_code` too.
      copied files   A saved copy has the source files too, such as the vocabulary that llama.cpp reads.
      named tokens   The model's own special tokens, such as `image_token`, are attributes on every version.
      encoding       `tokenize`, `encode` and a call agree, and leave no truncation or padding behind to be saved.
      empty pair     A text with an empty second text is a pair, as it is in a batch.
      decoding       `decode` takes lists, tensors and batches, and leaves out an id that no token has, such as -100.
      added tokens   An added token is found in a text, and decoded, exactly as it was given.
      new words      An added word takes the space before it, as in the stock class.
      spellings      A token's name is never mistaken for its text, which would give a wrong id in silence.
      invalid utf8   Half a character decodes as INVALID_UTF8 says, and spoils no text around it.
      byte fallback  The bytes of each token, for decoding.
      template       It has `build_inputs_with_special_tokens` and the like, which transformers 5 has dropped.
      bos and eos    `add_bos_token` and `add_eos_token` mean the same on transformers 4 and 5.
    accelerator      A second, faster way to the same answers, in Python and numpy. It is over half of this file.
    the class        Joins these, and has examples. Each of its bases overrides methods of those listed after it.

It uses no network and starts no program, and it reads and writes only the tokenizer's own files.

The tool hubtok generated it, and is not needed to use it. To change it, edit hubtok.toml and run `hubtok render`.
`hubtok audit` checks, without running anything, that the core and the accelerator are hubtok's own, word for word.
"""

from __future__ import annotations

import json
import os
import re
import shutil
import warnings
from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import deepcopy
from itertools import chain, count, groupby, islice, takewhile
from logging import LogRecord, getLogger
from pathlib import Path
from threading import RLock
from typing import Any, NamedTuple, Union
from zlib import crc32

import numpy as np
from tokenizers import AddedToken, Encoding, Tokenizer, models, pre_tokenizers, processors
from transformers import BatchEncoding, PreTrainedTokenizerFast

__all__ = ["SmallPiecesTokenizer"]

# fmt: off

# The constructor's default arguments. tokenizer_config.json has the same.
DEFAULTS: dict[str, Any] = {
    "bos_token": "<s>",
    "eos_token": "</s>",
    "unk_token": "<unk>",
    "pad_token": "<pad>",
    "padding_side": "right",
    "truncation_side": "right",
    "split_special_tokens": False,
    "clean_up_tokenization_spaces": False,
    "model_input_names": ["input_ids", "attention_mask"],
}

# The model's own roles: "image_token" gives the attributes `image_token` and `image_token_id`.
NAMED_TOKENS: dict[str, str] = {"image_token": "<image>"}

# The files that are loaded and saved, beside tokenizer_config.json.
FILES: dict[str, str] = {"tokenizer_file": "tokenizer.json", "copied_file_1": "tokenizer.model"}

# The class that looks tokens up in tokenizer.json. A file with another is refused.
MODEL_TYPE: str = "BPE"

# What half of a UTF-16 pair in a text becomes, since the backend raises on one. None makes it an error.
LONE_SURROGATE: str | None = None

# The ids of the tokens that text is split into, as (first, last). Special tokens are not among them.
ORDINARY_IDS: list[tuple[int, int]] = [(4, 799)]

# The ids of tokens that are decoded, but that no text encodes to.
RESERVED_IDS: list[tuple[int, int]] = []

# Whether `decode` skips them by default.
SKIP_SPECIAL_TOKENS: bool = False

# What decoding makes of invalid UTF-8: U+FFFD ("replace") or nothing ("ignore").
INVALID_UTF8: str = "replace"

# fmt: on


# --- core: sharing ---
# Threads and forked processes can share it, with no "Already borrowed" error.
#
# The stock class keeps a call's truncation and padding in the backend. So calls take turns there, by a lock.


class _Sharing(PreTrainedTokenizerFast):
    _tokenizer: Any  # The backend. transformers gives it this name.
    cache: dict[str, Any]  # For what can be made again. `datasets` leaves this name out of its fingerprints.

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "cache": {}}

    def _backend_lock(self) -> RLock:
        """Each process has its own, since a fork may copy one that is held. An inherited one is never used again."""
        locks: dict[int, RLock] = self.cache.setdefault("locks", {})
        process = os.getpid()
        if process not in locks:
            inherited = [lock for owner, lock in list(locks.items()) if owner != process]
            if not all(lock.acquire(blocking=False) for lock in inherited):
                self._tokenizer = deepcopy(self._tokenizer)  # The thread that was using it will never finish here.
            locks.setdefault(process, RLock())
        return locks[process]


# --- core: loading ---
# It loads by `from_pretrained` or by a call of the class, with all of tokenizer.json.


class _Loading(_Sharing):
    vocab_files_names = FILES

    def __init__(self, tokenizer_file: str | os.PathLike[str] | None = None, **kwargs: Any) -> None:
        self.cache = {}
        path = Path(tokenizer_file or Path(__file__).with_name("tokenizer.json"))
        self.tokenizer_file = str(tokenizer_file or path)
        if "tokenizer_object" not in kwargs and not path.is_file():
            raise ValueError(f"{path} is missing. Keep the tokenizer.json that came with this tokenizer beside it.")
        _rename_extra_special_tokens(kwargs)
        # Given these two, transformers 5 would discard the template in tokenizer.json. So they are set afterwards.
        add_bos_token = kwargs.pop("add_bos_token", None)
        add_eos_token = kwargs.pop("add_eos_token", None)
        self._init_stock_class({**deepcopy(DEFAULTS), **kwargs})
        if "name_or_path" not in kwargs:  # `from_pretrained` passes it, with all of tokenizer_config.json.
            self._read_rest_of_config(path.with_name("tokenizer_config.json"), kwargs)
        self.add_bos_token = add_bos_token  # type: ignore[misc]
        self.add_eos_token = add_eos_token  # type: ignore[misc]

    def _init_stock_class(self, settings: dict[str, Any]) -> None:
        try:
            super().__init__(tokenizer_file=self.tokenizer_file, **settings)
        except Exception as error:
            if type(error) is not Exception:  # A plain Exception is how tokenizers reports a file that it cannot read.
                raise
            raise ValueError(f"{self.tokenizer_file} is not a valid tokenizer.json: {error}. Restore it.") from None
        finally:
            # This is also checked after a failure, since an unsuitable file explains that best.
            if "_tokenizer" in vars(self) and "tokenizer_object" not in settings and (fault := self._fault_of_file()):
                raise ValueError(f"{self.tokenizer_file} does not fit {type(self).__name__}: {fault}. Restore it.")

    def _fault_of_file(self) -> str | None:
        if type(self._tokenizer.model).__name__ != MODEL_TYPE:
            return f"its model is not {MODEL_TYPE}"
        return None

    def _read_rest_of_config(self, config_path: Path, arguments: dict[str, Any]) -> None:
        """A class that is called directly still gets its chat template and `additional_special_tokens`."""
        if "chat_template" not in arguments and config_path.is_file():
            self.chat_template = json.loads(config_path.read_bytes()).get("chat_template")
            if isinstance(self.chat_template, list):
                self.chat_template = {entry["name"]: entry["template"] for entry in self.chat_template}
        if "additional_special_tokens" not in arguments:
            with_role = set(self.all_special_tokens)
            special_tokens = [token for token in self.added_tokens_decoder.values() if token.special]
            without_role: Any = [token for token in special_tokens if token.content not in with_role]
            if without_role:
                self.add_special_tokens({"additional_special_tokens": without_role})

    @classmethod
    def convert_to_native_format(cls, trust_remote_code: bool = False, **kwargs: Any) -> dict[str, Any]:
        """transformers 5 would rebuild the backend from its vocabulary alone, and lose the rest of tokenizer.json."""
        return kwargs


def _rename_extra_special_tokens(config: dict[str, Any]) -> None:
    """transformers 5 lists special tokens under a name that crashes 4.57. It still reads the old name."""
    if isinstance(config.get("extra_special_tokens"), list):
        config["additional_special_tokens"] = config.pop("extra_special_tokens")


# --- core: saving ---
# A copy that transformers 5 saves loads on 4, and the other way round.


class _Saving(_Loading):
    _auto_class = "AutoTokenizer"  # This makes `save_pretrained` copy this file.

    def _save_pretrained(self, save_directory: Any, file_names: Any, *args: Any, **kwargs: Any) -> tuple[str, ...]:
        """`save_pretrained` calls this when it has written tokenizer_config.json, which is first in `file_names`."""
        config_path = Path(file_names[0])
        config = json.loads(config_path.read_bytes())
        self._make_portable(config)
        _write_json(config_path, config)
        with self._backend_lock():
            return super()._save_pretrained(save_directory, file_names, *args, **kwargs)

    def _make_portable(self, config: dict[str, Any]) -> None:
        """Put back what transformers 5 leaves out or renames."""
        config["added_tokens_decoder"] = {i: token.__getstate__() for i, token in self.added_tokens_decoder.items()}
        _rename_extra_special_tokens(config)
        if isinstance(self.chat_template, str):
            config["chat_template"] = self.chat_template
        elif isinstance(self.chat_template, dict):
            config["chat_template"] = [{"name": name, "template": text} for name, text in self.chat_template.items()]

    def save_vocabulary(self, save_directory: str, filename_prefix: str | None = None) -> tuple[str]:
        path = _saved_path(save_directory, filename_prefix, "tokenizer.json")
        self._tokenizer.save(str(path))
        return (str(path),)


def _saved_path(folder: str, prefix: str | None, name: str) -> Path:
    return Path(folder, f"{prefix}-{name}" if prefix else name)


def _write_json(path: Path, content: Any) -> None:
    path.write_bytes(json.dumps(content, indent=2, ensure_ascii=False).encode() + b"\n")


# --- core: optional code ---
# A copy names the stock class, so that it loads without `trust_remote_code` too.


class _OptionalCode(_Saving):
    @classmethod
    def from_pretrained(cls, *args: Any, **kwargs: Any) -> Any:
        """transformers 4 would warn that the config names another class than this one."""

        def is_about_something_else(record: LogRecord) -> bool:
            return "you load from this checkpoint is 'PreTrainedTokenizerFast'" not in str(record.msg)

        logger = getLogger("transformers.tokenization_utils_base")
        logger.addFilter(is_about_something_else)
        try:
            return super().from_pretrained(*args, **kwargs)
        finally:
            logger.removeFilter(is_about_something_else)

    def _make_portable(self, config: dict[str, Any]) -> None:
        super()._make_portable(config)
        if type(self).__module__ == __name__:  # A user's subclass keeps its name.
            config["tokenizer_class"] = "PreTrainedTokenizerFast"


# --- core: copied files ---
# A saved copy has the source files too, such as the vocabulary that llama.cpp reads.

_COPIED_FILES = {key: name for key, name in FILES.items() if key.startswith("copied_file_")}


class _CopiedFiles(_Saving):
    @property
    def _copied_files(self) -> dict[str, Path]:
        """The path of each, by its name. `from_pretrained` has put them beside tokenizer.json."""
        return {name: Path(self.tokenizer_file).parent / name for name in _COPIED_FILES.values()}

    def _init_stock_class(self, settings: dict[str, Any]) -> None:
        super()._init_stock_class({key: value for key, value in settings.items() if key not in _COPIED_FILES})

    def _save_pretrained(self, save_directory: Any, *args: Any, **kwargs: Any) -> tuple[str, ...]:
        saved = super()._save_pretrained(save_directory, *args, **kwargs)
        for name, source in self._copied_files.items():
            if not source.is_file():  # The stock class saves none of them.
                continue
            copy = _saved_path(save_directory, kwargs.get("filename_prefix"), name)
            if not (copy.exists() and copy.samefile(source)):
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.unlink(missing_ok=True)  # In the Hub's cache it is a link to a file that revisions share.
                shutil.copyfile(source, copy)
            saved += (str(copy),)
        return saved


# --- core: named tokens ---
# The model's own special tokens, such as `image_token`, are attributes on every version.


class _NamedTokens(_Loading):
    def _init_stock_class(self, settings: dict[str, Any]) -> None:
        if "name_or_path" not in settings:  # Otherwise they come from tokenizer_config.json.
            settings.setdefault("extra_special_tokens", dict(NAMED_TOKENS))
        super()._init_stock_class(settings)
        for name, default in NAMED_TOKENS.items():
            if not hasattr(self, name):  # transformers 4.46 knows no such roles, so there they are plain attributes.
                token = str(self.init_kwargs.get(name, default))
                setattr(self, name, token)
                setattr(self, f"{name}_id", self.convert_tokens_to_ids(token))


# --- core: encoding ---
# `tokenize`, `encode` and a call agree, and leave no truncation or padding behind to be saved.
#
# The stock class does the work. All its calls of the backend go through `_call_backend`.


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


# --- core: empty pair ---
# A text with an empty second text is a pair, as it is in a batch.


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


# --- core: decoding ---
# `decode` takes lists, tensors and batches, and leaves out an id that no token has, such as -100.

# `clean_up_tokenization_spaces` removes the space before each of these, and the one after a lone apostrophe.
_ENDINGS_WITHOUT_SPACE = (".", "?", "!", ",", "' ", "n't", "'m", "'s", "'ve", "'re")


class _Decoding(_Sharing):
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
        if rows and not _holds_rows(rows):  # What a flat list of ids means here depends on the version of transformers.
            return super().batch_decode(rows, skip_special_tokens, clean_up_tokenization_spaces, **kwargs)
        overrides_decode = type(self).decode is not _Decoding.decode
        overrides_batch_decode = type(self).batch_decode is not _Decoding.batch_decode
        if overrides_batch_decode or not overrides_decode:
            return self._decode_rows(rows, skip_special_tokens, clean_up_tokenization_spaces)
        # A subclass has changed `decode` alone, and expects each row to go through it.
        if clean_up_tokenization_spaces is not None:
            kwargs["clean_up_tokenization_spaces"] = clean_up_tokenization_spaces
        return [self.decode(row, skip_special_tokens=skip_special_tokens, **kwargs) for row in rows]

    def _decode_rows(self, rows: list[Any], skip_special_tokens: bool, clean_up_spaces: bool | None) -> list[str]:
        texts = self._texts_of(list(map(_plain_list, rows)), bool(skip_special_tokens))
        if clean_up_spaces is None:
            clean_up_spaces = self.clean_up_tokenization_spaces
        if clean_up_spaces:
            for ending in _ENDINGS_WITHOUT_SPACE:
                texts = [text.replace(" " + ending, ending.strip()) for text in texts]
        return texts

    def _texts_of(self, rows: list[list[int]], skip_special_tokens: bool) -> list[str]:
        return [self._text_of([i for i in row if 0 <= i < 2**32], skip_special_tokens) for row in rows]

    def _text_of(self, ids: list[int], skip_special_tokens: bool) -> str:
        return self._tokenizer.decode(ids, skip_special_tokens=skip_special_tokens)


def _plain_list(ids: Any) -> list[Any]:
    """A list, from a list, an array, a tensor, any other iterable, or one id."""
    if type(ids) is list:
        return ids
    if hasattr(ids, "tolist"):
        return _plain_list(ids.tolist())
    if isinstance(ids, int):
        return [ids]
    return list(ids)


def _holds_rows(items: list[Any]) -> bool:
    return len(items) > 0 and (isinstance(items[0], (list, tuple)) or getattr(items[0], "ndim", 0) > 0)


# --- core: added tokens ---
# An added token is found in a text, and decoded, exactly as it was given.
#
# The stock class normalizes it. In a tokenizer that puts text in upper case, `add_tokens(["m6a"])` would then match
# "M6A" too, and decode as that. Here "ordinary" tokens are the vocabulary's own, and "literal" ones are all others.


class _LiteralTokens:
    """A cache of the added and reserved tokens, since asking the backend for thousands of them is slow."""

    def __init__(self, backend: Tokenizer) -> None:
        self.backend = backend
        self.next_id = backend.get_vocab_size(with_added_tokens=False)
        self.special_ids: set[int] = set()
        self.normalized: dict[int, str] = {}  # Those with normalized=True, which the stock class may have added.
        self.texts = {i: backend.id_to_token(i) or "" for first, last in RESERVED_IDS for i in range(first, last + 1)}
        # The backend may decode these wrongly: in their normalized form, or with "é" taken for the name of one byte.
        self.misread_ids = {i for i, text in self.texts.items() if not text.isascii()}
        for token_id, token in backend.get_added_tokens_decoder().items():
            self.note(token_id, token)

    def note(self, token_id: int, token: AddedToken) -> None:
        self.next_id = max(self.next_id, token_id + 1)
        if token.special:
            self.special_ids.add(token_id)
        if _is_ordinary(token_id):
            return
        self.texts[token_id] = token.content
        self.normalized.pop(token_id, None)
        if token.normalized:
            self.normalized[token_id] = token.content
        if token.normalized or not token.content.isascii():
            self.misread_ids.add(token_id)


class _AddedTokens(_Decoding, _Encoding):
    def add_tokens(self, new_tokens: Any, special_tokens: bool = False) -> int:
        if not isinstance(new_tokens, (list, tuple)):
            new_tokens = [new_tokens] if new_tokens else []
        with self._backend_lock():
            literal = self._literal_tokens()
            tokens = self._tokens_to_add(new_tokens, special_tokens)
            count = super().add_tokens(tokens, special_tokens)
            for token in tokens:
                if token.content:
                    literal.note(self._tokenizer.token_to_id(token.content), token)
        return count

    def _tokens_to_add(self, new_tokens: Any, special: bool) -> list[AddedToken]:
        # A special token that is added again stays special. The stock class would lose that on saving.
        special_ids = self._literal_tokens().special_ids
        tokens = []
        for token in new_tokens:
            flags = token.__getstate__() if isinstance(token, AddedToken) else {"content": token, "special": False}
            was_special = self._tokenizer.token_to_id(flags["content"]) in special_ids
            flags |= {"special": flags["special"] or special or was_special, "normalized": False}
            tokens.append(AddedToken(**flags))
        return tokens

    def _literal_tokens(self) -> _LiteralTokens:
        """They are read again if a token was added to the backend directly."""
        backend = self._tokenizer
        tokens: _LiteralTokens | None = self.cache.get("literal tokens")
        if tokens is None or tokens.backend is not backend or backend.id_to_token(tokens.next_id) is not None:
            tokens = self.cache["literal tokens"] = _LiteralTokens(backend)
        return tokens

    def _tokens_of(self, ids: list[int]) -> list[str]:
        as_given = self._literal_tokens().normalized
        return [as_given.get(i, token) for i, token in zip(ids, super()._tokens_of(ids))]

    def _text_of(self, ids: list[int], skip_special_tokens: bool) -> str:
        literal = self._literal_tokens()
        if literal.misread_ids.isdisjoint(ids):
            return super()._text_of(ids, skip_special_tokens)
        if skip_special_tokens:
            ids = [i for i in ids if i not in literal.special_ids]
        tokens = []
        for token_id, token in zip(ids, self._tokens_of(ids)):
            if token_id in literal.misread_ids:
                tokens += self._spell(self._literal_text(token_id))
            elif token is not None:
                tokens.append(token)
        return self._tokenizer.decoder.decode(tokens)

    def convert_tokens_to_string(self, tokens: list[str]) -> str:
        """Pipelines pass whole words too. A string that is not in the vocabulary is kept as it is."""
        ids = list(map(self._tokenizer.token_to_id, tokens))
        if None not in ids:
            return self._texts_of([ids], SKIP_SPECIAL_TOKENS)[0]
        spelled = [self._spell(token) if token_id is None else [token] for token, token_id in zip(tokens, ids)]
        return self._tokenizer.decoder.decode([token for tokens in spelled for token in tokens])

    def _literal_text(self, token_id: int) -> str:
        return self._literal_tokens().texts[token_id]

    def _spell(self, text: str) -> list[str]:
        """Tokens that the backend's decoder turns into that text. A vocabulary of bytes overrides this."""
        return [text]


def _is_ordinary(token_id: int | None) -> bool:
    return token_id is not None and any(first <= token_id <= last for first, last in ORDINARY_IDS)


# --- core: new words ---
# An added word takes the space before it, as in the stock class.
#
# That is since SentencePiece puts a space before the text after an added token. A tag such as "<tool>" is still found
# anywhere.


class _NewWords(_AddedTokens):
    def _tokens_to_add(self, new_tokens: Any, special: bool) -> list[AddedToken]:
        """A token that is there already stays as it is, and so does one that is given with normalized=False."""
        may_normalize = {str(token) for token in new_tokens if getattr(token, "normalized", True)}
        old_words = set(self._literal_tokens().normalized.values())
        tokens = []
        for token in super()._tokens_to_add(new_tokens, special):
            word = token.content
            is_new_word = word[:1].isalnum() and word in may_normalize and self._tokenizer.token_to_id(word) is None
            is_normalized = (is_new_word or word in old_words) and not token.special
            tokens.append(AddedToken(**{**token.__getstate__(), "normalized": is_normalized}))
        return tokens

    def _literal_text(self, token_id: int) -> str:
        space = " " if token_id in self._literal_tokens().normalized else ""
        return space + super()._literal_text(token_id)


# --- core: spellings ---
# A token's name is never mistaken for its text, which would give a wrong id in silence.
#
# This vocabulary spells some tokens otherwise than their text, as "Ġ" for a space or "65" for the byte "A".


class _Spellings(_AddedTokens, _Loading):
    _roles_being_loaded: dict[str, str] = {}  # The role of each token that the constructor was given as plain text.

    def _init_stock_class(self, settings: dict[str, Any]) -> None:
        roles = {name: settings.get(name) for name in self.SPECIAL_TOKENS_ATTRIBUTES}
        self._roles_being_loaded = {token: name for name, token in roles.items() if isinstance(token, str)}
        super()._init_stock_class(settings)  # It adds each role's token, if that is new.
        del self._roles_being_loaded

    def __setattr__(self, name: str, value: Any) -> None:
        if isinstance(value, str) and name in self.SPECIAL_TOKENS_ATTRIBUTES:
            self._refuse_text_of_ordinary_token(name, value)
        super().__setattr__(name, value)

    def add_special_tokens(self, special_tokens_dict: Any, *args: Any, **kwargs: Any) -> int:
        """The tokens are checked first, since the stock method sets the roles before it adds their tokens."""
        for value in special_tokens_dict.values():
            if isinstance(value, (list, tuple)):
                for token in value:
                    self._may_add(str(token), special=True)
            elif isinstance(value, (str, AddedToken)):
                self._may_add(str(value), special=True, gets_role=True)
        return super().add_special_tokens(special_tokens_dict, *args, **kwargs)

    def _tokens_to_add(self, new_tokens: Any, special: bool) -> list[AddedToken]:
        tokens = super()._tokens_to_add(new_tokens, special)
        for token in tokens:
            if token.content in self._roles_being_loaded:
                self._refuse_text_of_ordinary_token(self._roles_being_loaded[token.content], token.content)
        self._warn_if_garbled([token.content for token in tokens if not token.content.isascii()])
        return [token for token in tokens if self._may_add(token.content, token.special)]

    def _may_add(self, spelling: str, special: bool, gets_role: bool = False) -> bool:
        """A token that is spelled like an ordinary one gets that token's id.

        For example, in a vocabulary that spells a line break "Ċ":

            "ing"                 is added, since that spelling stands for the same text.
            "Ċ"                   is skipped.
            "Ċ", special          raises ValueError.
            "Ċ", as eos_token     is added. But a role's token may not be half a character, or spelled in digits.
        """
        token_id = self._tokenizer.token_to_id(spelling)
        if not _is_ordinary(token_id) or token_id in self._literal_tokens().special_ids:
            return True
        text = self._tokenizer.decode([token_id])
        if text == spelling:
            return True
        if not special:
            return False
        roles = [value for value in self.special_tokens_map.values() if isinstance(value, str)]
        if (gets_role or spelling in roles) and "\ufffd" not in text and not spelling.isdigit():
            return True
        raise ValueError(
            f"{spelling!r} is how this vocabulary spells the ordinary token {token_id}, which stands for other bytes. "
            f"Spell the special token otherwise, such as {'<' + spelling + '>'!r}."
        )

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

    def _warn_if_garbled(self, spellings: list[str]) -> None:
        for spelling in spellings:
            if self._tokenizer.token_to_id(spelling) is not None or self._tokenizer.decoder is None:
                continue
            text = self._tokenizer.decoder.decode([spelling])
            if spelling.strip() not in text:
                warnings.warn(
                    f"This class decodes the new token {spelling!r} rightly, but a program that loads only the saved "
                    f"tokenizer.json decodes it as {text!r}. Spell it in ASCII if that matters.",
                    stacklevel=4,
                )
                return


# --- core: invalid utf8 ---
# Half a character decodes as INVALID_UTF8 says, and spoils no text around it.


class _InvalidUtf8(_AddedTokens):
    """The section after this one says how the vocabulary spells bytes."""

    _byte_tokens: list[str]  # What the backend's decoder reads as each of the 256 bytes.

    def _bytes_of_token(self, token: str) -> bytes:
        raise NotImplementedError

    def _needs_mending(self, text: str) -> bool:
        return "\ufffd" in text

    def _valid_text(self, data: bytes) -> str:
        return data.decode("utf-8", INVALID_UTF8)

    def _spell(self, text: str) -> list[str]:
        return [self._byte_tokens[byte] for byte in text.encode()]

    def _text_of(self, ids: list[int], skip_special_tokens: bool) -> str:
        text = super()._text_of(ids, skip_special_tokens)
        if not self._needs_mending(text):
            return text
        # The backend may have replaced the valid bytes around an invalid one too. So it gets the row again, mended.
        literal = self._literal_tokens()
        if skip_special_tokens:
            ids = [i for i in ids if i not in literal.special_ids]
        data = bytearray()
        for token_id in ids:
            if token_id in literal.texts:
                data += self._literal_text(token_id).encode()
            else:
                data += self._bytes_of_token(self._tokenizer.id_to_token(token_id) or "")
        return self._tokenizer.decoder.decode(self._spell(self._valid_text(bytes(data))))


# --- core: byte fallback ---
# The bytes of each token, for decoding.
#
# As in SentencePiece, a token is text, with "▁" for a space, or one byte such as "<0x41>".


class _ByteFallback(_InvalidUtf8, _Loading):
    _byte_tokens = [f"<0x{byte:02X}>" for byte in range(256)]

    def _bytes_of_token(self, token: str) -> bytes:
        byte = re.fullmatch("<0x([0-9A-F+][0-9A-F])>", token)  # A model's second piece for the byte 0 is "<0x+0>".
        if byte:
            return bytes([int(byte[1], 16)])
        return token.replace("\u2581", " ").encode()

    def _valid_text(self, data: bytes) -> str:
        """As in SentencePiece, each invalid byte is one U+FFFD."""
        stand_in = {"replace": "\ufffd", "ignore": ""}[INVALID_UTF8]
        return re.sub("[\udc80-\udcff]", stand_in, data.decode("utf-8", "surrogateescape"))

    def _fault_of_file(self) -> str | None:
        _, last_id = ORDINARY_IDS[-1]
        if self._tokenizer.id_to_token(last_id) is None:
            return "it lacks some of the pieces"
        return super()._fault_of_file()


# --- core: template ---
# It has `build_inputs_with_special_tokens` and the like, which transformers 5 has dropped.
#
# They follow the template, which is the backend's post-processor. In "<s> $A </s>", $A stands for the first text.


class _Slot(NamedTuple):
    """One token of a template, or the place of a text in it."""

    type_id: int
    token_id: int
    text: str | None = None  # "A" for the first text, and "B" for the second.


class _Template(_Sharing):
    def build_inputs_with_special_tokens(self, token_ids_0: Any, token_ids_1: Any = None) -> list[Any]:
        return [slot.token_id for slot in self._filled_template(token_ids_0, token_ids_1)]

    def create_token_type_ids_from_sequences(self, token_ids_0: Any, token_ids_1: Any = None) -> list[int]:
        return [slot.type_id for slot in self._filled_template(token_ids_0, token_ids_1)]

    def get_special_tokens_mask(
        self, token_ids_0: Any, token_ids_1: Any = None, already_has_special_tokens: bool = False
    ) -> list[int]:
        if already_has_special_tokens:
            return super().get_special_tokens_mask(token_ids_0, token_ids_1, already_has_special_tokens=True)
        return [int(slot.text is None) for slot in self._filled_template(token_ids_0, token_ids_1)]

    def _filled_template(self, first_ids: Any, second_ids: Any) -> list[_Slot]:
        """The template, with a slot for each id of each text."""
        ids_of = {"A": first_ids or []}
        if second_ids is not None:
            ids_of["B"] = second_ids
        slots = []
        for slot in _read_template(self._tokenizer, *ids_of.keys()):
            if slot.text is None:
                slots.append(slot)
            else:
                slots += [slot._replace(token_id=token_id) for token_id in ids_of[slot.text]]
        return slots

    def prepare_for_model(self, *args: Any, **kwargs: Any) -> BatchEncoding:
        from transformers import PreTrainedTokenizer  # Here, so that loading does not wait for it.

        return PreTrainedTokenizer.prepare_for_model(self, *args, **kwargs)  # type: ignore[arg-type]

    def truncate_sequences(self, *args: Any, **kwargs: Any) -> Any:
        from transformers import PreTrainedTokenizer

        return PreTrainedTokenizer.truncate_sequences(self, *args, **kwargs)  # type: ignore[arg-type]


def _read_template(backend: Tokenizer, text: str, pair: str | None = None) -> list[_Slot]:
    """The template of one text ("A") or of a pair ("A", "B").

    A post-processor cannot be asked for it. So it is run on one token for each text, with ids that no real token has.
    """
    text_of_id = {2**31: "A", 2**31 + 1: "B"}
    probe = Tokenizer(models.WordLevel({name: token_id for token_id, name in text_of_id.items()}, "A"))
    if backend.post_processor is not None:
        probe.post_processor = backend.post_processor
    encoding = probe.encode(text, pair)
    return [_Slot(type_id, i, text_of_id.get(i)) for i, type_id in zip(encoding.ids, encoding.type_ids)]


# --- core: bos and eos ---
# `add_bos_token` and `add_eos_token` mean the same on transformers 4 and 5.
#
# They read and change the template: `add_eos_token = False` turns "<s> $A </s>" into "<s> $A". BOS is handled as EOS
# is, with the template read backwards.


class _BosAndEos(_Sharing):
    @property
    def add_bos_token(self) -> bool:
        return _follows_text(self.bos_token_id, _read_template(self._tokenizer, "A")[::-1])

    @add_bos_token.setter
    def add_bos_token(self, wanted: bool | None) -> None:
        if wanted is not None and self.bos_token_id is not None and wanted != self.add_bos_token:
            self._put_beside_texts(self.bos_token_id, wanted, direction=-1)

    @property
    def add_eos_token(self) -> bool:
        return _follows_text(self.eos_token_id, _read_template(self._tokenizer, "A"))

    @add_eos_token.setter
    def add_eos_token(self, wanted: bool | None) -> None:
        if wanted is not None and self.eos_token_id is not None and wanted != self.add_eos_token:
            self._put_beside_texts(self.eos_token_id, wanted, direction=1)

    def _put_beside_texts(self, token_id: int, wanted: bool, direction: int) -> None:
        """Put the token after each text, or take it from there. With direction -1, the templates are read backwards."""
        single = _read_template(self._tokenizer, "A")[::direction]
        pair = _read_template(self._tokenizer, "A", "B")[::direction]
        # Where BOS and EOS are one token, the one right before a text belongs to that text.
        opens_texts = self.bos_token_id == self.eos_token_id and _follows_text(token_id, single[::-1])
        single, pair = (_set_after_texts(old, token_id, wanted, opens_texts)[::direction] for old in (single, pair))
        with self._backend_lock():
            _write_templates(self._tokenizer, single, pair)


def _follows_text(token_id: int | None, template: list[_Slot]) -> bool:
    return any(slot.text and after.token_id == token_id for slot, after in zip(template, template[1:]))


def _set_after_texts(template: list[_Slot], token_id: int, wanted: bool, opens_texts: bool) -> list[_Slot]:
    slots = []
    edge = _Slot(type_id=0, token_id=-1)
    for before, slot, after in zip([edge, *template], template, [*template[1:], edge]):
        closes_text = before.text and slot.token_id == token_id and not (opens_texts and after.text)
        if not closes_text:
            slots.append(slot)
        if slot.text and wanted:
            slots.append(_Slot(slot.type_id, token_id))
    return slots


def _write_templates(backend: Tokenizer, single: list[_Slot], pair: list[_Slot]) -> None:
    """They go in as JSON, since the constructor of TemplateProcessing cannot take a token with a colon in it."""
    tokens = {}

    def entry(slot: _Slot) -> dict[str, Any]:
        if slot.text:
            return {"Sequence": {"id": slot.text, "type_id": slot.type_id}}
        spelling = backend.id_to_token(slot.token_id)
        tokens[spelling] = {"id": spelling, "ids": [slot.token_id], "tokens": [spelling]}
        return {"SpecialToken": {"id": spelling, "type_id": slot.type_id}}

    content = {"single": list(map(entry, single)), "pair": list(map(entry, pair)), "special_tokens": tokens}
    post_processor = processors.TemplateProcessing("$A", "$A $B")
    post_processor.__setstate__(json.dumps({"type": "TemplateProcessing", **content}).encode())
    backend.post_processor = post_processor


# --- accelerator: guide ---
# All from here to the last class only saves time. `accelerate = false` in hubtok.toml leaves it out.
#
# The backend builds offsets and a string for every token, which most calls never look at. The "direct path" makes only
# the ids, with tables: for bytes or letters, a text is one `bytes.translate`. It overrides `__call__`, `encode`, `pad`
# and decoding, and hands what it does not take to the core above. The logger "hubtok" says why, at level DEBUG.
#
#     tables     Builds the tables when they pay, and drops them when the backend is edited.
#     options    Reads a call's arguments. Pairs, offsets and other rare ones are declined.
#     runs       Builds one field of a result, as lists or as a matrix.
#     encoder    Finds added tokens in a text, and asks the engine for the ids of the rest.
#     batch      `__call__` and `encode`: joins the four above, and truncates and pads.
#     padding    `pad`. It needs no tables, so it is taken from the first call on.
#     decoder    `decode`. The sections after it make it faster, or add a rule.
#     engine     Text to ids, for this kind of vocabulary. It ends with the class `_Engine`.


class _Declined(Exception):
    """The direct path does not take this call. The message says why, for the log."""


# --- settings of the accelerator ---
# fmt: off

# A call of so many characters pays for the tables.
WARM_UP: int = 24776

# The backend decodes an id in the time that it takes to encode about so many characters.
CHARACTERS_PER_ID: float = 0.25

# The checksum of tokenizer.json as it was rendered.
CHECKSUM: int = 3308620305

# The keyword arguments of `_Engine`.
ENGINE_SETTINGS: dict[str, Any] = {
    # A space goes before "every" stretch of text, the "first" or "none".
    "dummy_prefix": "every",
    # Whether only single inner spaces stay.
    "removes_extra_spaces": False,
    # Whether the normalizer touches more than spaces.
    "changes_characters": False,
    # A regex for the user-defined pieces, if there are any.
    "user_pieces": "",
    # If there are any, a character that no token has.
    "spare_character": "",
    # Whether a token ends between a-z and a space.
    "cuts_before_spaces": True,
}

# fmt: on


# --- accelerator: tables ---
# When the direct path may be taken.
#
# Its tables are built for a call of WARM_UP characters, which pays for them, or once the backend has served four times
# as many. So a short job never waits for them, and no job takes over a quarter longer than the backend would.
# Whenever the backend may have changed, they are dropped and the count starts again. If its pipeline is then no longer
# the one that CHECKSUM describes, the backend keeps all calls. Added tokens and the template may be anything.

# Fixed costs, counted in characters: of one call of the backend, and of putting one added token into the tables.
_CHARACTERS_PER_CALL = 100
_CHARACTERS_PER_ADDED_TOKEN = 40

# After one of these the core is tried: the call is wrong, or a later library lacks something. Others are raised.
_ERRORS_OF_A_LIBRARY = (AttributeError, ImportError, LookupError, NotImplementedError, TypeError, ValueError)

_LOG = getLogger("hubtok")


class _Tables:
    """The encoders and decoders for one state of the backend."""

    def __init__(self, backend: Tokenizer, next_id: int, is_as_rendered: bool) -> None:
        self.backend = backend
        self.next_id = next_id
        self.is_as_rendered = is_as_rendered
        self.normalizer_is_long = len(_state_of(backend.normalizer)) > 50_000
        self.outlines = {job: self.outline(job) for job in ("encoding", "decoding")}
        self.built: dict[tuple[str, bool], Any] = {}  # By job, and by whether special tokens are split or skipped.

    def outline(self, job: str) -> tuple[Any, ...]:
        """What can be seen of the backend in microseconds, and so on every call. `str` prints the start of a part.

        It misses an edit inside the model. That is noticed because `backend_tokenizer` was read.
        """
        backend = self.backend
        vocabulary = backend.get_vocab_size(False), backend.id_to_token(self.next_id)
        if job == "decoding":
            return vocabulary, _state_of(backend.decoder, briefly=True)
        normalizer = _state_of(backend.normalizer, briefly=self.normalizer_is_long)
        return vocabulary, normalizer, _state_of(backend.pre_tokenizer, briefly=True), _state_of(backend.post_processor)


class _AcceleratorState:
    """The direct path's state."""

    def __init__(self) -> None:
        self.warm_up = WARM_UP
        self.characters_served = 0
        self.tables: _Tables | None = None
        self.engine: Any = None  # It outlives the tables, since it knows only what CHECKSUM covers.
        self.has_failed = False

    def start_over(self) -> None:
        self.characters_served = 0
        self.tables = None


class _Accelerated(_AddedTokens):
    @property
    def _accelerator(self) -> _AcceleratorState:
        return self.cache.get("accelerator") or self.cache.setdefault("accelerator", _AcceleratorState())

    @property
    def backend_tokenizer(self) -> Tokenizer:
        self._accelerator.start_over()  # Whoever asks for the backend may edit any part of it.
        return self._tokenizer

    def add_tokens(self, new_tokens: Any, special_tokens: bool = False) -> int:
        with self._backend_lock():
            self._accelerator.start_over()
            return super().add_tokens(new_tokens, special_tokens)

    def _table(self, job: str, flag: bool, characters: int, build: Callable[[Any, bool], Any]) -> Any:
        """The encoder or decoder for a call of that size. `build` makes it of the engine and `flag`."""
        accelerator = self._accelerator
        tables = accelerator.tables
        if tables and (tables.backend is not self._tokenizer or tables.outline(job) != tables.outlines[job]):
            accelerator.start_over()
        elif tables and (built := tables.built.get((job, flag))):
            return built
        warm_up = accelerator.warm_up + _CHARACTERS_PER_ADDED_TOKEN * len(self._literal_tokens().texts)
        is_paid_for = characters + accelerator.characters_served // 4 >= warm_up
        if accelerator.tables is None and not is_paid_for:  # Encoding and decoding share most of the cost.
            accelerator.characters_served += _CHARACTERS_PER_CALL + characters
            raise _Declined("too little text has come yet to pay for the tables")
        with self._backend_lock():
            if accelerator.tables is None:
                self.cache.pop("literal tokens", None)  # An edit may have made a known token an added one.
                model_json = _state_of(self._tokenizer.model)
                is_as_rendered = _checksum(self._tokenizer, model_json) == CHECKSUM
                if is_as_rendered and accelerator.engine is None:
                    accelerator.engine = _Engine(self._tokenizer, model_json, **ENGINE_SETTINGS)
                accelerator.tables = _Tables(self._tokenizer, self._literal_tokens().next_id, is_as_rendered)
            tables = accelerator.tables
            if not tables.is_as_rendered:
                raise _Declined("the backend is not the one that this file was generated for")
            tables.built[job, flag] = build(accelerator.engine, flag)
        return tables.built[job, flag]

    def _direct_or_core(
        self, direct: Callable[..., Any], core: Callable[..., Any], /, *args: Any, **kwargs: Any
    ) -> Any:
        """The direct path's result, or else the core's."""
        if self._accelerator.has_failed:
            return core(*args, **kwargs)
        try:
            return direct(*args, **kwargs)
        except _Declined as reason:
            _LOG.debug("%s leaves a call to the backend, since %s.", type(self).__name__, reason)
            failure = None
        except _ERRORS_OF_A_LIBRARY as error:
            failure = error
        result = core(*args, **kwargs)  # If the call is wrong, this raises the usual error.
        if failure is not None:
            self._accelerator.has_failed = True
            warnings.warn(
                f"The direct path of {type(self).__name__} failed ({failure!r}). It goes on as a stock tokenizer, "
                "with the same ids, but slower.",
                RuntimeWarning,
                stacklevel=3,
            )
        return result


def _state_of(part: Any, briefly: bool = False) -> Any:
    """A part of the backend as JSON, or `briefly` as tokenizers prints it."""
    if part is None:
        return b"null"
    try:
        return str(part) if briefly else part.__getstate__()
    except Exception as error:
        if type(error) is not Exception:
            raise
        return b'"written in Python"'  # tokenizers cannot describe such a part, and raises a plain Exception.


def _checksum(backend: Tokenizer, model_json: bytes) -> int:
    """It leaves out what differs between versions of tokenizers: options that are off, and floats."""

    def without_unset(table: dict[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in table.items() if value is not None and value is not False}

    # A vocabulary and its merges come last in a model, and are always written alike. Parsing them would take long.
    model, _, vocabulary = model_json.partition(b',"vocab":{')
    if vocabulary:
        model += b"}"
    states = [_state_of(backend.normalizer), _state_of(backend.pre_tokenizer), _state_of(backend.decoder), model]
    parts = [json.loads(state, object_hook=without_unset, parse_float=lambda digits: 0) for state in states]
    return crc32(vocabulary, crc32(json.dumps(parts, sort_keys=True).encode()))


# --- accelerator: options ---
# Reading a call's arguments. Whatever the direct path does not know for sure is declined.

# The direct path takes a call with one of these only if it is None or False.
_RARE_ARGUMENTS = ("text_target", "text_pair_target", "is_split_into_words", "return_offsets_mapping")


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
    return_overflowing_tokens: bool = False
    return_length: bool = False
    verbose: bool = True


class _Truncation(NamedTuple):
    room: int  # What `max_length` leaves beside the template's tokens.
    stride: int  # How many tokens a window shares with the one before it.
    side: str


class _Padding(NamedTuple):
    width: int | None  # None: that of the longest row.
    multiple: int  # The width is rounded up to a multiple of this.
    side: str
    token: str
    fillers: dict[str, int]  # What each field holds under padding.

    def width_for(self, lengths: list[int]) -> int:
        width = self.width or max(lengths)
        return width + -width % self.multiple


def _read_options(arguments: dict[str, Any]) -> _Options:
    for name, value in arguments.items():
        is_unset = name in _RARE_ARGUMENTS and (value is None or value is False)
        if name not in _Options._fields and not is_unset:
            raise _Declined(f"the direct path does not take `{name}`")
    return _Options(**{name: value for name, value in arguments.items() if name in _Options._fields})


def _read_shape(tokenizer: Any, options: _Options, template_size: int) -> tuple[_Truncation | None, _Padding | None]:
    # transformers itself says what this mix of arguments means, and gives its usual warnings and errors.
    how_to_pad, how_to_truncate, max_length, _ = tokenizer._get_padding_truncation_strategies(
        options.padding, options.truncation, options.max_length, options.pad_to_multiple_of, options.verbose
    )
    truncation = None
    if how_to_truncate.value == "only_second":
        raise _Declined("there is no second text to truncate")
    if how_to_truncate.value != "do_not_truncate":
        stride = _read_number(options.stride, least=0)
        room = _read_number(max_length, least=template_size + stride + 1) - template_size
        truncation = _Truncation(room, stride, _read_side(tokenizer.truncation_side))
    if how_to_pad.value == "do_not_pad":
        return truncation, None

    width = _read_number(max_length, least=1) if how_to_pad.value == "max_length" else None
    multiple = 1 if options.pad_to_multiple_of is None else _read_number(options.pad_to_multiple_of, least=1)
    side = _read_side(tokenizer.padding_side if options.padding_side is None else options.padding_side)
    fillers = {"input_ids": tokenizer.pad_token_id, "token_type_ids": tokenizer.pad_token_type_id}
    fillers |= {"attention_mask": 0, "special_tokens_mask": 1}
    return truncation, _Padding(width, multiple, side, tokenizer.pad_token, fillers)


def _read_number(value: Any, *, least: int) -> int:
    if not isinstance(value, (int, np.integer)) or not least <= value < 2**63:
        raise _Declined(f"{value!r} is no usable length")
    return int(value)


def _read_side(side: Any) -> str:
    if side not in ("left", "right"):
        raise _Declined(f"{side!r} is no side")
    return side


def _read_fields(options: _Options, model_input_names: list[str]) -> list[str]:
    """The fields that have a value for each token. One that the call says nothing of is given if the model takes it."""
    asked = {
        "input_ids": True,
        "token_type_ids": options.return_token_type_ids,
        "attention_mask": options.return_attention_mask,
        "special_tokens_mask": bool(options.return_special_tokens_mask),
    }
    return [field for field, wanted in asked.items() if wanted or (wanted is None and field in model_input_names)]


def _is_list_of(kind: type, values: Any) -> bool:
    if not isinstance(values, (list, tuple)) or len(values) == 0:
        return False
    return all(issubclass(found, kind) for found in set(map(type, values)))


# --- accelerator: runs ---
# Building one field of a result, as lists or as a matrix.


class _Run(NamedTuple):
    """One part of every row of a field, such as the BOS tokens, the texts or the padding.

    The rows [[1, 7, 8], [1, 9, 0]] are three runs:

        _Run([1, 1], value=1), _Run([2, 1], rows=[[7, 8], [9]]), _Run([0, 1], value=0)
    """

    lengths: list[int]  # How long this part is in each row.
    value: int = 0  # What it repeats, if it has no rows.
    rows: list[Row] | None = None


def _with_padding(runs: list[_Run], missing: list[int], filler: int, side: str) -> list[_Run]:
    if not any(missing):
        return runs
    if side == "left":
        return [_Run(missing, filler), *runs]
    return [*runs, _Run(missing, filler)]


def _fill_lists(lists: list[list[int]], runs: list[_Run]) -> None:
    """Add each run to the list of each row."""
    for run in runs:
        if run.rows is not None:
            as_list = _list_maker(run.rows)
            for number, row in enumerate(run.rows):
                if isinstance(row, bytes):
                    lists[number] += row
                else:  # Copying the few ids before this row is faster than copying the row.
                    ids = as_list(row)
                    ids[:0] = lists[number]
                    lists[number] = ids
        elif len(runs) == 1:
            for ids, length in zip(lists, run.lengths):
                ids.append(run.value)
                ids *= length
        else:
            for ids, length in zip(lists, run.lengths):
                ids += [run.value] * length


def _as_list(row: Row) -> list[int]:
    return row.tolist() if isinstance(row, np.ndarray) else list(row)


def _list_maker(rows: list[Row]) -> Callable[[Any], list[int]]:
    """`tolist` makes a new Python number for each id. For many ids of int16, as k-mers have, sharing them is faster."""
    if any(getattr(row, "dtype", None) != np.int16 for row in rows) or sum(map(len, rows)) < 100_000:
        return _as_list
    numbers = np.arange(2**15).astype(object)
    return lambda row: numbers.take(row, mode="wrap").tolist()


def _as_matrix(runs: list[_Run]) -> np.ndarray:
    """For rows of one length. It is made as one long row, to spare a Python loop: first the values, then the ids."""
    row_count = len(runs[0].lengths)
    if len(runs) == 1 and runs[0].rows is not None:
        return _concatenated(runs[0].rows).astype(np.int64).reshape(row_count, -1)
    part_lengths = np.array([run.lengths for run in runs]).T.ravel()
    cells = np.tile(np.array([run.value for run in runs], np.int64), row_count).repeat(part_lengths)
    for run in runs:
        if run.rows is not None:
            part_is_of_run = np.tile([other is run for other in runs], row_count)
            cells[part_is_of_run.repeat(part_lengths)] = _concatenated(run.rows)
    return cells.reshape(row_count, -1)


def _concatenated(rows: list[Any]) -> np.ndarray:
    kinds = set(map(type, rows))
    if kinds == {bytes}:
        return np.frombuffer(b"".join(rows), np.uint8)
    if kinds == {list}:
        numbers = array("q")  # It reads a list faster than numpy does.
        for row in rows:
            numbers.fromlist(row)
        return np.frombuffer(numbers, np.int64)
    arrays = [np.frombuffer(row, np.uint8) if isinstance(row, bytes) else np.asarray(row, np.int32) for row in rows]
    return np.concatenate(arrays)


# --- accelerator: encoder ---
# From texts to ids: added tokens are found first, and the engine encodes the stretches between them.


class _Encoder:
    """Gives the ids that the backend would give, as it was when this was made."""

    def __init__(self, backend: Tokenizer, engine: _BaseEngine, split_special_tokens: bool) -> None:
        added_tokens = dict(sorted(backend.get_added_tokens_decoder().items()))
        template = _read_template(backend, "A")
        places_of_text = [place for place, slot in enumerate(template) if slot.text]
        has_plain_template = len(places_of_text) == 1 and not any(slot.type_id for slot in template)
        self.is_usable = has_plain_template and not any(token.normalized for token in added_tokens.values())
        if not self.is_usable:
            return
        self.engine = engine
        self.ids_before: list[Any] = [slot.token_id for slot in template[: places_of_text[0]]]
        self.ids_after: list[Any] = [slot.token_id for slot in template[places_of_text[0] + 1 :]]

        # It keeps today's added tokens, and never truncates or pads. So threads can share it, with no lock.
        self.snapshot = _bare_copy(backend)
        self.snapshot.add_tokens(list(added_tokens.values()))
        self.snapshot.encode_special_tokens = split_special_tokens
        self.post_processor = backend.post_processor
        self.encoding_of("", True, _Truncation(1, 0, "right")).pad(1)  # If this library cannot, it must fail now.

        matched = {i: token for i, token in added_tokens.items() if not (split_special_tokens and token.special)}
        self.plain_ids = {
            token.content.encode(): token_id
            for token_id, token in matched.items()
            if not (token.lstrip or token.rstrip or token.single_word)
        }
        self.added_token = None
        if matched:
            spellings = sorted(token.content.encode() for token in added_tokens.values())
            self.added_token = re.compile(b"(" + _regex_for_longest(spellings) + b")")

    def encode(self, texts: list[str]) -> list[Row]:
        """The ids of each text, without the template's."""
        try:
            utf8 = list(map(str.encode, texts))
        except UnicodeEncodeError:
            utf8 = list(map(str.encode, _without_surrogates(texts)))
        if self.added_token is None or not any(map(self.added_token.search, utf8)):
            return self.engine.encode(utf8)
        # The parts of a text are a stretch, an added token, a stretch, and so on.
        parts_of_texts = list(map(self.added_token.split, utf8))

        # The engine is fastest on many texts at once. So it gets all first stretches together, then all later ones.
        rows = self.engine.encode([parts[0] for parts in parts_of_texts])
        later_stretches = [stretch for parts in parts_of_texts for stretch in parts[2::2]]
        later_rows = iter(self.engine.encode_continuations(later_stretches))
        for number, parts in enumerate(parts_of_texts):
            added_ids = list(map(self.plain_ids.get, parts[1::2]))
            pieces: list[Any] = [rows[number]]
            for added_id in added_ids:
                pieces += [[added_id], next(later_rows)]
            if None in added_ids:  # Only the backend knows the rules of a token that swallows spaces, for example.
                rows[number] = self.snapshot.encode(utf8[number].decode()).ids
            elif added_ids:
                rows[number] = _concatenated(pieces)
        return rows

    def encoding_of(self, text: str, add_special_tokens: bool, truncation: _Truncation | None = None) -> Encoding:
        """The backend's own Encoding, before padding."""
        encoding = self.snapshot.encode(_without_surrogates(text))
        if truncation is not None:
            encoding.truncate(truncation.room, truncation.stride, truncation.side)
        if self.post_processor is None:
            return encoding
        return self.post_processor.process(encoding, None, add_special_tokens)


def _regex_for_longest(words: list[bytes], depth: int = 8) -> bytes:
    """A regex for the longest of the sorted words: <a> and <b> give <(?:a>|b>).

    Words that start alike share that part of it, down to `depth` branchings, so it stays fast with thousands.
    """
    alike = takewhile(lambda pair: pair[0] == pair[1], zip(words[0], words[-1]))
    stem = bytes(byte for byte, _ in alike)
    tails = [word[len(stem) :] for word in words if word != stem]
    if not tails:
        return re.escape(stem)
    if depth > 0:
        branches = [_regex_for_longest(list(group), depth - 1) for _, group in groupby(tails, lambda tail: tail[0])]
    else:
        branches = [re.escape(tail) for tail in sorted(tails, key=len, reverse=True)]
    regex = re.escape(stem) + b"(?:" + b"|".join(branches) + b")"
    if words[0] == stem:
        regex += b"?"
    return regex


# --- accelerator: batch ---
# `__call__` and `encode`, for a text or a list of texts.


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


# --- accelerator: padding ---
# `pad`, which a collator calls on every step of training, with rows that were encoded earlier.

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


# --- accelerator: decoder ---
# From ids to text by a table. Each id stands for a piece, which is some bytes, and a text is its pieces joined.


class _Decoder:
    def __init__(self, piece_of_id: dict[int, bytes]) -> None:
        self.pieces = [piece_of_id.get(token_id, b"") for token_id in range(max(piece_of_id) + 1)]

    def join(self, rows: list[list[int]]) -> list[bytes]:
        pieces, id_count = self.pieces, len(self.pieces)
        return [b"".join([pieces[i] for i in row if 0 <= i < id_count]) for row in rows]


class _DirectDecoding(_Accelerated):
    _decoder_class: type[_Decoder] = _Decoder

    def _texts_of(self, rows: list[list[int]], skip_special_tokens: bool) -> list[str]:
        return self._direct_or_core(self._decode_directly, super()._texts_of, rows, skip_special_tokens)

    def _decode_directly(self, rows: list[list[int]], skip_special_tokens: bool) -> list[str]:
        characters = int(sum(map(len, rows)) * CHARACTERS_PER_ID)
        decoder = self._table("decoding", skip_special_tokens, characters, self._new_decoder)
        to_text = self._accelerator.engine.to_text
        return [to_text(joined, INVALID_UTF8) for joined in decoder.join(rows)]

    def _new_decoder(self, engine: _BaseEngine, skip_special_tokens: bool) -> _Decoder:
        skipped_ids = self._literal_tokens().special_ids if skip_special_tokens else set()
        return self._decoder_class(self._pieces(engine, skipped_ids))

    def _pieces(self, engine: _BaseEngine, skipped_ids: set[int]) -> dict[int, bytes]:
        literal_pieces = {i: self._literal_text(i).encode() for i in self._literal_tokens().texts}
        return engine.token_bytes | literal_pieces | dict.fromkeys(skipped_ids, b"")


# --- accelerator: gathering ---
# Faster decoding for longer tokens: numpy copies the bytes of many rows at once, out of one array of all pieces.

_FEWEST_IDS_FOR_NUMPY = 500
_IDS_AT_ONCE = 5000  # The arrays of this many ids stay in the processor's cache.


class _GatheringDecoder(_Decoder):
    def __init__(self, piece_of_id: dict[int, bytes]) -> None:
        super().__init__(piece_of_id)
        self.all_bytes = np.frombuffer(b"".join(self.pieces), np.uint8)
        self.size_of = np.array([*map(len, self.pieces), 0])  # The last entry is for all higher ids.
        self.start_of = self.size_of.cumsum() - self.size_of

    def join(self, rows: list[list[int]]) -> list[bytes]:
        id_count = sum(map(len, rows))
        if id_count < _FEWEST_IDS_FOR_NUMPY:
            return super().join(rows)
        joined = []
        rows_at_once = _IDS_AT_ONCE * len(rows) // id_count + 1
        for first in range(0, len(rows), rows_at_once):
            joined += self._gather(rows[first : first + rows_at_once])
        return joined

    def _gather(self, rows: list[list[int]]) -> list[bytes]:
        # The ids start with one that stands for nothing, so that even an empty first row has a last id.
        all_ids = array("I", [len(self.pieces)])
        last_places = []
        try:
            for row in rows:
                all_ids.fromlist(row)
                last_places.append(len(all_ids) - 1)
        except OverflowError:  # An id is negative or huge.
            return super().join(rows)
        ids = np.frombuffer(all_ids, np.uintc).astype(np.intp)

        sizes = self.size_of.take(ids, mode="clip")
        ends = sizes.cumsum()
        # Each byte of the result is copied from `all_bytes`, at its own place plus the shift of its piece.
        shifts = self.start_of.take(ids, mode="clip") - (ends - sizes)
        sources = shifts.repeat(sizes)
        sources += np.arange(len(sources))
        joined = self.all_bytes.take(sources, mode="wrap").tobytes()  # With a mode, numpy checks less.

        bounds = [0, *ends.take(last_places).tolist()]
        return [joined[start:end] for start, end in zip(bounds, bounds[1:])]


class _Gathering(_DirectDecoding):
    _decoder_class = _GatheringDecoder


# --- engine: base ---
# What every engine provides. An engine knows ordinary tokens only: no added tokens, template or padding.

# The ids of one text, in whichever form was fastest to make. As bytes, each byte is one id.
Row = Union[bytes, list[int], np.ndarray]


def _bare_copy(backend: Tokenizer) -> Tokenizer:
    """A backend that splits text as this one does, and has no added tokens or template. It shares the vocabulary."""
    copy = Tokenizer(backend.model)
    if backend.normalizer is not None:
        copy.normalizer = backend.normalizer
    if backend.pre_tokenizer is not None:
        copy.pre_tokenizer = backend.pre_tokenizer
    return copy


def _ids_by(backend: Tokenizer, texts: list[str]) -> list[list[int]]:
    return [encoding.ids for encoding in backend.encode_batch_fast(texts)] if texts else []


def _strings_in(source: bytes) -> list[bytes]:
    """The strings in JSON, with their escapes. Once no string holds a quote, they are every other part."""
    return source.replace(b"\\\\", b"\\u005c").replace(b'\\"', b"\\u0022").split(b'"')[1::2]


def _built_on_first_use(build: Callable[[Any], Any]) -> Any:
    """As `functools.cached_property`, whose lock would keep the class from being pickled."""

    def get(engine: _BaseEngine) -> Any:
        if build.__name__ not in engine.tables:
            engine.tables[build.__name__] = build(engine)
        return engine.tables[build.__name__]

    return property(get)


class _BaseEngine:
    """The plainest engine, which leaves all encoding to the backend. A family overrides what it can do faster."""

    def __init__(self, backend: Tokenizer, model_json: bytes) -> None:
        """`model_json` is the backend's model, as in tokenizer.json. To ask for each token would be slower."""
        self.backend = _bare_copy(backend)
        self.tables: dict[str, Any] = {}
        self.vocabulary_json, _, self.merges_json = model_json.partition(b',"vocab":')[2].partition(b',"merges":[')

    def encode(self, texts: list[bytes]) -> list[Row]:
        """The ids of each text. The texts are valid UTF-8, and hold no added token."""
        return self.encode_by_backend(texts)

    def encode_continuations(self, texts: list[bytes]) -> list[Row]:
        """The same, for stretches of text that follow an added token. Few families treat those differently."""
        return self.encode(texts)

    def encode_by_backend(self, texts: list[bytes]) -> list[Row]:
        return list(_ids_by(self.backend, list(map(bytes.decode, texts))))

    def spellings(self) -> dict[int, str]:
        """How tokenizer.json spells each ordinary token. It lists all tokens in the order of their ids."""
        tokens = json.loads(b'["' + b'","'.join(_strings_in(self.vocabulary_json)) + b'"]')
        return {token_id: tokens[token_id] for first, last in ORDINARY_IDS for token_id in range(first, last + 1)}

    @_built_on_first_use
    def token_bytes(self) -> dict[int, bytes]:
        """The UTF-8 bytes that each ordinary token stands for. Decoding joins them."""
        spellings = self.spellings()
        return dict(zip(spellings, self.bytes_of(list(spellings.values()))))

    def bytes_of(self, spellings: list[str]) -> list[bytes]:
        return list(map(str.encode, spellings))

    def to_text(self, joined_pieces: bytes | bytearray, errors: str) -> str:
        """The last step of decoding."""
        return joined_pieces.decode("utf-8", errors)


# --- engine: flat rows ---
# Rows of different lengths, held in one array.


class _FlatRows(NamedTuple):
    """The rows [[7, 8], [9]] have the ids [7, 8, 9] and the lengths [2, 1]."""

    ids: np.ndarray
    lengths: np.ndarray

    def starts(self) -> np.ndarray:
        return self.lengths.cumsum() - self.lengths

    def only(self, is_kept: np.ndarray) -> _FlatRows:
        """The rows with only some of their ids. No row may be empty beforehand."""
        if is_kept.all():
            return self
        return _FlatRows(self.ids[is_kept], np.add.reduceat(is_kept, self.starts(), dtype=np.intp))


# --- engine: segments ---
# Many texts are joined into one, so that numpy can work on stretches of them all at once.

_END = b"\xff"  # UTF-8 never has this byte, so it can end a text.
_CHUNK = 2**14  # Long arrays are worked in chunks of this size, which stay in the processor's cache.
_SLOT_COUNT = 2**20


class _Segments(NamedTuple):
    """Stretches of one text."""

    starts: np.ndarray
    stops: np.ndarray

    def pick(self, numbers: np.ndarray) -> _Segments:
        return _Segments(self.starts.take(numbers), self.stops.take(numbers))

    def bytes_in(self, text: bytes) -> list[bytes]:
        return [text[start:stop] for start, stop in zip(self.starts.tolist(), self.stops.tolist())]


def _at_each_place(text: bytes, dtype: str) -> np.ndarray:
    """For each place in a text, the bytes that start there, as one item of that type. Nothing is copied."""
    return np.ndarray(len(text) - np.dtype(dtype).itemsize + 1, dtype, text, strides=(1,))


def _slots_of(keys: np.ndarray) -> np.ndarray:
    """Fibonacci hashing: the top 20 bits of the key times 2**64 divided by the golden ratio."""
    return (keys * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(44)).view(np.int64)


def _rows_ending_in(end_id: int, ids: np.ndarray) -> list[np.ndarray]:
    """With an `end_id` of 0, [7, 8, 0, 9, 0] gives [7, 8] and [9]."""
    ends = np.flatnonzero(ids == end_id).tolist()
    return [ids[previous_end + 1 : end] for previous_end, end in zip([-1, *ends], ends)]


# --- engine: free cuts ---
# Finds the places in a text that no token can lie across. No merge joins anything there, so it can be cut there.

_REACH = 3  # The bytes that are looked at on each side of a place: one Chinese character.

# What the two bytes beside a place say about it.
_FREE = 0  # No token has that pair.
_DEPENDS = 1  # Tokens have it, but only with _REACH bytes on each side. So all those bytes decide.
_JOINED = 2


def _segments_from(is_start: np.ndarray) -> _Segments:
    bounds = np.flatnonzero(np.append(is_start, True))
    return _Segments(bounds[:-1], bounds[1:])


def _surroundings(text: bytes, places: np.ndarray) -> np.ndarray:
    """The _REACH bytes before each place and the _REACH bytes after it, as one number."""
    padded = _END * _REACH + text + _END * 8
    return _at_each_place(padded, "<u8")[places] & np.uint64(256 ** (2 * _REACH) - 1)


class _FreeCuts:
    """It may miss a place, but never names a wrong one."""

    def __init__(self, tokens: list[bytes]) -> None:
        joined = _END + _END.join(tokens) + _END
        is_end = np.frombuffer(joined, np.uint8) == _END[0]
        # The pair number n has the place n + 1 in its middle.
        is_end = np.pad(is_end, _REACH - 1)
        is_deep = ~np.any([is_end[shift:][: len(joined) - 1] for shift in range(2 * _REACH)], axis=0)
        pairs = _at_each_place(joined, "<u2")  # The first byte plus 256 times the second.

        self.kind_of_pair = np.full(2**16, _FREE, np.uint8)
        self.kind_of_pair[pairs[is_deep]] = _DEPENDS
        self.kind_of_pair[pairs[~is_deep]] = _JOINED
        by_second_and_first = self.kind_of_pair.reshape(256, 256)
        by_second_and_first[_END[0], :] = _FREE
        by_second_and_first[:, _END[0]] = _FREE

        self.slot_is_free = np.ones(_SLOT_COUNT, bool)
        self.slot_is_free[_slots_of(_surroundings(joined, np.flatnonzero(is_deep) + 1))] = False

    def find(self, text: bytes) -> np.ndarray:
        """Whether the text can be cut before each of its bytes."""
        kinds = np.full(len(text), _FREE, np.uint8)
        self.kind_of_pair.take(_at_each_place(text, "<u2"), out=kinds[1:], mode="wrap")
        is_free = kinds == _FREE
        places = np.flatnonzero(kinds == _DEPENDS)
        is_free[places] = self.slot_is_free.take(_slots_of(_surroundings(text, places)))
        return is_free


# --- engine: merging ---
# Merging, for many pieces at once: again and again, the pair of neighbours with the lowest rank becomes one token.

_ID_BITS = 21  # Every id fits, and so does every rank.
_NO_MERGE = 2**_ID_BITS - 1  # The rank of a pair that is never merged.
_EMPTY = 2**_ID_BITS - 1  # An id that no token has.
_PLACE_BITS = 9  # Every place in a lane fits.
_LAST_PLACE = 2**_PLACE_BITS - 1


def _pair_keys(left_ids: np.ndarray, right_ids: np.ndarray) -> np.ndarray:
    return left_ids.astype(np.int64) << _ID_BITS | right_ids.astype(np.int64)


class _PairTable:
    """A hash table of ranks, with a key and its rank in one number, so that a look-up reads memory once.

    The keys come in the order of their ranks. Of those that share a slot, the first keeps it. The others are in a
    further, smaller table, and the slot's sign says so.
    """

    def __init__(self, keys: np.ndarray, ranks: np.ndarray, multiplier: int = 0x9E3779B97F4A7C15) -> None:
        bits = (3 * len(keys) + 1).bit_length()
        self.multiplier = np.uint64(multiplier)
        self.shift = np.uint64(64 - bits)
        slots = self._slots(keys)
        taken_slots, winners = np.unique(slots, return_index=True)
        self.entries = np.full(2**bits, 2**63 - 1, np.int64)
        self.entries[taken_slots] = keys[winners] << _ID_BITS | ranks[winners]
        losers = np.delete(np.arange(len(keys)), winners)
        self.entries[slots[losers]] |= np.int64(-(2**63))
        self.further_table = None
        if len(losers):
            self.further_table = _PairTable(keys[losers], ranks[losers], multiplier * 0x2545F4914F6CDD1D % 2**64)

    def _slots(self, keys: np.ndarray) -> np.ndarray:
        return (keys.view(np.uint64) * self.multiplier >> self.shift).view(np.int64)

    def ranks_of(self, keys: np.ndarray) -> np.ndarray:
        entries = self.entries.take(self._slots(keys), mode="wrap")
        # Where the key is the slot's, this leaves the rank. Any other key leaves something larger.
        ranks = np.minimum((entries & (2**63 - 1)) ^ (keys << _ID_BITS), _NO_MERGE)
        (elsewhere,) = ((entries < 0) & (ranks == _NO_MERGE)).nonzero()
        if self.further_table is not None and len(elsewhere):
            ranks[elsewhere] = self.further_table.ranks_of(keys.take(elsewhere))
        return ranks


class _Merger:
    def __init__(self, *, left_ids: np.ndarray, right_ids: np.ndarray, merged_ids: np.ndarray) -> None:
        """The three arrays have an entry for each merge, in the order of the ranks."""
        self.pairs = _PairTable(_pair_keys(left_ids, right_ids), np.arange(len(merged_ids)))
        self.merged_id_of_rank = merged_ids

    def merge(self, rows: _FlatRows) -> _FlatRows:
        """For many short rows. It is fastest with the longest row first."""
        lanes = _Lanes(rows, self.pairs)
        while lanes.unfinished:
            cells, ranks = lanes.best_pairs()
            lanes.join(cells, self.merged_id_of_rank.take(ranks))
        ids = lanes.ids.reshape(-1, lanes.count).T
        is_token = ids != _EMPTY
        return _FlatRows(ids[is_token], is_token.sum(axis=1))


class _Lanes:
    """Rows side by side, each a column of a matrix, so that one step of numpy makes a merge in every row.

    A token lies in the first of the cells that it covers, and the others are empty. So is the last cell of every lane.
    A cell's number is its place in the lane times `count`, plus the lane's number.
    """

    def __init__(self, rows: _FlatRows, pairs: _PairTable) -> None:
        self.pairs = pairs
        self.count = self.unfinished = len(rows.lengths)
        places = np.arange(rows.lengths.max() + 1, dtype=np.int32)
        is_filled = places < rows.lengths[:, np.newaxis]
        ids = np.full(is_filled.shape, _EMPTY, np.int32)
        ids[is_filled] = rows.ids
        ranks = np.full(is_filled.shape, _NO_MERGE, np.int32)
        ranks[is_filled] = pairs.ranks_of(_pair_keys(rows.ids, ids[:, 1:][is_filled[:, :-1]]))

        self.ids = ids.T.ravel()
        self.size = np.ones(len(self.ids), np.int16)  # The cells that the token here covers.
        self.size_before = np.ones(len(self.ids), np.int16)  # Those that the token before it covers.
        # The rank of the pair that starts here, and then its place. So the least of a lane is its leftmost best pair.
        self.priority = (ranks << _PLACE_BITS | places).T.ravel()

    def best_pairs(self) -> tuple[np.ndarray, np.ndarray]:
        """For each lane that has a merge left, the cell where its best pair starts, and that pair's rank."""
        best = self.priority.reshape(-1, self.count)[:, : self.unfinished].min(axis=0)
        (lanes,) = (best < _NO_MERGE << _PLACE_BITS).nonzero()
        self.unfinished = int(lanes.max(initial=-1)) + 1
        best = best.take(lanes).astype(np.intp)
        return (best & _LAST_PLACE) * self.count + lanes, best >> _PLACE_BITS

    def join(self, cells: np.ndarray, merged_ids: np.ndarray) -> None:
        """Join the token in each of the cells with the next, and rank the two pairs that the new token is in."""
        size = self.size.take(cells).astype(np.intp)
        joined = cells + size * self.count
        size += self.size.take(joined)
        after = cells + size * self.count
        # For a first token this is negative, and wraps round to its lane's last cell, which is empty.
        before = cells - self.size_before.take(cells).astype(np.intp) * self.count
        self.ids[cells] = merged_ids
        self.ids[joined] = _EMPTY
        self.priority[joined] = _NO_MERGE << _PLACE_BITS
        self.size[cells] = self.size_before[after] = size

        firsts, seconds = np.concatenate([before, cells]), np.concatenate([cells, after])
        ranks = self.pairs.ranks_of(_pair_keys(self.ids.take(firsts), self.ids.take(seconds)))
        self.priority[firsts] = ranks << _PLACE_BITS | self.priority.take(firsts) & _LAST_PLACE


# --- engine: piece cache ---
# Remembers the ids of the pieces that have been met. Most pieces of a text have, so few are ever merged.

_END_ID = -1
_KEY_SIZE = 16
_FILLINGS = b"".join(bytes(size).ljust(_KEY_SIZE, _END) for size in range(_KEY_SIZE + 1))
_FILLING_FOR_SIZE = np.frombuffer(_FILLINGS, np.uint64).reshape(-1, 2)


def _with_room(array: np.ndarray, length: int) -> np.ndarray:
    if length <= len(array):
        return array
    larger = np.zeros((2 * length, *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger


class _PieceCache:
    """Pieces are numbered as they come, and a dict has the numbers. _END is the piece 0, and has the id _END_ID.

    Before the dict stands a hash table that numpy can read, for the pieces of under 16 bytes. Its key is a piece's
    first 16 bytes, filled up with _END, as two numbers. So a longer piece's key is never one in the table.
    """

    def __init__(self) -> None:
        self.number_of = defaultdict(count(1).__next__, {_END: 0})
        self.number_in_slot = np.zeros(_SLOT_COUNT // 2, np.int32)
        self.key_of = _FILLING_FOR_SIZE[:1].copy()
        self.start_of = np.array([0])  # The place of a piece's ids in `ids`.
        self.length_of = np.array([1])
        self.ids = np.array([_END_ID], np.int32)
        self.id_count = 1
        self.byte_count = 0

    def number(self, text: bytes, segments: _Segments) -> tuple[np.ndarray, list[bytes]]:
        """The number of each segment; and the new pieces, which have the last numbers and must be `store`d."""
        known_count = len(self.number_of)
        text += _END * _KEY_SIZE
        numbers = [
            self._numbers_of(text, _Segments(*(bounds[first : first + _CHUNK] for bounds in segments)))
            for first in range(0, len(segments.starts), _CHUNK)
        ]
        new_pieces = list(islice(reversed(self.number_of), len(self.number_of) - known_count))[::-1]
        self.byte_count += sum(map(len, new_pieces))
        return np.concatenate(numbers, dtype=np.intp), new_pieces

    def _numbers_of(self, text: bytes, segments: _Segments) -> np.ndarray:
        sizes = segments.stops - segments.starts
        keys = _at_each_place(text, "<c16")[segments.starts].view(np.uint64).reshape(-1, 2)
        keys |= _FILLING_FOR_SIZE.take(sizes, axis=0, mode="clip")
        slots = _slots_of(keys[:, 1] * np.uint64(0x2545F4914F6CDD1D) + keys[:, 0]) >> 1
        numbers = self.number_in_slot.take(slots, mode="wrap")  # With a mode, numpy checks less, and is faster.
        half_differs = self.key_of.take(numbers, axis=0, mode="wrap") != keys
        misses = np.flatnonzero(half_differs.view(np.uint16) != 0)

        numbers[misses] = list(map(self.number_of.__getitem__, segments.pick(misses).bytes_in(text)))
        self.key_of = _with_room(self.key_of, len(self.number_of))
        short_misses = misses[sizes.take(misses) < _KEY_SIZE]
        self.number_in_slot[slots.take(short_misses)] = numbers.take(short_misses)
        self.key_of[numbers.take(short_misses)] = keys.take(short_misses, axis=0)
        return numbers

    def store(self, numbers: np.ndarray, rows: _FlatRows) -> None:
        self.start_of = _with_room(self.start_of, len(self.number_of))
        self.length_of = _with_room(self.length_of, len(self.number_of))
        self.ids = _with_room(self.ids, self.id_count + len(rows.ids))
        self.start_of[numbers] = self.id_count + rows.starts()
        self.length_of[numbers] = rows.lengths
        self.ids[self.id_count : self.id_count + len(rows.ids)] = rows.ids
        self.id_count += len(rows.ids)

    def ids_of(self, numbers: np.ndarray) -> np.ndarray:
        """The ids of those pieces, one after another."""
        chunks = []
        for first in range(0, len(numbers), _CHUNK):
            chunk = numbers[first : first + _CHUNK]
            lengths = self.length_of.take(chunk, mode="wrap")
            shifts = self.start_of.take(chunk, mode="wrap") - (lengths.cumsum() - lengths)
            places = shifts.repeat(lengths)
            places += np.arange(len(places))
            chunks.append(self.ids.take(places, mode="wrap"))
        return np.concatenate(chunks)


# --- engine: piecewise ---
# For engines that split a text into independent pieces, and merge each.

_FEWEST_BYTES_FOR_NUMPY = 2000
_BYTES_AT_ONCE = 2**20  # This bounds the memory that a call needs, except for a text that cannot be split in parts.
_BYTES_TO_REMEMBER = 2**22  # When the pieces in a cache have so many, a new one is begun.
_FEWEST_LANES = 100  # The backend merges fewer pieces faster than numpy does.
_WIDEST_LANE = 128  # And longer pieces, such as DNA.
_CELLS_AT_ONCE = 2**18  # The arrays of this many stay in the processor's cache.
_LETTER_BEFORE_SPACE = re.compile(b"[a-z](?= )")


class _PiecewiseEngine(_BaseEngine):
    """A little text goes to the backend. More is joined, about a megabyte at a time, and takes three steps.

    1. It is split into pieces: any stretches that can be merged on their own.
    2. The cache gives the ids of the pieces that have been met before.
    3. The others are merged, and put into the cache.
    """

    # Whether a long text may be split in two between a small ASCII letter and a space.
    cuts_before_spaces = False

    def __init__(self, backend: Tokenizer, model_json: bytes) -> None:
        super().__init__(backend, model_json)
        self.model_alone = Tokenizer(backend.model)
        # A call takes a cache from here, and puts it back if all went well. So no two threads ever share one.
        self.idle_caches: list[_PieceCache] = []
        # The merger takes as long to build as the backend takes for about so many bytes, which it gets first.
        self.bytes_before_merger = backend.get_vocab_size(False)

    # A family provides these three.
    def segments(self, text: bytes) -> _Segments | None:
        """The pieces of normalized texts that each end in _END, which is a piece too. None if it cannot tell."""
        raise NotImplementedError

    def unmerged(self, pieces: _FlatRows) -> _FlatRows:
        """The ids of each piece before anything is merged. The pieces are rows of bytes."""
        raise NotImplementedError

    def merged_by_backend(self, pieces: list[bytes]) -> list[list[int]]:
        raise NotImplementedError

    @_built_on_first_use
    def free_cuts(self) -> _FreeCuts:
        return _FreeCuts(list(self.token_bytes.values()))

    @_built_on_first_use
    def merger(self) -> _Merger:
        id_of = {token: token_id for token_id, token in enumerate(_strings_in(self.vocabulary_json))}
        halves = _strings_in(self.merges_json)
        half_ids = np.fromiter(map(id_of.__getitem__, halves), np.int64)
        merged_ids = np.fromiter(map(id_of.__getitem__, map(bytes.__add__, halves[::2], halves[1::2])), np.int64)
        return _Merger(left_ids=half_ids[::2], right_ids=half_ids[1::2], merged_ids=merged_ids)

    def is_worth_numpy(self, texts: list[bytes]) -> bool:
        return sum(map(len, texts)) >= _FEWEST_BYTES_FOR_NUMPY

    def encode_normalized(self, texts: list[bytes]) -> list[Row] | None:
        """None if the backend must do it."""
        parts_of_texts = [self._in_parts(text) for text in texts]
        rows = []
        for batch in _in_batches([part for parts in parts_of_texts for part in parts]):
            joined = _END.join([*batch, b""])
            segments = self.segments(joined)
            if segments is None:
                return None
            rows += _rows_ending_in(_END_ID, self._ids_of(joined, segments))
        if len(rows) == len(texts):
            return list(rows)
        next_row = iter(rows).__next__
        return [np.concatenate([next_row() for _ in parts]) for parts in parts_of_texts]

    def _in_parts(self, text: bytes) -> list[bytes]:
        if len(text) <= _BYTES_AT_ONCE or not self.cuts_before_spaces:
            return [text]
        cuts = [0]
        while letter := _LETTER_BEFORE_SPACE.search(text, cuts[-1] + _BYTES_AT_ONCE):
            cuts.append(letter.end())
        return [text[start:stop] for start, stop in zip(cuts, [*cuts[1:], len(text)])]

    def _ids_of(self, text: bytes, segments: _Segments) -> np.ndarray:
        try:
            cache = self.idle_caches.pop()
        except IndexError:
            cache = _PieceCache()
        first_new_number = len(cache.number_of)
        numbers, new_pieces = cache.number(text, segments)
        for places, rows in self._merged(new_pieces):
            cache.store(first_new_number + places, rows)
        ids = cache.ids_of(numbers)
        if cache.byte_count < _BYTES_TO_REMEMBER:
            self.idle_caches.append(cache)
        return ids

    def _merged(self, pieces: list[bytes]) -> Iterator[tuple[np.ndarray, _FlatRows]]:
        """Groups of places in `pieces`, each with the ids of the pieces there."""
        sizes = np.fromiter(map(len, pieces), np.intp)
        suits_merger = (sizes <= _WIDEST_LANE) & self.are_made_by_merging(pieces)
        self.bytes_before_merger -= int(sizes[suits_merger].sum())
        is_left = np.ones(len(pieces), bool)
        if self.bytes_before_merger < 0:
            for places in _groups_by_size(np.flatnonzero(suits_merger), sizes):
                joined = b"".join([pieces[place] for place in places.tolist()])
                unmerged = self.unmerged(_FlatRows(np.frombuffer(joined, np.uint8), sizes.take(places)))
                is_left[places] = False
                yield places, self.merger.merge(unmerged)
        places = np.flatnonzero(is_left)
        lists = self.merged_by_backend([pieces[place] for place in places.tolist()])
        lengths = np.fromiter(map(len, lists), np.intp)
        yield places, _FlatRows(np.fromiter(chain.from_iterable(lists), np.int32), lengths)

    def are_made_by_merging(self, pieces: list[bytes]) -> np.ndarray:
        """Some models look a piece up whole, and so find tokens that no merge makes."""
        return np.ones(len(pieces), bool)


def _in_batches(texts: list[bytes]) -> Iterator[list[bytes]]:
    ends = np.cumsum([len(text) + 1 for text in texts]).tolist()
    first = 0
    while first < len(texts):
        stop = bisect_right(ends, ends[first] + _BYTES_AT_ONCE)
        yield texts[first:stop]
        first = stop


def _groups_by_size(places: np.ndarray, sizes: np.ndarray) -> Iterator[np.ndarray]:
    """Each has its longest piece first, and takes a round for each merge of that. So the few longest are left out."""
    places = places.take(np.argsort(-sizes.take(places)))[_FEWEST_LANES:]
    while len(places) > _FEWEST_LANES:
        count = _CELLS_AT_ONCE // int(sizes[places[0]])
        yield places[:count]
        places = places[count:]


# --- engine: sentencepiece model ---
# What all SentencePiece models share: how pieces are spelled, and the space before a text.

_SPACE = "\u2581"  # How a piece spells a space.
_BYTE_PIECE = re.compile("<0x([0-9A-F+][0-9A-F])>")  # A model's second piece for the byte 0 is "<0x+0>".
_INVALID_BYTE = re.compile("[\udc80-\udcff]")  # As Python's "surrogateescape" decodes one.


class _SentencePieceEngine(_BaseEngine):
    def __init__(self, backend: Tokenizer, model_json: bytes, *, dummy_prefix: str, removes_extra_spaces: bool) -> None:
        super().__init__(backend, model_json)
        self.dummy_prefix = dummy_prefix
        self.removes_extra_spaces = removes_extra_spaces
        self.backend_of_continuations = _without_first_step(backend) if dummy_prefix == "first" else self.backend

    def encode_continuations(self, texts: list[bytes]) -> list[Row]:
        return list(_ids_by(self.backend_of_continuations, list(map(bytes.decode, texts))))

    def bytes_of(self, spellings: list[str]) -> list[bytes]:
        return [
            bytes([int(byte[1], 16)]) if byte else spelling.replace(_SPACE, " ").encode()
            for spelling, byte in zip(spellings, map(_BYTE_PIECE.fullmatch, spellings))
        ]

    def to_text(self, joined_pieces: bytes | bytearray, errors: str) -> str:
        """As in SentencePiece, each invalid byte is one U+FFFD, and the dummy space is taken off."""
        try:
            text = joined_pieces.decode()
        except UnicodeDecodeError:
            stand_in = {"replace": "\ufffd", "ignore": ""}[errors]
            text = _INVALID_BYTE.sub(stand_in, joined_pieces.decode("utf-8", "surrogateescape"))
        if self.removes_extra_spaces:
            return text.lstrip(" ")
        if self.dummy_prefix != "none":
            return text.removeprefix(" ")
        return text


def _without_first_step(backend: Tokenizer) -> Tokenizer:
    """The pre-tokenizer's first step marks the start of a text. Without it, every text is taken for a continuation."""
    state = json.loads(backend.pre_tokenizer.__getstate__())
    del state["pretokenizers"][0]
    later_steps = pre_tokenizers.Sequence([])
    later_steps.__setstate__(json.dumps(state).encode())
    copy = _bare_copy(backend)
    copy.pre_tokenizer = later_steps
    return copy


# --- engine: sentencepiece ---
# A SentencePiece BPE model with byte fallback.


class _Engine(_SentencePieceEngine, _PiecewiseEngine):
    """Each character is a token at first, or else its bytes are, and then they are merged.

    A text is split between characters, wherever no token can lie across. One that holds a user-defined piece is left
    to the backend.
    """

    def __init__(
        self,
        backend: Tokenizer,
        model_json: bytes,
        *,
        changes_characters: bool,
        user_pieces: str,
        spare_character: str,
        cuts_before_spaces: bool,
        **spaces: Any,
    ) -> None:
        super().__init__(backend, model_json, **spaces)
        self.needs_normalizer = changes_characters or self.removes_extra_spaces
        self.user_piece = re.compile(user_pieces) if user_pieces else None
        self.spare_character = spare_character
        self.cuts_before_spaces = cuts_before_spaces
        self.id_of_byte = np.array([backend.model.token_to_id(f"<0x{byte:02X}>") for byte in range(256)], np.int32)

    def encode(self, texts: list[bytes]) -> list[Row]:
        return self._encode_with(self.backend, texts, has_prefix=self.dummy_prefix != "none")

    def encode_continuations(self, texts: list[bytes]) -> list[Row]:
        return self._encode_with(self.backend_of_continuations, texts, has_prefix=self.dummy_prefix == "every")

    def _encode_with(self, backend: Tokenizer, texts: list[bytes], has_prefix: bool) -> list[Row]:
        if not self.is_worth_numpy(texts) or (self.needs_normalizer and self.dummy_prefix == "first"):
            return list(_ids_by(backend, list(map(bytes.decode, texts))))
        normalized = [self._normalized(text, has_prefix) for text in texts]
        left_out = []
        if self.user_piece:
            left_out = [number for number, text in enumerate(normalized) if self.user_piece.search(text.decode())]
        for number in left_out:
            normalized[number] = b""
        rows = self.encode_normalized(normalized)
        assert rows is not None  # This engine can split any text.
        for number, ids in zip(left_out, _ids_by(backend, [texts[number].decode() for number in left_out])):
            rows[number] = ids
        return rows

    def _normalized(self, text: bytes, has_prefix: bool) -> bytes:
        """With plain spaces, which are shorter than the model's."""
        if self.needs_normalizer:
            text = self.backend.normalizer.normalize_str(text.decode()).encode()
        elif has_prefix and text:
            text = b" " + text
        return text.replace(_SPACE.encode(), b" ")

    def segments(self, text: bytes) -> _Segments:
        return _segments_from(self.free_cuts.find(text) & _starts_character(np.frombuffer(text, np.uint8)))

    @_built_on_first_use
    def id_of_character(self) -> np.ndarray:
        """By code point. It is -1 for one that is no token."""
        ids = np.full(0x110000, -1, np.int32)
        for token_id, spelling in self.spellings().items():
            if len(spelling) == 1:
                ids[ord(spelling)] = token_id
        ids[ord(" ")] = ids[ord(_SPACE)]
        return ids

    def unmerged(self, pieces: _FlatRows) -> _FlatRows:
        code_points = np.frombuffer(pieces.ids.tobytes().decode().encode("utf-32-le"), "<i4")
        starts_character = _starts_character(pieces.ids)
        # Each byte gets the id of its character, of which the first is kept; or, if that is no token, its own id.
        character_ids = self.id_of_character.take(code_points).take(starts_character.cumsum() - 1)
        falls_back = character_ids < 0
        ids = np.where(falls_back, self.id_of_byte.take(pieces.ids), character_ids)
        return _FlatRows(ids, pieces.lengths).only(starts_character | falls_back)

    def merged_by_backend(self, pieces: list[bytes]) -> list[list[int]]:
        """The spare character keeps the model from looking a piece up whole. The ids of its bytes are taken off."""
        spelled = [piece.decode().replace(" ", _SPACE) + self.spare_character for piece in pieces]
        spare_ids = len(self.spare_character.encode())
        return [ids[: len(ids) - spare_ids] for ids in _ids_by(self.model_alone, spelled)]


def _starts_character(utf8: np.ndarray) -> np.ndarray:
    return utf8 & 0b1100_0000 != 0b1000_0000


# --- the class ---


class SmallPiecesTokenizer(
    _Gathering,
    _DirectDecoding,
    _DirectPadding,
    _DirectEncoding,
    _Accelerated,
    _BosAndEos,
    _Template,
    _ByteFallback,
    _InvalidUtf8,
    _Spellings,
    _NewWords,
    _AddedTokens,
    _Decoding,
    _EmptyPair,
    _Encoding,
    _NamedTokens,
    _CopiedFiles,
    _OptionalCode,
    _Saving,
    _Loading,
):
    """A SentencePiece BPE model splits the text into 796 pieces. A character that has no piece is its bytes.

    >>> tokenizer = SmallPiecesTokenizer()
    >>> tokenizer("the work")["input_ids"]
    [1, 269, 443]
    """
