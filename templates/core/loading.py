"""Loading and saving."""

from __future__ import annotations

import json
import os
from copy import deepcopy
from pathlib import Path
from typing import Any

from templates.core.configs import _portable_config, _use_names_of_version_4, _write_json
from templates.core.sharing import _Sharing
from templates.stand_ins import CODE_IS_OPTIONAL, DEFAULTS, FILES, MODEL_TYPE


class _Loading(_Sharing):
    vocab_files_names = FILES
    _auto_class = "AutoTokenizer"  # This makes `save_pretrained` copy this file.

    def __init__(self, tokenizer_file: str | os.PathLike[str] | None = None, **kwargs: Any) -> None:
        self.cache = {}
        path = Path(tokenizer_file or Path(__file__).with_name("tokenizer.json"))
        self.tokenizer_file = str(tokenizer_file or path)
        if "tokenizer_object" not in kwargs and not path.is_file():
            raise ValueError(f"{path} is missing. Keep the tokenizer.json that came with this tokenizer beside it.")
        _use_names_of_version_4(kwargs)
        # Given these two, transformers 5 would discard the template in tokenizer.json. So they are set afterwards.
        add_bos_token = kwargs.pop("add_bos_token", None)
        add_eos_token = kwargs.pop("add_eos_token", None)
        self._init_stock_class({**deepcopy(DEFAULTS), **kwargs})
        if "name_or_path" not in kwargs:  # `from_pretrained` passes it, with all of tokenizer_config.json.
            self._make_up_for_config(path.with_name("tokenizer_config.json"), kwargs)
        self.add_bos_token = add_bos_token
        self.add_eos_token = add_eos_token

    def _init_stock_class(self, settings: dict[str, Any]) -> None:
        try:
            super().__init__(tokenizer_file=self.tokenizer_file, **settings)
        except Exception as error:
            if type(error) is not Exception:  # A plain Exception is how tokenizers reports a file that it cannot read.
                raise
            raise ValueError(f"{self.tokenizer_file} is not a valid tokenizer.json: {error}. Restore it.") from None
        finally:
            # Another tokenizer's file is refused, also where it has made the stock class fail.
            if "_tokenizer" in vars(self) and "tokenizer_object" not in settings and (fault := self._fault_of_file()):
                raise ValueError(f"{self.tokenizer_file} does not fit {type(self).__name__}: {fault}. Restore it.")

    def _fault_of_file(self) -> str | None:
        if type(self._tokenizer.model).__name__ != MODEL_TYPE:
            return f"its model is not {MODEL_TYPE}"
        return None

    def _make_up_for_config(self, config_path: Path, arguments: dict[str, Any]) -> None:
        """A class that is called directly still gets its chat template, and the special tokens that have no role."""
        if "chat_template" not in arguments and config_path.is_file():
            self.chat_template = json.loads(config_path.read_bytes()).get("chat_template")
            if isinstance(self.chat_template, list):
                self.chat_template = {entry["name"]: entry["template"] for entry in self.chat_template}
        if "additional_special_tokens" not in arguments:
            with_role = set(self.all_special_tokens)
            special_tokens = [token for token in self.added_tokens_decoder.values() if token.special]
            without_role: Any = [token for token in special_tokens if token.content not in with_role]
            if without_role:
                self.add_special_tokens({"additional_special_tokens": without_role})

    @classmethod
    def convert_to_native_format(cls, trust_remote_code: bool = False, **kwargs: Any) -> dict[str, Any]:
        """transformers 5 would rebuild the backend from its vocabulary alone, and lose the rest of tokenizer.json."""
        return kwargs

    def save_vocabulary(self, save_directory: str, filename_prefix: str | None = None) -> tuple[str]:
        path = _saved_path(save_directory, filename_prefix, "tokenizer.json")
        self._tokenizer.save(str(path))
        return (str(path),)

    def _save_pretrained(self, save_directory: Any, file_names: Any, *args: Any, **kwargs: Any) -> tuple[str, ...]:
        """`save_pretrained` calls this when it has written tokenizer_config.json, which is first in `file_names`."""
        config_path = Path(file_names[0])
        config = _portable_config(self, config_path)
        if CODE_IS_OPTIONAL and type(self).__module__ == __name__:
            config["tokenizer_class"] = "PreTrainedTokenizerFast"
        _write_json(config_path, config)
        with self._backend_lock():
            return super()._save_pretrained(save_directory, file_names, *args, **kwargs)


def _saved_path(folder: str, prefix: str | None, name: str) -> Path:
    if prefix:
        return Path(folder, f"{prefix}-{name}")
    return Path(folder, name)
