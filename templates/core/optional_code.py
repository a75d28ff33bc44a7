"""A copy names the stock class, so that it loads without `trust_remote_code` too."""

from __future__ import annotations

from logging import LogRecord, getLogger
from typing import Any

from templates.core.saving import _Saving


class _OptionalCode(_Saving):
    @classmethod
    def from_pretrained(cls, *args: Any, **kwargs: Any) -> Any:
        """transformers 4 would warn that the config names another class than this one."""

        def is_about_something_else(record: LogRecord) -> bool:
            return "you load from this checkpoint is 'PreTrainedTokenizerFast'" not in str(record.msg)

        logger = getLogger("transformers.tokenization_utils_base")
        logger.addFilter(is_about_something_else)
        try:
            return super().from_pretrained(*args, **kwargs)
        finally:
            logger.removeFilter(is_about_something_else)

    def _make_portable(self, config: dict[str, Any]) -> None:
        super()._make_portable(config)
        if type(self).__module__ == __name__:  # A user's subclass keeps its name.
            config["tokenizer_class"] = "PreTrainedTokenizerFast"
