"""Byte-pair encoding from tiktoken's ranks and pattern."""

from typing import Any

from hubtok.families import components as parts
from hubtok.families.base import Family, Pipeline
from hubtok.families.changes import change_steps
from hubtok.families.patterns import for_oniguruma, pieces
from hubtok.spec.checks import token_key
from hubtok.spec.problems import quoted
from hubtok.vocabulary.spelling import spell, unspell
from hubtok.vocabulary.table import Ordinary
from hubtok.vocabulary.tokens import file_bytes

_NO_RANK = 2**32


def last_merge(token: bytes, ranks: dict[bytes, int]) -> tuple[bytes, bytes] | None:
    """The two parts that tiktoken joins to make `token`; None if merging its bytes never gives it.

    Merges inside a token do not depend on what surrounds it, so this is the only way that it is ever made. A list
    of just these merges therefore leaves tokenizers no tie to break otherwise than tiktoken does."""
    chunks = [token[at : at + 1] for at in range(len(token))]
    pairs = [ranks.get(token[at : at + 2], _NO_RANK) for at in range(len(token) - 1)]
    while len(chunks) > 2:
        if (best := min(pairs)) == _NO_RANK:
            return None
        at = pairs.index(best)
        chunks[at] += chunks.pop(at + 1)
        del pairs[at]
        for left in range(max(at - 1, 0), min(at + 1, len(pairs))):
            pairs[left] = ranks.get(chunks[left] + chunks[left + 1], _NO_RANK)
    return chunks[0], chunks[1]


class Bpe(Family):
    keys = {"file", "pattern"}
    regex = ""
    merges: list[tuple[bytes, bytes] | None]

    def ordinary(self) -> dict[int, Ordinary] | None:
        try:
            self.regex = for_oniguruma(self.spec.vocab.pattern or "")
        except ValueError as error:
            self.problems.at_key("vocab.pattern", str(error))
        return file_bytes(self.spec, self.sources)

    def check(self) -> None:
        """tiktoken looks a whole piece up before it merges. Where that matters, it must not find a reserved token."""
        ranks = {token.data: rank for rank, token in sorted(self.vocabulary.ordinary.items())}
        self.merges = [last_merge(token, ranks) for token in ranks if len(token) > 1]
        if not self.regex or None not in self.merges:
            return
        texts = {token: (unspell(token) or b"").decode(errors="ignore") for token in self.vocabulary.reserved()}
        for token, text in texts.items():
            if text and any(text in pieces(self.regex, around.format(text)) for around in ("{}", "a{}a", "\n{} a")):
                key = token_key(self.spec, token) if token in self.spec.tokens else "vocab.placeholder"
                message = "can be one piece of the pattern, so ordinary text would get its id. Spell it otherwise."
                self.problems.at_key(key, f"{quoted(token)} {message}")
                return

    def pipeline(self) -> Pipeline:
        merges = [(spell(merge[0]), spell(merge[1])) for merge in self.merges if merge]
        model = parts.bpe(self.vocabulary.ids, merges, ignore_merges=None in self.merges)
        cut = [parts.split(self.regex, "Removed", invert=True), parts.BYTE_LEVEL_STEP]
        return Pipeline(change_steps(self.spec.encode, self.changes), cut, model, parts.byte_level_decoders(self.spec))

    def summary(self) -> str:
        count = len(self.vocabulary.ordinary)
        return f"A pattern cuts the text into pieces, whose bytes are merged by rank into {count:,} tokens."

    def context(self) -> dict[str, Any]:
        return {"encodes": False}
