"""What every engine provides. An engine knows ordinary tokens only: no added tokens, template or padding."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any, Union

import numpy as np
from tokenizers import Tokenizer

from templates.stand_ins import ORDINARY_IDS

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
