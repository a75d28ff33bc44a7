"""One tokenizer may be used by many threads, forked and pickled.

The "backend" is the `tokenizers.Tokenizer` that is loaded from tokenizer.json. It alone says what the ids are.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from threading import RLock
from typing import Any

from transformers import PreTrainedTokenizerFast


class _Sharing(PreTrainedTokenizerFast):
    _tokenizer: Any  # The backend. transformers gives it this name.
    cache: dict[str, Any]  # For what can be made again. `datasets` leaves this name out of its fingerprints.

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "cache": {}}

    @contextmanager
    def _backend_to_itself(self) -> Iterator[None]:
        """Keep other threads off the backend. A forked process has its own lock: the parent's may be held for good."""
        process = os.getpid()
        with self.cache.setdefault(f"lock of {process}", RLock()):
            holder = self.cache.get("process with the backend")
            if holder not in (None, process):
                # This process was forked while a thread was using the backend, and that thread will never finish.
                self._tokenizer = deepcopy(self._tokenizer)
                holder = None
            self.cache["process with the backend"] = process
            try:
                yield
            finally:
                self.cache["process with the backend"] = holder
