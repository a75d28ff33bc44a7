"""Rewrites a tiktoken pattern, which is in Rust's regex dialect, for the Oniguruma engine of tokenizers."""

import re
from functools import lru_cache
from typing import Any

from hubtok.pipeline.patterns.tree import PatternError

TOKEN = re.compile(
    r"\\[pPx]\{[^}]*\}|\\[pP].|\\x..|\\[uU]\{[^}]*\}|\\u....|\\U.{8}|\\.|\{\d+(?:,\d*)?\}[+?]?|\(\?[a-zA-Z-]*[:)]|\[:\^?\w+:\]|\[\^?\]?|--|~~|.",
    re.DOTALL,
)
_CASE_PROPERTY = re.compile(r"\\p\{\^?(?:\w+[=:])?(?:L[ult]|(?:upper|lower|title)[\w ]*)\}", re.IGNORECASE)
_DIFFERENT = re.compile(r"\[:.*:\]|\\[wWbBhHRXKGZ<>]|\(\?(?!:|-?i:).*[:)]")


def for_oniguruma(pattern: str) -> str:
    """Raises PatternError, with the fix, for a pattern that the two engines would read differently."""
    if not pattern:
        raise PatternError('is required with family "bpe". Give the regex that the tiktoken encoding has as pat_str.')
    if leading := re.match(r"\(\?i\)", pattern):
        pattern = f"(?i:{pattern[leading.end() :]})"
    _refuse_caseless_properties(pattern)
    atoms: list[str] = []
    opened: list[int] = []
    classes = 0
    for token in TOKEN.findall(pattern):
        if _DIFFERENT.fullmatch(token) or (classes and token in ("--", "~~")):
            raise PatternError(rf"{token} means something else in tokenizers. Write it out, with \p{{..}} or a class.")
        if re.fullmatch(r"\\[pP]\w", token):
            token = f"{token[:2]}{{{token[2]}}}"
        elif re.fullmatch(r"\\x[89a-fA-F].", token):
            token = f"\\x{{{token[2:]}}}"
        elif re.fullmatch(r"\\U.+|\\u\{.*", token):
            token = f"\\x{{{token[2:].strip('{}')}}}"  # Oniguruma reads \U as the letter.
        if token[0] == "[" or (token[0] == "(" and not classes):
            opened.append(len(atoms))
            classes += token[0] == "["
        atoms.append(token if classes else _outside_class(token, atoms))
        if opened and token == ("]" if classes else ")"):
            classes -= token == "]"
            start = opened.pop()
            atoms[start:] = ["".join(atoms[start:])]
    regex = "".join(atoms)
    _splitter(regex)
    return regex


def _refuse_caseless_properties(pattern: str) -> None:
    """Rust lets \\p{Lu} match small letters too under (?i). Oniguruma does so only between brackets."""
    ignores_case = [False]  # It has an entry for the whole pattern, and one for each group that is open.
    open_classes = 0
    for token in TOKEN.findall(pattern):
        if ignores_case[-1] and _CASE_PROPERTY.fullmatch(token):
            raise PatternError(rf"{token} under (?i) means something else in tokenizers. Write \p{{L}}, or drop the i.")
        if token.startswith("[") and not token.startswith("[:"):
            open_classes += 1
        elif open_classes:
            open_classes -= token == "]"
        elif token.startswith("("):
            ignores_case.append({"(?i:": True, "(?-i:": False}.get(token, ignores_case[-1]))
        elif token == ")" and len(ignores_case) > 1:
            ignores_case.pop()


def _outside_class(token: str, atoms: list[str]) -> str:
    """Oniguruma reads ^ and $ by lines, {n,m}+ as a repeat of a repeat, and {n}? as optional."""
    if token[0] == "{" and token.endswith("}+") and atoms:
        return f"(?>{atoms.pop()}{token[:-1]})"
    if re.fullmatch(r"\{\d+\}\?", token):
        return token[:-1]
    return {"^": r"\A", "$": r"\z"}.get(token, token)


@lru_cache(maxsize=1)
def _splitter(regex: str) -> Any:
    from tokenizers import Regex, pre_tokenizers

    try:
        return pre_tokenizers.Split(Regex(regex), "removed", invert=True)
    except Exception as error:  # tokenizers raises nothing narrower
        raise PatternError(
            f"is not a valid regex ({error}). Correct it; in TOML, a backslash needs '''quotes'''."
        ) from None


def pieces(regex: str, text: str) -> list[str]:
    return [piece for piece, _ in _splitter(regex).pre_tokenize_str(text)]
