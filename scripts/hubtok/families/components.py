"""Pieces of tokenizer.json, written as plain data so that the file does not depend on the installed tokenizers."""

import re
from collections.abc import Iterable
from typing import Any

from hubtok.spec.model import Spec
from hubtok.vocabulary.spelling import spell, unspell

Component = dict[str, Any]

_ESCAPES = {ord(char): "\\" + char for char in r"\.^$*+?()[]{}|"}

ANY = r"[\s\S]"
START, END = r"(?<![\s\S])", r"(?![\s\S])"
TO_BYTE_LEVEL: Component = {"type": "ByteLevel"}
BYTE_LEVEL_STEP: Component = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False, "use_regex": False}
BYTE_FALLBACK: Component = {"type": "ByteFallback"}
HEX_BYTE = re.compile(r"<0x[0-9A-Fa-f+][0-9A-Fa-f]>")  # What ByteFallback decodes as a byte.
FUSE: Component = {"type": "Fuse"}
NO_JAVASCRIPT = (
    "`@huggingface/tokenizers` for JavaScript cannot load this `tokenizer.json`: it has no `ByteLevel` normalizer."
)


def escape(text: str) -> str:
    """`text` as a regex that Oniguruma and JavaScript read alike."""
    return text.translate(_ESCAPES)


def one_of(chars: Iterable[str], *, negate: bool = False) -> str:
    """A character class, with runs written as ranges."""

    def member(code: int) -> str:
        char = chr(code)
        return f"\\x{code:02X}" if char.isascii() and not char.isalnum() else char

    codes = set(map(ord, chars))
    starts = sorted(code for code in codes if code - 1 not in codes)
    ends = sorted(code for code in codes if code + 1 not in codes)
    runs = (member(a) + ("-" * (b > a + 1) + member(b)) * (b > a) for a, b in zip(starts, ends, strict=True))
    return f"[{'^' * negate}{''.join(runs)}]"


def replace(old: str, new: str) -> Component:
    return {"type": "Replace", "pattern": {"String": old}, "content": new}


def replace_matches(regex: str, new: str) -> Component:
    return {"type": "Replace", "pattern": {"Regex": regex}, "content": new}


def split(regex: str, behavior: str = "Isolated", *, invert: bool = False) -> Component:
    return {"type": "Split", "pattern": {"Regex": regex}, "behavior": behavior, "invert": invert}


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
    misread = [token for token in spec.tokens if not token.isascii() and (steps or unspell(token) is not None)]
    respell = [replace_matches(START + escape(t) + END, spell(t.encode())) for t in sorted(misread, key=len)[::-1]]
    return [*respell, *steps, BYTE_LEVEL_STEP]
