"""What a tokenizer does, for the docstring that its module opens with."""

import textwrap
from collections.abc import Sequence

from hubtok.families.base import Family
from hubtok.rendering.literals import WIDTH, literal

_LABEL_WIDTH = 21
_MOST_ORDINARY_LISTED = 64
_MOST_OTHERS_LISTED = 12
_LONGEST_ITEM = 60
_SHOWN_OF_MANY = 5


def description(family: Family) -> str:
    """Users' text is in it only as ASCII literals, so it can end no docstring and start no line."""
    spec = family.spec
    ordinary = [(token.spelling, token_id) for token_id, token in sorted(family.vocabulary.ordinary.items())]
    special = [(name, token.id) for name, token in spec.tokens.items() if name in spec.special_tokens]
    added = [(name, token.id) for name, token in spec.tokens.items() if name not in spec.special_tokens]
    rows = [
        *(_row("steps" if number == 0 else "", [step]) for number, step in enumerate(family.steps.sentences())),
        _row("tokens", _listed(ordinary, _MOST_ORDINARY_LISTED)),
        _row("special tokens", _listed(special, _MOST_OTHERS_LISTED)),
        _row("added tokens", _listed(added, _MOST_OTHERS_LISTED)),
        _row("a text", [literal(spec.encode.single)]),
        _row("a pair", [literal(spec.encode.pair)]),
        _row("decoding", _joining(family)),
    ]
    summary = textwrap.fill(family.summary(), WIDTH)
    return "\n".join([summary, "", *filter(None, rows)])


def _joining(family: Family) -> list[str]:
    if family.engine is None:
        return []
    separator = family.spec.decode.separator
    return [f"Tokens are joined with {literal(separator) if separator else 'nothing'} between them."]


def _listed(tokens: Sequence[tuple[str, int]], most: int) -> list[str]:
    """Each with its id. Of many, only the first few and the last."""
    if len(tokens) <= most:
        return [_with_id(*token) for token in tokens]
    first_few = [_with_id(*token) for token in tokens[:_SHOWN_OF_MANY]]
    return [*first_few, "...", _with_id(*tokens[-1]), f"({len(tokens):,} in all)"]


def _with_id(spelling: str, token_id: int) -> str:
    return f"{_shortened(literal(spelling), _LONGEST_ITEM)}={token_id}"


def _row(label: str, items: list[str]) -> str:
    if not items:
        return ""
    room = WIDTH - _LABEL_WIDTH
    lines = [""]
    for item in (_shortened(_for_docstring(item), room) for item in items):
        if lines[-1] and len(f"{lines[-1]}  {item}") > room:
            lines.append("")
        lines[-1] = f"{lines[-1]}  {item}".lstrip()
    return f"    {label}".ljust(_LABEL_WIDTH) + ("\n" + " " * _LABEL_WIDTH).join(lines)


def _for_docstring(text: str) -> str:
    printable = "".join(char if " " <= char <= "~" else char.encode("unicode_escape").decode() for char in text)
    return printable.replace("\\", "\\\\").replace('"""', '\\"\\"\\"')


def _shortened(text: str, width: int) -> str:
    """It never ends inside an escape."""
    if len(text) <= width:
        return text
    return text[: width - 3].rstrip("\\") + "..."
