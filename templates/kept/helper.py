"""The kept class is a tokenizer in Python of its own. This makes it, and gives it this tokenizer's settings."""

from __future__ import annotations

from typing import Any

from templates.kept.base import _KEPT_SETTINGS
from templates.kept.building import _CONFIG_KEYS, _changed_arguments, _KeptBuilding, _KeptFiles
from templates.kept.forwarding import _KeptNames
from templates.kept.roles import _KEPT_ROLES
from templates.kept.stand_ins import KEPT_FILES, KEPT_NAMES, KEPT_PARAMETERS, KEPT_TOKENS, _kept_class

_PLAIN_TYPES = (str, bytes, int, float, bool, type(None), list, tuple, set, dict)
_BOOKKEEPING = ("total_vocab_size", "_in_target_context_manager")


class _KeptHelper(_KeptNames):
    _copied_files: dict[str, Any]
    added_tokens_decoder: dict[int, Any]
    all_special_tokens: list[str]
    name_or_path: str

    def _prepare_kept(self, kwargs: dict[str, Any]) -> None:
        self._kept_files = _KeptFiles({argument: self._copied_files[name] for argument, name in KEPT_FILES.items()})
        self._kept_config = {name: value for name, value in _changed_arguments(kwargs).items() if name in _CONFIG_KEYS}
        self._config_at_start = self._shared_config()
        self._kept_state: dict[str, Any] = {}

    def _shared_config(self) -> dict[str, Any]:
        config = {name: getattr(self, name) for name in (*_KEPT_ROLES, *_KEPT_SETTINGS) if name not in KEPT_NAMES}
        return {**config, "model_input_names": list(config.get("model_input_names", ()))}

    def _add_tokens(self, *args: Any, **kwargs: Any) -> int:
        self.cache.pop("kept has our tokens", None)
        return super()._add_tokens(*args, **kwargs)  # type: ignore[misc]

    def _kept(self) -> Any:
        if "kept" not in self.cache:
            self._make_kept()
        kept = self.cache["kept"]
        config, known = self._shared_config(), self.cache["kept has our config"]
        if config != known or "kept has our tokens" not in self.cache:
            added = {key: token for key, token in self.added_tokens_decoder.items() if key not in KEPT_TOKENS}
            edits = {name: value for name, value in config.items() if value != known[name]}
            kept._kept_configure({**edits, "added_tokens_decoder": added})
            kept._kept_list_as_special([token.content for token in added.values() if token.special])
            self.cache.update({"kept has our config": config, "kept has our tokens": True})
            self.cache["attributes of kept"] = dict(vars(kept))
        return kept

    def _make_kept(self) -> None:
        kept_class = _kept_class()
        built_class: Any = type(kept_class.__name__, (_KeptBuilding, kept_class), {"__module__": __name__})
        kept = built_class.__new__(built_class)
        kept._kept_build(self._kept_files, {**self._kept_config, **self._kept_arguments}, self.name_or_path)
        vars(kept).update(self._kept_state)
        self.cache.pop("kept has our tokens", None)
        self.cache.update({"kept has our config": self._config_at_start, "kept": kept})

    def _notice_changes(self) -> None:
        """A method such as `set_language` may change ids. So from then on, the kept class takes every call."""
        before, now = self.cache["attributes of kept"], vars(self.cache["kept"])
        for name, value in now.items():
            is_state = isinstance(value, _PLAIN_TYPES) and name not in _BOOKKEEPING
            if is_state and value is not before.get(name) and value != before.get(name):
                self._kept_state = {**self._kept_state, name: value}
                self._kept_answers_all = True
                if name in KEPT_PARAMETERS:
                    self.init_kwargs[name] = value  # So a saved copy has it.
        before.update(now)
