"""The texts that tokenizers are tried on, and how a failing one is made small."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

SENTENCE = "The quick brown fox jumps over the lazy dog, then naps for 25 minutes in the warm sun"
SEQUENCES = [
    "ACGTTGCAAGCTTCGATGGATCCGTACGATCAGTCCATGACTGAGGCTAATCGCGTATACCGGTTAACAGTGCATCGGACTTAGCCTGAATGCCGAT",
    "MKTAYIAKQRQISFVKSHFSRQLEERLGLIEVQAPILSRVGDGTQDNLSGAEKAVQVKVKALPDAQFEVV",
]
PLAIN = ["a", "A", "7", "hi", "a b", "Hello, World!", "acgu", "ACGTN", "it's 3.14 (a+b)", SENTENCE, *SEQUENCES]
NON_ASCII = [
    "é",
    "ß",
    "中",
    "😀",
    "e\u0301",
    "ﬁ ①",
    "İı",
    "a\u00a0b",
    "naïve café 中文 Привет مرحبا 👩\u200d💻",
    "\ufffd",
]
CONTROL = ["\x00", "a\x00b", "a\nb", "a\r\nb", "a\tb", "\x7f", "\ufeffa", "a\u2028b"]
EDGE_SPACES = [" ", " a", "a ", "  a  b  ", "\na\n"]
GROUPS = {
    "plain text": PLAIN,
    "text outside ASCII": NON_ASCII,
    "NUL or a control character": CONTROL,
    "a space at the edge": EDGE_SPACES,
}
TEXTS = [text for group in GROUPS.values() for text in group]
NO_SUCH_TOKEN = "<no such token>"
PLACEHOLDER = re.compile(r"[\ue000-\uf8ff]|unused|placeholder", re.IGNORECASE)


def smaller(text: str) -> Iterator[str]:
    """Non-empty texts that lack a part of `text`, the shortest first."""
    size = len(text) // 2
    while size and len(text) // size <= 32:
        yield from (text[:start] + text[start + size :] for start in range(0, len(text), size))
        size //= 2


def shrink(text: str, fails: Callable[[str], bool]) -> str:
    """A short text, made by deleting from `text`, that still fails."""
    for _ in range(64):
        shorter = next(filter(fails, smaller(text)), None)
        if shorter is None:
            break
        text = shorter
    return text
