"""Hands the kept names to an instance of the kept class, which is made when one of them is first used."""

from __future__ import annotations

from typing import Any

from templates.kept.arguments import _comparable
from templates.kept.fixed import _DECODING_METHODS, _checked_method, _KeptChecks
from templates.kept.stand_ins import KEPT_ARGUMENTS, KEPT_CALL_ARGUMENTS, KEPT_NAMES, KEPT_PARAMETERS

_VOCABULARY_METHODS = ("convert_tokens_to_ids", "convert_ids_to_tokens", "get_vocab", "__len__")
# These call each other, so if the kept class has one of them, it answers for all.
_KEPT_ALWAYS = {*KEPT_NAMES, *(() if KEPT_NAMES.keys().isdisjoint(_DECODING_METHODS) else _DECODING_METHODS)}


class _KeptNames(_KeptChecks):
    cache: dict[str, Any]
    init_kwargs: dict[str, Any]
    _forwards = False
    """It is false until the constructor is done."""
    _kept_answers_all = False
    """Whether the kept class has been set to something that tokenizer.json may not say."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        given = {name: kwargs.pop(name) for name in KEPT_PARAMETERS if name in kwargs}
        super().__init__(*args, **kwargs)
        self._kept_arguments = {
            name: value
            for name, value in given.items()
            if name not in KEPT_ARGUMENTS or _comparable(value) != _comparable(KEPT_ARGUMENTS[name])
        }
        self.init_kwargs.update(self._kept_arguments)  # So a saved copy has them.
        self._prepare_kept(kwargs)
        self._kept_answers_all = bool(self._kept_arguments)
        self._forwards = True

    def _prepare_kept(self, kwargs: dict[str, Any]) -> None:
        pass

    def _kept(self) -> Any:
        raise NotImplementedError

    def _notice_changes(self) -> None:
        """Runs when the kept class may have changed its own state."""

    def _answer(self, method: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        is_kept = self._kept_answers_all or method in _KEPT_ALWAYS or not kwargs.keys().isdisjoint(KEPT_CALL_ARGUMENTS)
        if not is_kept or not self._forwards:
            return super()._answer(method, args, kwargs)
        answer = getattr(self._kept(), method)(*args, **kwargs)
        self._notice_changes()
        return answer


def _kept_attribute(name: str, is_always_kept: bool) -> property:
    def get(self: Any) -> Any:
        if self._forwards and (is_always_kept or self._kept_answers_all):
            return getattr(self._kept(), name)
        if name in vars(self):
            return vars(self)[name]
        return getattr(super(_KeptNames, self), name)

    def put(self: Any, value: Any) -> None:
        if not self._forwards:
            vars(self)[name] = value
            return
        setattr(self._kept(), name, value)
        self._notice_changes()
        if name in KEPT_PARAMETERS:
            self.init_kwargs[name] = value

    return property(get, put)


for _name in _VOCABULARY_METHODS:
    setattr(_KeptNames, _name, _checked_method(_name))
for _name, _kind in {"vocab_size": "attribute", **KEPT_NAMES}.items():
    _member = _checked_method(_name) if _kind == "method" else _kept_attribute(_name, _name in KEPT_NAMES)
    setattr(_KeptNames, _name, _member)
