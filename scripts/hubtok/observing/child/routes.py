"""The ways in which `diff` asks a tokenizer for something."""

from __future__ import annotations

import re
import unicodedata
import zlib
from array import array
from collections.abc import Callable
from copy import deepcopy
from functools import partial
from typing import Any

from .faults import brief
from .options import OPTION_ROUTES
from .route import Route, on_side
from .texts import PLACEHOLDER


def _usable(ids: Any) -> Any:
    """A row that holds None or a list counts as an exception, which is what it causes one step later."""
    try:
        array("q", ids)
    except (TypeError, OverflowError):
        raise ValueError(f"it gives {brief(ids, 80)}, which are no ids that a model can take") from None
    return ids


def _ids(tok: Any, *texts: Any, **options: Any) -> Any:
    return _usable(tok(*texts, **options)["input_ids"])


def _bare_ids(tok: Any, text: str) -> Any:
    try:
        return _ids(tok, text, add_special_tokens=False)
    except ValueError as error:
        if "numpy.int" not in str(error):
            raise
    # transformers cannot make the mask of a row that starts with a numpy integer. A special token hides that.
    return _ids(tok, text, add_special_tokens=False, return_attention_mask=False)


def _tokens_of_characters(tok: Any, text: str, **options: Any) -> Any:
    """The token of each character, or None if the tokenizer does not say."""
    output = tok(text, add_special_tokens=False, **options)
    return [output.char_to_token(at) for at in range(len(text))] if output.encodings else None


def _offsets_truncated(tok: Any, text: str) -> Any:
    options = {"truncation": True, "max_length": 2}
    return on_side(tok, "truncation_side", "left", lambda: _tokens_of_characters(tok, text, **options))


def _offsets_padded(tok: Any, text: str) -> Any:
    options = {"padding": "max_length", "max_length": 8, "padding_side": "right"}
    return on_side(tok, "padding_side", "left", lambda: _tokens_of_characters(tok, text, **options))


def _added(tok: Any, tokens: list[str]) -> Any:
    """The ids of tokens added one by one, counted from the first free id, and whether text then holds the first."""
    tok, free = deepcopy(tok), max(tok.get_vocab().values()) + 1
    for token in tokens:
        tok.add_tokens([token])
    ids = tok.convert_tokens_to_ids(tokens)
    found = tok(tokens[0], add_special_tokens=False)["input_ids"] == ids[:1]
    return {"ids": [f"first free id {number - free:+}" for number in ids], "found in text": found}


def _digest(tok: Any, text: str, **options: Any) -> Any:
    ids = tok(text, return_attention_mask=False, **options)["input_ids"]
    return [len(ids), zlib.crc32(array("q", ids))]


def _type_ids(tok: Any, texts: list[str]) -> Any:
    output = tok(*texts, return_token_type_ids=True)
    if len(output["token_type_ids"]) != len(output["input_ids"]):
        raise ValueError("token_type_ids and input_ids differ in length, so no model can take them")
    return _usable(output["token_type_ids"])


def _unknown(tok: Any, spelling: str) -> Any:
    number = tok.convert_tokens_to_ids(spelling)
    return "unk_token_id" if number == tok.unk_token_id else number


def _is_placeholder(tok: Any, token: str) -> bool:
    """Whether a token only fills an id. Part of a character may decode to nothing too, but is spelled as bytes."""
    if not PLACEHOLDER.search(token):
        return False
    number = tok.convert_tokens_to_ids(token)
    silent = tok.decode([number], skip_special_tokens=False) == ""
    return silent and number not in tok(token)["input_ids"]


def _normalized_by_python(tok: Any, text: str) -> list[str]:
    return [unicodedata.normalize("NFC", text), unicodedata.normalize("NFKC", text)]


def _normalized_by_tokenizers(tok: Any, text: str) -> list[str]:
    from tokenizers.normalizers import NFC, NFKC

    return [NFC().normalize_str(text), NFKC().normalize_str(text)]


ROUTES = {
    **OPTION_ROUTES,
    "text": Route("tok({0}, add_special_tokens=False)", _bare_ids),
    "wrapped": Route("tok({0})", _ids),
    "encode": Route("tok.encode({0})", lambda tok, x: tok.encode(x)),
    "tokenize": Route(
        "tok.convert_tokens_to_ids(tok.tokenize({0}))", lambda tok, x: tok.convert_tokens_to_ids(tok.tokenize(x))
    ),
    "batch": Route("tok({0})", lambda tok, x: tok(x)["input_ids"]),
    "pair": Route("tok(*{0})", lambda tok, x: _ids(tok, *x)),
    "types": Route("tok(*{0}, return_token_type_ids=True).token_type_ids", _type_ids),
    "fields": Route("tok({0}).keys()", lambda tok, x: list(tok(x))),
    "text-digest": Route("tok({0}, add_special_tokens=False)", partial(_digest, add_special_tokens=False)),
    "wrapped-digest": Route("tok({0})", _digest),
    "words": Route("tok({0}, is_split_into_words=True)", lambda tok, x: tok(x, is_split_into_words=True)["input_ids"]),
    "offsets": Route("tok({0}).char_to_token", _tokens_of_characters),
    "offsets-truncated": Route(
        "tok.truncation_side = 'left'; tok({0}, truncation=True, max_length=2).char_to_token", _offsets_truncated
    ),
    "offsets-padded": Route(
        "tok({0}, padding='max_length', max_length=8, padding_side='right').char_to_token", _offsets_padded
    ),
    "decode": Route("tok.decode({0})", lambda tok, x: tok.decode(x)),
    "decode-skip": Route(
        "tok.decode({0}, skip_special_tokens=True)", lambda t, x: t.decode(x, skip_special_tokens=True)
    ),
    "decode-keep": Route(
        "tok.decode({0}, skip_special_tokens=False)", lambda t, x: t.decode(x, skip_special_tokens=False)
    ),
    "token-to-id": Route("tok.convert_tokens_to_ids({0})", lambda tok, x: tok.convert_tokens_to_ids(x)),
    "id-to-token": Route("tok.convert_ids_to_tokens({0})", lambda tok, x: tok.convert_ids_to_tokens(x)),
    "unknown": Route("tok.convert_tokens_to_ids({0})", _unknown),
    "placeholder": Route("tok.decode(tok.convert_tokens_to_ids([{0}]))", _is_placeholder),
    "added": Route("tok.add_tokens, for each of {0}", _added),
    "normalized-by-python": Route("unicodedata.normalize(form, {0})", _normalized_by_python),
    "normalized-by-tokenizers": Route("normalizer.normalize_str({0})", _normalized_by_tokenizers),
}

_IDS_ALONE = {"add_special_tokens": False, "return_attention_mask": False, "return_token_type_ids": False}
_STEPS_OF_A_CALL = re.compile("call|encode|prepare_for_model|^_?pad$|truncat|__getattribute__")


def _calls_in_the_stock_way(tok: Any) -> bool:
    """Whether a call is known to be `tokenize` and a lookup, since only transformers' code stands around those."""
    holders = [tok, *(kind for kind in type(tok).__mro__[:-1] if not kind.__module__.startswith("transformers."))]
    own_methods = [name for holder in holders for name, member in vars(holder).items() if callable(member)]
    return not tok.is_fast and not any(map(_STEPS_OF_A_CALL.search, own_methods))


def _ids_of_many(tok: Any, texts: list[str]) -> Any:
    """For a short text, transformers' wrapping of a Python tokenizer takes ten times as long as the tokenizer."""
    if _calls_in_the_stock_way(tok):
        return [tok.convert_tokens_to_ids(tok.tokenize(text)) for text in texts]
    return tok(texts, **_IDS_ALONE)["input_ids"]


# Faster ways to the values of some routes, for a whole vocabulary.
AT_ONCE: dict[str, Callable[[Any, list[Any]], Any]] = {
    "text": _ids_of_many,
    "decode": lambda tok, rows: tok.batch_decode(rows),
    "token-to-id": lambda tok, tokens: tok.convert_tokens_to_ids(tokens),
    "id-to-token": lambda tok, ids: tok.convert_ids_to_tokens(ids),
}
