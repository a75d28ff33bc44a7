"""The template: the tokens that go around a text or a pair, such as BOS and EOS. The backend holds it.

These methods read and change it. The stock class lacks them in one version of transformers or another.
"""

from __future__ import annotations

import json
from typing import Any, NamedTuple

from tokenizers import Tokenizer, models, processors
from transformers import BatchEncoding

from templates.core.sharing import _Sharing


class _Slot(NamedTuple):
    """One token of a template, or the place of a text in it."""

    type_id: int
    token_id: int | None = None
    text: str | None = None  # "A" for the first text, and "B" for the second.


class _Template(_Sharing):
    @property
    def add_bos_token(self) -> bool:
        return _follows_text(self.bos_token_id, _read_template(self._tokenizer, "A")[::-1])

    @add_bos_token.setter
    def add_bos_token(self, wanted: bool | None) -> None:
        if wanted is not None and self.bos_token_id is not None and wanted != self.add_bos_token:
            self._put_beside_texts(self.bos_token_id, wanted, direction=-1)

    @property
    def add_eos_token(self) -> bool:
        return _follows_text(self.eos_token_id, _read_template(self._tokenizer, "A"))

    @add_eos_token.setter
    def add_eos_token(self, wanted: bool | None) -> None:
        if wanted is not None and self.eos_token_id is not None and wanted != self.add_eos_token:
            self._put_beside_texts(self.eos_token_id, wanted, direction=1)

    def _put_beside_texts(self, token_id: int, wanted: bool, direction: int) -> None:
        """Put the token after each text, or take it from there. With direction -1, the templates are read backwards."""
        single = _read_template(self._tokenizer, "A")[::direction]
        pair = _read_template(self._tokenizer, "A", "B")[::direction]
        # Where BOS and EOS are one token, the one right before a text belongs to that text.
        opens_texts = self.bos_token_id == self.eos_token_id and _follows_text(token_id, single[::-1])
        single, pair = (_set_after_texts(old, token_id, wanted, opens_texts)[::direction] for old in (single, pair))
        with self._backend_lock():
            _write_templates(self._tokenizer, single, pair)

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
        for slot in _read_template(self._tokenizer, *ids_of):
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


def _read_template(backend: Tokenizer, *texts: str) -> list[_Slot]:
    """That for "A", or for "A", "B". The backend's post-processor is given these, with ids that no real token has."""
    text_of_id = {2**31: "A", 2**31 + 1: "B"}
    probe = Tokenizer(models.WordLevel({text: token_id for token_id, text in text_of_id.items()}, "A"))
    if backend.post_processor is not None:
        probe.post_processor = backend.post_processor
    encoding = probe.encode(*texts)
    return [_Slot(type_id, i, text_of_id.get(i)) for i, type_id in zip(encoding.ids, encoding.type_ids)]


def _follows_text(token_id: int | None, template: list[_Slot]) -> bool:
    return any(slot.text and after.token_id == token_id for slot, after in zip(template, template[1:]))


def _set_after_texts(template: list[_Slot], token_id: int, wanted: bool, opens_texts: bool) -> list[_Slot]:
    slots = []
    edge = _Slot(type_id=0)
    for before, slot, after in zip([edge, *template], template, [*template[1:], edge]):
        closes_text = before.text and slot.token_id == token_id and not (opens_texts and after.text)
        if not closes_text:
            slots.append(slot)
        if slot.text and wanted:
            slots.append(_Slot(slot.type_id, token_id))
    return slots


def _write_templates(backend: Tokenizer, single: list[_Slot], pair: list[_Slot]) -> None:
    """They are written as tokenizer.json has them. The short notation cannot spell a token with a colon in it."""
    tokens = {}

    def entry(slot: _Slot) -> dict[str, Any]:
        if slot.text:
            return {"Sequence": {"id": slot.text, "type_id": slot.type_id}}
        spelling = backend.id_to_token(slot.token_id)
        tokens[spelling] = {"id": spelling, "ids": [slot.token_id], "tokens": [spelling]}
        return {"SpecialToken": {"id": spelling, "type_id": slot.type_id}}

    content = {"single": list(map(entry, single)), "pair": list(map(entry, pair)), "special_tokens": tokens}
    post_processor = processors.TemplateProcessing("$A", "$A $B")
    post_processor.__setstate__(json.dumps({"type": "TemplateProcessing", **content}).encode())
    backend.post_processor = post_processor
