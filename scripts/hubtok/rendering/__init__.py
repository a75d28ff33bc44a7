"""From a bundle's sources to all of its files: `build` makes them, and `folder` writes them. No bundle's code runs."""

from hubtok.rendering.bundle import Build, File, build

__all__ = ["Build", "File", "build"]
