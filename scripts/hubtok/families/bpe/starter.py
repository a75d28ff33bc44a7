"""The former place of `hubtok.families.bpe.drafts`."""

from hubtok.families.bpe.drafts import GPT2_PATTERN

__all__ = ["GPT2_PATTERN"]
