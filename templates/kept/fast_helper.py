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

    def _decode_rows(self: Any, rows: list[Any], skip_special_tokens: bool, clean_up_spaces: bool | None) -> list[str]:
        """The core would go around a `_decode` of the kept class."""
        if self._decode.__module__.startswith("transformers."):
            return super()._decode_rows(rows, skip_special_tokens, clean_up_spaces)  # type: ignore[misc]
        options = {"skip_special_tokens": skip_special_tokens, "clean_up_tokenization_spaces": clean_up_spaces}
        return [self._decode(token_ids=list(map(int, row)), **options) for row in rows]


class _KeptFastHelper(_KeptNames):
    _copied_files: dict[str, Any]
    name_or_path: str
    _kept_mixins: tuple[type, ...] = ()

    def __getstate__(self) -> dict[str, Any]:
        """A function that the kept constructor has defined cannot be pickled. A copy runs that constructor again."""
        state: dict[str, Any] = super().__getstate__()  # type: ignore[assignment]
        return {name: value for name, value in state.items() if "<locals>" not in getattr(value, "__qualname__", "")}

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
