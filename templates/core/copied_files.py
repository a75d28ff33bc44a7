"""A saved copy has the source files too, such as the vocabulary that llama.cpp reads."""

from __future__ import annotations

import shutil
from pathlib import Path
from typing import Any

from templates.core.saving import _saved_path, _Saving
from templates.stand_ins import FILES

_COPIED_FILES = {key: name for key, name in FILES.items() if key.startswith("copied_file_")}


class _CopiedFiles(_Saving):
    @property
    def _copied_files(self) -> dict[str, Path]:
        """The path of each, by its name. `from_pretrained` has put them beside tokenizer.json."""
        return {name: Path(self.tokenizer_file).parent / name for name in _COPIED_FILES.values()}

    def _init_stock_class(self, settings: dict[str, Any]) -> None:
        super()._init_stock_class({key: value for key, value in settings.items() if key not in _COPIED_FILES})

    def _save_pretrained(self, save_directory: Any, *args: Any, **kwargs: Any) -> tuple[str, ...]:
        saved = super()._save_pretrained(save_directory, *args, **kwargs)
        for name, source in self._copied_files.items():
            if not source.is_file():  # The stock class saves none of them.
                continue
            copy = _saved_path(save_directory, kwargs.get("filename_prefix"), name)
            if not (copy.exists() and copy.samefile(source)):
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.unlink(missing_ok=True)  # In the Hub's cache it is a link to a file that revisions share.
                shutil.copyfile(source, copy)
            saved += (str(copy),)
        return saved
