"""`hubtok show`: what a tokenizer makes of a text."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from os import PathLike
from typing import Any

from hubtok.errors import HubtokError, UsageError
from hubtok.observing.child.faults import brief
from hubtok.observing.running.process import DEFAULT_TIMEOUT, check_timeout
from hubtok.observing.running.sides import Setup, Unusable, open_side, require_runnable
from hubtok.hub.repo.targets import open_target

MAX_TEXT = 1_000_000


@dataclass(frozen=True)
class ShownToken:
    """`span` is the token's place in the text, in characters; None if it has none, or the tokenizer does not say."""

    id: int
    token: str | None
    span: tuple[int, int] | None
    special: bool

    def to_json(self) -> dict[str, Any]:
        fields = asdict(self)
        if self.span:
            fields["span"] = list(self.span)
        return fields


@dataclass(frozen=True)
class Shown:
    target: str
    text: str
    tokens: tuple[ShownToken, ...]
    decoded: str

    @property
    def ids(self) -> list[int]:
        return [token.id for token in self.tokens]

    def to_json(self) -> dict[str, Any]:
        tokens = [token.to_json() for token in self.tokens]
        return {"target": self.target, "text": self.text, "ids": self.ids, "tokens": tokens, "decoded": self.decoded}


def show(
    target: str | PathLike[str],
    text: str,
    *,
    trust_remote_code: bool = False,
    timeout: float = DEFAULT_TIMEOUT,
    progress: Callable[[str], None] | None = None,
) -> Shown:
    """Call the tokenizer of a folder, or of `org/name[@revision]`, on `text`, and decode the result."""
    check_timeout(timeout)
    if len(text) > MAX_TEXT:
        raise UsageError(f"The text is longer than the limit of {MAX_TEXT:,} characters. Give a part of it.")
    with open_target(target, progress) as opened, ExitStack() as stack:
        require_runnable(opened, trust_remote_code)
        side = open_side(stack, opened, Setup(timeout=timeout))
        side.must_encode = False
        try:
            side.load()
            answer = side.value("show", f"encoding and decoding {brief(text, 60)}", text=text)
        except Unusable as error:
            raise HubtokError(f"{error}\n  `hubtok validate {opened.name}` may say more.") from None
    return Shown(opened.name, text, _tokens(answer), str(answer["decoded"]))


def _tokens(answer: dict[str, Any]) -> tuple[ShownToken, ...]:
    ids = answer["ids"]
    special_ids = set(answer["special_ids"])
    offsets = answer["spans"]
    if not offsets:
        offsets = [None] * len(ids)
    tokens = []
    for token_id, token, offset in zip(ids, answer["tokens"], offsets, strict=False):
        tokens.append(ShownToken(token_id, token, _span(offset), special=token_id in special_ids))
    return tuple(tokens)


def _span(offset: list[int] | None) -> tuple[int, int] | None:
    """A tokenizer gives (0, 0) to a token that has no place in the text."""
    if not offset or not any(offset):
        return None
    return offset[0], offset[1]
