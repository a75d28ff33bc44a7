"""An id outside CLAMP has the piece of the nearest id inside."""

from __future__ import annotations

from templates.accelerator.decoder import _DirectDecoding
from templates.engines.base import _BaseEngine
from templates.stand_ins import CLAMP


class _Clamping(_DirectDecoding):
    def _pieces(self, engine: _BaseEngine, skipped_ids: set[int]) -> dict[int, bytes]:
        pieces = super()._pieces(engine, skipped_ids)
        lowest, highest = CLAMP
        clipped_ids = set(range(self.vocab_size)) - skipped_ids
        return pieces | {i: pieces.get(min(max(i, lowest), highest), b"") for i in clipped_ids}
