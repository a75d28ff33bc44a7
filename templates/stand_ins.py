"""What the sections find above them in a generated module: the settings, and an engine.

No module includes this file. It lets the sections be imported and checked as they are. `hubtok.rendering.settings`
says what each setting means, and a module has those that its sections import from here.
"""

from __future__ import annotations

from typing import Any

DEFAULTS: dict[str, Any] = {"model_input_names": ["input_ids", "attention_mask"]}
NAMED_TOKENS: dict[str, str] = {}
FILES: dict[str, str] = {"tokenizer_file": "tokenizer.json"}
MODEL_TYPE: str = "BPE"
LONE_SURROGATE: str | None = None
ORDINARY_IDS: list[tuple[int, int]] = [(0, 255)]
RESERVED_IDS: list[tuple[int, int]] = []
PLACEHOLDER_IDS: list[tuple[int, int]] = []
PLACEHOLDER: str = "<unused{id}>"
BYTE_SPELLING: str = "<0x{:02X}>"
MISSING_BYTES: list[int] = []
SKIP_SPECIAL_TOKENS: bool = False
INVALID_UTF8: str = "replace"
CLAMP: tuple[int, int] = (0, 255)
SEPARATOR: str = ""
DECODED_REPLACEMENTS: dict[str, str] = {}
WARM_UP: int = 0
CHARACTERS_PER_ID: float = 0.25
CHECKSUM: int = 0
ENGINE_SETTINGS: dict[str, Any] = {}
_Engine: Any = None
