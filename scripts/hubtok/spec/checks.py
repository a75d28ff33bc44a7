"""Checks that need more than one key of the spec, and no other file. A family checks its own keys."""

import difflib
import json
import keyword
import re
import sys
from collections.abc import Collection

from hubtok.files import REPO_ID_RULE, is_repo_id
from hubtok.spec.blocks import token_key
from hubtok.spec.licences import licence_meant
from hubtok.spec.limits import MAX_REPLACEMENT, MAX_TOKEN_BYTES
from hubtok.spec.model import ROLES, SHORTHAND_KEYS, TOKEN_TABLES, Config, Spec
from hubtok.spec.problems import Problems, quoted
from hubtok.spec.taken_names import is_transformers_class
from hubtok.spec.wrapping import TEXTS, parse_wrapping

_LIBRARIES = {"numpy", "tokenizers", "transformers", "torch", "huggingface_hub", "jinja2", "regex", "yaml"}
_TAKEN_ATTRIBUTES = {"add_bos_token", "add_eos_token", "use_auth_token"}
_GENERATED_CONFIG_KEYS = {"tokenizer_class", "added_tokens_decoder", "additional_special_tokens"}
_MOST_MISSING_TOKENS = 10


def check_spec(spec: Spec, problems: Problems) -> None:
    for check in (
        _class_name,
        _module_name,
        _remote_code,
        _tokens,
        _roles,
        _named_tokens,
        _wrappings,
        _shorthand,
        _replacements,
        _config,
        _decode,
        _hub,
        _licence,
    ):
        check(spec, problems)


def _class_name(spec: Spec, problems: Problems) -> None:
    name = spec.class_name
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,47}", name):
        problems.at_key("class_name", "must be a Python name of up to 48 ASCII letters and digits, like MyTokenizer.")
    elif "Tokenizer" not in name:
        problems.at_key("class_name", f'must contain "Tokenizer", or saved copies do not load. Try {name}Tokenizer.')
    elif name.endswith("Fast"):
        problems.at_key("class_name", 'must not end in "Fast", which transformers strips when saving. Remove it.')
    elif is_transformers_class(name):
        problems.at_key("class_name", f"transformers has a {name}, and may load that instead. Choose another name.")


def _module_name(spec: Spec, problems: Problems) -> None:
    module = spec.module
    if module is None:
        return
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,79}", module) or keyword.iskeyword(module):
        problems.at_key("module", "must be a Python name without .py, like tokenization_mine.")
    elif module in sys.stdlib_module_names or module in _LIBRARIES:
        problems.at_key("module", f"would hide Python's own {module}. Try tokenization_{module}.")


def needs_module(spec: Spec) -> list[str]:
    """The keys of the spec that the stock class does not obey."""
    is_set = {
        "extras": spec.extras is not None,
        "code": spec.code is not None,
        "config.model_input_names": "position_ids" in spec.config.model_input_names,
        "encode.surrogates": spec.encode.surrogates != "error",
        "decode.errors": spec.decode.errors != "replace",
        "decode.skip_special_tokens": spec.decode.skip_special_tokens,
        "decode.clamp": spec.decode.clamp is not None,
    }
    return [key for key in is_set if is_set[key]]


def _remote_code(spec: Spec, problems: Problems) -> None:
    if not spec.has_module:
        for key in needs_module(spec):
            problems.at_key(key, 'needs the module, and remote_code is "none". Make that "optional", or remove this.')


def _tokens(spec: Spec, problems: Problems) -> None:
    owners: dict[int, str] = {}
    for spelling, token_id in spec.declared_ids.items():
        key = token_key(spec, spelling)
        if not 0 < len(spelling.encode()) <= MAX_TOKEN_BYTES:
            problems.at_key(key, f"a token has 1 to {MAX_TOKEN_BYTES:,} bytes. Rename it.")
        tables = [table for table in TOKEN_TABLES if spelling in getattr(spec, table)]
        if len(tables) > 1:
            problems.at_key(key, f"is in {tables[1]} too. Keep one of the two.")
        reserved = spec.reserved_tokens.get(spelling)
        if reserved and (reserved.lstrip or reserved.rstrip):
            problems.at_key(key, "a reserved token is never matched, so it strips nothing. Remove lstrip and rstrip.")
        owner = owners.setdefault(token_id, spelling)
        if owner != spelling:
            problems.at_key(key, f"id {token_id} already belongs to {quoted(owner)}. Give each token its own id.")


def _report_missing_token(problems: Problems, key: str, spelling: str, known: Collection[str], tables: str) -> None:
    if spelling in problems.muted_tokens:
        return
    message = f"{quoted(spelling)} is not in {tables}. Add it there"
    close = difflib.get_close_matches(spelling[:60], list(known)[:1000], 1)
    if close:
        message += f", or write {quoted(close[0])}"
    problems.at_key(key, f"{message}.")


def _roles(spec: Spec, problems: Problems) -> None:
    for role, spelling in spec.config.roles().items():
        if spelling not in spec.special_tokens:
            _report_missing_token(problems, f"config.{role}", spelling, spec.special_tokens, "[special_tokens]")


def _named_tokens(spec: Spec, problems: Problems) -> None:
    for name, spelling in spec.config.extra_special_tokens.items():
        key = f"config.extra_special_tokens.{json.dumps(name[:60])}"
        if name in ROLES:
            problems.at_key(key, "is a role of every tokenizer. Write it directly under [config].")
        elif not re.fullmatch(r"[a-z][a-z0-9_]{0,50}_token", name) or name in _TAKEN_ATTRIBUTES:
            problems.at_key(key, "must be a lower-case name of its own that ends in _token, like image_token.")
        elif spelling not in spec.special_tokens:
            _report_missing_token(problems, key, spelling, spec.special_tokens, "[special_tokens]")


def _wrappings(spec: Spec, problems: Problems) -> None:
    tokens = spec.tokens
    wrappings = [("encode.single", spec.encode.single, ["$A"]), ("encode.pair", spec.encode.pair, ["$A", "$B"])]
    for key, notation, texts in wrappings:
        if not spec.encode.has_written(key.removeprefix("encode.")):
            continue
        names = [piece.name for piece in parse_wrapping(notation, tokens)]
        if [name for name in names if name in TEXTS] != texts:
            problems.at_key(key, f"must hold {' and then '.join(texts)}, once, with spaces around.")
        missing = [name for name in dict.fromkeys(names) if name not in TEXTS and name not in tokens]
        for name in missing[:_MOST_MISSING_TOKENS]:
            _report_missing_token(problems, key, name, tokens, "[special_tokens] or [added_tokens]")


def _shorthand(spec: Spec, problems: Problems) -> None:
    if spec.encode.steps is None:
        return
    for key in SHORTHAND_KEYS:
        if spec.encode.has_written(key):
            message = "is short for a step, so its order beside encode.steps is unclear. Move it into that list."
            problems.at_key(f"encode.{key}", message)


def _replacements(spec: Spec, problems: Problems) -> None:
    for old, new in spec.encode.replace.items():
        key = f"encode.replace.{json.dumps(old[:60])}"
        if len(old) != 1:
            problems.at_key(key, "a key is one character. Give each character its own entry.")
        if len(new) > MAX_REPLACEMENT:
            problems.at_key(key, f"a replacement has at most {MAX_REPLACEMENT} characters. Shorten it.")


def _config(spec: Spec, problems: Problems) -> None:
    names = spec.config.model_input_names
    if names[:1] != ["input_ids"] or len(set(names)) < len(names):
        problems.at_key("config.model_input_names", 'must start with "input_ids", and name no field twice.')
    if "AutoTokenizer" in spec.config.auto_map:
        problems.at_key("config.auto_map.AutoTokenizer", "hubtok writes this entry. Remove it.")
    written_keys = {*Config.model_fields, *_GENERATED_CONFIG_KEYS, *spec.config.extra_special_tokens} - {"keep"}
    for name in sorted(written_keys.intersection(spec.config.keep)):
        problems.at_key(f"config.keep.{name}", "hubtok writes this key from the rest of the spec. Remove it.")
    try:
        json.dumps(spec.config.keep, allow_nan=False)
    except ValueError:
        problems.at_key("config.keep", "holds inf or nan, which JSON cannot. Remove that entry.")


def _decode(spec: Spec, problems: Problems) -> None:
    if spec.decode.clamp and spec.decode.clamp[0] > spec.decode.clamp[1]:
        problems.at_key("decode.clamp", "is [low, high]. Swap the two.")
    if "" in spec.decode.replace:
        problems.at_key("decode.replace", "an empty text cannot be replaced. Remove that entry.")
    if max(map(len, spec.decode.replace.values()), default=0) > MAX_REPLACEMENT:
        problems.at_key("decode.replace", f"a replacement has at most {MAX_REPLACEMENT} characters. Shorten it.")


def _hub(spec: Spec, problems: Problems) -> None:
    hub = spec.hub
    if hub.repo_id is not None and not is_repo_id(hub.repo_id):
        problems.at_key("hub.repo_id", f"must be {REPO_ID_RULE}.")


def _licence(spec: Spec, problems: Problems) -> None:
    hub = spec.hub
    if (hub.license or "").lower() == "other" and not (hub.license_name and hub.license_link):
        problems.at_key("hub.license", '"other" needs hub.license_name and hub.license_link. Add them.')
    if not hub.card:
        return
    if hub.license and (meant := licence_meant(hub.license)):
        problems.refuse_if_new("hub.license", f'the Hub does not know this id. Write "{meant}".')
    if hub.license_name and not re.fullmatch(r"[a-z0-9.-]+", hub.license_name):
        message = 'the Hub takes only lower-case letters, digits, "-" and ".". Rewrite it.'
        problems.refuse_if_new("hub.license_name", message)
