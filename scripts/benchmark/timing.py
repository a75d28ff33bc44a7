"""Times contenders in turn, so that each sees the same state of the machine."""

import gc
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Timer = Callable[[], float]
"""Does the work once, and returns the seconds that it took."""

_ROUNDS, _MOST_ROUNDS, _SECONDS = 3, 40, 1.5


@dataclass(frozen=True)
class Row:
    workload: str
    against: str
    bundle: str
    ours: float
    theirs: float
    limit: float | None = None
    """The target: the most that ours / theirs may be."""

    @property
    def ratio(self) -> float:
        return self.ours / self.theirs

    @property
    def missed(self) -> bool:
        return self.limit is not None and self.ratio > self.limit


def timer(work: Callable[[], Any], clock: Callable[[], float] = time.process_time, kept: Any = None) -> Timer:
    """The garbage collector stays on, as it is for users. Freeing the result is not timed. If `kept` is an empty
    list, the first result is put in it."""

    def run() -> float:
        gc.collect()
        start = clock()
        result = work()
        seconds = clock() - start
        if kept == []:
            kept.append(result)
            gc.freeze()
        del result
        return seconds

    return run


def race(ours: Timer, theirs: Timer) -> tuple[float, float]:
    """Each one's best time. The faster one runs more often, so that both have a fair chance of a quiet moment."""
    gc.freeze()
    times: tuple[list[float], list[float]] = ([], [])
    deadline = time.monotonic() + _SECONDS
    while len(times[1]) < _ROUNDS or (len(times[1]) < _MOST_ROUNDS and time.monotonic() < deadline):
        times[1].append(theirs())
        times[0].append(ours())
        times[0].extend(ours() for _ in range(min(int(times[1][-1] / times[0][-1] / 8), 8)))
        if times[1][-1] > max(0.5, 20 * min(times[0])) or min(times[0]) > 1.5:
            break  # More rounds would take minutes in all, and change no conclusion.
    return min(times[0]), min(times[1])
