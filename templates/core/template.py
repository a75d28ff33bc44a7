"""It has `build_inputs_with_special_tokens` and the like, which transformers 5 has dropped.

They follow the template, which is the backend's post-processor. In "<s> $A </s>", $A stands for the first text.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from tokenizers import Tokenizer, models
from transformers import BatchEncoding

from templates.core.sharing import _Sharing


class _Slot(NamedTuple):
    """One token of a template, or the place of a text in it."""

    type_id: int
    token_id: int
    text: str | None = None  # "A" for the first text, and "B" for the second.


class _Template(_Sharing):
    def build_inputs_with_special_tokens(self, token_ids_0: Any, token_ids_1: Any = None) -> list[Any]:
        return [slot.token_id for slot in self._filled_template(token_ids_0, token_ids_1)]

    def create_token_type_ids_from_sequences(self, token_ids_0: Any, token_ids_1: Any = None) -> list[int]:
        return [slot.type_id for slot in self._filled_template(token_ids_0, token_ids_1)]

    def get_special_tokens_mask(
        self, token_ids_0: Any, token_ids_1: Any = None, already_has_special_tokens: bool = False
    ) -> list[int]:
        if already_has_special_tokens:
            return super().get_special_tokens_mask(token_ids_0, token_ids_1, already_has_special_tokens=True)
        return [int(slot.text is None) for slot in self._filled_template(token_ids_0, token_ids_1)]

    def _filled_template(self, first_ids: Any, second_ids: Any) -> list[_Slot]:
        """The template, with a slot for each id of each text."""
        ids_of = {"A": first_ids or []}
        if second_ids is not None:
            ids_of["B"] = second_ids
        slots = []
        for slot in _read_template(self._tokenizer, *ids_of.keys()):
            if slot.text is None:
                slots.append(slot)
            else:
                slots += [slot._replace(token_id=token_id) for token_id in ids_of[slot.text]]
        return slots

    def prepare_for_model(self, *args: Any, **kwargs: Any) -> BatchEncoding:
        from transformers import PreTrainedTokenizer  # Here, so that loading does not wait for it.

        return PreTrainedTokenizer.prepare_for_model(self, *args, **kwargs)  # type: ignore[arg-type]

    def truncate_sequences(self, *args: Any, **kwargs: Any) -> Any:
        from transformers import PreTrainedTokenizer

        return PreTrainedTokenizer.truncate_sequences(self, *args, **kwargs)  # type: ignore[arg-type]


def _read_template(backend: Tokenizer, text: str, pair: str | None = None) -> list[_Slot]:
    """The template of one text ("A") or of a pair ("A", "B").

    A post-processor cannot be asked for it. So it is run on one token for each text, with ids that no real token has.
    """
    text_of_id = {2**31: "A", 2**31 + 1: "B"}
    probe = Tokenizer(models.WordLevel({name: token_id for token_id, name in text_of_id.items()}, "A"))
    if backend.post_processor is not None:
        probe.post_processor = backend.post_processor
    encoding = probe.encode(text, pair)
    return [_Slot(type_id, i, text_of_id.get(i)) for i, type_id in zip(encoding.ids, encoding.type_ids)]
