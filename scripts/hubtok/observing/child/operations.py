"""What hubtok may ask of this process. Arguments and results are JSON."""

from __future__ import annotations

import platform
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from .behaviour import ids_of
from .calls import AT_ONCE, CALLS
from .chance import seed_for
from .checks import CHECKS
from .checks.copies import expect_like_original, start_worker
from .description import describe
from .faults import Fault, Raised, Skip, attempt, guarded
from .findings import findings
from .network import Gate
from .subject import Facts, Subject, fields_of


def _outcome(action: Callable[[], Any]) -> dict[str, Any]:
    try:
        return {"value": guarded(action)}
    except Fault as fault:
        return {"raises": fault.got}


class Operations:
    subject: Subject

    def __init__(self) -> None:
        self._gate = Gate()

    def start(self) -> dict[str, Any]:
        """Import transformers, before any of the folder's code runs, and name the versions."""

        def versions() -> dict[str, str]:
            import transformers

            transformers.AutoTokenizer  # noqa: B018
            return {"transformers": transformers.__version__, "python": platform.python_version()}

        return _outcome(versions)

    def open(self, folder: str, facts: dict[str, Any]) -> None:
        """Make a folder the subject. The check load.auto then loads it."""
        self._gate.is_closed = False
        self.subject = Subject(folder, Facts(**facts), self._gate)

    def set_lossless(self, lossless: bool | None) -> None:
        self.subject.facts.lossless = lossless

    def check(self, check_id: str) -> dict[str, Any]:
        return self._judge(partial(CHECKS[check_id].run, self.subject))

    def start_worker(self) -> None:
        """Give the check copy.spawn a head start. If that fails, the check tries again and reports it."""
        with suppress(Fault, Skip):
            guarded(partial(start_worker, self.subject))

    def summary(self) -> dict[str, Any]:
        """What is compared across versions: ids, and where a saved copy is."""
        ids = _outcome(lambda: ids_of(self.subject.tok.raw, self.subject.texts)).get("value", {})
        return {"ids": ids, "saved": self.subject.saved and str(self.subject.saved)}

    def reload(self, folder: str, version: str) -> dict[str, Any]:
        """Check a copy that another version saved."""
        subject, name = self.subject, f"saved_by_{version.replace('.', '_')}"

        def run() -> None:
            with subject.case(f"loading a copy saved by {version}"):
                tok, message = subject.load(Path(folder), name), f"a copy saved by {version} behaves differently"
                expect_like_original(subject, tok.raw, message, f"tok = AutoTokenizer.from_pretrained({name})")

        return self._judge(run)

    def _judge(self, run: Callable[[], None]) -> dict[str, Any]:
        subject, skipped = self.subject, None
        subject.faults = []
        try:
            guarded(run)
        except Skip as skip:
            skipped = str(skip)
        except Fault as fault:
            unusable = isinstance(fault, Raised) and "the call raises, or returns what cannot be used"
            fault.message = fault.message or unusable or "reading an attribute raises"
            subject.faults.append(fault)
        first = {fault.message: fault for fault in reversed(subject.faults)}
        keys = ("message", "call", "got", "wanted", "warning", "fix")
        faults = [
            {key: getattr(fault, key) for key in keys} for fault in subject.faults if first[fault.message] is fault
        ]
        return {"faults": faults, "skipped": skipped, "loaded": hasattr(subject, "tok"), "stock": subject.stock}

    def run(self, function: str, call: str, given: dict[str, Any]) -> dict[str, Any]:
        """What `function`, named as MODULE.NAME in this package, gives or raises for the subject."""
        module, _, name = function.rpartition(".")
        action = getattr(import_module(f"{__package__}.{module}"), name)
        return attempt(call, lambda: _outcome(partial(action, self.subject, **given)))

    def describe(self) -> dict[str, Any]:
        """The vocabulary, the special tokens and the settings."""
        return _outcome(partial(describe, self.subject.tok.raw))

    def findings(self, texts: list[str]) -> dict[str, Any]:
        return _outcome(partial(findings, self.subject.tok.raw, texts))

    def observe_at_once(self, name: str, inputs: list[Any]) -> list[Any] | None:
        """A call's values for many inputs, from as few calls as it takes. None if anything raises."""
        action = partial(AT_ONCE[name], self.subject.tok.raw, inputs)
        values = attempt(CALLS[name].spelling.format("..."), lambda: _outcome(action)).get("value")
        return values if isinstance(values, list) and len(values) == len(inputs) else None

    def observe(self, name: str, inputs: list[Any], seconds: float) -> list[dict[str, Any]]:
        """What a call gives or raises, for as many of the inputs as it gets to in that time, and for one at least."""
        call, tok = CALLS[name], self.subject.tok.raw
        deadline = time.monotonic() + seconds

        def outcomes() -> list[dict[str, Any]]:
            found = []
            for given in inputs:
                seed_for(given)
                found.append(_outcome(partial(call.run, tok, given)))
                if time.monotonic() > deadline:
                    break
            return found

        return attempt(call.spelling.format("..."), outcomes)

    def close_network(self) -> None:
        self._gate.is_closed = True

    def show(self, text: str) -> dict[str, Any]:
        """A text's ids, with their tokens and spans, and the decoded text."""
        tok = self.subject.tok

        def shown() -> dict[str, Any]:
            ids, spans = fields_of(tok(text))["input_ids"], None
            with suppress(Fault):
                spans = tok(text, return_offsets_mapping=True).get("offset_mapping")
            return {
                "ids": ids,
                "tokens": tok.convert_ids_to_tokens(ids),
                "spans": spans if spans is not None and len(spans) == len(ids) else None,
                "special_ids": tok.all_special_ids,
                "decoded": tok.decode(ids),
            }

        return _outcome(shown)
