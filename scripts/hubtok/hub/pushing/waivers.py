"""The refusals that can be waived. `--allow` takes the kind of each, and three flags are other names for several."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches

from hubtok.errors import UsageError
from hubtok.hub.pushing.result import Reason
from hubtok.observing.comparing.kinds import EMBEDDING, REFUSALS, parse_allowances

KINDS_OF_FLAG = {
    "--allow-id-changes": ("ids", EMBEDDING, "hand-written"),
    "--require-remote-code": ("remote-code",),
    "--force": ("dropped", "checkpoints", "overwrite"),
}
_FLAG_OF_KIND = {kind: flag for flag, kinds in KINDS_OF_FLAG.items() for kind in kinds}
WAIVABLE = (*_FLAG_OF_KIND, *REFUSALS)


def waivable(kind: str, message: str, difference_id: str | None = None) -> Reason:
    """A refusal that says how it is waived. One for a difference is waived by that difference's id too."""
    flag = _FLAG_OF_KIND.get(kind, f"--allow {kind}")
    return Reason(kind, message, flag, difference_id or kind)


@dataclass(frozen=True)
class Waivers:
    """`kinds` maps each waived kind of refusal to the flag that waived it."""

    kinds: dict[str, str]
    differences: tuple[str, ...]

    @classmethod
    def of(cls, allow: str | Iterable[str], flags: Iterable[str] = ()) -> "Waivers":
        """From the values of --allow, and those of KINDS_OF_FLAG that were given. Raises UsageError."""
        if not isinstance(allow, str):
            allow = ",".join(allow)
        words = allow.lower().replace(",", " ").split()
        kinds = {kind: flag for flag in flags for kind in KINDS_OF_FLAG[flag]}
        kinds |= {word: f"--allow {word}" for word in words if word in WAIVABLE}
        others = [word for word in words if word not in WAIVABLE]
        for word in others:
            _check_spelling(word)
        return cls(kinds, parse_allowances(others))

    def __contains__(self, kind: str) -> bool:
        return kind in self.kinds

    def flag_for(self, reason: Reason) -> str | None:
        """The flag that was given and waives the reason, if there is one."""
        difference_id = reason.allow or ""
        kind_of_difference = difference_id.partition(":")[0]
        if difference_id in self.differences or kind_of_difference in self.differences:
            return f"--allow {difference_id}"
        return self.kinds.get(reason.kind)


def _check_spelling(word: str) -> None:
    """A word with a dot is meant as the id of a difference, which `parse_allowances` checks."""
    nearest = get_close_matches(word, WAIVABLE, 1, cutoff=0.8)
    if nearest and "." not in word:
        raise UsageError(f"--allow: there is no refusal {word!r}. Did you mean {nearest[0]}?")
