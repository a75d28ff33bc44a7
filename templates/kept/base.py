"""The class that the kept code extends in place of PreTrainedTokenizer.

The methods that transformers never had start with `_kept_`, so that no method of the kept class hides one by chance.
"""

from __future__ import annotations

from typing import Any

from transformers import AddedToken, PreTrainedTokenizerBase

from templates.kept.decoding import _KeptDecoding
from templates.kept.encoding import _KeptEncoding
from templates.kept.stand_ins import KEPT_WRITTEN_FOR
from templates.kept.tokens import _KEPT_ROLES

# The arguments that become attributes of the same name.
_KEPT_SETTINGS = (
    *("model_max_length", "padding_side", "truncation_side", "model_input_names"),
    *("clean_up_tokenization_spaces", "split_special_tokens", "chat_template"),
)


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
    model_input_names = ["input_ids", "token_type_ids", "attention_mask"]
    if KEPT_WRITTEN_FOR == "5":
        model_input_names = ["input_ids", "attention_mask"]
    max_model_input_sizes: dict[str, int] = {}
    pretrained_init_configuration: dict[str, Any] = {}
    _decode_use_source_tokenizer = False
    _kept_has_base = False
    _kept_special_tokens_are_due = KEPT_WRITTEN_FOR == "4.33"  # It added them when the constructor was done.

    def __new__(cls, *args: Any, **kwargs: Any) -> _KeptBase:
        tokenizer = super().__new__(cls)
        tokenizer._kept_start_tokens()
        return tokenizer

    def __init__(self, **kwargs: Any) -> None:
        settings = {name: kwargs[name] for name in (*_KEPT_SETTINGS, "max_len", "name_or_path") if name in kwargs}
        settings.setdefault("clean_up_tokenization_spaces", KEPT_WRITTEN_FOR == "4.33")
        PreTrainedTokenizerBase.__init__(self, **settings)
        self._kept_has_base = True
        self.init_kwargs = dict(kwargs)

        own_tokens = {**self._added_tokens_decoder, **(kwargs.get("added_tokens_decoder") or {})}
        self._added_tokens_encoder = {}
        self.added_tokens_decoder = own_tokens
        self._kept_put_tokens_of_spec()
        self._update_trie()
        roles = _roles_in(kwargs)
        if KEPT_WRITTEN_FOR == "5":
            tokens = {name: value for name, value in kwargs.items() if isinstance(value, (str, AddedToken))}
            roles.update({name: token for name, token in tokens.items() if name.endswith("_token")})
        for role, token in roles.items():
            if token is not None:
                self._kept_set_role(role, token)
        if not self._kept_special_tokens_are_due:
            try:
                self._kept_add_special_tokens_that_are_new()
            except AttributeError:  # The constructor has not read its vocabulary yet.
                self._kept_special_tokens_are_due = True

    def _kept_add_special_tokens_that_are_new(self) -> None:
        # transformers 5 adds them by their text, and so without their options.
        tokens = self.all_special_tokens if KEPT_WRITTEN_FOR == "5" else self.all_special_tokens_extended
        new_tokens = [token for token in tokens if str(token) not in self._added_tokens_encoder]
        if new_tokens:
            self._add_tokens(new_tokens, special_tokens=True)

    def apply_chat_template(self, conversation: Any, *args: Any, **kwargs: Any) -> Any:
        """transformers 5 changed the default of `return_dict`."""
        if kwargs.get("tokenize", True):
            kwargs.setdefault("return_dict", KEPT_WRITTEN_FOR == "5")
        return super().apply_chat_template(conversation, *args, **kwargs)
