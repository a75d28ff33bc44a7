"""The former place of `hubtok.pipeline.regexes`."""

from hubtok.pipeline.regexes import longest_of

__all__ = ["longest_of"]
