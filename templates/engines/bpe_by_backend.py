"""Byte-pair encoding with a pattern that only a regex engine can follow. The backend encodes, and a table decodes."""

from __future__ import annotations

from templates.engines.byte_level import _ByteLevelEngine


class _Engine(_ByteLevelEngine):
    pass
