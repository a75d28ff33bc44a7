"""A pattern over classes of characters. Two characters are of one class if no set in the pattern tells them apart."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

from hubtok.families.bpe.patterns import TOKEN
from hubtok.pipeline.characters import WHITESPACE
from hubtok.pipeline.patterns.backtracking import ONE_OF_EACH_CATEGORY
from hubtok.pipeline.patterns.reading import read_pattern
from hubtok.pipeline.patterns.tree import Chars, Choice, Node, Series, ranges_of
from hubtok.pipeline.regexes import ANY

END_OF_TEXT = 0
"""The class of no character."""

_FIRST_STAND_IN = 0xE000
_GROUP_START = re.compile(r"\(\?(?:<?[=!]|>|-?i:|:|P?<\w+>)|\(")
_LOOKS_AND_ATOMIC = ("(?=", "(?!", "(?<=", "(?<!", "(?>")
_STRUCTURE = re.compile(r"[|*+?]|\{\d+(,\d*)?\}[+?]?")
_FOLDS_TO_ONE_CHARACTER = re.compile(r"ss|st|f[fil]|[^\0-\x7f]|\\[pPxu]", re.IGNORECASE)  # As "ß" is "ss".
_SAMPLES = "".join(map(chr, range(0x100))) + WHITESPACE + ONE_OF_EACH_CATEGORY + "ſ\u212aあア가々"


@dataclass(frozen=True)
class Classified:
    tree: Node
    """In it, the character with code n stands for class n."""
    sets: list[str]
    """The pattern's sets of characters, each as a regex of Oniguruma."""
    signatures: list[int]
    """For each class from 1 on, the sets that hold it, as the bits of a number."""
    samples: dict[str, int]
    """The class of some characters, all of ASCII among them."""
    is_exact: bool
    """Whether each set matches one character wherever it stands."""


class _Skeleton(NamedTuple):
    regex: str
    """The regex with a stand-in character for each set, so that Python can parse it."""
    sets: list[str]
    caseless_text: str
    """All that stands inside (?i:)."""


def classified(regex: str) -> Classified:
    """`regex` is one of Oniguruma, which is also asked what each set holds. Raises PatternError."""
    skeleton = _skeleton(regex)
    characters = "".join(dict.fromkeys(_SAMPLES + regex))
    signature_of = _signatures(skeleton.sets, characters)
    signatures = list(dict.fromkeys(signature_of.values()))
    tree = _over_classes(read_pattern(skeleton.regex), len(skeleton.sets), signatures)
    samples = {char: signatures.index(signature) + 1 for char, signature in signature_of.items()}
    is_exact = not _FOLDS_TO_ONE_CHARACTER.search(skeleton.caseless_text)
    return Classified(tree, skeleton.sets, signatures, samples, is_exact)


def _over_classes(node: Node, set_count: int, signatures: list[int]) -> Node:
    """The same tree, with classes in the place of stand-ins."""
    match node:
        case Chars():
            return _classes_in(node, set_count, signatures)
        case Series(parts):
            return Series(tuple(_over_classes(part, set_count, signatures) for part in parts))
        case Choice(options):
            return Choice(tuple(_over_classes(option, set_count, signatures) for option in options))
    return replace(node, body=_over_classes(node.body, set_count, signatures))


def _classes_in(stand_ins: Chars, set_count: int, signatures: list[int]) -> Chars:
    """The classes that belong to any of the sets which `stand_ins` stand for."""
    set_bits = 0
    for number in range(set_count):
        if _stand_in(number) in stand_ins:
            set_bits |= 1 << number
    classes = [number for number, signature in enumerate(signatures, 1) if signature & set_bits]
    return Chars(ranges_of(map(chr, classes)))


def _stand_in(set_number: int) -> str:
    return chr(_FIRST_STAND_IN + set_number)


def _skeleton(regex: str) -> _Skeleton:
    sets: list[str] = []
    skeleton = ""
    caseless_text = ""
    ignores_case = [False]  # It has an entry for the whole regex, and one for each group that is open.

    def stand_in_for(atom: str) -> str:
        if ignores_case[-1]:
            atom = f"(?i:{atom})"
        if atom not in sets:
            sets.append(atom)
        return _stand_in(sets.index(atom))

    rest = regex
    while rest:
        token = _next_token(rest)
        rest = rest[len(token) :]
        if ignores_case[-1]:
            caseless_text += token
        if _GROUP_START.fullmatch(token):
            ignores_case.append(_ignores_case_inside(token, outside=ignores_case[-1]))
            skeleton += _without_flags_or_name(token)
        elif token == ")":
            ignores_case.pop()
            skeleton += token
        elif token == r"\A":
            skeleton += f"(?<!{stand_in_for(ANY)})"
        elif token == r"\z":
            skeleton += f"(?!{stand_in_for(ANY)})"
        elif _STRUCTURE.fullmatch(token):
            skeleton += token
        else:
            skeleton += stand_in_for(token)
    return _Skeleton(skeleton, sets, caseless_text)


def _ignores_case_inside(group_start: str, *, outside: bool) -> bool:
    if group_start == "(?i:":
        return True
    if group_start == "(?-i:":
        return False
    return outside


def _without_flags_or_name(group_start: str) -> str:
    if group_start in _LOOKS_AND_ATOMIC:
        return group_start
    return "(?:"


def _next_token(regex: str) -> str:
    """The start of a group is one token, and so is a whole class in brackets."""
    group_start = _GROUP_START.match(regex)
    if group_start:
        return group_start[0]
    depth = 0
    for token in TOKEN.finditer(regex):
        if token[0].startswith("["):
            depth += 1
        elif token[0] == "]":
            depth -= 1
        if depth <= 0:
            return regex[: token.end()]
    return regex


def _signatures(sets: list[str], characters: str) -> dict[str, int]:
    """For each character, the sets that hold it, as the bits of a number."""
    from tokenizers import Regex, normalizers

    signatures = dict.fromkeys(characters, 0)
    for number, regex in enumerate(sets):
        remove_members = normalizers.Replace(Regex(regex), "")
        outside_the_set = set(remove_members.normalize_str(characters))
        for char in signatures.keys() - outside_the_set:
            signatures[char] |= 1 << number
    return signatures
