"""How much faster one tokenizer encodes than another."""

import random
from statistics import median
from typing import NamedTuple

from hubtok.observing.comparing.repertoire import Repertoire
from hubtok.observing.running.sides import Side, Unusable

TEXT_LENGTH = 400
_TEXTS_IN_A_ROUND = 256
_ROUNDS = 3


class Gain(NamedTuple):
    """The old tokenizer's processor time over the new one's. Loading is not counted."""

    one_by_one: float
    batch: float


def texts_to_time(repertoire: Repertoire) -> list[str]:
    """Whole tokens of the vocabulary, drawn at random, in texts of about TEXT_LENGTH characters."""
    words = repertoire.plain_words or ["A"]
    word_length = sum(map(len, words)) / len(words) + len(repertoire.glue)
    words_in_a_text = max(1, round(TEXT_LENGTH / word_length))
    draw = random.Random(0)
    count = 2 * _ROUNDS * _TEXTS_IN_A_ROUND
    return [repertoire.glue.join(draw.choices(words, k=words_in_a_text)) for _ in range(count)]


def speed_gain(old: Side, new: Side, texts: list[str]) -> Gain | None:
    """The median of a few rounds. No text is given twice, since either may keep a cache. None if either fails."""
    shares = [texts[start :: 2 * _ROUNDS] for start in range(2 * _ROUNDS)]
    try:
        one_by_one = [_ratio(old, new, share, batched=False) for share in shares[:_ROUNDS]]
        batch = [_ratio(old, new, share, batched=True) for share in shares[_ROUNDS:]]
    except Unusable:
        return None
    return Gain(median(one_by_one), median(batch))


def _ratio(old: Side, new: Side, texts: list[str], *, batched: bool) -> float:
    return _speed(new, texts, batched) / _speed(old, texts, batched)


def _speed(side: Side, texts: list[str], batched: bool) -> float:
    answer = side.run("timing.characters_per_second", "tok(text)", texts=texts, batched=batched)
    if not answer.get("value"):
        raise Unusable(side, "tok(text)", answer.get("raises", "there was no text to time"))
    return float(answer["value"])
