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
    """A token that the spec itself names; or, with `count`, a block of them, numbered by the {n} in the spelling."""

    id: Id
    """The token's id, or that of a block's first token."""
    count: Annotated[int, Field(ge=1, le=MAX_DECLARED_TOKENS)] | None = None
    """The number of tokens in the block."""
    start: Annotated[int, Field(ge=0, lt=10**12)] = 0
    """The {n} of the block's first token."""
    step: Literal[1, -1] = 1
    """What is added to the id from one token of the block to the next."""
    lstrip: bool = False
    """Swallow the whitespace before the token."""
    rstrip: bool = False
    """Swallow the whitespace after the token."""
    single_word: bool = False
    """Match the token only where it is a whole word. For the families `stock` and `python`."""


def _as_token(value: Any) -> Any:
    """A bare id is short for a table with only that key."""
    if isinstance(value, dict | Token):
        return value
    return {"id": value}


TokenOrId = Annotated[Token, BeforeValidator(_as_token, json_schema_input_type=Id | Token)]


class Vocab(Table):
    """The keys of [vocab] that all families share. Each family extends this class with its own."""

    family: str
    """The algorithm."""
    file: str | None = None
    """The vocabulary file, in the bundle's folder."""
    first_id: Id = 0
    """The id of the first ordinary token, unless a file gives the ids itself."""
    size: Annotated[int, Field(ge=1, le=MAX_IDS)] | None = None
    """The number of ids. Those that no token has get placeholders."""
    placeholder: str = "<unused{id}>"
    """The spelling of a placeholder: a pattern with {id} or {char}."""
    export: str | None = None
    """Also write {token: id} under this name, on render and on save_pretrained."""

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
    """The length that truncation=True cuts to."""
    padding_side: Annotated[Literal["right", "left"], Lower] = "right"
    """The side that is padded."""
    truncation_side: Annotated[Literal["right", "left"], Lower] = "right"
    """The side that is cut."""
    split_special_tokens: bool = False
    """Treat a special token's spelling in text as ordinary text."""
    clean_up_tokenization_spaces: bool = False
    """Remove the spaces before punctuation when decoding."""
    model_input_names: list[InputName] = ["input_ids", "attention_mask"]
    """The fields that a call returns."""
    extra_special_tokens: dict[str, str] = {}
    """Roles of the model's own: { image_token = "<image>" } gives `image_token` and `image_token_id`."""
    chat_template: str | None = None
    """The chat template, if it is not in chat_template.jinja beside the spec."""
    processor_class: str | None = None
    """The processor that the model's repo uses."""
    auto_map: dict[str, str] = {}
    """Entries of auto_map other than AutoTokenizer, such as AutoProcessor."""
    keep: dict[str, JsonValue] = {}
    """Further keys, written as they are: those that the replaced class reads, where the repo still imports it."""

    def roles(self) -> dict[str, str]:
        """The token of each role that has one."""
        return {role: getattr(self, role) for role in ROLES if getattr(self, role) is not None}


class Encode(Table):
    """What happens to text before and after it is cut into tokens."""

    single: str = "$A"
    """The tokens around one text, in the notation of TemplateProcessing."""
    pair: str = "$A $B"
    """The tokens around a pair. Type ids are 0 unless written, as in $B:1."""
    steps: list[Any] | None = None
    """What happens to the text between special tokens, in order, such as ["nfc", "strip", "lower"]."""
    unicode: Annotated[Literal["NFC", "NFKC"], Upper] | None = None
    """Unicode normalization; applied first."""
    case: Annotated[Literal["keep", "upper", "lower"], Lower] = "keep"
    """Case mapping, a character at a time; applied second."""
    replace: dict[str, str] = {}
    """Characters and their replacements; applied third, all at once."""
    whitespace: Annotated[Literal["keep", "drop"], Lower] = "keep"
    """Whether the characters of str.isspace are dropped; applied last."""
    fuse_unknown: bool = False
    """Give a run of unknowns one token (alphabet, kmer, words)."""
    surrogates: Annotated[Literal["error", "replace", "ignore", "unknown", "fffd"], Lower] = "error"
    """A lone surrogate is an error, "?", nothing, the unknown token, or U+FFFD."""

    @property
    def changes_text(self) -> bool:
        return bool(self.steps or self.unicode or self.case != "keep" or self.replace or self.whitespace != "keep")


class Decode(Table):
    """How ids become text."""

    errors: Annotated[Literal["replace", "ignore"], Lower] = "replace"
    """What invalid UTF-8 becomes, as in bytes.decode."""
    separator: str = ""
    """The text between two tokens (alphabet, kmer, words)."""
    replace: dict[str, str] = {}
    """Texts and their replacements, applied in this order to what was decoded."""
    skip_special_tokens: bool = False
    """The default of that argument."""
    clamp: Annotated[list[Id], Field(min_length=2, max_length=2)] | None = None
    """[low, high]: ids of the base vocabulary are clipped to this range first."""


class Hub(Table):
    """Where the bundle is published, and what its card says."""

    repo_id: str | None = None
    """The repo that `hubtok push` publishes to, as org/name."""
    card: bool = True
    """Whether to render README.md."""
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
    """How the bundle differs from the tokenizer that it replaces."""


class Example(Table):
    """A text and the ids that calling the tokenizer on it must give."""

    text: str
    """The text."""
    ids: list[Id]
    """Its ids, special tokens included."""


class Spec(Table):
    """A hubtok spec. `hubtok.families` narrows `vocab` to the keys of one family."""

    format: Literal[1]
    """The version of this format."""
    class_name: str
    """The generated class. It contains "Tokenizer", and does not end in "Fast"."""
    module: str | None = None
    """The generated module, without .py; by default from class_name."""
    extras: str | None = None
    """A Python file with one mixin class, which is inlined into the module."""
    remote_code: Annotated[Literal["required", "optional", "none"], Lower] = "required"
    """Whether AutoTokenizer needs trust_remote_code, gains only speed from it, or has no code to run."""
    accelerate: bool = True
    """Whether the module has the accelerator, if the family has one. Without it the module is short, and slower."""
    vocab: Vocab
    special_tokens: dict[str, TokenOrId] = {}
    """Spelling = id. These disappear under skip_special_tokens."""
    added_tokens: dict[str, TokenOrId] = {}
    """Spelling = id. These match in text too, but survive skip_special_tokens."""
    reserved_tokens: dict[str, TokenOrId] = {}
    """Spelling = id. These are looked up and decoded, but no text encodes to them."""
    config: Config = Config()
    encode: Encode = Encode()
    decode: Decode = Decode()
    hub: Hub = Hub()
    code: Code | None = None
    """The maintainer's own code, which the module keeps."""
    examples: list[Example] = []
    """Checked by `hubtok validate`, and shown on the card."""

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
