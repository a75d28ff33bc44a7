"""The keys of `hubtok.toml`, format 1. The JSON Schema is generated from these classes."""

import re
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, JsonValue

from hubtok.spec.code import Code
from hubtok.spec.limits import MAX_DECLARED_TOKENS, MAX_IDS

SPEC_FORMAT = 1
TOKEN_TABLES = ("special_tokens", "added_tokens", "reserved_tokens")
SHORTHAND_KEYS = ("unicode", "case", "replace", "whitespace")
ROLES = ("bos_token", "eos_token", "unk_token", "sep_token", "pad_token", "cls_token", "mask_token")

Id = Annotated[int, Field(ge=0, lt=MAX_IDS)]
InputName = Literal["input_ids", "token_type_ids", "attention_mask", "position_ids"]


def lower_case(choice: Any) -> Any:
    """A choice may be written in any letter case. What is no string is left for pydantic to refuse."""
    if isinstance(choice, str):
        return choice.strip().lower()
    return choice


def _upper_case(choice: Any) -> Any:
    if isinstance(choice, str):
        return choice.strip().upper()
    return choice


Lower = BeforeValidator(lower_case)
Upper = BeforeValidator(_upper_case)


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, use_attribute_docstrings=True)


class Token(Table):
    """A token that the spec itself names; or, with `count`, a block of them, numbered by the {n} in their name."""

    id: Id
    """The token's id. In a block, that of the first token."""
    count: Annotated[int, Field(ge=1, le=MAX_DECLARED_TOKENS)] | None = None
    """Makes a block of this many tokens, each with its number in the place of {n}."""
    start: Annotated[int, Field(ge=0, lt=10**12)] = 0
    """The number of the block's first token."""
    step: Literal[1, -1] = 1
    """Whether the ids of a block go up or down."""
    lstrip: bool = False
    """Whether the whitespace before the token is part of it, as in transformers' `AddedToken`."""
    rstrip: bool = False
    """Whether the whitespace after the token is part of it."""
    single_word: bool = False
    """Whether it is found only as a whole word. For the families `stock` and `python`."""

    @property
    def normalized(self) -> bool:
        """Whether it is matched after the steps. Only a token of someone else's tokenizer.json may be."""
        return False


def _as_token(value: Any) -> Any:
    """A bare id is short for a table with only that key."""
    if isinstance(value, dict | Token):
        return value
    return {"id": value}


TokenOrId = Annotated[Token, BeforeValidator(_as_token, json_schema_input_type=Id | Token)]


class Vocab(Table):
    """The keys of [vocab] that all families share. Each family extends this class with its own."""

    family: str
    """The algorithm that splits text into tokens, such as "alphabet" or "bpe". Each has further keys of its own."""
    file: str | None = None
    """The vocabulary file, in the bundle's folder."""
    first_id: Id = 0
    """The id of the first ordinary token. Not for a file that has ids of its own."""
    size: Annotated[int, Field(ge=1, le=MAX_IDS)] | None = None
    """The number of ids; by default, the last id plus one. An id that no token has gets a placeholder."""
    placeholder: str = "<unused{id}>"
    """The name of a placeholder, with {id} for its id, or {char} for the character of that code."""
    export: str | None = None
    """A .json file to which `render` and `save_pretrained` also write the vocabulary, as {token: id}."""

    def files(self) -> dict[str, str]:
        """The source files that the table names, by key."""
        if self.file is None:
            return {}
        return {"vocab.file": self.file}


class Config(Table):
    """Keys of tokenizer_config.json."""

    bos_token: str | None = None
    """The special token that begins a sequence."""
    eos_token: str | None = None
    """The special token that ends a sequence."""
    unk_token: str | None = None
    """The special token for text outside the vocabulary."""
    sep_token: str | None = None
    """The special token between the texts of a pair."""
    pad_token: str | None = None
    """The special token that pads."""
    cls_token: str | None = None
    """The special token for classification."""
    mask_token: str | None = None
    """The special token that masks."""
    model_max_length: Annotated[int, Field(ge=1)] | None = None
    """The length that `truncation=True` truncates to. By default there is no limit."""
    padding_side: Annotated[Literal["right", "left"], Lower] = "right"
    """The side that is padded."""
    truncation_side: Annotated[Literal["right", "left"], Lower] = "right"
    """The side that is truncated."""
    split_special_tokens: bool = False
    """Whether a special token that stands in a text is tokenized as ordinary text."""
    clean_up_tokenization_spaces: bool = False
    """Whether decoding removes the space before punctuation."""
    model_input_names: list[InputName] = ["input_ids", "attention_mask"]
    """The fields that a call returns. `position_ids` count from 0 in each row, and are 0 under padding."""
    extra_special_tokens: dict[str, str] = {}
    """Roles of the model's own: { image_token = "<image>" } gives `image_token` and `image_token_id`."""
    chat_template: str | None = None
    """The chat template. It may also be in a file chat_template.jinja beside the spec."""
    processor_class: str | None = None
    """The processor that the model's repo uses."""
    auto_map: dict[str, str] = {}
    """Entries of auto_map other than AutoTokenizer, such as AutoProcessor."""
    keep: dict[str, JsonValue] = {}
    """Keys to copy into tokenizer_config.json as they are, for an old class that the repo still imports."""

    def roles(self) -> dict[str, str]:
        """The token of each role that has one."""
        return {role: getattr(self, role) for role in ROLES if getattr(self, role) is not None}


class Encode(Table):
    """What happens to text before and after it is split into tokens."""

    single: str = "$A"
    """The template for one text, such as "<s> $A </s>"."""
    pair: str = "$A $B"
    """The template for a pair, such as "<s> $A </s> $B:1". Type ids are 0 unless written."""
    steps: list[Any] | None = None
    """What happens to the text between special tokens, in order, such as ["nfc", "strip", "lower"]."""
    unicode: Annotated[Literal["NFC", "NFKC"], Upper] | None = None
    """Short for a first step "nfc" or "nfkc"."""
    case: Annotated[Literal["keep", "upper", "lower"], Lower] = "keep"
    """Short for a step "upper" or "lower", after `unicode`."""
    replace: dict[str, str] = {}
    """Single characters to replace, all at once, after `case`: { U = "T" }."""
    whitespace: Annotated[Literal["keep", "drop"], Lower] = "keep"
    """"drop" is short for a last step "drop-whitespace"."""
    fuse_unknown: bool = False
    """Whether a run of unknown text is one token. For `alphabet`, `kmer` and `words`."""
    surrogates: Annotated[Literal["error", "replace", "ignore", "unknown", "fffd"], Lower] = "error"
    """What a lone surrogate in a text becomes: an error, "?", nothing, the unknown token, or U+FFFD as in tiktoken."""
    empty_second_text: Annotated[Literal["pair", "single"], Lower] = "pair"
    """What `tok("A", "")` is. "single" is as in transformers' fast classes, where it is a pair only in a batch."""

    def has_written(self, key: str) -> bool:
        return key in self.model_fields_set

    @property
    def changes_text(self) -> bool:
        return bool(self.steps or self.unicode or self.case != "keep" or self.replace or self.whitespace != "keep")


class Decode(Table):
    """How ids become text."""

    errors: Annotated[Literal["replace", "ignore"], Lower] = "replace"
    """Whether invalid UTF-8 decodes as U+FFFD or as nothing, as in `bytes.decode`."""
    separator: str = ""
    """The text that decoding puts between two tokens, such as " " between words. For `alphabet`, `kmer` and `words`."""
    replace: dict[str, str] = {}
    """Strings to replace in the decoded text, in this order: { "_" = " " }."""
    skip_special_tokens: bool = False
    """Whether `decode` leaves special tokens out if it is not told otherwise."""
    clamp: Annotated[list[Id], Field(min_length=2, max_length=2)] | None = None
    """[low, high]: before decoding, each id of the vocabulary is clipped to this range."""


class Hub(Table):
    """Where the bundle is published, and what its card says."""

    repo_id: str | None = None
    """The repo that `hubtok push` publishes to, as org/name."""
    card: bool = True
    """Whether to render README.md, the model card."""
    description: str | None = None
    """What the tokenizer is for."""
    license: str | None = None
    """The Hub's id of the licence, such as apache-2.0."""
    license_name: str | None = None
    """The name of the licence, with license = "other"."""
    license_link: str | None = None
    """The address of the licence, with license = "other"."""
    tags: list[str] = []
    """Tags of the card."""
    model_credit: str | None = None
    """Who made the model."""
    vocab_credit: str | None = None
    """Who made the vocabulary, and under which licence."""
    differences: list[str] = []
    """How the bundle differs from the tokenizer that it replaces, as sentences for the card."""


class Example(Table):
    """A text and the ids that calling the tokenizer on it must give."""

    text: str
    """The text."""
    ids: list[Id]
    """Its ids, special tokens included."""


class Spec(Table):
    """A hubtok spec. `hubtok.families` narrows `vocab` to the keys of one family."""

    format: Literal[1]
    """The version of the spec's format, which is 1."""
    class_name: str
    """The name of the generated class. It contains "Tokenizer", and does not end in "Fast"."""
    module: str | None = None
    """The name of the module, without .py. By default MyDnaTokenizer gives tokenization_my_dna."""
    extras: str | None = None
    """A Python file with one class, whose methods the tokenizer gets."""
    remote_code: Annotated[Literal["required", "optional", "none"], Lower] = "required"
    """"required": loading needs `trust_remote_code=True`. "optional": it works without, too. "none": no module."""
    accelerate: bool = True
    """Whether the module has the accelerator, if its family has one. Without, it is short, and has the same ids."""
    vocab: Vocab
    special_tokens: dict[str, TokenOrId] = {}
    """"token" = id. These are found in a text, and dropped by `skip_special_tokens`."""
    added_tokens: dict[str, TokenOrId] = {}
    """"token" = id. These are found in a text, and kept by `skip_special_tokens`."""
    reserved_tokens: dict[str, TokenOrId] = {}
    """"token" = id. These are looked up and decoded, but no text encodes to them."""
    config: Config = Config()
    encode: Encode = Encode()
    decode: Decode = Decode()
    hub: Hub = Hub()
    code: Code | None = None
    """The maintainer's own code, which the module keeps."""
    examples: list[Example] = []
    """Texts and their ids, which `validate` checks and the card shows."""

    @property
    def module_name(self) -> str:
        return self.module or default_module_name(self.class_name)

    @cached_property
    def tokens(self) -> dict[str, Token]:
        """Special and added tokens, in the order of their ids."""
        tokens = {**self.special_tokens, **self.added_tokens}
        return dict(sorted(tokens.items(), key=lambda item: item[1].id))

    @cached_property
    def declared_ids(self) -> dict[str, int]:
        """The id of every token that the spec itself names, reserved ones too."""
        return {spelling: token.id for spelling, token in {**self.tokens, **self.reserved_tokens}.items()}

    @property
    def has_module(self) -> bool:
        return self.remote_code != "none"


def default_module_name(class_name: str) -> str:
    camel_case = class_name.replace("Tokenizer", "")
    snake_case = re.sub(r"(?<=[a-z0-9])(?=[A-Z][a-z])", "_", camel_case).lower().strip("_")
    return f"tokenization_{snake_case or 'custom'}"
