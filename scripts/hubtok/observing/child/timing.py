"""How fast the tokenizer encodes, in the processor time of all its threads."""

from __future__ import annotations

import time

from .subject import Subject

_SECONDS_FOR_A_ROUND = 0.5
_TEXTS_IN_A_BATCH = 32


def characters_per_second(subject: Subject, texts: list[str], batched: bool) -> float:
    """A slow tokenizer is given only as many of the texts as it takes in the time of a round."""
    tok = subject.tok.raw
    step = _TEXTS_IN_A_BATCH if batched else 1
    characters = 0
    start = time.process_time()
    for first in range(0, len(texts), step):
        group = texts[first : first + step]
        tok(group if batched else group[0])
        characters += sum(map(len, group))
        if time.process_time() - start > _SECONDS_FOR_A_ROUND:
            break
    return characters / max(time.process_time() - start, time.get_clock_info("process_time").resolution)
