"""Calls the kept constructor with its data files and arguments, and then applies the tokenizer's configuration."""

from __future__ import annotations

import shutil
import tempfile
import weakref
from copy import copy as shallow_copy
from copy import deepcopy
from pathlib import Path
from typing import Any

from transformers import AddedToken

from templates.kept.arguments import _accepted_by, _accepts, _argument_value, _comparable, _parameters_of
from templates.kept.base import _KEPT_SETTINGS, _KeptBase, _roles_in
from templates.kept.roles import _KEPT_ROLES, _LIST_NAMES
from templates.kept.stand_ins import KEPT_ARGUMENTS, KEPT_CONFIG, KEPT_FILES, KEPT_TOKENS

# transformers downloads each data file, and passes its path under one of these names. Under the constructor's own
# name, transformers 5 would pass any tokenizer.model of the repo in its place.
_FILE_KEYS = {argument: f"kept_{argument}" for argument in KEPT_FILES}
_CONFIG_KEYS = (*_KEPT_ROLES, *_KEPT_SETTINGS, *_LIST_NAMES)
# What `from_pretrained` passes that says nothing of how to tokenize.
_LOADING_KEYS = (
    *("auto_map", "tokenizer_class", "processor_class", "requirements", "tokenizer_file", "name_or_path"),
    *("is_local", "local_files_only", "trust_remote_code", "use_fast", "backend", "from_slow", "device_map"),
    *("token", "use_auth_token", "cache_dir", "revision", "code_revision", "dtype", "torch_dtype", "vocab_file"),
)


class _KeptFiles:
    """The data files, in memory: a copy of the tokenizer may outlive their folder, or go to another machine."""

    def __init__(self, arguments: dict[str, Any]) -> None:
        """Takes the paths out of the constructor's `arguments`."""
        self.paths: dict[str, Path] = {}
        self.contents: dict[str, bytes] = {}
        for argument, name in KEPT_FILES.items():
            paths = [arguments.pop(_FILE_KEYS[argument], None), arguments.pop(argument, None)]
            path = Path(next(filter(None, paths), None) or Path(__file__).parent / name)
            if not path.is_file():
                raise ValueError(f"{name} is missing. Keep the files that came with this tokenizer beside it.")
            self.paths[argument] = path.absolute()
            self.contents[argument] = path.read_bytes()

    def on_disk(self) -> dict[str, Any]:
        """The constructor's arguments that name the files and their folder. If one is gone, all are written anew."""
        if not all(path.is_file() and path.read_bytes() == self.contents[key] for key, path in self.paths.items()):
            folder = tempfile.mkdtemp(prefix="tokenizer-")
            weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
            self.paths = self.write(folder)
        arguments = {argument: str(path) for argument, path in self.paths.items()}
        for argument, path in self.paths.items():
            arguments["name_or_path"] = str(path.parents[min(KEPT_FILES[argument].count("/"), len(path.parents) - 1)])
        return arguments

    def write(self, folder: Any, prefix: str = "") -> dict[str, Path]:
        paths = {argument: Path(folder, prefix + name) for argument, name in KEPT_FILES.items()}
        for argument, path in paths.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            _replace_file(path, self.contents[argument])
        return paths


def _replace_file(path: Path, content: bytes) -> None:
    """Never writes through a link, since the files of a downloaded model are links into a shared cache."""
    if path.is_symlink():
        path.unlink()
    path.write_bytes(content)


def _changed_arguments(arguments: dict[str, Any]) -> dict[str, Any]:
    """Those that a user or a saved copy has given another value than the tokenizer came with."""
    arguments = {**arguments, **arguments.get("model_specific_special_tokens", {})}
    if isinstance(arguments.get("extra_special_tokens"), list):  # The name in transformers 5.
        arguments["additional_special_tokens"] = arguments.pop("extra_special_tokens")
    defaults = {**KEPT_ARGUMENTS, **KEPT_CONFIG}
    return {
        name: value
        for name, value in arguments.items()
        if name not in (*_LOADING_KEYS, "model_specific_special_tokens") and not name.startswith("_")
        if name not in defaults or _comparable(value) != _comparable(defaults[name])
    }


def _tokens_of_spec() -> dict[int, Any]:
    return {key: AddedToken(normalized=not token["special"], **token) for key, token in KEPT_TOKENS.items()}


class _KeptBuilding(_KeptBase):
    """It stands before the kept class among the bases, so `super()` is that class."""

    chat_template: Any
    _kept_tokens_of_spec = staticmethod(_tokens_of_spec)
    _kept_roles_of_spec = KEPT_CONFIG.get("extra_special_tokens", {})

    def __init_subclass__(cls: Any, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if not _accepts(cls._pad, "padding_side"):
            cls._pad = _with_padding_side(cls._pad)
        if not _accepts(cls.__call__, "sanitize_control_tokens"):
            cls.__call__ = _with_sanitizing_off(cls.__call__)
        if callable(cls.vocab_size):
            cls.vocab_size = _as_number(cls.vocab_size)

    def __copy__(self) -> _KeptBuilding:
        twin = object.__new__(type(self))
        twin.__dict__.update(vars(self))
        return twin

    def _kept_build(self, files: _KeptFiles, changed: dict[str, Any], name_or_path: str) -> None:
        self._kept_construct({"name_or_path": name_or_path, **files.on_disk()}, changed)
        if not self._kept_has_base:
            own_attributes = dict(vars(self))
            _KeptBase.__init__(self)
            self.__dict__.update(own_attributes)

        self._kept_put_tokens(_tokens_of_spec())
        self._kept_configure({key: value for key, value in KEPT_CONFIG.items() if key != "additional_special_tokens"})
        self._kept_list_as_special([token["content"] for token in KEPT_TOKENS.values() if token["special"]])
        if self._kept_special_tokens_are_due:
            self._kept_add_special_tokens_that_are_new()
        self._kept_tokens_at_start = set(self._added_tokens_encoder)
        self._kept_is_built = True
        self._kept_configure(changed)
        if _roles_in(changed):
            self._kept_add_special_tokens_that_are_new()

    def _kept_construct(self, paths: dict[str, str], changed: dict[str, Any]) -> None:
        names, _ = _parameters_of(super().__init__)
        configuration = {*_CONFIG_KEYS, *self._kept_roles_of_spec} - {*names, *KEPT_ARGUMENTS}
        given = {name: changed[name] for name in changed.keys() - configuration - {"added_tokens_decoder"}}
        if self._kept_has_loader:
            self._kept_load(paths["name_or_path"], given)
            return
        tokens = {"added_tokens_decoder": _tokens_of_spec()} if "added_tokens_decoder" in names else {}
        arguments = {**paths, **tokens, **_argument_value(KEPT_ARGUMENTS, paths["name_or_path"]), **given}
        super().__init__(**_accepted_by(super().__init__, arguments))

    def _kept_list_as_special(self, tokens: list[str]) -> None:
        listed = set(self.all_special_tokens)
        self._kept_listed_tokens += [token for token in tokens if token not in listed]

    def _kept_put_tokens(self, tokens: dict[int, Any]) -> None:
        """One that the constructor has taken out of the trie stays out."""
        for token_id, token in tokens.items():
            if token.content not in self._added_tokens_encoder:
                self.tokens_trie.add(token.content)
            self._kept_put_token(token_id, token)

    def _kept_configure(self, config: dict[str, Any]) -> None:
        self._kept_put_tokens(config.get("added_tokens_decoder") or {})
        self._kept_tokens_have_changed()
        own_roles = {role: config[role] for role in self._special_tokens_map if role in config}
        self._kept_set_roles({**own_roles, **_roles_in(config)})
        for name in _KEPT_SETTINGS:
            if config.get(name) is not None and config[name] != getattr(self, name):
                setattr(self, name, deepcopy(config[name]))
        if isinstance(self.chat_template, list):
            self.chat_template = {entry["name"]: entry["template"] for entry in self.chat_template}


def _with_padding_side(old_pad: Any) -> Any:
    """transformers passes `padding_side` since 4.45, and this `_pad` reads only the attribute."""

    def _pad(self: Any, *args: Any, padding_side: str | None = None, **kwargs: Any) -> Any:
        if padding_side not in (None, self.padding_side):
            self = shallow_copy(self)
            self.padding_side = padding_side
        return old_pad(self, *args, **kwargs)

    return _pad


def _with_sanitizing_off(old_call: Any) -> Any:
    """The chat templates of transformers 5 always pass `sanitize_control_tokens`."""

    def __call__(self: Any, *args: Any, sanitize_control_tokens: bool = False, **kwargs: Any) -> Any:
        if sanitize_control_tokens:
            raise ValueError(f"{type(self).__name__} has its own __call__, which cannot sanitize control tokens.")
        return old_call(self, *args, **kwargs)

    return __call__


def _as_number(method: Any) -> property:
    """transformers reads `vocab_size` as a number. Here it is a method, which the kept code and its users call."""
    return property(lambda self: _CallableNumber(method(self)))


class _CallableNumber(int):
    def __call__(self) -> int:
        return int(self)
