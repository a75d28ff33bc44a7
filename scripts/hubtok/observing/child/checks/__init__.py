"""The checks that run a tokenizer. Each is a small function, and its docstring describes it in the report."""

from . import agreement, chat, copies, decoding, inputs, load_time, loading, outputs, shaping, use, vocabulary
from .registry import Check

_MODULES = (loading, load_time, inputs, shaping, outputs, agreement, decoding, copies, vocabulary, use, chat)

CHECKS = {each.id: each for module in _MODULES for each in vars(module).values() if isinstance(each, Check)}
