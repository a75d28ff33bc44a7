"""Some tokenizers cut a long text, and some put more special tokens into it."""

import time

from hubtok.observing.comparing.judging import Case, Judge
from hubtok.observing.comparing.pace import Pace
from hubtok.observing.comparing.probes import mixed_text, whole_words
from hubtok.observing.comparing.shrinking import shortest_start
from hubtok.observing.comparing.table import Table

LENGTHS = (600, 2500, 10_000, 35_000, 140_000, 1_100_000)

_LONGEST_ON_MORE_CALLS = 10_000
_LONGEST_MIXED_TEXT = 35_000
_OF_ONE_TEXT = ("encode", "tokenize", "attention_mask", "position_ids", "token_type_ids", "truncated-by-a-third")
_OF_TWO_TEXTS = ("batch", "pair", "types", "words", "padded-batch")
_NARROW_KINDS = ("ids.ties", "ids.unicode")  # A user may allow these, so they must hide nothing else.


def compare_long_texts(judge: Judge, lengths: list[int]) -> list[int]:
    """Returns the lengths that there was no time for. Once a text differs, a longer one would show nothing new."""
    pairing = judge.pairing
    pace = Pace(pairing.old.side.probe.timeout)
    for count, length in enumerate(lengths):
        if not pace.allows(length):
            return lengths[count:]
        text = whole_words(pairing.repertoire, length)
        start = time.monotonic()
        wrapped = pairing.ask_one("wrapped-digest", text)
        pace.record(length, time.monotonic() - start)
        if not wrapped.agree:
            if _differs(judge, "text", text):
                break
            _differs(judge, "wrapped", text)
        elif length <= _LONGEST_MIXED_TEXT and pace.allows(4 * length):
            _compare_mixed_texts(judge, length)
            if length <= _LONGEST_ON_MORE_CALLS:
                _compare_more_calls(judge, text)
    return []


def _differs(judge: Judge, name: str, text: str) -> bool:
    """Only digests of the ids are sent, until the shortest start that differs has been found."""

    def shows(start: str) -> bool:
        before, after = judge.pairing.ask_one(f"{name}-digest", start)
        return before.get("value") != after.get("value")

    def count(given: str) -> str | None:
        return judge.count(Case(name, given), judge.pairing.ask_one(name, given))

    if not shows(text):
        return False
    kind = count(shortest_start(text, shows))
    if kind in (*_NARROW_KINDS, f"old-raises.ids.{name}"):
        kind = count(text)
    return kind not in _NARROW_KINDS


def _compare_mixed_texts(judge: Judge, length: int) -> None:
    for is_own in (True, False):
        text = mixed_text(judge.pairing.repertoire, length, is_own)
        if judge.pairing.ask_one("wrapped-digest", text).differ and not _differs(judge, "text", text):
            _differs(judge, "wrapped", text)


def _compare_more_calls(judge: Judge, text: str) -> None:
    table = Table(judge)
    sample = judge.pairing.repertoire.sample
    for name in _OF_ONE_TEXT:
        table.compare(name, [text])
    for name in _OF_TWO_TEXTS:
        table.compare(name, [[text, sample], [sample, text]])
