"""The count and the shortest example of each difference."""

from dataclasses import replace
from typing import get_args

from hubtok.observing.comparing.differences import Difference, Scope
from hubtok.observing.comparing.kinds import KINDS, describe, is_allowed

_KIND_ORDER = {kind: place for place, kind in enumerate(KINDS)}
_SCOPE_ORDER = [None, *get_args(Scope)]


class Tally:
    """Keeps one example for each kind and scope, so that memory does not grow with the corpus."""

    def __init__(self) -> None:
        self._found: dict[tuple[str, Scope | None], tuple[int, Difference]] = {}
        self._likeness: dict[tuple[str, Scope | None], int] = {}

    def __contains__(self, kind_or_id: str) -> bool:
        return any(kind_or_id in (difference.kind, difference.id) for _, difference in self._found.values())

    def has_any(self, *kinds_or_ids: str) -> bool:
        return any(each in self for each in kinds_or_ids)

    def add(
        self,
        kind: str,
        example: str,
        old: str,
        new: str,
        *,
        scope: Scope | None = None,
        size: int = 0,
        count: int = 1,
        ids: tuple[int, ...] = (),
    ) -> None:
        """Count a difference. Its example is kept if `size` is the smallest so far."""
        difference = Difference(kind, *describe(kind), count, example, old, new, ids, scope)
        if (kind, scope) in self._found:
            earlier_size, earlier = self._found[kind, scope]
            if earlier_size <= size:
                size, difference = earlier_size, earlier
            difference = replace(
                difference, count=earlier.count + count, ids=earlier.ids + ids, typical=earlier.typical
            )
        self._found[kind, scope] = size, difference

    def offer_typical(self, kind: str, scope: Scope | None, example: tuple[str, str, str], likeness: int) -> None:
        """Keep an example of a counted difference if it is more like a model's real input than any before."""
        if likeness > self._likeness.get((kind, scope), 0):
            self._likeness[kind, scope] = likeness
            size, difference = self._found[kind, scope]
            self._found[kind, scope] = size, replace(difference, typical=example)

    def add_if_new(self, difference: Difference) -> None:
        self._found.setdefault((difference.kind, difference.scope), (0, difference))

    def differences(self, allowances: tuple[str, ...] = ()) -> tuple[Difference, ...]:
        found = [replace(each, allowed=is_allowed(each, allowances)) for _, each in self._found.values()]
        found.sort(key=lambda each: (_KIND_ORDER.get(each.kind, len(KINDS)), each.kind, _SCOPE_ORDER.index(each.scope)))
        return tuple(found)
