"""Loading, saving and pickling. This and the data files are the only parts that read or write files."""

from __future__ import annotations

import io
import json
import pickle
from os import fspath
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from transformers.dynamic_module_utils import custom_object_save

from templates.kept.arguments import _parameters_of
from templates.kept.base import _KEPT_SETTINGS
from templates.kept.building import (
    _FILE_KEYS,
    _changed_arguments,
    _KeptBuilding,
    _KeptFiles,
    _replace_file,
)
from templates.kept.roles import _StockPythonClass
from templates.kept.stand_ins import KEPT_ARGUMENTS, KEPT_CONFIG, KEPT_FILES

_JSON_SCALARS = (str, int, float, bool, type(None))


def _can_be_pickled(value: Any, tokenizer: Any) -> bool:
    pickler = pickle.Pickler(io.BytesIO())
    pickler.dispatch_table = {type(tokenizer): lambda _: (object, ())}  # The value may refer to the tokenizer.
    try:
        pickler.dump(value)
    except (pickle.PicklingError, TypeError, AttributeError, ValueError, RecursionError):
        return False
    return True


class _NamesOfFiles:
    """transformers asks the class which files to download. The kept code asks the tokenizer, and knows other keys."""

    def __get__(self, tokenizer: Any, owner: Any = None) -> dict[str, str]:
        if tokenizer is None:
            return {_FILE_KEYS[argument]: name for argument, name in KEPT_FILES.items()}
        return {**super(_KeptLoading, tokenizer).vocab_files_names, **KEPT_FILES}  # type: ignore[misc]


class _KeptLoading(_KeptBuilding):
    vocab_files_names = _NamesOfFiles()
    slow_tokenizer_class = None
    _auto_class = "AutoTokenizer"

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        names, _ = _parameters_of(super(_KeptBuilding, self).__init__)
        arguments = {**dict(zip(names, args)), **kwargs}
        files = _KeptFiles(arguments)
        name_or_path = str(arguments.get("name_or_path", ""))
        changed = _changed_arguments(arguments)
        self._kept_build(files, changed, name_or_path)
        self._kept_files, self._kept_changed = files, changed
        self._kept_links = {name: kwargs[name] for name in kwargs.keys() & {"auto_map", "requirements"}}
        self._processor_class = kwargs.get("processor_class")
        self._kept_values_at_start = self._kept_savable_values()
        self.name_or_path = name_or_path

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        """This is transformers' own, even if the kept class has another."""
        kwargs = {_FILE_KEYS.get(name, name): value for name, value in kwargs.items()}
        return _StockPythonClass.from_pretrained.__func__(cls, pretrained_model_name_or_path, *args, **kwargs)

    @classmethod
    def _from_pretrained(cls, *args: Any, **kwargs: Any) -> Any:
        return _StockPythonClass._from_pretrained.__func__(cls, *args, **kwargs)

    def _kept_savable_values(self) -> dict[str, Any]:
        """The attributes that the constructor can be given, in a form that does not change with them."""
        values = {name: getattr(self, name, None) for name in _KEPT_SETTINGS}
        values.update({role: token and str(token) for role, token in self._special_tokens_map.items()})
        values["model_input_names"] = list(self.model_input_names)
        values["additional_special_tokens"] = list(map(str, self._kept_listed_tokens))
        if isinstance(self.chat_template, dict):
            values["chat_template"] = [{"name": name, "template": text} for name, text in self.chat_template.items()]
        names, _ = _parameters_of(super(_KeptBuilding, self).__init__)
        for name in {*names, *KEPT_ARGUMENTS, *self._kept_changed} - {*values, *KEPT_FILES, "name_or_path"}:
            if isinstance(getattr(self, name, ...), _JSON_SCALARS):
                values[name] = getattr(self, name)
        return values

    def save_pretrained(
        self,
        save_directory: Any,
        legacy_format: bool | None = None,
        filename_prefix: str | None = None,
        push_to_hub: bool = False,
        **kwargs: Any,
    ) -> tuple[str, ...]:
        """Writes the same files on every version of transformers, so that every version loads them."""
        folder, prefix = Path(save_directory), f"{filename_prefix}-" if filename_prefix else ""
        folder.mkdir(parents=True, exist_ok=True)
        config = self._kept_config_to_save()
        with TemporaryDirectory() as scratch:  # transformers would write through a link, or fail on this very file.
            custom_object_save(self, scratch, config=config)
            modules = {folder / file.name: file.read_bytes() for file in Path(scratch).glob("*.py")}
        for path, source in modules.items():
            _replace_file(path, source)
        texts = {"tokenizer_config.json": json.dumps(config, indent=2, sort_keys=True, default=fspath) + "\n"}
        # Later versions prefer these files to the config, so an older one must not stay behind.
        templates = self.chat_template if isinstance(self.chat_template, dict) else {"default": self.chat_template}
        for name, template in templates.items():
            if template is not None:
                file = "chat_template" if name == "default" else f"additional_chat_templates/{Path(name).name}"
                texts[f"{file}.jinja"] = template
        paths = [folder / (prefix + name) for name in texts]
        for path, text in zip(paths, texts.values()):
            path.parent.mkdir(exist_ok=True)
            _replace_file(path, text.encode())
        if push_to_hub:
            self.push_to_hub(kwargs.pop("repo_id", folder.name), **kwargs)
        return (*map(str, paths), *self.save_vocabulary(str(folder), filename_prefix), *map(str, modules))

    def _kept_config_to_save(self) -> dict[str, Any]:
        values, at_start = self._kept_savable_values(), self._kept_values_at_start
        edits = {name: value for name, value in values.items() if value != at_start.get(name)}
        config: dict[str, Any] = {**KEPT_CONFIG, **self._kept_links, **self._kept_changed, **edits}
        config.pop("added_tokens_decoder", None)
        config = self.convert_added_tokens(config, save=True)
        tokens = sorted(self._added_tokens_decoder.items())
        config["added_tokens_decoder"] = {token_id: token.__getstate__() for token_id, token in tokens}
        config["tokenizer_class"] = type(self).__name__
        if self._processor_class is not None:
            config["processor_class"] = self._processor_class
        return config

    def save_vocabulary(self, save_directory: str, filename_prefix: str | None = None) -> tuple[str, ...]:
        paths = self._kept_files.write(save_directory, f"{filename_prefix}-" if filename_prefix else "")
        return tuple(dict.fromkeys(map(str, paths.values())))

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy runs the constructor again, which makes what cannot be pickled. The other attributes are copied."""
        state = {name: value for name, value in vars(self).items() if _can_be_pickled(value, self)}
        state.update(_kept_files=self._kept_files, _kept_changed=self._kept_changed)
        return object.__new__, (type(self),), state

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._kept_start_tokens()
        self._kept_build(state["_kept_files"], state["_kept_changed"], state["name_or_path"])
        self.__dict__.update(state)
