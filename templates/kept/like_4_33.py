"""What PreTrainedTokenizer did only up to transformers 4.33."""

from __future__ import annotations

from typing import Any

from transformers import AddedToken

from templates.kept.like_4 import _KeptLike4
from templates.kept.splitting import _AddedTokenTrie


class _KeptLike433(_KeptLike4):
    _kept_special_tokens_are_due = True  # They were added when the constructor was done.

    def __init__(self, **kwargs: Any) -> None:
        kwargs.pop("added_tokens_decoder", None)
        super().__init__(**{"clean_up_tokenization_spaces": True, **kwargs})

    def __setattr__(self, name: str, value: Any) -> None:
        """The kept class's own setter of a role was called, and `_pad_token` was the role itself."""
        if getattr(getattr(type(self), name, None), "fset", None):
            object.__setattr__(self, name, value)
        elif name.startswith("_") and name[1:] in self._special_tokens_map:
            self._special_tokens_map[name[1:]] = value
        else:
            super().__setattr__(name, value)

    def _kept_id_of_role(self, role: str) -> int | None:
        return None if self._special_tokens_map[role] is None else super()._kept_id_of_role(role)

    def _kept_start_tokens(self) -> None:
        super()._kept_start_tokens()
        self._kept_start_roles()
        self.unique_no_split_tokens: list[str] = []
        # These two hold only the tokens that the vocabulary lacks. The second was called `added_tokens_decoder`.
        self.added_tokens_encoder = {}
        self._kept_added_texts: dict[int, str] = {}

    def _kept_tokens_have_changed(self) -> None:
        self.unique_no_split_tokens = sorted({*self.unique_no_split_tokens, *self._added_tokens_encoder})
        for token_id, token in sorted(self._added_tokens_decoder.items()):
            if token_id >= self.vocab_size:
                self.added_tokens_encoder[token.content] = token_id
                self._kept_added_texts[token_id] = token.content

    def get_added_vocab(self) -> dict[str, int]:
        return self.added_tokens_encoder

    def __len__(self) -> int:
        return self.vocab_size + len(self.added_tokens_encoder)

    def _kept_first_new_id(self, vocab: dict[str, int]) -> int:
        return len(self)

    def _kept_as_given_by_role(self, tokens: list[Any]) -> list[Any]:
        return tokens

    def _kept_as_added_token(self, given: Any, special: bool) -> Any:
        """A plain str took the spaces on both of its sides."""
        if isinstance(given, str):
            given = AddedToken(given, lstrip=True, rstrip=True, normalized=not special)
        return super()._kept_as_added_token(given, special)

    def _kept_note_new_special_token(self, token: Any) -> None:
        """It was not listed among the special tokens."""

    def _create_trie(self, unique_no_split_tokens: Any) -> None:
        self.tokens_trie = _AddedTokenTrie(map(str, unique_no_split_tokens))

    def _kept_parts_that_stay_whole(self) -> Any:
        return self.unique_no_split_tokens

    def _convert_token_to_id_with_added_voc(self, token: Any) -> Any:
        if token in self.added_tokens_encoder:
            return self.added_tokens_encoder[token]
        return super()._convert_token_to_id_with_added_voc(token)

    def _kept_options(self, defaults: dict[str, Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
        old_defaults = dict(defaults)
        del old_defaults["padding_side"]
        return super()._kept_options(old_defaults, args, kwargs)

    def _kept_token_of(self, token_id: int) -> Any:
        if token_id in self._kept_added_texts:
            return self._kept_added_texts[token_id]
        return self._convert_id_to_token(token_id)

    def _kept_text_of(self, tokens: list[Any], skips_special_tokens: bool, adds_spaces: bool) -> str:
        apart = self.added_tokens_encoder.keys() & tokens
        return (" " if adds_spaces else "").join(self._kept_texts_around(apart, tokens))
