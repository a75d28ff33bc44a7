from __future__ import annotations

from typing import Any

import numpy as np


class Evo1Extras:
    """The argument and the two methods that Evo's own code uses."""

    def __init__(self, byte_level: bool = True, **kwargs: Any) -> None:
        kwargs["byte_level"] = byte_level  # so that it is saved
        super().__init__(**kwargs)
        self.byte_level = byte_level

    def clamp(self: Any, n: int) -> int:
        return min(max(n, 32), self.vocab_size)

    def byte_tokenize(self, text: str) -> np.ndarray:
        return np.frombuffer(text.encode(), np.uint8)
