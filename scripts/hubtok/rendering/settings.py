"""The settings at the top of a generated module."""

import json
import zlib
from collections.abc import Iterable
from typing import Any

from hubtok.families.base import Family, Setting
from hubtok.rendering.duties import placeholder_ids
from hubtok.rendering.tokenizer_json import defaults

_SURROGATE_BECOMES = {"error": None, "replace": "?", "ignore": "", "fffd": "\ufffd"}
_BYTE_SPELLINGS = {"hex": "<0x{:02X}>", "decimal": "{}", "char": "{:c}"}

# Building the tables takes about as long as the backend takes for so many characters.
_LEAST_WARM_UP = 20_000
_WARM_UP_PER_TOKEN = 6
_WARM_UP_PER_TOKEN_OF = {"greedy": 2, "words": 12}  # The backend is slow at the one, and fast at the other.


def module_settings(family: Family, content: dict[str, Any], copied_files: list[str]) -> dict[str, Setting]:
    """All that a section could read, by name. `content` is the bundle's tokenizer.json."""
    settings = [*_of_loading(family, content, copied_files), *_of_tokens(family), *_of_decoding(family)]
    if family.is_accelerated:
        settings += _of_accelerator(family, content)
    return {setting.name.partition(":")[0]: setting for setting in settings}


def _of_loading(family: Family, content: dict[str, Any], copied_files: list[str]) -> list[Setting]:
    spec = family.spec
    files = {"tokenizer_file": "tokenizer.json"}
    if spec.vocab.export:
        files["vocab_file"] = spec.vocab.export
    files |= {f"copied_file_{number}": name for number, name in enumerate(copied_files, 1)}
    return [
        Setting(
            "DEFAULTS: dict[str, Any]",
            defaults(spec),
            "The constructor's default arguments. tokenizer_config.json has the same.",
        ),
        Setting(
            "NAMED_TOKENS: dict[str, str]",
            spec.config.extra_special_tokens,
            'The model\'s own roles: "image_token" gives the attributes `image_token` and `image_token_id`.',
        ),
        Setting("FILES: dict[str, str]", files, "The files that are loaded and saved, beside tokenizer_config.json."),
        Setting(
            "MODEL_TYPE: str",
            _model_type(content),
            "The class that looks tokens up in tokenizer.json. A file with another is refused.",
        ),
    ]


def _model_type(content: dict[str, Any]) -> str:
    """An old tokenizer.json does not name it."""
    if "type" in content["model"]:
        return str(content["model"]["type"])
    from tokenizers import Tokenizer

    return type(Tokenizer.from_str(json.dumps(content)).model).__name__


def _of_tokens(family: Family) -> list[Setting]:
    spec = family.spec
    ordinary = family.vocabulary.ordinary
    single_bytes = {token.data[0] for token in ordinary.values() if len(token.data) == 1}
    if spec.encode.surrogates == "unknown":
        surrogate = family.unknown_character
    else:
        surrogate = _SURROGATE_BECOMES[spec.encode.surrogates]
    return [
        Setting(
            "LONE_SURROGATE: str | None",
            surrogate,
            "What half of a UTF-16 pair in a text becomes, since the backend raises on one. None makes it an error.",
        ),
        Setting(
            "ORDINARY_IDS: list[tuple[int, int]]",
            _firsts_and_lasts(ordinary),
            "The ids of the tokens that text is split into, as (first, last). Special tokens are not among them.",
        ),
        Setting(
            "RESERVED_IDS: list[tuple[int, int]]",
            _firsts_and_lasts(token.id for token in spec.reserved_tokens.values()),
            "The ids of tokens that are decoded, but that no text encodes to.",
        ),
        Setting(
            "PLACEHOLDER_IDS: list[tuple[int, int]]",
            _firsts_and_lasts(placeholder_ids(family)),
            "The ids that no token has, as (first, last).",
        ),
        Setting("PLACEHOLDER: str", spec.vocab.placeholder, "How tokenizer.json spells each of those."),
        Setting(
            "BYTE_SPELLING: str",
            _BYTE_SPELLINGS.get(getattr(spec.vocab, "spelling", "")),
            "How tokenizer.json spells a byte.",
        ),
        Setting("MISSING_BYTES: list[int]", sorted(set(range(256)) - single_bytes), "The bytes that have no token."),
    ]


def _of_decoding(family: Family) -> list[Setting]:
    decode = family.spec.decode
    return [
        Setting("SKIP_SPECIAL_TOKENS: bool", decode.skip_special_tokens, "Whether `decode` skips them by default."),
        Setting(
            "INVALID_UTF8: str",
            decode.errors,
            'What decoding makes of invalid UTF-8: U+FFFD ("replace") or nothing ("ignore").',
        ),
        Setting(
            "CLAMP: tuple[int, int]",
            tuple(decode.clamp or ()),
            "Decoding first clips each id of the vocabulary to this range, (lowest, highest).",
        ),
    ]


def _of_accelerator(family: Family, content: dict[str, Any]) -> list[Setting]:
    decode = family.spec.decode
    return [
        Setting("SEPARATOR: str", decode.separator, "What the backend's decoder puts between two tokens."),
        Setting("DECODED_REPLACEMENTS: dict[str, str]", decode.replace, "What it then replaces, in this order."),
        Setting("WARM_UP: int", _warm_up(family), "A call of so many characters pays for the tables."),
        Setting(
            "CHARACTERS_PER_ID: float",
            30.0 if getattr(family.keys, "streams", False) else 0.25,
            "The backend decodes an id in the time that it takes to encode about so many characters.",
        ),
        Setting("CHECKSUM: int", _checksum(content), "The checksum of tokenizer.json as it was rendered."),
    ]


def _warm_up(family: Family) -> int:
    per_token = _WARM_UP_PER_TOKEN_OF.get(family.spec.vocab.family, _WARM_UP_PER_TOKEN)
    return _LEAST_WARM_UP + per_token * len(family.vocabulary.ordinary)


def _firsts_and_lasts(ids: Iterable[int]) -> list[tuple[int, int]]:
    """The ids 1, 2, 3 and 7 give [(1, 3), (7, 7)]."""
    members = set(ids)
    firsts = sorted(token_id for token_id in members if token_id - 1 not in members)
    lasts = sorted(token_id for token_id in members if token_id + 1 not in members)
    return list(zip(firsts, lasts, strict=True))


def _checksum(content: dict[str, Any]) -> int:
    """What the accelerator's `_checksum` computes from the backend, when nothing has been edited."""

    def without_unset(table: dict[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in table.items() if value is not None and value is not False}

    model = dict(content["model"])
    vocabulary = ""
    if isinstance(model["vocab"], dict):
        last_keys = ("vocab", "unk_token") if model["type"] == "WordLevel" else ("vocab", "merges")
        last_entries = {key: model.pop(key) for key in last_keys if key in model}
        vocabulary = json.dumps(last_entries, separators=(",", ":"), ensure_ascii=False).removeprefix('{"vocab":{')
    written = json.dumps([content["normalizer"], content["pre_tokenizer"], content["decoder"], model])
    parts = json.loads(written, object_hook=without_unset, parse_float=lambda digits: 0)
    return zlib.crc32(vocabulary.encode(), zlib.crc32(json.dumps(parts, sort_keys=True).encode()))
