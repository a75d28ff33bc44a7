"""The kept class builds itself in a `from_pretrained` of its own, which is given the folder of the data files."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from templates.kept.arguments import _accepted_by, _argument_value
from templates.kept.base import _KeptBase
from templates.kept.building import _KeptBuilding, _tokens_of_spec
from templates.kept.roles import _StockBaseClass
from templates.kept.stand_ins import KEPT_ARGUMENTS, KEPT_FILES


class _KeptOwnLoader(_KeptBase):
    """It stands after the kept class among the bases."""

    _kept_has_loader = True

    def _kept_load(self, folder: str, changed: dict[str, Any]) -> None:
        bases = type(self).__mro__
        kept_class: Any = bases[bases.index(_KeptBuilding) + 1]
        loaded = kept_class.from_pretrained(folder, **changed)
        if isinstance(loaded, _StockBaseClass) and not isinstance(loaded, _KeptBase):
            raise TypeError(f"from_pretrained of the kept class must return that class, not {type(loaded).__name__}.")
        # Both share their attributes, since one of those may refer to the loaded object.
        vars(loaded).update({**vars(self), **vars(loaded)})
        self.__dict__ = vars(loaded)

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        """What `super().from_pretrained` in the kept class calls."""
        folder = str(pretrained_model_name_or_path)
        arguments: dict[str, Any] = {argument: str(Path(folder, name)) for argument, name in KEPT_FILES.items()}
        arguments.update(name_or_path=folder, added_tokens_decoder=_tokens_of_spec())
        arguments.update(_argument_value(KEPT_ARGUMENTS, folder), **kwargs)
        return cls(*args, **_accepted_by(cls.__init__, arguments))
