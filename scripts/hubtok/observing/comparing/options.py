"""The differences that show only in a call with options, or in the fields beside the ids."""

from itertools import pairwise
from typing import Any

from hubtok.observing.comparing.pairing import Pairing, agreed_among, old_answers
from hubtok.observing.comparing.probes import spread

_FIELDS = {"attention_mask": "ids.masks", "position_ids": "ids.masks", "token_type_ids": "ids.types"}


class OptionComparison:
    """Each call gets the inputs on which the next simpler call agrees, so that one cause is counted once."""

    def __init__(self, pairing: Pairing) -> None:
        self.pairing = pairing
        self.has_counted = pairing.tally.has_any

    def compare(self, route: str, kind: str, inputs: list[Any]) -> list[Any]:
        """Returns the inputs on which the two agree."""
        return agreed_among(inputs, self.pairing.compare(route, kind, inputs, where=old_answers))

    def on_texts(self, texts: list[str]) -> None:
        for route in ("asked-to-wrap", "target", "array"):
            self.compare(route, "ids.option", texts)
        for name, kind in _FIELDS.items():
            self.compare(name, kind, texts)
        self.compare("special-mask", "special.mask", texts)

    def on_encode(self, texts: list[str]) -> None:
        for route in ("encode-bare", "encode-plus"):
            self.compare(route, "ids.encode", spread(texts))
        if not self.has_counted("ids.truncated:own"):
            self.compare("encode-truncated", "ids.encode", spread(texts))

    def on_batches(self, batches: list[list[str]]) -> None:
        for route in ("bare-batch", "batch-of-one"):
            self.compare(route, "ids.batch", batches)
        self.compare("large-batch", "ids.batch", spread(batches, 4))
        self.compare("truncated-right", "ids.truncated", batches)
        self.compare("padded-by-argument", "ids.padded", batches)
        if self.has_counted("default.padding_side"):
            return
        batches = self.compare("padded-batch", "ids.padded", batches)
        for route in ("collated", "padded-to-multiple", "padded-array"):
            self.compare(route, "ids.padded", batches)
        for name, kind in _FIELDS.items():
            self.compare(f"padded-{name}", kind, batches)

    def on_pairs(self, pairs: list[list[str]]) -> None:
        for route in ("bare-pair", "pairs-as-tuples", "pairs-as-columns"):
            self.compare(route, "ids.pair", pairs)
        if not self.has_counted("ids.encode:own"):
            self.compare("encode-pair", "ids.encode", pairs)
        if self.has_counted("default.truncation_side"):
            return
        self.compare("pair-cut-by-name", "ids.truncated", pairs)
        pairs = self.compare("pair-cut-evenly", "ids.truncated", pairs)
        self.compare("pair-cut-oddly", self._convention_or("ids.truncated"), pairs)

    def on_types(self, pairs: list[list[str]]) -> None:
        self.compare("bare-types", self._convention_or("ids.types"), pairs)

    def _convention_or(self, kind: str) -> str:
        """For a call on which transformers' Python classes and its fast ones disagree, and so every bundle would."""
        if self.pairing.old.is_fast != self.pairing.new.is_fast:
            return "stock.convention"
        return kind

    def on_own_words(self) -> None:
        """These calls are slow, so they get few texts."""
        old, repertoire = self.pairing.old, self.pairing.repertoire
        if self.has_counted("ids.text:own", "ids.wrapped:own"):
            return
        if not self.has_counted("default.model_max_length", "default.truncation_side"):
            self.compare("truncated-by-default", "ids.truncated", [repertoire.sample + repertoire.glue])
        for switch in old.switches:
            self.compare(switch, "api.switch", [repertoire.sample])
        if old.builds_chats_itself and old.chat_templates and not self.has_counted("chat.changed", "chat.dropped"):
            self.compare("chat", "ids.chat", [list(two) for two in pairwise(repertoire.plain_words[:3])])
