"""The hashes of every released engine and runtime. `python -m hubtok.hub.auditing.releases` records this version's."""

import json
from pathlib import Path
from typing import Any

from packaging.version import InvalidVersion, Version

from hubtok.families import FAMILIES
from hubtok.rendering.parts import engine_part, runtime_part
from hubtok.version import __version__

_RECORD = Path(__file__).with_name("releases.json")

Release = dict[str, Any]
"""It has "runtime", which is a hash; "engines", with a hash for each; and "imports", each as module:name:alias."""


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


def this_release() -> Release:
    engines = {family.engine: engine_part(family.engine) for family in FAMILIES.values()}
    imports = runtime_part().imports.union(*(part.imports for part in engines.values()))
    return {
        "runtime": runtime_part().digest,
        "engines": {name: part.digest for name, part in engines.items()},
        "imports": sorted(f"{each.module}:{each.name or ''}:{each.alias or ''}" for each in imports),
    }


if __name__ == "__main__":
    _RECORD.write_text(json.dumps({**releases(), __version__: this_release()}, indent=2) + "\n", "utf-8")
