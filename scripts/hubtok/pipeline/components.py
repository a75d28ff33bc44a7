"""Pieces of tokenizer.json, written as plain data so that the file does not depend on the installed tokenizers."""

from collections.abc import Iterable
from typing import Any

from hubtok.pipeline.patterns.tree import PatternError
from hubtok.pipeline.regexes import END, START, escape, one_of
from hubtok.spec.model import Spec
from hubtok.spec.vocabulary.spelling import spell, unspell

Component = dict[str, Any]

TO_BYTE_LEVEL: Component = {"type": "ByteLevel"}
BYTE_LEVEL_STEP: Component = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False, "use_regex": False}
BYTE_FALLBACK: Component = {"type": "ByteFallback"}
FUSE: Component = {"type": "Fuse"}


def _regex(regex: str) -> dict[str, str]:
    """`str` of a component cuts each string at byte 100, and panics inside a character. Empty groups move it on."""
    while b"\x80" <= regex.encode()[100:101] < b"\xc0":
        regex = "(?:)" + regex
    return {"Regex": regex}


def replace(old: str, new: str) -> Component:
    return {"type": "Replace", "pattern": {"String": old}, "content": new}


def replace_matches(regex: str, new: str) -> Component:
    return {"type": "Replace", "pattern": _regex(regex), "content": new}


def replace_token(token: str, new: str) -> Component:
    """A decoder's step that replaces a whole token, and no part of another."""
    return replace_matches(START + escape(token) + END, new)


def strip(characters: str) -> Component:
    """Removes these characters at both ends of a text, in linear time."""
    blank = one_of(characters)
    return replace_matches(f"{START}{blank}+|(?<!{blank}){blank}+{END}", "")


def split(regex: str) -> Component:
    """Each match is a piece, and so is each stretch between two matches."""
    return _split(regex, "Isolated", invert=False)


def keep_matches(regex: str) -> Component:
    """Each match is a piece, and the rest is dropped."""
    return _split(regex, "Removed", invert=True)


def drop_matches(regex: str) -> Component:
    return _split(regex, "Removed", invert=False)


def split_after(regex: str) -> Component:
    return _split(regex, "MergedWithPrevious", invert=False)


def _split(regex: str, behavior: str, *, invert: bool) -> Component:
    return {"type": "Split", "pattern": _regex(regex), "behavior": behavior, "invert": invert}


def require_valid_regex(regex: str) -> None:
    from tokenizers import Regex

    try:
        Regex(regex)
    except Exception as error:  # tokenizers raises nothing narrower
        fix = "Correct it; in TOML, a backslash needs '''quotes'''."
        raise PatternError(f"is not a valid regex for tokenizers ({error}). {fix}") from None


def metaspace(character: str, *, prepend: str) -> Component:
    """Spaces become the character. It is also put before a piece: "always", "never" or only the "first" of a text."""
    return {"type": "Metaspace", "replacement": character, "prepend_scheme": prepend, "split": False}


def bpe(vocab: dict[str, int], merges: Iterable[tuple[str, str]] = (), **options: Any) -> Component:
    return {"type": "BPE", **options, "vocab": vocab, "merges": list(map(list, merges))}


def word_level(vocab: dict[str, int], unknown: str) -> Component:
    return {"type": "WordLevel", "unk_token": unknown, "vocab": vocab}


def word_piece(vocab: dict[str, int], unknown: str, prefix: str, longest: int) -> Component:
    options = {"unk_token": unknown, "continuing_subword_prefix": prefix, "max_input_chars_per_word": longest}
    return {"type": "WordPiece", **options, "vocab": vocab}


def byte_level_decoders(spec: Spec, steps: Iterable[Component] = ()) -> list[Component]:
    """ByteLevel would read a declared token such as <é> as spelled bytes, so those are spelled properly first."""
    steps = list(steps)
    declared = sorted(spec.declared_ids, key=len)[::-1]
    misread = [token for token in declared if not token.isascii() and (steps or unspell(token) is not None)]
    respelling_steps = [replace_token(token, spell(token.encode())) for token in misread]
    return [*respelling_steps, *steps, BYTE_LEVEL_STEP]
