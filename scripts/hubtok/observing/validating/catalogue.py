"""Every check, in the order of the report."""

from collections.abc import Iterable
from difflib import get_close_matches

from hubtok.errors import UsageError
from hubtok.observing.child.checks import CHECKS as RUN_CHECKS
from hubtok.observing.child.checks.registry import Check
from hubtok.observing.validating.files import FILE_CHECKS


def _observed(check_id: str, description: str, fix: str) -> Check:
    """A check that hubtok makes by watching the subprocesses, and that so has no function."""
    return Check(check_id, description, fix, lambda: None)


HANGS = _observed(
    "process.finishes",
    "All checks of a version end within `--timeout`.",
    "End the loop or the wait in that call. If the machine is only slow, raise --timeout.",
)
EXITS = _observed(
    "process.survives",
    "The module does not exit or crash the process.",
    "Raise an exception instead of ending the process.",
)
PRINTS = _observed(
    "process.quiet",
    "The module prints nothing to stdout, where it would spoil its users' output.",
    "Remove the print, or use logging.",
)
SAME_IDS = _observed(
    "versions.ids",
    "Every version gives the same ids.",
    "Use only transformers' public methods, and pass special_tokens_pattern and the like explicitly.",
)
SAVED = _observed(
    "versions.saved",
    "A copy saved by any other version loads, and behaves the same.",
    "Save only keys that every version reads: rename extra_special_tokens to additional_special_tokens.",
)

PROCESS_CHECKS = {each.id: each for each in (HANGS, EXITS, PRINTS)}
VERSION_CHECKS = {each.id: each for each in (SAME_IDS, SAVED)}
CATALOGUE = {**FILE_CHECKS, **RUN_CHECKS, **PROCESS_CHECKS, **VERSION_CHECKS}


def parse_check_ids(given: str | Iterable[str]) -> tuple[str, ...]:
    """The check ids in `given`, which may be separated by commas."""
    words = (given if isinstance(given, str) else ",".join(given)).lower().replace(",", " ").split()
    for word in words:
        if word not in CATALOGUE:
            nearest = get_close_matches(word, CATALOGUE, 1)
            hint = f"Did you mean {nearest[0]}?" if nearest else f"The checks are: {', '.join(CATALOGUE)}."
            raise UsageError(f"--ignore: there is no check {word!r}. {hint}")
    return tuple(dict.fromkeys(words))
