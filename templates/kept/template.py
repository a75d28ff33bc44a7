"""Puts the special tokens of the spec's templates around a text, in place of those of the kept class."""

from __future__ import annotations

from typing import Any

from templates.kept.base import _KeptBase
from templates.kept.stand_ins import KEPT_TEMPLATES


class _KeptTemplate(_KeptBase):
    def build_inputs_with_special_tokens(self, token_ids_0: list[int], token_ids_1: Any = None) -> list[int]:
        template = KEPT_TEMPLATES.get("single" if token_ids_1 is None else "pair")
        if template is None:
            return super().build_inputs_with_special_tokens(token_ids_0, token_ids_1)
        texts = {"$A": token_ids_0, "$B": token_ids_1}
        ids: list[int] = []
        for name, _ in template:
            ids.extend(texts[name] if name in texts else [self._added_tokens_encoder[name]])
        return ids

    def create_token_type_ids_from_sequences(self, token_ids_0: list[int], token_ids_1: Any = None) -> list[int]:
        template = KEPT_TEMPLATES.get("single" if token_ids_1 is None else "pair")
        if template is None:
            return super().create_token_type_ids_from_sequences(token_ids_0, token_ids_1)
        lengths = {"$A": len(token_ids_0), "$B": len(token_ids_1 or [])}
        return [type_id for name, type_id in template for _ in range(lengths.get(name, 1))]
