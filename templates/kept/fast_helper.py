"""The kept class extended PreTrainedTokenizerFast. It extends this tokenizer's class now, and shares its attributes."""

from __future__ import annotations

from typing import Any

from templates.kept.arguments import _argument_value
from templates.kept.forwarding import _KeptNames
from templates.kept.stand_ins import KEPT_ARGUMENTS, KEPT_FILES, KEPT_PARAMETERS, _kept_class


class _KeptFastBase:
    """As the kept class's base, this tokenizer's class has nothing to construct and nothing to forward."""

    _forwards = property(lambda _: False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        pass

    def _direct_or_core(self, direct: Any, core: Any, /, *args: Any, **kwargs: Any) -> Any:
        """The accelerator would go around the private methods that the kept class overrides."""
        return core(*args, **kwargs)


class _KeptFastHelper(_KeptNames):
    _copied_files: dict[str, Any]
    name_or_path: str
    _kept_mixins: tuple[type, ...] = ()

    def _kept(self) -> Any:
        if "kept" not in self.cache:
            base = type("_KeptBase", (_KeptFastBase, *self._kept_mixins, type(self)), {})
            kept = object.__new__(_kept_class(base))
            object.__setattr__(kept, "__dict__", vars(self))
            files = {argument: str(self._copied_files[name]) for argument, name in KEPT_FILES.items()}
            arguments = _argument_value(KEPT_ARGUMENTS, folder=self.name_or_path)
            edits = {name: self.init_kwargs[name] for name in KEPT_PARAMETERS if name in self.init_kwargs}
            kept.__init__(**{**arguments, **files, **edits})
            self.cache["kept"] = kept
        return self.cache["kept"]
