"""What `adopt` says: on the card, of the original's quarrels with itself, and when nothing fits."""

import re
from collections import Counter
from collections.abc import Iterable

from hubtok.families.evidence import Evidence
from hubtok.inference.adopting.trials import Examiner, Trial
from hubtok.observing.child.faults import brief, contrast, shorten
from hubtok.observing.comparing.descriptions import Description
from hubtok.observing.comparing.differences import Difference
from hubtok.observing.comparing.kinds import describe

_OTHER_ROUTES = {"ids.encode": "encode", "ids.tokenize": "tokenize", "ids.batch": "a batch", "ids.words": "split words"}


def for_the_card(differences: Iterable[Difference]) -> list[str]:
    """A sentence for each kind."""
    first_of_kind = {difference.kind: difference for difference in reversed(list(differences))}
    return [
        f"{each.kind}: {each.summary}. For {shorten(each.example, 80)}, "
        f"the original has: {shorten(each.old, 80)}; this has: {shorten(each.new, 80)}"
        for each in reversed(first_of_kind.values())
    ]


def disagreements(differences: Iterable[Difference]) -> list[str]:
    """These kinds are counted only on texts where a plain call agrees, so there the original differs from itself."""
    routes = dict.fromkeys(_OTHER_ROUTES[each.kind] for each in differences if each.kind in _OTHER_ROUTES)
    return [
        f"The original disagrees with itself: {route} gives other ids than calling it on one text. "
        "The bundle has the ids of the call."
        for route in routes
    ]


def conventions(differences: Iterable[Difference]) -> list[str]:
    if all(each.kind != "stock.convention" for each in differences):
        return []
    return [
        "Like any fast tokenizer, the bundle may keep the odd token of a truncated pair in the other text, and has "
        "another form for overflowing tokens. This matters only if you give it pairs or ask for windows."
    ]


def not_carried(old: Description, new: Description) -> list[str]:
    attributes = [name for name in old.attributes if name not in new.attributes and name not in new.named]
    if old.builds_chats_itself:
        attributes.append("apply_chat_template")
    return sorted({*attributes, *set(old.arguments).difference(new.arguments)})


def no_fit(evidence: Evidence, examiner: Examiner, closest: Trial | None) -> list[str]:
    lengths = Counter(map(len, evidence.plain)).most_common(3)
    sizes = ", ".join(f"{count:,} of {length} characters" for length, count in lengths)
    sample = examiner.original.sample
    lines = [
        "No family of hubtok gives this tokenizer's ids, so nothing was written.",
        f"It has {len(evidence.vocabulary):,} tokens ({sizes or 'all special'}), and encodes {brief(sample, 60)} "
        f"as {brief(examiner.original.encode([sample])[0], 80)}.",
    ]
    if closest is not None:
        agreed = len(examiner.wanted) - len(closest.wrong)
        lines.append(f"The closest was {closest.draft.vocab['family']}, on {agreed} of {len(examiner.wanted)} texts.")
    return lines + refusals(examiner)


def refusals(examiner: Examiner) -> list[str]:
    return [
        f"The family {family} might fit, but refuses it: {without_scratch_folder(refusal)}"
        for family, refusal in examiner.refusals.items()
    ]


def smallest_mismatch(closest: Trial, examiner: Examiner) -> Difference:
    text = min(closest.wrong, key=lambda text: (-examiner.weights[text], len(text)))
    old, new = contrast(examiner.wanted[text], closest.encode([text])[0])
    example = f"tok({brief(text, 120)}, add_special_tokens=False)"
    scope = examiner.original.scope_of(text)
    return Difference("ids.text", *describe("ids.text"), len(closest.wrong), example, old, new, scope=scope)


def without_scratch_folder(problem: str) -> str:
    return re.sub(r"^\S*hubtok-\w+[/\\](bundle[/\\])?", "", problem)
