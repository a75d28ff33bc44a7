"""What the calls of the table do, other than padding and truncation. None means that there is nothing to compare."""

from __future__ import annotations

import re
import unicodedata
import zlib
from array import array
from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from ..faults import brief
from ..texts import PLACEHOLDER

_IDS_ALONE = {"add_special_tokens": False, "return_attention_mask": False, "return_token_type_ids": False}
_STEPS_OF_A_CALL = re.compile("call|encode|prepare_for_model|^_?pad$|truncat|__getattribute__")


def _usable(row: Any) -> Any:
    """A row that holds None or a list counts as an exception, which is what it causes one step later."""
    try:
        array("q", row)
    except (TypeError, OverflowError):
        raise ValueError(f"it gives {brief(row, 80)}, which are no ids that a model can take") from None
    return row


def as_list(ids: Any) -> Any:
    return ids.tolist() if hasattr(ids, "tolist") else ids


def ids(tok: Any, *texts: Any, **options: Any) -> Any:
    """A class with a `__call__` of its own may give a tensor, or a batch of one row. `form` compares that."""
    found = as_list(tok(*texts, **options)["input_ids"])
    is_batch_of_one = isinstance(found, list) and len(found) == 1 and isinstance(found[0], list)
    return _usable(found[0] if is_batch_of_one else found)


def form(tok: Any, text: str) -> str:
    found = tok(text)["input_ids"]
    is_nested = isinstance(as_list(found)[0], list)
    return f"{type(found).__name__} of {'rows' if is_nested else 'ids'}"


def bare_ids(tok: Any, text: str) -> Any:
    try:
        return ids(tok, text, add_special_tokens=False)
    except ValueError as error:
        if "numpy.int" not in str(error):
            raise
    # transformers cannot make the mask of a row that starts with a numpy integer. A special token hides that.
    return ids(tok, text, add_special_tokens=False, return_attention_mask=False)


def ids_of_tokens(tok: Any, text: str) -> Any:
    return tok.convert_tokens_to_ids(tok.tokenize(text))


def ids_of_many(tok: Any, texts: list[str]) -> Any:
    """For a short text, transformers' wrapping of a Python tokenizer takes ten times as long as the tokenizer."""
    if _calls_in_the_stock_way(tok):
        return [ids_of_tokens(tok, text) for text in texts]
    return rows(tok, texts, **_IDS_ALONE)


def _calls_in_the_stock_way(tok: Any) -> bool:
    """Whether a call is known to be `tokenize` and a lookup, since only transformers' code stands around those."""
    holders = [tok, *(kind for kind in type(tok).__mro__[:-1] if not kind.__module__.startswith("transformers."))]
    own_methods = [name for holder in holders for name, member in vars(holder).items() if callable(member)]
    return not tok.is_fast and not any(map(_STEPS_OF_A_CALL.search, own_methods))


def target_ids(tok: Any, text: str) -> Any:
    return tok(text_target=text)["input_ids"]


def array_of_ids(tok: Any, text: str) -> Any:
    return tok(text, return_tensors="np")["input_ids"].ravel()


def digest(tok: Any, text: str, **options: Any) -> Any:
    row = ids(tok, text, return_attention_mask=False, **options)
    return [len(row), zlib.crc32(array("q", row))]


def field_names(tok: Any, text: str) -> Any:
    return list(tok(text))


def field(tok: Any, text: str, name: str, **options: Any) -> Any:
    """Many classes give a field of another length than the ids. Nothing can use that."""
    output = tok(text, **options)
    if name not in output or len(output[name]) != len(output["input_ids"]):
        return None
    return output[name]


def tokens_of_characters(tok: Any, text: str, **options: Any) -> Any:
    """The token of each character, or None if the tokenizer does not say."""
    output = tok(text, add_special_tokens=False, **options)
    if not output.encodings:
        return None
    return [output.char_to_token(at) for at in range(len(text))]


def switched(tok: Any, text: str, name: str) -> Any:
    tok = deepcopy(tok)
    answers = []
    for value in (True, False):
        setattr(tok, name, value)
        answers.append(tok(text)["input_ids"])
    return answers


def rows(tok: Any, *texts: Any, **options: Any) -> Any:
    return tok(*texts, **options)["input_ids"]


def batch_of_one(tok: Any, texts: list[str]) -> Any:
    return rows(tok, texts[:1])


def large_batch(tok: Any, texts: list[str]) -> Any:
    return rows(tok, texts * 150)


def pair_ids(tok: Any, texts: list[str], **options: Any) -> Any:
    return ids(tok, *texts, **options)


def pairs_as_tuples(tok: Any, texts: list[str]) -> Any:
    return rows(tok, [tuple(texts)] * 2)


def pairs_as_columns(tok: Any, texts: list[str]) -> Any:
    first, second = texts
    return rows(tok, [first] * 2, [second] * 2)


def type_ids(tok: Any, texts: list[str]) -> Any:
    output = tok(*texts, return_token_type_ids=True)
    if len(output["token_type_ids"]) != len(output["input_ids"]):
        raise ValueError("token_type_ids and input_ids differ in length, so no model can take them")
    return _usable(output["token_type_ids"])


def special_mask_of_pair(tok: Any, texts: list[str]) -> Any:
    first, second = texts
    return field(tok, first, "special_tokens_mask", text_pair=second, return_special_tokens_mask=True)


def bare_type_ids(tok: Any, texts: list[str]) -> Any:
    return tok(*texts, add_special_tokens=False).get("token_type_ids")


def encoded(tok: Any, *texts: Any, **options: Any) -> Any:
    """A class's own `encode` may give other fields beside the ids. One that is drawn at random cannot be compared."""
    found = tok.encode(*texts, **options)
    if not isinstance(found, Mapping):
        return found
    again = tok.encode(*texts, **options)
    steady = [name for name in found if name == "input_ids" or as_list(found[name]) == as_list(again[name])]
    return {name: found[name] if name in steady else "differs from call to call" for name in found}


def encoded_pair(tok: Any, texts: list[str]) -> Any:
    return encoded(tok, *texts)


def encoded_plus(tok: Any, text: str) -> Any:
    if not hasattr(tok, "batch_encode_plus"):  # transformers 5 has neither method.
        return None
    return [tok.encode_plus(text)["input_ids"], *tok.batch_encode_plus([text])["input_ids"]]


def encoded_tokens(tok: Any, text: str) -> Any:
    """Only tokens of the vocabulary are given, since a class may leave unknown text as it is."""
    tokens = tok.tokenize(text)
    if not tokens or tok.unk_token_id in tok.convert_tokens_to_ids(tokens):
        return None
    return encoded(tok, tokens)


def encoded_ids(tok: Any, text: str) -> Any:
    row = tok.encode(text, add_special_tokens=False)
    if not row:
        return None
    return encoded(tok, row)


def decoded(tok: Any, row: list[int], **options: Any) -> Any:
    return tok.decode(row, **options)


def decoded_rows(tok: Any, many: list[list[int]]) -> Any:
    return tok.batch_decode(many)


def decoded_batch(tok: Any, row: list[int], **options: Any) -> Any:
    return tok.batch_decode([row, row], **options)


def decoded_array(tok: Any, row: list[int]) -> Any:
    import numpy

    return tok.decode(numpy.array(row))


def token_to_id(tok: Any, tokens: Any) -> Any:
    return tok.convert_tokens_to_ids(tokens)


def id_to_token(tok: Any, numbers: Any) -> Any:
    return tok.convert_ids_to_tokens(numbers)


def unknown_id(tok: Any, token: str) -> Any:
    number = tok.convert_tokens_to_ids(token)
    if number == tok.unk_token_id:
        return "unk_token_id"
    return number


def added(tok: Any, tokens: list[str]) -> Any:
    """The ids of tokens added one by one, counted from the last id before, and whether text then holds the first."""
    last = max(tok.get_vocab().values())
    tok = deepcopy(tok)
    for token in tokens:
        tok.add_tokens([token])
    numbers = tok.convert_tokens_to_ids(tokens)
    is_found = tok(tokens[0], add_special_tokens=False)["input_ids"] == numbers[:1]
    return {"ids past the old last one": [number - last for number in numbers], "found in text": is_found}


def is_placeholder(tok: Any, token: str) -> bool:
    """Whether a token only fills an id. Part of a character may decode to nothing too, but is spelled as bytes."""
    if not PLACEHOLDER.search(token):
        return False
    number = tok.convert_tokens_to_ids(token)
    try:
        text = tok.decode([number], skip_special_tokens=False)
    except TypeError:  # A class's own `decode` may have no such option.
        text = tok.decode([number])
    return text == "" and number not in tok(token)["input_ids"]


def normalized_by_python(tok: Any, text: str) -> list[str]:
    return [unicodedata.normalize("NFC", text), unicodedata.normalize("NFKC", text)]


def normalized_by_tokenizers(tok: Any, text: str) -> list[str]:
    from tokenizers.normalizers import NFC, NFKC

    return [NFC().normalize_str(text), NFKC().normalize_str(text)]
