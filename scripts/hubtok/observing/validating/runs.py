"""The checks that run a tokenizer: a subprocess for each version, and then the versions against each other."""

from collections.abc import Collection
from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from hubtok.observing.child.checks import CHECKS
from hubtok.observing.child.faults import Fault, contrast
from hubtok.observing.child.subject import Facts
from hubtok.observing.running.process import Probe, Stopped, tidy
from hubtok.observing.validating.catalogue import EXITS, HANGS, PRINTS, PROCESS_CHECKS, SAME_IDS, SAVED
from hubtok.observing.validating.ledger import Column

LOAD, SINGLE, SPAWN = "load.auto", "input.single", "copy.spawn"
MAX_RESTARTS = 3
ROUND_TRIPS = ("agree.json", "decode.round-trip")
"""The checks that must know whether the tokenizer is lossless."""


class Run:
    """One version's checks of one staged folder. `stack` ends the processes; `python` None is hubtok's own."""

    def __init__(self, stack: ExitStack, folder: Path, facts: Facts, version: str, python: Path | None, timeout: float):
        self.column = Column(version)
        self.version = version
        self.python_version = ""
        self.loaded = False
        self.is_stock_class = False
        self.ids: dict[str, Any] = {}
        self.saved: str | None = None
        self._folder = folder
        self._facts = facts
        self._python = python
        self._timeout = timeout
        self._stack = stack
        self._probes: list[Probe] = []
        self._alive = False
        self._why_not = "it does not load"
        self._cancelled = False

    def check(self, checks: Collection[str]) -> None:
        """Load the folder and run `checks`. After a crash, the remaining ones get a new process."""
        for check in checks:
            if not self._alive and not self._start():
                break
            if check != LOAD:
                self._record(check, self._ask(check, "check", check_id=check))
            if check == SINGLE and SPAWN in checks and self._alive:
                self._ask(SPAWN, "start_worker")

    def check_round_trips(self, lossless: bool | None) -> None:
        self._facts = replace(self._facts, lossless=lossless)
        if self._alive:
            self._ask(ROUND_TRIPS[0], "set_lossless", lossless=lossless)
        self.check(ROUND_TRIPS)

    def summarize(self) -> None:
        """Fetch what the other versions are compared with."""
        if not self._can_be_asked():
            return
        if summary := self._ask(SAME_IDS.id, "summary"):
            self.ids = summary["ids"]
            self.saved = summary["saved"]

    def check_against(self, others: list["Run"]) -> None:
        """Compare ids with those of the first version that gives any, and load what the others saved."""
        runs_with_ids = [run for run in others if run.ids]
        if self.ids and len(runs_with_ids) > 1:
            self.column.record(SAME_IDS.id, *_other_ids(self, runs_with_ids[0]))
        for other in others:
            if other is not self and other.saved and self._can_be_asked():
                self._record(SAVED.id, self._ask(SAVED.id, "reload", folder=other.saved, version=other.version))

    def finish(self) -> Column:
        printed = [probe.printed for probe in self._probes if probe.printed]
        if printed:
            call, text = printed[0]
            self.column.record(PRINTS.id, Fault("it prints to stdout", repr(text), "nothing", call=call))
        for check in PROCESS_CHECKS:
            self.column.record(check)
        self.column.skip_rest(list(CHECKS), self._why_not)
        reason = self._why_not
        if self.loaded:
            reason = "it needs two versions that load and save it; see --transformers"
        self.column.skip_rest([SAME_IDS.id, SAVED.id], reason)
        return self.column

    def cancel(self) -> None:
        """Start no more processes."""
        self._cancelled = True

    def _can_be_asked(self) -> bool:
        """Whether a process holds the tokenizer. One is started if the last has ended."""
        return self.loaded and (self._alive or self._start())

    def _start(self) -> bool:
        remaining = self._timeout
        if self._probes:
            if not self.loaded or len(self._probes) > MAX_RESTARTS:
                return False
            remaining = self._probes[-1].remaining
        if self._cancelled or remaining <= 0:
            return False
        probe = self._stack.enter_context(Probe(self._python, self._timeout))
        probe.remaining = remaining
        self._probes.append(probe)
        try:
            self.python_version = probe.versions["python"]
            probe.ask("open", folder=str(self._folder), facts=asdict(self._facts))
        except Stopped as stop:
            self._stopped(LOAD, stop)
            return False
        answer = self._ask(LOAD, "check", check_id=LOAD)
        if answer and len(self._probes) == 1:
            self.loaded = answer["loaded"]
            self.is_stock_class = answer["stock"]
            self._record(LOAD, answer)
        self._alive = bool(answer and answer["loaded"])
        return self._alive

    def _ask(self, check: str, operation: str, **arguments: Any) -> Any:
        try:
            return self._probes[-1].ask(operation, **arguments)
        except Stopped as stop:
            self._stopped(check, stop)
            return None

    def _stopped(self, check: str, stop: Stopped) -> None:
        self._alive = False
        if stop.hung:
            self._why_not = "the time ran out"
            kind, message = HANGS, "it does not finish"
        else:
            self._why_not = "the process ended"
            kind, message = EXITS, "it ends the process"
        if check not in self.column.faults:
            self.column.record(check, skipped=self._why_not)
        if not self.column.faults.get(kind.id):
            fault = Fault(f"{message}, in the check {check}", tidy(stop.reason), "an answer", call=stop.call)
            self.column.record(kind.id, fault)

    def _record(self, check: str, answer: dict[str, Any] | None) -> None:
        if answer is not None:
            faults = [Fault(**{**fault, "got": tidy(fault["got"])}) for fault in answer["faults"]]
            self.column.record(check, *faults, skipped=answer["skipped"])
            if self.is_stock_class and not (check in CHECKS and CHECKS[check].of_files):
                self.column.excused.add(check)


def _other_ids(run: Run, first: Run) -> list[Fault]:
    for call, ids in run.ids.items():
        wanted = first.ids.get(call)
        if isinstance(ids, list) and isinstance(wanted, list) and ids != wanted:
            return [Fault(f"the ids differ from those on {first.version}", *contrast(ids, wanted), call=call)]
    return []
