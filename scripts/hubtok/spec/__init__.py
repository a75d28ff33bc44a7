"""Reading and checking `hubtok.toml`."""

from hubtok.spec.loading import load_spec
from hubtok.spec.model import Spec

__all__ = ["Spec", "load_spec"]
