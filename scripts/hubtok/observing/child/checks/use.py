"""Use under threads, in chat, and on long texts."""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from ..faults import Fault, attempt, brief, expect
from ..subject import Subject
from .registry import check

THREADS, ROUNDS = 4, 50
GROWTH, TOO_SLOW = 4, 10
ENOUGH_SECONDS, LONGEST_TEXT = 0.04, 256_000


@check("use.threads", "Keep no state between calls, or hold a lock around every call to the backend.")
def is_safe_under_threads(subject: Subject) -> None:
    """Threads that call it at once, with different texts and truncation, each get their own answer."""
    tok, barrier = subject.tok.raw, threading.Barrier(THREADS)

    def ids(number: int) -> Any:
        text = subject.sample[number:] * 4
        output = tok(text, truncation=True, max_length=8 + number) if number else tok(text)
        return output["input_ids"], output.encodings[0].ids if tok.is_fast and output.encodings else None

    def work(number: int) -> None:
        barrier.wait()
        for _ in range(ROUNDS):
            expect(ids(number), wanted[number], "a thread gets a wrong result")

    wanted: list[Any] = []
    subject.need_to_work("truncation", lambda: wanted.extend(map(ids, range(THREADS))))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    inherited = tok.is_fast and not subject.facts.bundle  # transformers' fast classes share one stateful backend
    with subject.case("a call from several threads", warning=inherited), ThreadPoolExecutor(THREADS) as pool:
        call = f"tok(text, truncation=True, max_length=n) from {THREADS} threads, each with its own text and n"
        attempt(call, lambda: list(pool.map(work, range(THREADS))))
    sys.setswitchinterval(interval)


@check("time.linear", "Walk the text once; do not slice, search or rebuild the rest of it for each token.")
def takes_linear_time(subject: Subject) -> None:
    """Four times the text takes less than ten times as long to encode or decode. A warning, since it is timed."""
    tok = subject.tok.raw

    def repeated(unit: Any, length: int) -> Any:
        return (unit * (length // len(unit) + 1))[:length]

    spaced, joined, ids = subject.short + " ", "".join(subject.sample.split()), subject.bare(subject.long)
    for topic, call, action, unit in (
        ("encoding", "tok({})", tok, spaced),
        ("encoding", "tok({})", tok, "".join(filter(str.isalpha, joined)) or joined),
        ("decoding", "tok.decode({})", tok.decode, ids),
    ):
        with subject.case(f"{topic} a long text"):
            subject.need_to_work(topic, partial(action, repeated(unit, 50)))
            _time_growth(topic, call.format(f"({brief(unit, 60)} * n)[:n]"), action, partial(repeated, unit))


def _time_growth(topic: str, call: str, action: Callable[[Any], Any], make: Callable[[int], Any]) -> None:
    def seconds(length: int) -> float:
        given, start = make(length), time.process_time()
        attempt(f"n = {length}; {call}", lambda: action(given))
        return time.process_time() - start

    length, small, large = 250, 0.0, seconds(250)
    while large < ENOUGH_SECONDS and length < LONGEST_TEXT:
        length *= GROWTH
        small, large = large, seconds(length)
    if large >= ENOUGH_SECONDS and large > TOO_SLOW * small:
        small, large = seconds(length // GROWTH), min(large, seconds(length), seconds(length))
        if large >= ENOUGH_SECONDS and large > TOO_SLOW * small > 0:
            got = f"{large / small:.0f} times as long as for n = {length // GROWTH}"
            raise Fault(f"the time of {topic} grows faster than the text", got, f"about {GROWTH} times", warning=True)
