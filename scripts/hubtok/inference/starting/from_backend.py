"""A tokenizer.json says more than its vocabulary. It can be run, so a draft that is made from one is held to it."""

from contextlib import suppress
from pathlib import Path

from hubtok.errors import SpecError
from hubtok.observing.child.texts import TEXTS
from hubtok.pipeline.backend import Backend, BackendError, ids_of, read_backend
from hubtok.rendering.trial import backend_of
from hubtok.spec.draft import Draft
from hubtok.spec.limits import MAX_VOCAB_BYTES
from hubtok.spec.sources import Sources
from hubtok.spec.wrapping import TEXTS as WRAPPED_TEXTS
from hubtok.spec.wrapping import parse_wrapping

_MOST_WORDS = 200  # A sample will do, since the draft has the file's own vocabulary.
_LATIN_AND_GREEK = "".join(map(chr, range(0x400)))


def backend_in(path: Path) -> Backend | None:
    """None unless the file is a tokenizer.json that tokenizers can load."""
    real_path = path.resolve()  # In the Hub's cache, every file is a link.
    text = Sources(real_path.parent).text(real_path.name, limit=MAX_VOCAB_BYTES)
    if text is not None and '"model"' in text:
        with suppress(BackendError):
            return read_backend(text)
    return None


def copy_text_rules(source: Backend, draft: Draft) -> None:
    """Take over the Unicode normalization, and the tokens around a text and a pair."""
    for step in source.normalizers:
        if step.get("type") in ("NFC", "NFKC"):
            draft.set("encode.unicode", step["type"])
    for key, notation in source.wrappings.items():
        names = {piece.name for piece in parse_wrapping(notation, draft.declared_ids)}
        if names.difference(WRAPPED_TEXTS) <= draft.declared_ids.keys():
            draft.set(f"encode.{key}", notation)


def says_exactly(draft: Draft, source: Backend) -> bool:
    """Whether the draft has the file's template, and its ids and decoded text on many kinds of text."""
    if {key: draft.encode.get(key) for key in ("single", "pair")} != source.wrappings:
        return False
    try:
        drafted = backend_of(draft)
    except SpecError:
        return False
    has_decoder = source.content.get("decoder") is not None
    for text in _texts_for(source):
        ids = ids_of(source.tokenizer, text)
        if ids != drafted.encode(text, add_special_tokens=False).ids:
            return False
        if has_decoder and source.tokenizer.decode(ids) != drafted.decode(ids):
            return False
    return True


def _texts_for(source: Backend) -> list[str]:
    tokens = [token for token in source.ids if token not in source.added_tokens] or ["a"]
    words = tokens[:: len(tokens) // _MOST_WORDS + 1]
    word = next((word for word in words if word.isalpha() and word.isascii()), words[0])
    return [
        *TEXTS,
        "a 12  345\n\n6 it's",
        " ".join(words),
        "".join(words),
        *source.telling_texts(word),
        *(f"{word}{char}{word} {char}{char}" for char in _LATIN_AND_GREEK),
    ]
