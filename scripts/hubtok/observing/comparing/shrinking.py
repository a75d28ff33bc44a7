"""Makes a text that shows a difference as small as it will go."""

from collections.abc import Callable

from hubtok.observing.child.texts import shrink

_LONGEST_TO_TAKE_APART = 3000


def shortest_start(text: str, shows: Callable[[str], bool]) -> str:
    """Found by bisection, so it is the shortest only if every longer start shows it too."""
    too_short, enough = 0, len(text)
    while enough - too_short > 1:
        middle = (too_short + enough) // 2
        if shows(text[:middle]):
            enough = middle
        else:
            too_short = middle
    return text[:enough]


def shrunk(text: str, shows: Callable[[str], bool]) -> str:
    text = shortest_start(text, shows)
    text = shortest_start(text[::-1], lambda backwards: shows(backwards[::-1]))[::-1]
    if len(text) > _LONGEST_TO_TAKE_APART:
        return text
    return shrink(text, shows)
