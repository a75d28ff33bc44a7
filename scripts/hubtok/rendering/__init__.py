"""From a bundle's sources to all of its files, in memory. Nothing here writes, or runs a bundle's code."""

from hubtok.rendering.bundle import Build, File, build

__all__ = ["Build", "File", "build"]
