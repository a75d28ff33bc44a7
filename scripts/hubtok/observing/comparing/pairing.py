"""Gives both tokenizers the same inputs, so that they work at the same time."""

from contextlib import suppress
from typing import Any, NamedTuple

from hubtok.observing.comparing.descriptions import Description
from hubtok.observing.comparing.probes import chunks
from hubtok.observing.comparing.repertoire import Repertoire
from hubtok.observing.running.sides import Answer

_CHUNK = 2048


class Answers(NamedTuple):
    old: Answer
    new: Answer

    @property
    def agree(self) -> bool:
        return "value" in self.old and self.old == self.new

    @property
    def differ(self) -> bool:
        """Two errors are no difference, whatever they say."""
        return self.old != self.new and ("value" in self.old or "value" in self.new)


class Pairing:
    def __init__(self, repertoire: Repertoire, new: Description) -> None:
        self.repertoire = repertoire
        self.old = old = repertoire.old
        self.new = new
        self.spellings = sorted({*old.added, *new.added, *old.special, *new.special} - {""})
        """Those of the special and added tokens."""
        self.produced: set[int] = set()
        """The ids that the old one has encoded some text to."""

    def ask(self, name: str, inputs: list[Any]) -> list[Answers]:
        """What both give for each input, on the call of that name."""
        answers: list[Answers] = []
        sides = self.old.side, self.new.side
        for chunk in chunks(inputs, _CHUNK):
            for side in sides:
                side.start_observing(name, chunk)
            answers += map(Answers, *(side.observed(name, chunk) for side in sides))
        if name in ("text", "wrapped"):
            self._note_produced([each.old.get("value") for each in answers])
        return answers

    def ask_one(self, name: str, given: Any) -> Answers:
        return self.ask(name, [given])[0]

    def suspects(self, name: str, inputs: list[Any]) -> list[Any]:
        """Those of many inputs that may differ, found with few calls."""
        found = []
        for chunk in chunks(inputs, _CHUNK):
            for side in (self.old.side, self.new.side):
                side.probe.send("observe_at_once", name=name, inputs=chunk)
            before, after = self.old.side.receive(), self.new.side.receive()
            if before is None or after is None:
                found += chunk
                continue
            found += [given for given, one, other in zip(chunk, before, after, strict=True) if one != other]
            if name == "text":
                self._note_produced(before)
        return found

    def _note_produced(self, rows: list[Any]) -> None:
        for row in rows:
            with suppress(TypeError):  # It raised, or gave no row of ids.
                self.produced.update(row)
