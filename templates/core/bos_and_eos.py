"""`add_bos_token` and `add_eos_token` mean the same on transformers 4 and 5.

They read and change the template: `add_eos_token = False` turns "<s> $A </s>" into "<s> $A". BOS is handled as EOS
is, with the template read backwards.
"""

from __future__ import annotations

import json
from typing import Any

from tokenizers import Tokenizer, processors

from templates.core.sharing import _Sharing
from templates.core.template import _read_template, _Slot


class _BosAndEos(_Sharing):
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


def _follows_text(token_id: int | None, template: list[_Slot]) -> bool:
    return any(slot.text and after.token_id == token_id for slot, after in zip(template, template[1:]))


def _set_after_texts(template: list[_Slot], token_id: int, wanted: bool, opens_texts: bool) -> list[_Slot]:
    slots = []
    edge = _Slot(type_id=0, token_id=-1)
    for before, slot, after in zip([edge, *template], template, [*template[1:], edge]):
        closes_text = before.text and slot.token_id == token_id and not (opens_texts and after.text)
        if not closes_text:
            slots.append(slot)
        if slot.text and wanted:
            slots.append(_Slot(slot.type_id, token_id))
    return slots


def _write_templates(backend: Tokenizer, single: list[_Slot], pair: list[_Slot]) -> None:
    """They go in as JSON, since the constructor of TemplateProcessing cannot take a token with a colon in it."""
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
