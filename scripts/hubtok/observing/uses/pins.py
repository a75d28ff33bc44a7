"""The versions of transformers that a repo asks for: in its requirements, or in a line that installs it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import Version

from hubtok.hub.repo.tree import Tree
from hubtok.observing.uses.sources import Place, texts_by_people

_LIST_OF_PACKAGES = re.compile(
    r"([^/]*requirements[^/]*|requirements/[^/]+|constraints)\.(txt|in)|pyproject\.toml|setup\.(py|cfg)"
    r"|(environment|conda)[^/]*\.ya?ml",
    re.IGNORECASE,
)
_INSTRUCTIONS = re.compile(r"[^/]+\.(md|ipynb)|Dockerfile", re.IGNORECASE)
_INSTALLS = re.compile(r"\b(install|add)\b")
_CLAUSE = r"\s*(?:===?|~=|!=|<=?|>=?|=)\s*\d[\w.*]*"
_REQUIREMENT = re.compile(rf"(?<![\w./-])transformers(?:\[[\w, -]*\])?({_CLAUSE}(?:\s*,{_CLAUSE})*)", re.IGNORECASE)
_POETRY = re.compile(r"""^\s*transformers\s*=\s*["']([^"'^]+)["']""")
_CONDAS_EQUALS = re.compile(r"^=?(?=\d)([\d.]+)$")


class Pin(NamedTuple):
    versions: SpecifierSet
    place: Place

    def allows_at_least(self, oldest: Version) -> bool:
        """Whether some version from `oldest` on fits. If one does, it is at or just above a bound."""
        bounds = [oldest, *(Version(clause.version.removesuffix(".*")) for clause in self.versions)]
        near = [Version(f"{each.major}.{each.minor}.{each.micro + 1}") for each in bounds]
        near += [Version(f"{each.major}.{each.minor + 1}") for each in bounds]
        return any(self.versions.contains(each, prereleases=True) for each in bounds + near if each >= oldest)


def pins_of(tree: Tree) -> Iterator[Pin]:
    """A file in a subfolder pins a version for that folder's demo or evaluation, not for the model."""
    names = [name for name in tree.names if _LIST_OF_PACKAGES.fullmatch(name) or _INSTRUCTIONS.fullmatch(name)]
    for name, text in texts_by_people(tree, names):
        is_list = bool(_LIST_OF_PACKAGES.fullmatch(name))
        is_continued = False
        for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1):
            line = line.partition("#")[0]
            installs = is_continued or bool(_INSTALLS.search(line))
            is_continued = installs and line.rstrip().endswith("\\")
            stands_alone = bool(_REQUIREMENT.fullmatch(line.strip(" \t-*`")))
            versions = _versions_in(line) if is_list or installs or stands_alone else None
            if versions:
                yield Pin(versions, Place(name, number))


def _versions_in(line: str) -> SpecifierSet | None:
    found = _REQUIREMENT.search(line) or _POETRY.search(line)
    if found is None:
        return None
    text = _CONDAS_EQUALS.sub(r"==\1.*", "".join(found[1].split()).rstrip("."))
    try:
        return SpecifierSet(text.replace("===", "=="))
    except InvalidSpecifier:
        return None
