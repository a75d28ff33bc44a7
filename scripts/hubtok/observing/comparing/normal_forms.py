"""`tokenizers` normalizes by older tables of Unicode than Python, so it leaves recent characters as they are."""

from typing import NamedTuple

from hubtok.observing.running.sides import Side


class NormalForms(NamedTuple):
    by_python: str
    by_tokenizers: str


def disputed_normal_forms(text: str, old: Side, new: Side) -> list[NormalForms]:
    """The text in NFC and in NFKC, where the old side's Python and the new side's `tokenizers` disagree on that."""
    if text.isascii():
        return []
    (by_python,) = old.values("normalized-by-python", [text])
    (by_tokenizers,) = new.values("normalized-by-tokenizers", [text])
    if by_python is None or by_tokenizers is None:
        return []
    return [NormalForms(one, other) for one, other in zip(by_python, by_tokenizers, strict=True) if one != other]
