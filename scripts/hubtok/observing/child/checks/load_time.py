"""The time that loading takes."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

from ..faults import Fault, Skip
from ..subject import Subject
from .registry import check

# Below this, nobody minds the wait, and a busy machine could account for it.
LEAST_SECONDS_MORE = 1.0
MOST_TIMES = 5


@check("load.time", "Profile the constructor. Look for work that is done again for each added token.")
def loads_quickly(subject: Subject) -> None:
    """Loading takes less than five times as long as with the stock class, or a second more. It only warns."""
    from transformers import PreTrainedTokenizerFast

    if subject.stock or not (subject.folder / "tokenizer.json").is_file():
        raise Skip("there is no stock class to compare it with")
    with subject.case("loading again", warning=True):
        start = time.process_time()
        subject.spare = subject.load()  # Its module has been imported by now, so this times only the class.
        own = time.process_time() - start
        if own < LEAST_SECONDS_MORE:
            return
        stock = _seconds(lambda: PreTrainedTokenizerFast.from_pretrained(str(subject.folder)))
        if own > MOST_TIMES * stock and own > stock + LEAST_SECONDS_MORE:
            got = f"{own:.1f} s of CPU time"
            raise Fault("it loads many times slower than the stock class", got, f"about its {stock:.1f} s")


def _seconds(load: Callable[[], Any]) -> float:
    start = time.process_time()
    try:
        load()
    except Exception as error:
        raise Skip("the stock class cannot load it") from error
    return time.process_time() - start
