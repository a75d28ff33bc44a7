"""What PreTrainedTokenizer did alike in every version of transformers.

The names that transformers never had start with `_kept_`, so that none of the kept class hides one by chance.
"""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from templates.kept.decoding import _KeptDecoding
from templates.kept.encoding import _KeptEncoding
from templates.kept.roles import _KEPT_ROLES, _StockBaseClass

# The arguments that become attributes of the same name.
_KEPT_SETTINGS = (
    *("model_max_length", "padding_side", "truncation_side", "model_input_names"),
    *("clean_up_tokenization_spaces", "split_special_tokens", "chat_template"),
)
_OTHER_STOCK_ARGUMENTS = ("max_len", "verbose", "response_template", "chat_control_tokens", "sanitize_control_tokens")


def _roles_in(arguments: dict[str, Any]) -> dict[str, Any]:
    """The special tokens among a constructor's arguments, under whichever name a version of transformers gives."""
    roles = {role: arguments[role] for role in (*_KEPT_ROLES, "additional_special_tokens") if role in arguments}
    extra_tokens = arguments.get("extra_special_tokens")
    if isinstance(extra_tokens, dict):
        roles.update(extra_tokens)
    elif extra_tokens:
        roles["additional_special_tokens"] = extra_tokens
    return roles


class _KeptBase(_KeptEncoding, _KeptDecoding):
    _kept_has_base = False
    _kept_has_loader = False
    _kept_special_tokens_are_due = False
    _kept_chat_returns_dict = False
    # The kept file may have other tokenizers, which the spec is not about. So `_KeptBuilding` overrides these two.
    _kept_roles_of_spec: dict[str, Any] = {}
    _kept_tokens_of_spec: Any = dict

    def __new__(cls, *args: Any, **kwargs: Any) -> _KeptBase:
        tokenizer = super().__new__(cls)
        tokenizer._kept_start_tokens()
        return tokenizer

    def __init__(self, **kwargs: Any) -> None:
        self._kept_take_settings(kwargs)
        self._kept_has_base = True
        self.init_kwargs = dict(kwargs)

        given_tokens = kwargs.get("added_tokens_decoder") or {}
        self._added_tokens_encoder = {}
        for token_id, token in {**self._added_tokens_decoder, **given_tokens, **self._kept_tokens_of_spec()}.items():
            self._kept_put_token(token_id, token)
        self._update_trie()
        self._kept_start_roles()
        roles = {**self._kept_roles_of_spec, **_roles_in(kwargs)}
        self._kept_set_roles({role: token for role, token in roles.items() if token is not None})
        if not self._kept_special_tokens_are_due:
            try:
                self._kept_add_special_tokens_that_are_new()
            except AttributeError:  # The constructor has not read its vocabulary yet.
                self._kept_special_tokens_are_due = True

    def _kept_take_settings(self, arguments: dict[str, Any]) -> None:
        """The installed transformers sets up another object, so that what it has added hides nothing of this one."""
        given = {name: getattr(self, name) for name in ("padding_side", "truncation_side", "model_input_names")}
        for name in arguments.keys() & {*_KEPT_SETTINGS, *_OTHER_STOCK_ARGUMENTS, "name_or_path"}:
            given[name] = arguments[name]
        for name, value in vars(_StockBaseClass(**given)).items():
            if name in (*_KEPT_SETTINGS, "name_or_path"):
                with suppress(AttributeError):  # The kept class may have made it a property with no setter.
                    setattr(self, name, value)
            elif not hasattr(type(self), name) and name[1:] not in self.SPECIAL_TOKENS_ATTRIBUTES:
                self.__dict__.setdefault(name, value)

    def _kept_add_special_tokens_that_are_new(self) -> None:
        new_tokens = [token for token in self._kept_tokens_to_add() if str(token) not in self._added_tokens_encoder]
        if new_tokens:
            self._add_tokens(new_tokens, special_tokens=True)

    def _kept_tokens_to_add(self) -> list[Any]:
        return self.all_special_tokens_extended

    def apply_chat_template(self, conversation: Any, *args: Any, **kwargs: Any) -> Any:
        if kwargs.get("tokenize", True):
            kwargs.setdefault("return_dict", self._kept_chat_returns_dict)
        return super().apply_chat_template(conversation, *args, **kwargs)
