"""The hashes of every released section of a module. `python -m hubtok.hub.auditing.releases` records this version's."""

import json
from pathlib import Path
from typing import Any

from packaging.version import InvalidVersion, Version

from hubtok.rendering.parts import all_sections
from hubtok.version import __version__

_RECORD = Path(__file__).with_name("releases.json")

Release = dict[str, Any]
"""It has "sections", with a hash for each, and "imports", each as module:name:alias.

0.2.0 had two parts in place of sections: one "runtime", and one of several "engines".
"""


def releases() -> dict[str, Release]:
    """By version."""
    recorded: dict[str, Release] = json.loads(_RECORD.read_bytes())
    return recorded


def has_recorded_hashes(version: str) -> bool:
    """Whether a release of that number can have any. Those before the first record wove their code with Jinja."""
    try:
        return Version(version) >= min(map(Version, releases()))
    except InvalidVersion:
        return False


def digests_of(release: Release) -> set[str]:
    if "sections" in release:
        return set(release["sections"].values())
    return {release["runtime"], *release["engines"].values()}


def this_release() -> Release:
    sections = all_sections()
    imports = {f"{each.module}:{each.name}:{each.alias}" for section in sections for each in section.imports}
    return {"sections": {section.path: section.digest for section in sections}, "imports": sorted(imports)}


if __name__ == "__main__":
    _RECORD.write_text(json.dumps({**releases(), __version__: this_release()}, indent=2) + "\n", "utf-8")
