"""The model's own special tokens, such as `image_token`, are attributes on every version."""

from __future__ import annotations

from typing import Any

from templates.core.loading import _Loading
from templates.stand_ins import NAMED_TOKENS


class _NamedTokens(_Loading):
    def _init_stock_class(self, settings: dict[str, Any]) -> None:
        if "name_or_path" not in settings:  # Otherwise they come from tokenizer_config.json.
            settings.setdefault("extra_special_tokens", dict(NAMED_TOKENS))
        super()._init_stock_class(settings)
        for name, default in NAMED_TOKENS.items():
            if not hasattr(self, name):  # transformers 4.46 knows no such roles, so there they are plain attributes.
                token = str(self.init_kwargs.get(name, default))
                setattr(self, name, token)
                setattr(self, f"{name}_id", self.convert_tokens_to_ids(token))
