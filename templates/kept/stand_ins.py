"""What the runtime for kept code finds above it in a generated module.

No module includes this file. It lets the runtime be imported and checked as it is. `hubtok.rendering.kept` says
what each setting means.
"""

from __future__ import annotations

from typing import Any

KEPT_FILES: dict[str, str] = {}
KEPT_ARGUMENTS: dict[str, Any] = {}
KEPT_CONFIG: dict[str, Any] = {}
KEPT_TOKENS: dict[int, dict[str, Any]] = {}
KEPT_TEMPLATES: dict[str, list[tuple[str, int]]] = {}
KEPT_NAMES: dict[str, str] = {}
KEPT_CALL_ARGUMENTS: list[str] = []
KEPT_PARAMETERS: list[str] = []
FIXED_ARGUMENTS: dict[str, Any] = {}


def _kept_class(base: Any = None) -> Any:
    raise NotImplementedError
