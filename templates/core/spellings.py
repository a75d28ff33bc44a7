"""A token's name is never mistaken for its text, which would give a wrong id in silence.

This vocabulary spells some tokens otherwise than their text, as "Ġ" for a space or "65" for the byte "A".
"""

from __future__ import annotations

import warnings
from typing import Any

from tokenizers import AddedToken

from templates.core.added_tokens import _AddedTokens, _is_ordinary
from templates.core.loading import _Loading


class _Spellings(_AddedTokens, _Loading):
    _roles_being_loaded: dict[str, str] = {}  # The role of each token that the constructor was given as plain text.

    def _init_stock_class(self, settings: dict[str, Any]) -> None:
        roles = {name: settings.get(name) for name in self.SPECIAL_TOKENS_ATTRIBUTES}
        self._roles_being_loaded = {token: name for name, token in roles.items() if isinstance(token, str)}
        super()._init_stock_class(settings)  # It adds each role's token, if that is new.
        del self._roles_being_loaded

    def __setattr__(self, name: str, value: Any) -> None:
        if isinstance(value, str) and name in self.SPECIAL_TOKENS_ATTRIBUTES:
            self._refuse_text_of_ordinary_token(name, value)
        super().__setattr__(name, value)

    def add_special_tokens(self, special_tokens_dict: Any, *args: Any, **kwargs: Any) -> int:
        """The tokens are checked first, since the stock method sets the roles before it adds their tokens."""
        for value in special_tokens_dict.values():
            if isinstance(value, (list, tuple)):
                for token in value:
                    self._may_add(str(token), special=True)
            elif isinstance(value, (str, AddedToken)):
                self._may_add(str(value), special=True, gets_role=True)
        return super().add_special_tokens(special_tokens_dict, *args, **kwargs)

    def _tokens_to_add(self, new_tokens: Any, special: bool) -> list[AddedToken]:
        tokens = super()._tokens_to_add(new_tokens, special)
        for token in tokens:
            if token.content in self._roles_being_loaded:
                self._refuse_text_of_ordinary_token(self._roles_being_loaded[token.content], token.content)
        self._warn_if_garbled([token.content for token in tokens if not token.content.isascii()])
        return [token for token in tokens if self._may_add(token.content, token.special)]

    def _may_add(self, spelling: str, special: bool, gets_role: bool = False) -> bool:
        """A token that is spelled like an ordinary one gets that token's id.

        For example, in a vocabulary that spells a line break "Ċ":

            "ing"                 is added, since that spelling stands for the same text.
            "Ċ"                   is skipped.
            "Ċ", special          raises ValueError.
            "Ċ", as eos_token     is added. But a role's token may not be half a character, or spelled in digits.
        """
        token_id = self._tokenizer.token_to_id(spelling)
        if not _is_ordinary(token_id) or token_id in self._literal_tokens().special_ids:
            return True
        text = self._tokenizer.decode([token_id])
        if text == spelling:
            return True
        if not special:
            return False
        roles = [value for value in self.special_tokens_map.values() if isinstance(value, str)]
        if (gets_role or spelling in roles) and "\ufffd" not in text and not spelling.isdigit():
            return True
        raise ValueError(
            f"{spelling!r} is how this vocabulary spells the ordinary token {token_id}, which stands for other bytes. "
            f"Spell the special token otherwise, such as {'<' + spelling + '>'!r}."
        )

    def _refuse_text_of_ordinary_token(self, role: str, text: str) -> None:
        """Roles go by spelling. The text of an ordinary token would get the unknown id, or a new one."""
        if self._tokenizer.token_to_id(text) is not None:
            return
        # Only the last id counts, since SentencePiece puts a space before a text.
        ids = self._tokenizer.encode(text, add_special_tokens=False).ids[-1:]
        if ids and _is_ordinary(ids[0]) and self._tokenizer.decode(ids, skip_special_tokens=False) == text:
            raise ValueError(
                f"{text!r} is the text of token {ids[0]}, and {role} takes a token's spelling. Pass "
                f"{role}={self._tokenizer.id_to_token(ids[0])!r}; or, for a new token with a new id, call "
                f"add_special_tokens({{{role!r}: {text!r}}})."
            )

    def _warn_if_garbled(self, spellings: list[str]) -> None:
        for spelling in spellings:
            if self._tokenizer.token_to_id(spelling) is not None or self._tokenizer.decoder is None:
                continue
            text = self._tokenizer.decoder.decode([spelling])
            if spelling.strip() not in text:
                warnings.warn(
                    f"This class decodes the new token {spelling!r} rightly, but a program that loads only the saved "
                    f"tokenizer.json decodes it as {text!r}. Spell it in ASCII if that matters.",
                    stacklevel=4,
                )
                return
