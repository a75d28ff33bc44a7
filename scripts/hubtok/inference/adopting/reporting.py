"""The notes of `adopt`: on the original's quarrels with itself, and on families that refuse it."""

import re
from collections.abc import Iterable

from hubtok.inference.adopting.trials import Examiner
from hubtok.observing.comparing.differences import Diff, Difference
from hubtok.observing.comparing.kinds import DECODED_TEXT
from hubtok.observing.comparing.wording import NO_EXAMPLE

_OTHER_ROUTES = {"ids.encode": "encode", "ids.tokenize": "tokenize", "ids.batch": "a batch", "ids.words": "split words"}


def disagreements(differences: Iterable[Difference]) -> list[str]:
    """These kinds are counted only on texts where a plain call agrees, so there the original differs from itself."""
    routes = dict.fromkeys(_OTHER_ROUTES[each.kind] for each in differences if each.kind in _OTHER_ROUTES)
    return [
        f"The original disagrees with itself: {route} gives other ids than calling it on one text. "
        "The bundle has the ids of the call."
        for route in routes
    ]


def not_carried(compared: Diff, files: Iterable[str]) -> list[str]:
    """`files` are the constructor's arguments that name a file. They are plumbing, and no loss."""
    names = {change.name for change in compared.interface if change.kind in ("api.attribute", "api.argument")}
    return sorted(names.difference(files))


def reasons_against(compared: Diff, kinds: list[str]) -> list[str]:
    """A line for each difference that `--allow` would waive, if it were given those kinds."""
    wanted = {*kinds, *(DECODED_TEXT if "decoding" in kinds else ())}
    differences = [each for each in compared.differences if each.id in wanted]
    lines = list(map(_reason, differences))
    if "decoding" in kinds or "interface" in kinds:
        lines += [change.summary for change in compared.interface if change.places or change.kind == "decode.text"]
    if "unreached" in kinds:
        lines += compared.doubts()
    if "dropped" in kinds:
        lines.append("It would lack a named token, such as word_delimiter_token, or a setting of the original.")
    if "remote-code" in kinds:
        lines.append("Its users would need trust_remote_code=True, which the original does not.")
    return lines


def refusals(examiner: Examiner) -> list[str]:
    return [
        f"The family {family} might fit, but refuses it: {without_scratch_folder(refusal)}"
        for family, refusal in examiner.refusals.items()
    ]


def without_scratch_folder(problem: str) -> str:
    return re.sub(r"^\S*hubtok-\w+[/\\](bundle[/\\])?", "", problem)


def _reason(difference: Difference) -> str:
    if difference.count == 0:
        return f"{difference.id}: {difference.summary}. {NO_EXAMPLE}"
    return f"{difference.id}: {difference.example} is {difference.old} in the original, and would be {difference.new}"
