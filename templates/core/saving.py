"""A copy that transformers 5 saves loads on 4, and the other way round."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from templates.core.loading import _Loading, _rename_extra_special_tokens


class _Saving(_Loading):
    _auto_class = "AutoTokenizer"  # This makes `save_pretrained` copy this file.

    def _save_pretrained(self, save_directory: Any, file_names: Any, *args: Any, **kwargs: Any) -> tuple[str, ...]:
        """`save_pretrained` calls this when it has written tokenizer_config.json, which is first in `file_names`."""
        config_path = Path(file_names[0])
        config = json.loads(config_path.read_bytes())
        self._make_portable(config)
        _write_json(config_path, config)
        with self._backend_lock():
            return super()._save_pretrained(save_directory, file_names, *args, **kwargs)

    def _make_portable(self, config: dict[str, Any]) -> None:
        """Put back what transformers 5 leaves out or renames."""
        config["added_tokens_decoder"] = {i: token.__getstate__() for i, token in self.added_tokens_decoder.items()}
        _rename_extra_special_tokens(config)
        if isinstance(self.chat_template, str):
            config["chat_template"] = self.chat_template
        elif isinstance(self.chat_template, dict):
            config["chat_template"] = [{"name": name, "template": text} for name, text in self.chat_template.items()]

    def save_vocabulary(self, save_directory: str, filename_prefix: str | None = None) -> tuple[str]:
        path = _saved_path(save_directory, filename_prefix, "tokenizer.json")
        self._tokenizer.save(str(path))
        return (str(path),)


def _saved_path(folder: str, prefix: str | None, name: str) -> Path:
    return Path(folder, f"{prefix}-{name}" if prefix else name)


def _write_json(path: Path, content: Any) -> None:
    path.write_bytes(json.dumps(content, indent=2, ensure_ascii=False).encode() + b"\n")
