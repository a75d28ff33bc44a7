"""Special tokens by their roles, such as `pad_token`. They are stored as transformers 4.57 stored them."""

from __future__ import annotations

from typing import Any

import transformers

# In the module, the usual names of these two are those of the kept code's base class.
_StockPythonClass: Any = transformers.PreTrainedTokenizer
_StockBaseClass: Any = transformers.PreTrainedTokenizerBase
_KEPT_ROLES = ("bos_token", "eos_token", "unk_token", "sep_token", "pad_token", "cls_token", "mask_token")
# The names in transformers 4 and 5 of the list of special tokens that have no role.
_LIST_NAMES = ("additional_special_tokens", "extra_special_tokens")


class _Assignable:
    """Like `property`, but a value that is assigned takes its place. Old code assigns what later became read-only."""

    def __init__(self, compute: Any) -> None:
        self.compute = compute

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        return self if instance is None else self.compute(instance)


def _role_attributes(role: str) -> tuple[_Assignable, _Assignable]:
    """`pad_token` and `pad_token_id`, for one."""

    def get_token(self: Any) -> str | None:
        token = self._special_tokens_map.get(role)
        return None if token is None else str(token)

    def get_id(self: Any) -> int | None:
        return self._kept_id_of_role(role)

    return _Assignable(get_token), _Assignable(get_id)


class _KeptRoles(_StockPythonClass):
    SPECIAL_TOKENS_ATTRIBUTES = [*_KEPT_ROLES, "additional_special_tokens"]
    # Until the base's constructor has filled this, a role is an attribute like any other.
    _special_tokens_map: dict[str, Any] = {}
    _kept_name_of_list = "additional_special_tokens"
    _kept_is_built = False

    bos_token, bos_token_id = _role_attributes("bos_token")
    eos_token, eos_token_id = _role_attributes("eos_token")
    unk_token, unk_token_id = _role_attributes("unk_token")
    sep_token, sep_token_id = _role_attributes("sep_token")
    pad_token, pad_token_id = _role_attributes("pad_token")
    cls_token, cls_token_id = _role_attributes("cls_token")
    mask_token, mask_token_id = _role_attributes("mask_token")

    def __getattr__(self, name: str) -> Any:
        """For a role of the model's own, such as `image_token`."""
        role = name.removesuffix("_id")
        if role not in self._special_tokens_map:
            return object.__getattribute__(self, name)
        token, token_id = _role_attributes(role)
        return (token if name == role else token_id).compute(self)

    def __setattr__(self, name: str, value: Any) -> None:
        role = name.removesuffix("_id")
        if name == self._kept_name_of_list and self._special_tokens_map:
            self._kept_listed_tokens = value
        elif role in self._special_tokens_map and role not in _LIST_NAMES:
            is_token = name == role or value is None
            self._special_tokens_map[role] = value if is_token else self.convert_ids_to_tokens(value)
            if self._kept_is_built:  # What the constructor assigned as a plain attribute would hide the new value.
                self.__dict__.pop(role, None)
                self.__dict__.pop(f"{role}_id", None)
        else:
            object.__setattr__(self, name, value)

    def _kept_id_of_role(self, role: str) -> int | None:
        token = getattr(self, role)
        return None if token is None else self.convert_tokens_to_ids(str(token))

    def _kept_start_roles(self) -> None:
        self._special_tokens_map = {**dict.fromkeys(_KEPT_ROLES), "additional_special_tokens": []}

    def _kept_set_roles(self, roles: dict[str, Any]) -> None:
        for role, token in roles.items():
            if role == "additional_special_tokens":
                self._kept_listed_tokens = token
            else:
                self._special_tokens_map.setdefault(role, None)
                setattr(self, role, token)

    @property
    def _kept_listed_tokens(self) -> list[Any]:
        return self._special_tokens_map.get("additional_special_tokens", [])

    @_kept_listed_tokens.setter
    def _kept_listed_tokens(self, tokens: Any) -> None:
        self._special_tokens_map["additional_special_tokens"] = list(tokens or [])

    @_Assignable
    def additional_special_tokens(self) -> list[str]:
        return [str(token) for token in self._kept_listed_tokens]

    @_Assignable
    def additional_special_tokens_ids(self) -> list[int]:
        return self.convert_tokens_to_ids(self.additional_special_tokens)

    extra_special_tokens = additional_special_tokens
    extra_special_tokens_ids = additional_special_tokens_ids

    @_Assignable
    def special_tokens_map(self) -> dict[str, Any]:
        tokens = {role: getattr(self, role) for role in self._special_tokens_map}
        return {role: token for role, token in tokens.items() if token}

    @_Assignable
    def special_tokens_map_extended(self) -> dict[str, Any]:
        return {role: token for role, token in self._special_tokens_map.items() if token}

    @_Assignable
    def all_special_tokens_extended(self) -> list[Any]:
        by_text: dict[str, Any] = {}
        for tokens in self.special_tokens_map_extended.values():
            for token in tokens if isinstance(tokens, list) else [tokens]:
                by_text.setdefault(str(token), token)
        return list(by_text.values())

    @_Assignable
    def all_special_tokens(self) -> list[str]:
        return [str(token) for token in self.all_special_tokens_extended]

    @_Assignable
    def all_special_ids(self) -> list[int]:
        return self.convert_tokens_to_ids(self.all_special_tokens)
