"""Calls the kept constructor with its data files and arguments, and then applies the tokenizer's configuration."""

from __future__ import annotations

import inspect
import shutil
import tempfile
import weakref
from copy import copy as shallow_copy
from copy import deepcopy
from pathlib import Path
from typing import Any

from templates.kept.arguments import _argument_value, _comparable, _without_fixed
from templates.kept.base import _KEPT_SETTINGS, _KeptBase, _roles_in
from templates.kept.stand_ins import KEPT_ARGUMENTS, KEPT_CONFIG, KEPT_FILES, KEPT_TOKENS
from templates.kept.tokens import _KEPT_ROLES

# transformers downloads each data file, and passes its path under one of these names. Under the constructor's own
# name, transformers 5 would pass any tokenizer.model of the repo in its place.
_FILE_KEYS = {argument: f"kept_{argument}" for argument in KEPT_FILES}
_CONFIG_KEYS = (*_KEPT_ROLES, *_KEPT_SETTINGS, "additional_special_tokens", "extra_special_tokens")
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
        for name, value in _without_fixed(arguments).items()
        if name not in (*_LOADING_KEYS, "model_specific_special_tokens")
        if name not in defaults or _comparable(value) != _comparable(defaults[name])
    }


def _parameters_of(method: Any) -> tuple[list[str], bool]:
    """The names of a method's parameters, and whether it takes any other name too."""
    parameters = inspect.signature(method).parameters.values()
    names = [each.name for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    return names, any(each.kind == each.VAR_KEYWORD for each in parameters)


class _KeptBuilding(_KeptBase):
    """It stands before the kept class among the bases, so `super()` is that class."""

    chat_template: Any

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        names, takes_any = _parameters_of(cls._pad)
        if "padding_side" in names or takes_any:
            return
        old_pad = cls._pad

        def _pad(self: Any, *args: Any, padding_side: str | None = None, **kwargs: Any) -> Any:
            """transformers passes `padding_side` since 4.45, and the kept `_pad` reads only the attribute."""
            if padding_side not in (None, self.padding_side):
                self = shallow_copy(self)
                self.padding_side = padding_side
            return old_pad(self, *args, **kwargs)

        cls._pad = _pad

    def __copy__(self) -> _KeptBuilding:
        twin = object.__new__(type(self))
        twin.__dict__.update(vars(self))
        return twin

    def _kept_build(self, files: _KeptFiles, changed: dict[str, Any], name_or_path: str) -> None:
        names, takes_any = _parameters_of(super().__init__)
        own_roles = KEPT_CONFIG.get("extra_special_tokens", {})
        arguments = {"name_or_path": name_or_path, **files.on_disk()}
        arguments.update(_argument_value(KEPT_ARGUMENTS, folder=arguments["name_or_path"]))
        for name, value in changed.items():
            is_configuration = name in (*_CONFIG_KEYS, *own_roles, "added_tokens_decoder")
            if name in names or name in KEPT_ARGUMENTS or not is_configuration:
                arguments[name] = value
        arguments.pop("added_tokens_decoder", None)
        super().__init__(**{name: value for name, value in arguments.items() if takes_any or name in names})

        if not self._kept_has_base:
            own_attributes = dict(vars(self))
            _KeptBase.__init__(self)
            self.__dict__.update(own_attributes)
        self._kept_put_tokens_of_spec()
        config = {name: value for name, value in KEPT_CONFIG.items() if name != "additional_special_tokens"}
        self._kept_configure(config)
        self._kept_list_as_special([token["content"] for token in KEPT_TOKENS.values() if token["special"]])
        if self._kept_special_tokens_are_due:
            self._kept_add_special_tokens_that_are_new()
        self._kept_tokens_at_start = set(self._added_tokens_encoder)
        self._kept_configure(changed)
        if _roles_in(changed):
            self._kept_add_special_tokens_that_are_new()

    def _kept_list_as_special(self, tokens: list[str]) -> None:
        listed = set(self.all_special_tokens)
        self._additional_special_tokens += [token for token in tokens if token not in listed]

    def _kept_configure(self, config: dict[str, Any]) -> None:
        for token_id, token in (config.get("added_tokens_decoder") or {}).items():
            self._kept_put_token(token_id, token)
            if token.content not in self._kept_tokens_at_start:
                self.tokens_trie.add(token.content)
                self.total_vocab_size = 0
        roles = {**_roles_in(config), **{role: config[role] for role in self._kept_own_roles if role in config}}
        for role, token in roles.items():
            self._kept_set_role(role, token)
        for name in _KEPT_SETTINGS:
            if config.get(name) is not None and config[name] != getattr(self, name):
                setattr(self, name, deepcopy(config[name]))
        if isinstance(self.chat_template, list):
            self.chat_template = {entry["name"]: entry["template"] for entry in self.chat_template}
