"""Collects what is wrong with a bundle's sources, so that one error can list it all."""

from pathlib import Path

from hubtok.errors import SpecError
from hubtok.folders import SPEC_NAME

MOST_SHOWN = 50


def quoted(value: str | bytes) -> str:
    """A token or a name as an error shows it: escaped, and cut if it is long."""
    return repr(value) if len(value) <= 40 else f"{value[:40]!r}..."


class Problems:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.messages: list[str] = []
        self.count = 0

    def at_key(self, key: str, message: str) -> None:
        self.in_file(SPEC_NAME, key, message)

    def in_file(self, name: str, place: str, message: str) -> None:
        self.count += 1
        if self.count <= MOST_SHOWN:
            self.messages.append(
                f"{self.folder / name}: {place}: {message}" if place else f"{self.folder / name}: {message}"
            )

    def error(self) -> SpecError:
        more = [f"... and {self.count - MOST_SHOWN:,} more problems."] * (self.count > MOST_SHOWN)
        return SpecError(self.messages + more)

    def raise_any(self) -> None:
        if self.count:
            raise self.error()
