"""The families of tokenizers. Each is one file or one folder here, which owns all its facts."""

from hubtok.families.registry import FAMILIES, FamilySpec, load_spec, read_spec

__all__ = ["FAMILIES", "FamilySpec", "load_spec", "read_spec"]
