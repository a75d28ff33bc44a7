"""A spawned process that receives a pickled tokenizer, as a data loader's worker does."""

from __future__ import annotations

import multiprocessing
import os
import pickle
from typing import Any

from .behaviour import behaviour_of
from .collecting import collect_garbage_seldom
from .faults import explain


def _serve(pickled: bytes, texts: list[str], pipe: Any) -> None:
    collect_garbage_seldom()
    try:
        pipe.send(behaviour_of(pickle.loads(pickled), texts))
    except Exception as error:
        pipe.send(explain(error))


class Worker:
    """Starts at once, so that it can work while other checks run. Its string hashes are not ours."""

    def __init__(self, pickled: bytes, texts: list[str]) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe(duplex=False)
        self._process = context.Process(target=_serve, args=(pickled, texts, theirs), daemon=True)
        os.environ["PYTHONHASHSEED"] = "1"
        self._process.start()
        theirs.close()

    def behaviour(self) -> dict[str, Any] | str:
        """What the tokenizer does there, or why it does nothing. The process then ends."""
        try:
            return self._pipe.recv()
        except (EOFError, OSError):
            self._process.join()
            return f"the process ended with status {self._process.exitcode}"
        finally:
            self._process.kill()
