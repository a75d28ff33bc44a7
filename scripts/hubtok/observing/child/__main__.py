"""Answer hubtok's requests, one JSON line each, until it closes stdin."""

from __future__ import annotations

import json
import os
import select
import shutil
import signal
import threading
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import IO

from . import channel
from .collecting import collect_garbage_seldom
from .operations import Operations

_MILLISECONDS_IN_A_POLL = 500


def _listen(stream: IO[bytes], requests: SimpleQueue[bytes]) -> None:
    """Read requests on a thread, so that the end of hubtok is seen even while a tokenizer hangs."""
    for line in stream:
        requests.put(line)
    os._exit(0)


def _fork_watchdog() -> None:
    """If hubtok is killed, end this process group and remove its folder.

    It takes a process: a tokenizer that hangs inside C code lets no other thread run.
    """
    group = os.getpid()
    scratch = Path(__file__).resolve().parents[1]
    is_hubtoks_copy = __package__ == "hubtok_probe" and scratch.name.startswith("hubtok-")
    if not is_hubtoks_copy or not hasattr(os, "fork") or os.getpgrp() != group or os.fork():
        return
    os.close(1)
    os.close(2)
    hang_up = select.poll()
    hang_up.register(0, select.POLLHUP)
    while not hang_up.poll(_MILLISECONDS_IN_A_POLL):  # On macOS, one poll does not report a later hang-up.
        pass
    os.setpgid(0, 0)
    with suppress(OSError):
        os.killpg(group, signal.SIGKILL)
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)


def main() -> None:
    _fork_watchdog()
    collect_garbage_seldom()
    channel.connect()
    stdin = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    requests: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(stdin, requests), daemon=True).start()
    operations = Operations()
    while True:
        request = json.loads(requests.get())
        try:
            channel.send(result=getattr(operations, request["operation"])(**request["arguments"]))
        except SystemExit as stop:  # a tokenizer's threads must not keep the process alive
            os.write(2, b"" if isinstance(stop.code, int) else f"{stop.code}\n".encode(errors="replace"))
            os._exit(stop.code if isinstance(stop.code, int) else int(stop.code is not None))


if __name__ == "__main__":
    main()
