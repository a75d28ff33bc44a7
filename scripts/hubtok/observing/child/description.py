"""What a tokenizer declares: its vocabulary, its special tokens, its settings and its own interface."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from .behaviour import ROLES, SETTINGS
from .calls.call import SWITCHES
from .findings import byte_tables, sentencepiece_models
from .interface import own_arguments, own_names

_MOST_MISSING_IDS = 2000
_USUAL_SETTINGS = {"padding_side": "right", "truncation_side": "right", "model_max_length": int(1e30)}


def describe(tok: Any) -> dict[str, Any]:
    """A class may never call the constructor of its base, or have no base. Then it lacks what that would set."""
    vocab = _vocabulary(tok)
    special = {*_added_as_special(tok), *map(_text, getattr(tok, "all_special_tokens", ()))}
    roles = [role for role in ROLES if getattr(tok, role, None) is not None]
    is_fast = bool(getattr(tok, "is_fast", False))
    return {
        "class_name": type(tok).__name__,
        "vocab": vocab,
        "added": sorted(map(_text, _added(tok))),
        "special": sorted(special),
        "roles": {role: [_text(getattr(tok, role)), _role_id(tok, role, vocab)] for role in roles},
        "named": {name: [token, vocab.get(token)] for name, token in _named_tokens(tok).items()},
        "settings": {name: getattr(tok, name, _USUAL_SETTINGS.get(name)) for name in SETTINGS},
        "sizes": _sizes(tok),
        "attributes": _own_attributes(tok),
        "arguments": sorted(argument["name"] for argument in own_arguments(tok)),
        "is_fast": is_fast,
        "bypassed": _is_bypassed(tok),
        "switches": [name for name in SWITCHES if name in vars(tok) and not is_fast],
    }


def _role_id(tok: Any, role: str, vocab: dict[str, int]) -> int | None:
    """A class whose `convert_tokens_to_ids` takes only lists gives one here, of the ids of the token's letters."""
    with suppress(AttributeError, NotImplementedError):
        number = getattr(tok, f"{role}_id")
        if not isinstance(number, (list, tuple)):
            return number
    return vocab.get(_text(getattr(tok, role)))


def _added(tok: Any) -> dict[Any, int]:
    with suppress(AttributeError, NotImplementedError):
        return dict(tok.get_added_vocab())
    return {}


def _added_as_special(tok: Any) -> list[str]:
    """Before transformers 4.34 an added token is a plain string, and a fast tokenizer has no such table."""
    added = getattr(tok, "added_tokens_decoder", {}).values()
    return [str(token) for token in added if getattr(token, "special", False)]


def _is_bypassed(tok: Any) -> bool:
    """Whether the class cuts text in a `_tokenize` that is never called.

    Stock classes such as BertTokenizer were Python on transformers 4, and leave all to a backend on 5.
    """
    modules = [kind.__module__ for kind in type(tok).__mro__ if "_tokenize" in vars(kind)]
    has_stock_base = any(kind.__module__.startswith("transformers.models.") for kind in type(tok).__mro__)
    is_own = any(module.startswith("transformers_modules.") for module in modules)
    return is_own and has_stock_base and bool(tok.is_fast)


def _text(token: Any) -> str:
    """Some tokenizers spell their tokens as bytes. Those are written as Python writes them."""
    return token if isinstance(token, str) else str(token)


def _vocabulary(tok: Any) -> dict[str, int]:
    """`get_vocab`, and the ids that it leaves out or blurs although a spelling looks up as them."""
    vocab = {_text(token): int(number) for token, number in {**_listed(tok), **_added(tok)}.items()}
    with suppress(Exception):
        blurred = {token: number for token, number in vocab.items() if _is_blurred(tok, token, number)}
        spelled_ids = [number for token, number in vocab.items() if token not in blurred]
        missing = sorted(set(range(tok.vocab_size)).difference(spelled_ids))[:_MOST_MISSING_IDS]
        found = {number: _text(token) for token, number in _unlisted_tokens(tok, missing)}
        vocab = {token: number for token, number in vocab.items() if number not in found}
        for number, token in found.items():
            vocab.setdefault(token, number)
    return vocab


def _is_blurred(tok: Any, token: str, number: int) -> bool:
    """Whether the spelling is what is left of bytes that are no UTF-8, so that it does not name its id."""
    if not token:
        return True
    return "\ufffd" in token and tok.convert_tokens_to_ids(token) != number


def _unlisted_tokens(tok: Any, missing_ids: list[int]) -> Iterator[tuple[Any, int]]:
    """A tokenizer may hide the spelling of a control piece, or of a part of a character, and still look it up."""
    if not missing_ids:
        return
    spellers = [tok.convert_ids_to_tokens, *(model.id_to_piece for model in sentencepiece_models(tok))]
    spellers += [{number: token for token, number in table.items()}.get for table in byte_tables(tok)]
    for number in missing_ids:
        for spell in spellers:
            with suppress(Exception):
                token = spell(number)
                if token and tok.convert_tokens_to_ids([token]) == [number]:
                    yield token, number
                    break


def _listed(tok: Any) -> dict[Any, int]:
    """Before transformers 4.34 a class could do without `get_vocab`."""
    try:
        return dict(tok.get_vocab())
    except (NotImplementedError, AttributeError):
        return {tok.convert_ids_to_tokens(number): number for number in range(tok.vocab_size)}


def _named_tokens(tok: Any) -> dict[str, str]:
    """Roles of the model's own, such as image_token."""
    names = [*getattr(tok, "SPECIAL_TOKENS_ATTRIBUTES", ()), *getattr(tok, "init_kwargs", ()), *vars(tok)]
    tokens = {}
    for name in names:
        if name.endswith("_token") and name not in ROLES and not name.startswith(("_", "add_")):
            token = getattr(tok, name, None)
            if (isinstance(token, str) or hasattr(token, "content")) and hasattr(tok, f"{name}_id"):
                tokens[name] = str(token)
    return tokens


def _sizes(tok: Any) -> dict[str, Any]:
    sizes: dict[str, Any] = {}
    with suppress(Exception):
        sizes["len(tok)"] = len(tok)
    with suppress(Exception):
        sizes["tok.vocab_size"] = tok.vocab_size
    with suppress(Exception):
        sizes["tok.all_special_ids"] = sorted(set(tok.all_special_ids))
    return sizes


def _own_attributes(tok: Any) -> dict[str, str | None]:
    """The public names that the class adds, each with its value if that is a plain one."""
    attributes: dict[str, str | None] = {}
    for name in own_names(tok):
        with suppress(Exception):
            attributes[name] = _plain_value(getattr(tok, name), tok)
    return attributes


def _plain_value(value: Any, tok: Any) -> str | None:
    is_path = isinstance(value, str) and bool(folder := getattr(tok, "name_or_path", "")) and folder in value
    if isinstance(value, (bool, int, float, str)) and not is_path:
        return repr(value)[:200]
    return None
