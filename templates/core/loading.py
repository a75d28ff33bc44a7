"""It loads by `from_pretrained` or by a call of the class, with all of tokenizer.json."""

from __future__ import annotations

import json
import os
from copy import deepcopy
from pathlib import Path
from typing import Any

from templates.core.sharing import _Sharing
from templates.stand_ins import DEFAULTS, FILES, MODEL_TYPE


class _Loading(_Sharing):
    vocab_files_names = FILES

    def __init__(self, tokenizer_file: str | os.PathLike[str] | None = None, **kwargs: Any) -> None:
        self.cache = {}
        path = Path(tokenizer_file or Path(__file__).with_name("tokenizer.json"))
        self.tokenizer_file = str(tokenizer_file or path)
        if "tokenizer_object" not in kwargs and not path.is_file():
            raise ValueError(f"{path} is missing. Keep the tokenizer.json that came with this tokenizer beside it.")
        _rename_extra_special_tokens(kwargs)
        # Given these two, transformers 5 would discard the template in tokenizer.json. So they are set afterwards.
        add_bos_token = kwargs.pop("add_bos_token", None)
        add_eos_token = kwargs.pop("add_eos_token", None)
        self._init_stock_class({**deepcopy(DEFAULTS), **kwargs})
        if "name_or_path" not in kwargs:  # `from_pretrained` passes it, with all of tokenizer_config.json.
            self._read_rest_of_config(path.with_name("tokenizer_config.json"), kwargs)
        self.add_bos_token = add_bos_token  # type: ignore[misc]
        self.add_eos_token = add_eos_token  # type: ignore[misc]

    def _init_stock_class(self, settings: dict[str, Any]) -> None:
        try:
            super().__init__(tokenizer_file=self.tokenizer_file, **settings)
        except Exception as error:
            if type(error) is not Exception:  # A plain Exception is how tokenizers reports a file that it cannot read.
                raise
            raise ValueError(f"{self.tokenizer_file} is not a valid tokenizer.json: {error}. Restore it.") from None
        finally:
            # This is also checked after a failure, since an unsuitable file explains that best.
            if "_tokenizer" in vars(self) and "tokenizer_object" not in settings and (fault := self._fault_of_file()):
                raise ValueError(f"{self.tokenizer_file} does not fit {type(self).__name__}: {fault}. Restore it.")

    def _fault_of_file(self) -> str | None:
        if type(self._tokenizer.model).__name__ != MODEL_TYPE:
            return f"its model is not {MODEL_TYPE}"
        return None

    def _read_rest_of_config(self, config_path: Path, arguments: dict[str, Any]) -> None:
        """A class that is called directly still gets its chat template and `additional_special_tokens`."""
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


def _rename_extra_special_tokens(config: dict[str, Any]) -> None:
    """transformers 5 lists special tokens under a name that crashes 4.57. It still reads the old name."""
    if isinstance(config.get("extra_special_tokens"), list):
        config["additional_special_tokens"] = config.pop("extra_special_tokens")
