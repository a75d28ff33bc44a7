"""The complete vocabulary: ordinary tokens, the spec's special and added tokens, and placeholders in the gaps."""

from dataclasses import dataclass
from typing import NamedTuple

from hubtok.spec.blocks import token_key
from hubtok.spec.limits import MAX_IDS, MAX_TOKEN_BYTES
from hubtok.spec.model import Spec
from hubtok.spec.problems import Problems, quoted


class Ordinary(NamedTuple):
    spelling: str
    data: bytes
    """The text that the token stands for, in UTF-8."""


@dataclass(frozen=True)
class Vocabulary:
    ids: dict[str, int]
    """Every spelling, in the order of the ids, which have no gaps."""
    ordinary: dict[int, Ordinary]

    @property
    def size(self) -> int:
        return len(self.ids)

    def others(self) -> list[str]:
        """The spellings that are not ordinary. The family's algorithm must never give one of them."""
        return [spelling for spelling, index in self.ids.items() if index not in self.ordinary]


def placeholder(spec: Spec, index: int) -> str:
    """No character has a surrogate's code, so {char} is U+FFFD and the id there."""
    spelling = spec.vocab.placeholder.replace("{id}", str(index))
    if "{char}" not in spelling:
        return spelling
    if index >= 0x110000 or 0xD800 <= index < 0xE000:
        return spelling.replace("{char}", f"\ufffd{index}")
    return spelling.replace("{char}", chr(index))


def complete(spec: Spec, ordinary: dict[int, Ordinary], problems: Problems, least_size: int) -> Vocabulary | None:
    before = problems.count
    spellings = {index: token.spelling for index, token in ordinary.items()}
    _add_declared(spec, ordinary, spellings, problems)
    size = _size(spec, max(max(spellings, default=-1) + 1, least_size), problems)
    if spec.decode.clamp and spec.decode.clamp[1] >= size:
        problems.at_key("decode.clamp", f"reaches past the last id, {size - 1}. Lower it.")
    if "{id}" not in spec.vocab.placeholder and "{char}" not in spec.vocab.placeholder:
        problems.at_key("vocab.placeholder", "needs {id} or {char}, so that placeholders differ. Try <unused{id}>.")
    elif len(placeholder(spec, MAX_IDS).encode()) > MAX_TOKEN_BYTES:
        problems.at_key("vocab.placeholder", f"a token has at most {MAX_TOKEN_BYTES:,} bytes. Shorten it.")
    if problems.count > before:
        return None
    ids: dict[str, int] = {}
    for index in range(size):
        spelling = spellings.get(index) or placeholder(spec, index)
        if ids.setdefault(spelling, index) != index:
            message = (
                f"ids {ids[spelling]} and {index} would both be spelled {quoted(spelling)}. Choose another pattern."
            )
            problems.at_key("vocab.placeholder", message)
            return None
    return Vocabulary(ids, ordinary)


def _add_declared(spec: Spec, ordinary: dict[int, Ordinary], spellings: dict[int, str], problems: Problems) -> None:
    """A declared token may be an ordinary one too, if that has the same id and stands for the same text."""
    alike = {token.spelling: index for index, token in ordinary.items() if token.spelling in spec.declared_ids}
    for spelling, token_id in spec.declared_ids.items():
        key = token_key(spec, spelling)
        owner = ordinary.get(token_id)
        is_ordinary_too = owner is not None and owner.data == spelling.encode() and spelling in spec.tokens
        if owner and owner.spelling != spelling:
            problems.at_key(key, f"id {token_id} already belongs to {quoted(owner.spelling)}. Give it a free id.")
        elif spelling in alike and not is_ordinary_too:
            other = f"{alike[spelling]}, {quoted(ordinary[alike[spelling]].data)}"
            problems.at_key(key, f"is spelled like the ordinary token {other}. Spell it otherwise.")
        else:
            spellings[token_id] = spelling


def _size(spec: Spec, needed: int, problems: Problems) -> int:
    if needed > MAX_IDS:
        problems.at_key("vocab.first_id", f"the last id would be past the limit of {MAX_IDS:,} ids. Lower it.")
    elif spec.vocab.size is not None and spec.vocab.size < needed:
        problems.at_key("vocab.size", f"is too small: the last id is {needed - 1}. Make it {needed} or more.")
    return max(needed, spec.vocab.size or 0)
