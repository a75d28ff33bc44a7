"""A tokenizer.json says more than its vocabulary. It can be run, so a draft that is made from one is held to it."""

import json
from contextlib import suppress
from typing import Any

from hubtok.errors import SpecError, UsageError
from hubtok.observing.child.texts import TEXTS
from hubtok.rendering.trial import backend_of
from hubtok.spec.draft import Draft
from hubtok.spec.problems import quoted
from hubtok.spec.vocabulary.found import FoundFile
from hubtok.spec.wrapping import wrapping_seen

_MOST_WORDS = 200


def _source_backend(found: FoundFile) -> Any:
    """None if tokenizers cannot load the file."""
    from tokenizers import Tokenizer

    with suppress(Exception):  # tokenizers raises nothing narrower.
        return Tokenizer.from_str(json.dumps({**found.file.tokenizer, "padding": None, "truncation": None}))
    return None


def copy_text_rules(found: FoundFile, draft: Draft) -> bool:
    """Take over the Unicode normalization, and the tokens around a text and a pair. False if it cannot be run."""
    source = _source_backend(found)
    if source is None or not found.words:
        return False
    normalizer = found.file.tokenizer.get("normalizer") or {}
    for step in normalizer.get("normalizers", [normalizer]):
        if step.get("type") in ("NFC", "NFKC"):
            draft.set("encode.unicode", step["type"])
    names = {token_id: token for token, token_id in draft.declared_ids.items()}
    text = found.words[len(found.words) // 2]
    text_ids = source.encode(text, add_special_tokens=False).ids
    for key, texts in (("single", [text]), ("pair", [text, text])):
        seen = source.encode(*texts)
        notation = wrapping_seen(seen.ids, seen.type_ids, [text_ids] * len(texts), names)
        if notation:
            draft.set(f"encode.{key}", notation)
    return True


def require_same_ids(found: FoundFile, draft: Draft) -> None:
    source = _source_backend(found)
    try:
        drafted = backend_of(draft)
    except SpecError:
        return  # `new` reports these itself, with the right paths.
    stride = len(found.words) // _MOST_WORDS + 1
    some_words = found.words[::stride]
    for text in [*TEXTS, "a 12  345\n\n6 it's", " ".join(some_words), "".join(some_words)]:
        if source.encode(text).ids != drafted.encode(text).ids:
            raise UsageError(
                f"{found.path}: no spec was found that gives its ids, as on {quoted(text)}. A tokenizer.json needs no "
                "code, so publish it as it is. Or give --family, to start from its vocabulary alone."
            )
