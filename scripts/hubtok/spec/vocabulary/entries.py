"""A vocabulary file as data, whatever its format."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from hubtok.spec.limits import MAX_IDS, MAX_TOKEN_BYTES
from hubtok.spec.vocabulary.pieces import SentencePieceModel

Format = Literal[
    "lines",
    "fairseq",
    "table",
    "json list",
    "json object",
    "tokenizer.json",
    "tekken",
    "rwkv",
    "tiktoken",
    "sentencepiece",
]
TOKEN_SIZE = f"a token has 1 to {MAX_TOKEN_BYTES:,} bytes, which is the limit. Correct it."
TOO_MANY = f"has more than {MAX_IDS:,} tokens, which is the limit. Make it smaller."


class Entry(NamedTuple):
    id: int
    token: str | bytes
    line: int = 0
    """0 where the format has no lines to speak of."""

    @property
    def place(self) -> str:
        if self.line:
            return f"line {self.line}"
        return f"id {self.id}"


class Doubt(NamedTuple):
    """Why a file is probably not what it was read as."""

    place: str
    message: str


@dataclass
class VocabFile:
    name: str
    format: Format
    entries: list[Entry] = field(default_factory=list)
    empty_ids: list[int] = field(default_factory=list)
    """The ids of empty tokens, which are not among the entries. They become placeholders."""
    added: list[dict[str, Any]] = field(default_factory=list)
    """The added tokens of a tokenizer.json, as it lists them."""
    tokenizer: dict[str, Any] = field(default_factory=dict)
    """The whole of a tokenizer.json."""
    pattern: str | None = None
    """The pattern of a tekken.json."""
    names: dict[int, str] = field(default_factory=dict)
    """The special tokens that a tekken.json names, by id."""
    sentencepiece: SentencePieceModel | None = None
    doubt: Doubt | None = None

    @property
    def has_ids(self) -> bool:
        return self.format not in ("lines", "fairseq", "json list", "sentencepiece")

    @property
    def merges(self) -> list[Any]:
        """The merges of a tokenizer.json, as it lists them."""
        merges = self.tokenizer.get("model", {}).get("merges")
        if isinstance(merges, list):
            return merges
        return []


class Refused(Exception):
    """A fault that ends the reading of a file."""

    def __init__(self, place: str, message: str) -> None:
        super().__init__(message)
        self.place = place
        self.message = message
