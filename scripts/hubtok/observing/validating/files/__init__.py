"""The checks that only read files. Each is a small function that yields faults; its docstring describes it."""

from hubtok.observing.child.checks.registry import Check
from hubtok.observing.validating.files import bundle, card, code, configs, ids, merges

_MODULES = (configs, code, ids, merges, card, bundle)

FILE_CHECKS = {each.id: each for module in _MODULES for each in vars(module).values() if isinstance(each, Check)}
