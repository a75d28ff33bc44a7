"""Saving also writes the vocabulary as {token: id}."""

from __future__ import annotations

from typing import Any

from templates.core.saving import _saved_path, _Saving, _write_json
from templates.stand_ins import FILES


class _Export(_Saving):
    def save_vocabulary(self, save_directory: str, filename_prefix: str | None = None) -> tuple[str]:
        path = _saved_path(save_directory, filename_prefix, FILES["vocab_file"])
        path.parent.mkdir(parents=True, exist_ok=True)
        vocabulary = self._tokenizer.get_vocab(with_added_tokens=False)
        _write_json(path, dict(sorted(vocabulary.items(), key=lambda item: item[1])))
        return (str(path),)

    def _save_pretrained(self, save_directory: Any, *args: Any, **kwargs: Any) -> tuple[str, ...]:
        saved = super()._save_pretrained(save_directory, *args, **kwargs)
        return saved + self.save_vocabulary(save_directory, kwargs.get("filename_prefix"))
