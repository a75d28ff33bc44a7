"""A saved copy names the stock class, so that it loads without `trust_remote_code` too."""

from __future__ import annotations

from typing import Any

from templates.core.saving import _Saving


class _OptionalCode(_Saving):
    def _make_portable(self, config: dict[str, Any]) -> None:
        super()._make_portable(config)
        if type(self).__module__ == __name__:  # A user's subclass keeps its name.
            config["tokenizer_class"] = "PreTrainedTokenizerFast"
