"""Tries calls on a tokenizer, so that none of them changes it for the next, or for hubtok's other questions."""

from __future__ import annotations

import ast
import hashlib
import json
import os
import random
import runpy
import signal
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field
from functools import partial, reduce
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from .faults import brief, explain
from .harmless import harmless
from .interface import is_own
from .plain import plain

_SECONDS_FOR_A_CALL = 10
"""Of processor time. A made-up argument may send a method into an endless loop."""
_LONGEST_SHOWN = 20_000


@dataclass(frozen=True)
class Call:
    """Something to do with a tokenizer.

    The action is "read", "call", "set" or "load"; "inherited", which calls transformers' method in place of the
    class's own; or "script", whose arguments are the path and the code of a file with `def uses(tokenizer)`.
    """

    action: str
    path: tuple[str, ...]
    arguments: tuple[Any, ...] = ()
    keywords: dict[str, Any] = field(default_factory=dict)

    def packed(self) -> str:
        """JSON has no sets, tuples or bytes."""
        return repr((self.action, self.path, self.arguments, self.keywords))

    def __str__(self) -> str:
        words = [brief(value, 100) for value in self.arguments]
        words += [f"{name}={brief(value, 100)}" for name, value in self.keywords.items()]
        target = ".".join(["tok", *self.path]).removesuffix(".__call__")
        if self.action == "read":
            return target
        if self.action == "set":
            return f"{target} = {words[0]}"
        if self.action == "load":
            return f"AutoTokenizer.from_pretrained({', '.join(['folder', *words])})"
        if self.action == "script":
            return "uses(tok)"
        return f"{target}({', '.join(words)})"


def try_calls(subject: Any, calls: list[str], texts: list[str]) -> list[dict[str, Any]]:
    """For each packed call, its "value" and "digest", or what it "raises"; and its "effect" on the ids of `texts`."""
    tok = subject.tok.raw
    waiting = [Call(*ast.literal_eval(call)) for call in calls]
    if not hasattr(os, "fork"):
        return [answer for call in waiting for answer in _answers(tok, [call], texts)]
    is_script = any(call.action == "script" for call in waiting)
    seconds = 0 if is_script else _SECONDS_FOR_A_CALL  # A script has all the time that --timeout gives.
    answers: list[dict[str, Any]] = []
    while len(answers) < len(waiting):
        answers += _in_a_fork(partial(_answers, tok, waiting[len(answers) :], texts), seconds)
        last = len(answers) - 1
        if answers[last].get("stopped"):  # The next calls of that method would take as long.
            while len(answers) < len(waiting) and waiting[len(answers)].path == waiting[last].path:
                answers.append(answers[last])
    return answers


def _in_a_fork(work: Callable[[], Iterator[dict[str, Any]]], seconds: int) -> list[dict[str, Any]]:
    """What `work` yields in a copy of this process. If that dies, the last answer says so."""
    reading, writing = os.pipe()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Python warns of other threads. The only one waits for hubtok's requests.
        process = os.fork()
    if process == 0:
        status = 1
        try:
            os.environ["TOKENIZERS_PARALLELISM"] = "false"
            with os.fdopen(writing, "w", buffering=1) as pipe:
                _allow(seconds)
                for answer in work():
                    pipe.write(json.dumps(answer) + "\n")
                    _allow(seconds)
            status = 0
        finally:
            os._exit(status)
    os.close(writing)
    with os.fdopen(reading) as pipe:
        answers = [json.loads(line) for line in pipe if line.endswith("\n")]
    _, ended = os.waitpid(process, 0)
    if ended:
        ran_out = os.WIFSIGNALED(ended) and os.WTERMSIG(ended) in (signal.SIGPROF, signal.SIGALRM)
        reason = f"no answer within {seconds} s" if ran_out else "the process ended"
        answers.append({"raises": reason, "effect": {}, "stopped": True})
    return answers


def _allow(seconds: int) -> None:
    """End this process after that much work, or after a few times as long if it only waits. 0 is no limit."""
    signal.setitimer(signal.ITIMER_PROF, seconds)
    signal.alarm(4 * seconds)


def _answers(tok: Any, calls: list[Call], texts: list[str]) -> Iterator[dict[str, Any]]:
    """Stops after a call that has changed the tokenizer."""
    _use_arrays_if_torch_is_missing()
    untouched = _behaviour(tok, texts)
    for call in calls:
        _seed()
        fence: AbstractContextManager[None] = nullcontext() if call.action == "script" else harmless()
        with fence:
            answer, subject = _answer(tok, call)
            may_have_effect = "value" in answer and call.action not in ("read", "script")
            now = _behaviour(subject, texts) if may_have_effect else untouched
        answer["effect"] = {key: value for key, value in now.items() if value != untouched[key]}
        yield answer
        if call.action in ("set", "script") or (answer["effect"] and subject is tok):
            return


def _answer(tok: Any, call: Call) -> tuple[dict[str, Any], Any]:
    """The answer, and the tokenizer that the call has made or may have changed."""
    try:
        if call.action == "load":
            return _shown(None), type(tok).from_pretrained(tok.name_or_path, **call.keywords)
        return _shown(plain(_result(tok, call), tok)), tok
    except BaseException as error:  # A method may exit, and Rust may panic.
        return {"raises": explain(error)}, tok


def _result(tok: Any, call: Call) -> Any:
    if call.action == "script":
        return _run_script(tok, *call.arguments)
    if call.action == "set":
        return setattr(tok, call.path[0], call.arguments[0])
    owner = tok
    if call.action == "inherited":
        owner = super(list(filter(is_own, type(tok).__mro__))[-1], tok)
    found = reduce(getattr, call.path, owner)
    if isinstance(found, property):  # transformers 5 gives the property itself if it raised AttributeError.
        raise AttributeError(f"the property {call.path[-1]} fails")
    if call.action == "read":
        return found
    return found(*call.arguments, **call.keywords)


def _run_script(tok: Any, path: str, code: str) -> Any:
    """It runs in its own folder, and may import what lies beside it."""
    copy = Path(tempfile.mkdtemp(), Path(path).name)
    copy.write_text(code, encoding="utf-8")
    sys.path.insert(0, os.path.dirname(path))
    sys.dont_write_bytecode = True
    os.chdir(os.path.dirname(path))
    return runpy.run_path(str(copy), {"__file__": path})["uses"](tok)


def _shown(value: Any) -> dict[str, Any]:
    text = repr(value)
    return {"value": text[:_LONGEST_SHOWN], "digest": hashlib.sha256(text.encode(errors="replace")).hexdigest()}


def _behaviour(tok: Any, texts: list[str]) -> dict[str, str]:
    """What a change of settings would show in."""
    _seed()
    found: dict[str, str] = {}
    for text in texts:
        encoding = f"tok({brief(text, 100)})"
        whole = f"tok.decode({encoding}.input_ids)"
        halved = f"tok.decode({encoding}.input_ids[::2])"  # This breaks up characters of several bytes.
        found |= dict.fromkeys([encoding, whole, halved], "raises")
        with suppress(Exception):
            ids = tok(text)["input_ids"]
            found[encoding] = repr(ids)
            found[whole] = repr(tok.decode(ids))
            found[halved] = repr(tok.decode(ids[::2]))
    return found


def _seed() -> None:
    """A method that masks or samples then answers alike on both sides."""
    random.seed(0)
    for module, seeder in (("numpy.random", "seed"), ("torch", "manual_seed")):
        if module in sys.modules:
            getattr(sys.modules[module], seeder)(0)


def _use_arrays_if_torch_is_missing() -> None:
    """Many methods ask for return_tensors="pt". Their ids can be compared as well in numpy's arrays."""
    from transformers import BatchEncoding

    convert = BatchEncoding.convert_to_tensors
    if find_spec("torch") or convert.__module__ == __name__:
        return

    def convert_to_tensors(self: Any, tensor_type: Any = None, prepend_batch_axis: bool = False) -> Any:
        return convert(self, "np" if tensor_type == "pt" else tensor_type, prepend_batch_axis)

    BatchEncoding.convert_to_tensors = convert_to_tensors  # type: ignore[method-assign]
