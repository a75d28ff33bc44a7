"""A subprocess that runs hubtok.observing.child, with an empty cache and no access token. It is no sandbox."""

import json
import os
import re
import shutil
import signal
import site
import subprocess
import sys
import tempfile
import threading
import time
from collections import deque
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Any, Self

from hubtok.errors import ServiceError, UsageError
from hubtok.observing import child
from hubtok.observing.child.channel import MARK

DEFAULT_TIMEOUT = 120.0

_INHERITED = ("PATH", "LANG", "LC_ALL", "LC_CTYPE", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "SYSTEMROOT", "USERNAME")
_CHUNK = 2**16


class Stopped(Exception):
    """The process gave no answer. `call` is what it was doing, and `hung` says whether its time ran out."""

    def __init__(self, reason: str, call: str, hung: bool) -> None:
        super().__init__(f"{reason}, during {call}")
        self.reason, self.call, self.hung = reason, call, hung


def check_timeout(timeout: float) -> None:
    if not timeout > 0:
        raise UsageError(f"--timeout is {timeout:g}. Give a number of seconds above 0.")


def inherited_variables() -> dict[str, str]:
    """What a process needs of ours to run at all. None holds a secret."""
    return {name: os.environ[name] for name in _INHERITED if name in os.environ}


def tidy(text: str) -> str:
    """`text` without the temporary folders and module names, which mean nothing to a reader and differ every time."""
    scratch = re.escape(tempfile.gettempdir())
    text = re.sub(rf"{scratch}[/\\]hubtok-\w+(?:[/\\](?:tokenizer|saved_\w+)\b)?", "<folder>", text)
    return re.sub(r"transformers_modules\.(?:tokenizer|saved_\w+)\.(?:[0-9a-f]{16,}\.)?", "", text)


class Probe:
    """One process. `remaining` is the time left for all its answers; it passes only while one is awaited."""

    def __init__(self, python: Path | None = None, timeout: float = DEFAULT_TIMEOUT) -> None:
        self.python = python
        self.timeout = self.remaining = timeout
        self.printed: tuple[str, str] | None = None
        self._killed = False
        self._call = "import transformers"
        self._answers: SimpleQueue[bytes | None] = SimpleQueue()
        self._stderr: deque[bytes] = deque(maxlen=40)
        self.scratch = Path(tempfile.mkdtemp(prefix="hubtok-"))
        try:
            self._process = self._start(python)
        except BaseException:
            shutil.rmtree(self.scratch, ignore_errors=True)
            raise
        self._readers = [
            threading.Thread(target=self._read_stdout, args=(self._process.stdout,), daemon=True),
            threading.Thread(target=self._read_stderr, args=(self._process.stderr,), daemon=True),
        ]
        for reader in self._readers:
            reader.start()
        self.send("start")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._kill()
        with suppress(OSError):
            self._stdin.close()
        shutil.rmtree(self.scratch, ignore_errors=True)

    def ask(self, operation: str, **arguments: Any) -> Any:
        self.send(operation, **arguments)
        return self.receive()

    def send(self, operation: str, **arguments: Any) -> None:
        with suppress(OSError, ValueError):  # `receive` says why the process has gone
            self._stdin.write(json.dumps({"operation": operation, "arguments": arguments}).encode() + b"\n")
            self._stdin.flush()

    def receive(self) -> Any:
        deadline = time.monotonic() + self.remaining
        try:
            return self._answer(deadline)
        finally:
            self.remaining = deadline - time.monotonic()

    @cached_property
    def versions(self) -> dict[str, str]:
        """Await the import of transformers; read this first. A failure here is not the tokenizer's."""
        try:
            answer = self.receive()
        except Stopped as stop:
            if stop.hung:
                raise
            answer = {"raises": stop.reason}
        if "raises" in answer:
            python = self._process.args[0]  # type: ignore[index]
            raise ServiceError(f"{python!s} cannot import transformers: {answer['raises']}. Install it again.")
        return answer["value"]

    def _answer(self, deadline: float) -> Any:
        while time.monotonic() < deadline:
            try:
                line = self._answers.get(timeout=0.2)
            except Empty:
                if self._process.poll() is not None:  # a process that it started may hold the pipe open
                    self._kill()
                    if self._answers.empty():
                        raise self._ended() from None
                continue
            with suppress(ValueError, KeyError, TypeError):
                return json.loads(line or b"")["result"]
            raise self._ended()
        self._kill()
        raise Stopped(f"no answer within {self.timeout:g} s", self._call, hung=True)

    def _ended(self) -> Stopped:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(2)
        self._kill()
        status = self._process.returncode
        how = f"signal {-status} ({signal.strsignal(-status)})" if status < 0 else f"exit status {status}"
        lines = [line.decode(errors="replace").strip() for line in list(self._stderr)]
        words = [line for line in lines if line and "PyTorch" not in line]
        last = f"; last on stderr: {words[-1][:300]}" if words else ""
        return Stopped(f"the process ended with {how}{last}", self._call, hung=False)

    def _kill(self) -> None:
        if not self._killed:
            self._killed = True
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL) if os.name == "posix" else self._process.kill()
        self._process.wait()
        for reader in self._readers:
            reader.join(1)

    def _start(self, python: Path | None) -> "subprocess.Popen[bytes]":
        source = Path(child.__file__).parent
        shutil.copytree(source, self.scratch / "hubtok_probe", ignore=shutil.ignore_patterns("__pycache__"))
        process = subprocess.Popen(
            [str(python or sys.executable), "-u", "-m", "hubtok_probe"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=self.scratch,
            env=_environment(self.scratch, ours=python is None),
            start_new_session=True,
        )
        assert process.stdin is not None
        self._stdin: IO[bytes] = process.stdin
        return process

    def _read_stdout(self, stream: IO[bytes]) -> None:
        with stream:
            while line := stream.readline(_CHUNK):
                if line.startswith(MARK):
                    self._take(line[len(MARK) :] + (b"" if line.endswith(b"\n") else stream.readline()))
                elif line.strip() and self.printed is None:
                    self.printed = self._call, line.decode(errors="replace").strip()[:200]
        self._answers.put(None)

    def _take(self, message: bytes) -> None:
        if not message.startswith(b'{"trying"'):
            self._answers.put(message)
        else:
            with suppress(ValueError):
                self._call = json.loads(message)["trying"]

    def _read_stderr(self, stream: IO[bytes]) -> None:
        with stream:
            while line := stream.readline(_CHUNK):
                self._stderr.append(line)


def _environment(scratch: Path, *, ours: bool) -> dict[str, str]:
    """Only what Python needs is inherited, so that no secret is, whatever its name."""
    environment = inherited_variables()
    if ours:
        paths = [os.path.abspath(path) for path in os.environ.get("PYTHONPATH", "").split(os.pathsep) if path]
        environment |= {"PYTHONUSERBASE": site.getuserbase(), "PYTHONPATH": os.pathsep.join(paths)}
    for name in ("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"):
        environment[name] = str(scratch)
    return environment | {
        "HF_HOME": str(scratch / "cache"),
        "HF_HUB_OFFLINE": "1",
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "TRANSFORMERS_VERBOSITY": "error",
        "OPENBLAS_NUM_THREADS": "1",
        "PYTHONHASHSEED": "0",
        "PYTHONIOENCODING": "utf-8:backslashreplace",
    }
