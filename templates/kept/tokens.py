"""Special and added tokens. They are kept as transformers 4.46 kept them, under the names that old code reads."""

from __future__ import annotations

from typing import Any

import transformers
from transformers import AddedToken

from templates.kept.splitting import _AddedTokenTrie
from templates.kept.stand_ins import KEPT_TOKENS, KEPT_WRITTEN_FOR

_StockPythonClass: Any = transformers.PreTrainedTokenizer
_KEPT_ROLES = ("bos_token", "eos_token", "unk_token", "sep_token", "pad_token", "cls_token", "mask_token")


def _role_properties(role: str) -> tuple[property, property]:
    """`pad_token` and `pad_token_id`, for one. Both stand for the attribute `_pad_token`."""
    slot = f"_{role}"

    def get_token(self: Any) -> str | None:
        token = getattr(self, slot, None)
        return None if token is None else str(token)

    def set_token(self: Any, token: Any) -> None:
        setattr(self, slot, token)

    def get_id(self: Any) -> int | None:
        return None if getattr(self, slot, None) is None else self.convert_tokens_to_ids(getattr(self, role))

    def set_id(self: Any, token_id: int | None) -> None:
        setattr(self, slot, None if token_id is None else self.convert_ids_to_tokens(token_id))

    return property(get_token, set_token), property(get_id, set_id)


class _Assignable:
    """Like `property`, but a value that is assigned takes its place. Old code assigns what later became read-only."""

    def __init__(self, compute: Any) -> None:
        self.compute = compute

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        return self if instance is None else self.compute(instance)


class _KeptTokens(_StockPythonClass):
    SPECIAL_TOKENS_ATTRIBUTES = [*_KEPT_ROLES, "additional_special_tokens"]

    bos_token, bos_token_id = _role_properties("bos_token")
    eos_token, eos_token_id = _role_properties("eos_token")
    unk_token, unk_token_id = _role_properties("unk_token")
    sep_token, sep_token_id = _role_properties("sep_token")
    pad_token, pad_token_id = _role_properties("pad_token")
    cls_token, cls_token_id = _role_properties("cls_token")
    mask_token, mask_token_id = _role_properties("mask_token")

    # Later versions of transformers catch every assignment, to keep the roles elsewhere.
    __setattr__ = object.__setattr__

    def __getattr__(self, name: str) -> Any:
        """A role of the model's own, such as `image_token`, has an id too."""
        role = name.removesuffix("_id")
        if role != name and role in vars(self).get("_kept_own_roles", ()):
            return self.convert_tokens_to_ids(getattr(self, role))
        return object.__getattribute__(self, name)

    def _kept_start_tokens(self) -> None:
        """Runs before the kept constructor, which may use tokens before it calls `super().__init__`."""
        for role in _KEPT_ROLES:
            setattr(self, f"_{role}", None)
        self._kept_own_roles: list[str] = []
        self._additional_special_tokens: list[Any] = []
        self._added_tokens_decoder: dict[int, Any] = {}
        self._added_tokens_encoder: dict[str, int] = {}
        self.tokens_trie = _AddedTokenTrie()
        self._kept_put_tokens_of_spec()
        self._update_trie()

    def _kept_put_tokens_of_spec(self) -> None:
        for token_id, options in KEPT_TOKENS.items():
            self._kept_put_token(token_id, AddedToken(**{"normalized": not options["special"], **options}))

    def _kept_put_token(self, token_id: int, token: Any) -> None:
        self._added_tokens_decoder[token_id] = token
        self._added_tokens_encoder[token.content] = token_id

    def _kept_set_role(self, role: str, token: Any) -> None:
        if role not in self.SPECIAL_TOKENS_ATTRIBUTES and role not in self._kept_own_roles:
            self._kept_own_roles.append(role)
        try:
            setattr(self, role, str(token) if role in self._kept_own_roles else token)
        except AttributeError:  # The kept class has made it a property with no setter.
            setattr(self, f"_{role}", token)

    @property
    def additional_special_tokens(self) -> list[str]:
        return [str(token) for token in self._additional_special_tokens]

    @additional_special_tokens.setter
    def additional_special_tokens(self, tokens: Any) -> None:
        self._additional_special_tokens = list(tokens or [])

    @_Assignable
    def additional_special_tokens_ids(self) -> list[int]:
        return self.convert_tokens_to_ids(self.additional_special_tokens)

    # The names that transformers 5 has for these two.
    extra_special_tokens = additional_special_tokens
    extra_special_tokens_ids = additional_special_tokens_ids

    @_Assignable
    def special_tokens_map_extended(self) -> dict[str, Any]:
        tokens = {role: getattr(self, f"_{role}") for role in _KEPT_ROLES}
        tokens["additional_special_tokens"] = list(self._additional_special_tokens)
        tokens.update({role: getattr(self, role) for role in self._kept_own_roles})
        return {role: token for role, token in tokens.items() if token}

    @_Assignable
    def special_tokens_map(self) -> dict[str, Any]:
        tokens = self.special_tokens_map_extended.items()
        return {role: list(map(str, token)) if isinstance(token, list) else str(token) for role, token in tokens}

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

    @_Assignable
    def unique_no_split_tokens(self) -> list[str]:
        return sorted(self._added_tokens_encoder)

    @_Assignable
    def added_tokens_encoder(self) -> dict[str, int]:
        """In transformers 4.33 it held only the tokens that the vocabulary lacks."""
        first_id = self.vocab_size if KEPT_WRITTEN_FOR == "4.33" and self._added_tokens_decoder else float("-inf")
        tokens = sorted(self._added_tokens_decoder.items())
        return {token.content: token_id for token_id, token in tokens if token_id >= first_id}

    @property
    def added_tokens_decoder(self) -> dict[int, Any]:
        return dict(sorted(self._added_tokens_decoder.items()))

    @added_tokens_decoder.setter
    def added_tokens_decoder(self, tokens: dict[int, Any]) -> None:
        for token_id, token in tokens.items():
            self._kept_put_token(token_id, AddedToken(token) if isinstance(token, str) else token)

    def get_added_vocab(self) -> dict[str, int]:
        return self.added_tokens_encoder if KEPT_WRITTEN_FOR == "4.33" else self._added_tokens_encoder

    @_Assignable
    def vocab_size(self) -> int:
        raise NotImplementedError(f"{type(self).__name__} has no vocab_size.")

    def get_vocab(self) -> dict[str, int]:
        vocab = {self._convert_id_to_token(token_id): token_id for token_id in range(self.vocab_size)}
        return {**vocab, **self._added_tokens_encoder}

    def __len__(self) -> int:
        if KEPT_WRITTEN_FOR == "4.33":
            return self.vocab_size + len(self.added_tokens_encoder)
        if not getattr(self, "total_vocab_size", 0):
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
            if role in ("additional_special_tokens", "extra_special_tokens"):
                staying = [] if replaces and given else self._additional_special_tokens
                new_tokens += [token for token in given if str(token) not in map(str, staying)]
                self._additional_special_tokens = list({str(token): token for token in [*staying, *given]}.values())
            elif role in _KEPT_ROLES or role in self._kept_own_roles:
                self._kept_set_role(role, given)
                new_tokens.append(given)
            else:
                raise ValueError(f"{role} is not one of {', '.join(self.SPECIAL_TOKENS_ATTRIBUTES)}.")
        if KEPT_WRITTEN_FOR != "4.33":
            new_tokens = [self._kept_as_added_token(token, special=True) for token in new_tokens]
        return self.add_tokens(new_tokens, special_tokens=True)

    def sanitize_special_tokens(self) -> int:
        return self.add_tokens(self.all_special_tokens_extended, special_tokens=True)

    def _add_tokens(self, new_tokens: Any, special_tokens: bool = False) -> int:
        """Returns how many got a new id."""
        vocab = {**self.get_vocab(), **self._added_tokens_encoder}
        taken_ids = set(vocab.values())
        listed_as_special = set(self.all_special_tokens)
        size_before = len(vocab)
        next_id = len(self) if KEPT_WRITTEN_FOR == "4.33" else size_before
        for given in new_tokens or []:
            if given == "" or (isinstance(given, str) and given in self._added_tokens_encoder):
                continue
            token = self._kept_as_added_token(given, special=special_tokens or str(given) in listed_as_special)
            while next_id in taken_ids:
                next_id += 1
            taken_ids.add(vocab.setdefault(token.content, next_id))
            self._kept_put_token(vocab[token.content], token)
            if token.special and token.content not in listed_as_special and KEPT_WRITTEN_FOR != "4.33":
                self._additional_special_tokens.append(token)
                listed_as_special.add(token.content)
        self._update_trie()
        self.total_vocab_size = 0
        return len(vocab) - size_before

    def _kept_as_added_token(self, given: Any, special: bool) -> Any:
        if isinstance(given, str):
            strips = KEPT_WRITTEN_FOR == "4.33"
            given = AddedToken(given, lstrip=strips, rstrip=strips, normalized=not special)
        elif not isinstance(given, AddedToken):
            raise TypeError(f"A token is a str or an AddedToken, and {given!r} is neither.")
        options = {**given.__getstate__(), "special": special or given.special}
        if options["normalized"] and not options["special"] and getattr(self, "do_lower_case", False):
            options["content"] = options["content"].lower()
        return AddedToken(**options)

    def _update_trie(self, unique_no_split_tokens: Any = None) -> None:
        for token in [*self._added_tokens_encoder, *(unique_no_split_tokens or [])]:
            self.tokens_trie.add(str(token))

    def _create_trie(self, unique_no_split_tokens: Any) -> None:
        self.tokens_trie = _AddedTokenTrie(map(str, unique_no_split_tokens))
