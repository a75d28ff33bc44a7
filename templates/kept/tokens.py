"""Added tokens, and the size of the vocabulary."""

from __future__ import annotations

from typing import Any

from transformers import AddedToken

from templates.kept.roles import _LIST_NAMES, _Assignable, _KeptRoles
from templates.kept.splitting import _AddedTokenTrie


class _KeptTokens(_KeptRoles):
    total_vocab_size = 0
    _kept_overridden: frozenset[str] = frozenset()

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        own_classes = [base for base in cls.__mro__[:-1] if not base.__name__.startswith("_Kept")]
        own_classes = [base for base in own_classes if not base.__module__.startswith("transformers.")]
        cls._kept_overridden = frozenset(name for base in own_classes for name in vars(base))

    def _kept_is_overridden(self, *methods: str) -> bool:
        """Whether the kept class has its own version of one of them. If so, no shortcut may go around it."""
        return not self._kept_overridden.isdisjoint(methods)

    def _kept_start_tokens(self) -> None:
        """Runs before the kept constructor, which may use tokens before it calls `super().__init__`."""
        self._special_tokens_map = {}
        self._added_tokens_decoder: dict[int, Any] = {}
        self._added_tokens_encoder: dict[str, int] = {}
        self.tokens_trie = _AddedTokenTrie()

    def _kept_put_token(self, token_id: int, token: Any) -> None:
        self._added_tokens_decoder[token_id] = token
        self._added_tokens_encoder[token.content] = token_id

    def _kept_tokens_have_changed(self) -> None:
        self.total_vocab_size = 0

    @_Assignable
    def added_tokens_encoder(self) -> dict[str, int]:
        return {token.content: token_id for token_id, token in sorted(self._added_tokens_decoder.items())}

    @property
    def added_tokens_decoder(self) -> dict[int, Any]:
        return dict(sorted(self._added_tokens_decoder.items()))

    @added_tokens_decoder.setter
    def added_tokens_decoder(self, tokens: dict[int, Any]) -> None:
        for token_id, token in tokens.items():
            self._kept_put_token(token_id, AddedToken(token) if isinstance(token, str) else token)
        self.total_vocab_size = 0

    def get_added_vocab(self) -> dict[str, int]:
        return self._added_tokens_encoder

    # A class needs only one of `vocab_size` and `get_vocab`.
    @_Assignable
    def vocab_size(self) -> int:
        if not self._kept_is_overridden("get_vocab"):
            raise NotImplementedError(f"{type(self).__name__} has neither vocab_size nor get_vocab.")
        return len(self.get_vocab())

    def get_vocab(self) -> dict[str, int]:
        vocab = {self._convert_id_to_token(token_id): token_id for token_id in range(self.vocab_size)}
        return {**vocab, **self._added_tokens_encoder}

    def __len__(self) -> int:
        if not self.total_vocab_size:
            self._update_total_vocab_size()
        return self.total_vocab_size

    def _update_total_vocab_size(self) -> None:
        """A token that a user has added counts, even if `get_vocab` leaves added tokens out."""
        vocab = self.get_vocab()
        own_tokens = vars(self).get("_kept_tokens_at_start", self._added_tokens_encoder)
        unlisted = [token for token in self._added_tokens_encoder if token not in vocab and token not in own_tokens]
        self.total_vocab_size = len(vocab) + len(unlisted)

    def add_special_tokens(self, special_tokens_dict: dict[str, Any], *args: bool, **kwargs: bool) -> int:
        """The other argument says whether a list takes the place of the last. Each version has its own name for it."""
        replaces = all([*args, *kwargs.values()])
        new_tokens = []
        for role, given in special_tokens_dict.items():
            if role in _LIST_NAMES:
                staying = [] if replaces and given else self._kept_listed_tokens
                new_tokens += [token for token in given if str(token) not in map(str, staying)]
                self._kept_listed_tokens = list({str(token): token for token in [*staying, *given]}.values())
            elif role in self._special_tokens_map:
                setattr(self, role, given)
                new_tokens.append(given)
            else:
                raise ValueError(f"{role} is not one of {', '.join(self.SPECIAL_TOKENS_ATTRIBUTES)}.")
        return self.add_tokens(self._kept_as_given_by_role(new_tokens), special_tokens=True)

    def _kept_as_given_by_role(self, tokens: list[Any]) -> list[Any]:
        """Unlike a str, an AddedToken takes the place of a token with the same text."""
        return [self._kept_as_added_token(token, special=True) for token in tokens]

    def sanitize_special_tokens(self) -> int:
        return self.add_tokens(self.all_special_tokens_extended, special_tokens=True)

    def _add_tokens(self, new_tokens: Any, special_tokens: bool = False) -> int:
        """Returns how many got a new id."""
        vocab = {**self.get_vocab(), **self._added_tokens_encoder}
        taken_ids = set(vocab.values())
        listed_as_special = set(self.all_special_tokens)
        size_before = len(vocab)
        next_id = self._kept_first_new_id(vocab)
        for given in new_tokens or []:
            if str(given) == "" or (isinstance(given, str) and given in self._added_tokens_encoder):
                continue
            token = self._kept_as_added_token(given, special=special_tokens or str(given) in listed_as_special)
            while next_id in taken_ids:
                next_id += 1
            taken_ids.add(vocab.setdefault(token.content, next_id))
            self._kept_put_token(vocab[token.content], token)
            if token.special and token.content not in listed_as_special:
                self._kept_note_new_special_token(token)
                listed_as_special.add(token.content)
        self._update_trie()
        self._kept_tokens_have_changed()
        return len(vocab) - size_before

    def _kept_first_new_id(self, vocab: dict[str, int]) -> int:
        return len(vocab)

    def _kept_note_new_special_token(self, token: Any) -> None:
        self._kept_listed_tokens.append(token)

    def _kept_as_added_token(self, given: Any, special: bool) -> Any:
        if isinstance(given, str):
            given = AddedToken(given, normalized=not special)
        elif not isinstance(given, AddedToken):
            raise TypeError(f"A token is a str or an AddedToken, and {given!r} is neither.")
        options = {**given.__getstate__(), "special": special or given.special}
        if options["normalized"] and not options["special"] and getattr(self, "do_lower_case", False):
            options["content"] = options["content"].lower()
        return AddedToken(**options)

    def _update_trie(self, unique_no_split_tokens: Any = None) -> None:
        for token in [*self._added_tokens_encoder, *(unique_no_split_tokens or [])]:
            self.tokens_trie.add(str(token))
