"""Finds the templates and the example bundles, in a wheel or in a checkout."""

from pathlib import Path
from typing import Literal


def resource(name: Literal["templates", "bundles"]) -> Path:
    package = Path(__file__).resolve().parent
    in_wheel = package / "data" / name
    return in_wheel if in_wheel.is_dir() else package.parents[1] / name


def example_bundles() -> list[str]:
    return sorted(spec.parent.name for spec in resource("bundles").glob("*/hubtok.toml"))
