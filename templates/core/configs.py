"""tokenizer_config.json, in a form that every version of transformers reads alike."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any


def _use_names_of_version_4(config: dict[str, Any]) -> None:
    """transformers 5 lists special tokens under a name that crashes 4.57. It still reads the old name."""
    if isinstance(config.get("extra_special_tokens"), list):
        config["additional_special_tokens"] = config.pop("extra_special_tokens")


def _portable_config(tokenizer: Any, path: Path) -> dict[str, Any]:
    """The config that was saved there, with what transformers 5 leaves out or renames put back."""
    config: dict[str, Any] = json.loads(path.read_bytes())
    added_tokens = tokenizer.added_tokens_decoder
    config["added_tokens_decoder"] = {token_id: token.__getstate__() for token_id, token in added_tokens.items()}
    _use_names_of_version_4(config)
    if isinstance(tokenizer.chat_template, str):
        config["chat_template"] = tokenizer.chat_template
    elif isinstance(tokenizer.chat_template, dict):
        config["chat_template"] = [{"name": name, "template": text} for name, text in tokenizer.chat_template.items()]
    return config


def _write_json(path: Path, content: Any) -> None:
    path.write_bytes(json.dumps(content, indent=2, ensure_ascii=False).encode() + b"\n")
