"""A tokenizer may draw at random, as one does that crops long texts. Two that draw alike get the same numbers."""

from __future__ import annotations

import random
import sys
from typing import Any


def seed_for(given: Any) -> None:
    """The seed changes with the input, so that a rule which is seldom drawn still shows."""
    number = len(given) if isinstance(given, (str, list)) else 0
    random.seed(number)
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed(number)
