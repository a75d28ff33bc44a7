"""Collects what is wrong with a bundle's sources, so that one error can list it all."""

from pathlib import Path

from hubtok.errors import SpecError
from hubtok.files import SPEC_NAME

MOST_SHOWN = 50
MOST_COUNTED = 1000


def quoted(value: str | bytes) -> str:
    """A token or a name as an error shows it: escaped, and cut if it is long."""
    if len(value) <= 40:
        return repr(value)
    return f"{value[:40]!r}..."


class Problems:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.messages: list[str] = []
        self.warnings: list[str] = []
        self.refusals_if_new: list[str] = []
        self.count = 0
        self.unshown = 0
        self.muted_keys: set[str] = set()
        self.muted_tokens: set[str] = set()

    @property
    def is_full(self) -> bool:
        """Whether further problems are only counted."""
        return len(self.messages) == MOST_SHOWN

    def mute(self, key: str, token: str | None = None) -> None:
        """A refused key or token is then left out of the spec. That it is missing is not a second problem."""
        self.muted_keys.add(key)
        if token is not None:
            self.muted_tokens.add(token)

    def at_key(self, key: str, message: str) -> None:
        if key in self.muted_keys:
            self.count += 1
        else:
            self.in_file(SPEC_NAME, key, message)

    def warn_at_key(self, key: str, message: str) -> None:
        """For what renders, and is most likely not meant."""
        self.warnings.append(f"{self.folder / SPEC_NAME}: {key}: {message}")

    def refuse_if_new(self, key: str, message: str) -> None:
        """For a mistake that an earlier release rendered. A spec that has been rendered as it is gets a warning."""
        self.refusals_if_new.append(f"{self.folder / SPEC_NAME}: {key}: {message}")

    def in_file(self, name: str, place: str, message: str) -> None:
        self.count += 1
        if not self.is_full:
            parts = [str(self.folder / name), place, message]
            self.messages.append(": ".join(part for part in parts if part))
            return
        self.unshown += 1
        if self.unshown == MOST_COUNTED:
            raise self.error()

    def error(self) -> SpecError:
        if self.unshown == MOST_COUNTED:
            return SpecError([*self.messages, f"... and {self.unshown:,} more problems, or more."])
        if self.unshown:
            return SpecError([*self.messages, f"... and {self.unshown:,} more problems."])
        return SpecError(self.messages)

    def raise_any(self) -> None:
        if self.count:
            raise self.error()
