"""A Unigram model, or a BPE model without byte fallback. The backend encodes, and a table decodes."""

from __future__ import annotations

from templates.engines.sentencepiece_model import _SentencePieceEngine


class _Engine(_SentencePieceEngine):
    pass
