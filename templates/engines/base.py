"""What every engine provides. An engine knows ordinary tokens only: no added tokens, template or padding."""

from __future__ import annotations

from typing import Union

import numpy as np
from tokenizers import Tokenizer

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


class _BaseEngine:
    """The plainest engine, which leaves all encoding to the backend. A family overrides what it can do faster."""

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

    def spellings(self) -> dict[int, str]:
        """How tokenizer.json spells each ordinary token."""
        return {token_id: str(self.backend.id_to_token(token_id)) for ids in self.ordinary_ids for token_id in ids}

    def token_bytes(self) -> dict[int, bytes]:
        """The UTF-8 bytes that each ordinary token stands for. Decoding joins them."""
        return {token_id: spelling.encode() for token_id, spelling in self.spellings().items()}

    def to_text(self, joined_pieces: bytes | bytearray, errors: str) -> str:
        """The last step of decoding."""
        return joined_pieces.decode("utf-8", errors)
