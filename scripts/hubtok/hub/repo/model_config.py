"""What a model's config.json says that matters to its tokenizer."""

from contextlib import suppress
from typing import Any


def vocab_size(config: dict[str, Any]) -> int | None:
    """The rows of the embedding. Where a model has a part for text, that part's size counts."""
    for table in (config.get("text_config"), config):
        with suppress(LookupError, TypeError, ValueError, OverflowError):
            return int(table["vocab_size"])  # type: ignore[index]
    return None
