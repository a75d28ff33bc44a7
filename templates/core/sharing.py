"""Threads and forked processes can share it, with no "Already borrowed" error.

The stock class keeps a call's truncation and padding in the backend. So calls take turns there, by a lock.
"""

from __future__ import annotations

import os
from copy import deepcopy
from threading import RLock
from typing import Any

from transformers import PreTrainedTokenizerFast


class _Sharing(PreTrainedTokenizerFast):
    _tokenizer: Any  # The backend. transformers gives it this name.
    cache: dict[str, Any]  # For what can be made again. `datasets` leaves this name out of its fingerprints.

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "cache": {}}

    def _backend_lock(self) -> RLock:
        """Each process has its own, since a fork may copy one that is held. An inherited one is never used again."""
        locks: dict[int, RLock] = self.cache.setdefault("locks", {})
        process = os.getpid()
        if process not in locks:
            inherited = [lock for owner, lock in list(locks.items()) if owner != process]
            if not all(lock.acquire(blocking=False) for lock in inherited):
                self._tokenizer = deepcopy(self._tokenizer)  # The thread that was using it will never finish here.
            locks.setdefault(process, RLock())
        return locks[process]
