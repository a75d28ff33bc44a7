"""Checks that need more than one key of the spec, and no other file. A family checks its own keys."""

import difflib
import json
import keyword
import re
import sys

from hubtok.spec.limits import MAX_REPLACEMENT, MAX_TOKEN_BYTES
from hubtok.spec.model import Spec
from hubtok.spec.problems import Problems, quoted
from hubtok.spec.taken_names import is_transformers_class
from hubtok.spec.wrapping import TEXTS, parse_wrapping

_LIBRARIES = {"numpy", "tokenizers", "transformers", "torch", "huggingface_hub", "jinja2", "regex", "yaml"}


def check_spec(spec: Spec, problems: Problems) -> None:
    for check in (_names, _tokens, _roles, _wrappings, _replacements, _config, _hub):
        check(spec, problems)


def token_key(spec: Spec, spelling: str) -> str:
    """Where the spec declares a special or added token."""
    return f"{'special_tokens' if spelling in spec.special_tokens else 'added_tokens'}.{json.dumps(spelling[:60])}"


def _names(spec: Spec, problems: Problems) -> None:
    name = spec.class_name
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,47}", name):
        problems.at_key("class_name", "must be a Python name of up to 48 ASCII letters and digits, like MyTokenizer.")
    elif "Tokenizer" not in name:
        problems.at_key("class_name", f'must contain "Tokenizer", or saved copies do not load. Try {name}Tokenizer.')
    elif name.endswith("Fast"):
        problems.at_key("class_name", 'must not end in "Fast", which transformers strips when saving. Remove it.')
    elif is_transformers_class(name):
        problems.at_key("class_name", f"transformers has a {name}, and may load that instead. Choose another name.")
    module = spec.module
    if module is not None and (not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,79}", module) or keyword.iskeyword(module)):
        problems.at_key("module", "must be a Python name without .py, like tokenization_mine.")
    elif module in sys.stdlib_module_names or module in _LIBRARIES:
        problems.at_key("module", f"would hide Python's own {module}. Try tokenization_{module}.")


def _tokens(spec: Spec, problems: Problems) -> None:
    owners: dict[int, str] = {}
    for spelling, token in spec.tokens.items():
        key = token_key(spec, spelling)
        if not 0 < len(spelling.encode()) <= MAX_TOKEN_BYTES:
            problems.at_key(key, f"a token has 1 to {MAX_TOKEN_BYTES:,} bytes. Change its spelling.")
        if spelling in spec.special_tokens and spelling in spec.added_tokens:
            problems.at_key(key, "is in added_tokens too. Keep one of the two.")
        if (owner := owners.setdefault(token.id, spelling)) != spelling:
            problems.at_key(key, f"id {token.id} already belongs to {quoted(owner)}. Give each token its own id.")


def _no_such_token(spelling: str, known: list[str], table: str) -> str:
    close = difflib.get_close_matches(spelling[:60], known[:1000], 1)
    return f"{quoted(spelling)} is not in {table}. Add it there" + (f", or write {quoted(close[0])}." if close else ".")


def _roles(spec: Spec, problems: Problems) -> None:
    for role, spelling in spec.config.roles().items():
        if spelling not in spec.special_tokens:
            problems.at_key(f"config.{role}", _no_such_token(spelling, list(spec.special_tokens), "[special_tokens]"))


def _wrappings(spec: Spec, problems: Problems) -> None:
    tokens = spec.tokens
    for key, texts in (("single", TEXTS[:1]), ("pair", TEXTS)):
        names = [piece.name for piece in parse_wrapping(getattr(spec.encode, key), tokens)]
        if [name for name in names if name in TEXTS] != list(texts):
            problems.at_key(f"encode.{key}", f"must hold {' and then '.join(texts)}, once, with spaces around.")
        for name in list(dict.fromkeys(name for name in names if name not in TEXTS and name not in tokens))[:10]:
            problems.at_key(f"encode.{key}", _no_such_token(name, list(tokens), "[special_tokens] or [added_tokens]"))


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
    if spec.decode.clamp and spec.decode.clamp[0] > spec.decode.clamp[1]:
        problems.at_key("decode.clamp", "is [low, high]. Swap the two.")


def _hub(spec: Spec, problems: Problems) -> None:
    hub = spec.hub
    part = r"\w([\w.-]{0,94}\w)?"
    if hub.repo_id is not None and (
        not re.fullmatch(f"{part}/{part}", hub.repo_id, re.ASCII) or re.search(r"--|\.\.|\.git$", hub.repo_id)
    ):
        problems.at_key("hub.repo_id", "must be org/name, in letters, digits, _, . and -, with no -- or .. in it.")
    if (hub.license or "").lower() == "other" and not (hub.license_name and hub.license_link):
        problems.at_key("hub.license", '"other" needs hub.license_name and hub.license_link. Add them.')
