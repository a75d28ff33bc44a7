"""The tokenizer under test, with what checks need to know of it."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from .calls import CALLS
from .faults import Fault, Skip, Watched, attempt, brief, guarded
from .network import Gate
from .texts import SENTENCE, SEQUENCES, TEXTS, shrink
from .worker import Worker


@dataclass
class Facts:
    """What hubtok read in the folder. `lossless` is None unless a spec settles it."""

    trust: bool = False
    bundle: bool = False
    class_name: str | None = None
    examples: list[tuple[str, list[int]]] = field(default_factory=list)
    added: dict[str, int] = field(default_factory=dict)
    lossless: bool | None = None
    clamps: bool = False
    decodes_for_reading: bool = False
    """Whether the spec has decoding add or replace text on purpose."""
    reserved: list[str] = field(default_factory=list)
    code_is_optional: bool = False
    model_size: int | None = None
    highest_declared_id: int = -1


def contains(whole: list[int], part: list[int]) -> int | None:
    """Where `part` starts in `whole`, if it is in it."""
    return next((at for at in range(len(whole) - len(part) + 1) if whole[at : at + len(part)] == part), None)


def fields_of(output: Any) -> dict[str, list[Any]]:
    """The fields of one text's output, once it is certain that they are lists of equal length, with integer ids."""
    ids = output["input_ids"]
    if not isinstance(ids, list) or not all(isinstance(each, int) for each in ids):
        raise Fault("input_ids is not a list of integers", brief(ids), "a list of integers")
    lengths = {name: len(value) for name, value in output.items() if isinstance(value, list)}
    if len(set(lengths.values())) > 1:
        raise Fault("the output's fields differ in length", brief(lengths), "one length")
    return dict(output)


class _Strict(Watched):
    """Takes it for a fault if the output for one text or one pair is malformed."""

    def __call__(self, *texts: Any, **options: Any) -> Any:
        output = super().__call__(*texts, **options)
        if texts and isinstance(texts[0], str) and "return_tensors" not in options:
            fields_of(output)
        return output


class Subject:
    """A folder's tokenizer. `tok` is shared by all checks, so one that changes a tokenizer uses `take_spare()`."""

    tok: Watched

    def __init__(self, folder: str, facts: Facts, gate: Gate | None = None) -> None:
        self._gate = gate or Gate()
        self.folder, self.facts = Path(folder), facts
        self.faults: list[Fault] = []
        self.saved: Path | None = None
        self.spare: Watched | None = None
        self.worker: Worker | None = None

    def load(self, folder: Path | None = None, name: str = "folder", **options: Any) -> Watched:
        """With trust_remote_code=None, that argument is left out."""
        from transformers import AutoTokenizer

        options = {"trust_remote_code": self.facts.trust, **options}
        options = {key: value for key, value in options.items() if value is not None}
        arguments = [name, *(f"{key}={value!r}" for key, value in options.items())]
        call = f"AutoTokenizer.from_pretrained({', '.join(arguments)})"
        with self._gate.opened():
            return Watched(attempt(call, lambda: AutoTokenizer.from_pretrained(str(folder or self.folder), **options)))

    def take_spare(self) -> Watched:
        """A tokenizer that may be changed: a reloaded copy that proved faithful, or else a new one."""
        spare, self.spare = self.spare, None
        return spare or self.load()

    def new_folder(self) -> Path:
        """An empty folder with a name of its own: transformers caches modules by the folder's name."""
        return Path(tempfile.mkdtemp(prefix="saved_"))

    @property
    def stock(self) -> bool:
        """Whether the class is one of transformers' own."""
        return hasattr(self, "tok") and type(self.tok.raw).__module__.startswith("transformers.")

    def ids(self, text: str) -> list[int]:
        return fields_of(self.tok(text))["input_ids"]

    def bare(self, text: str) -> list[int]:
        return fields_of(self.tok(text, add_special_tokens=False))["input_ids"]

    def encodes(self, text: str) -> bool:
        try:
            guarded(lambda: (self.ids(text), self.bare(text)))
        except Fault:
            return False
        return True

    @cached_property
    def vocab(self) -> dict[str, int]:
        return dict(self.tok.get_vocab())

    @cached_property
    def special_texts(self) -> list[str]:
        """Texts that hold the spelling of a special or added token."""
        spellings = dict.fromkeys([*map(str, self.tok.all_special_tokens[:5]), *list(self.tok.get_added_vocab())[:8]])
        return [text for token in spellings for text in (token, f"A{token}C", f"A {token} C")]

    @cached_property
    def _spellings(self) -> list[str]:
        return list(self.tok.get_added_vocab())

    def is_ordinary(self, text: str) -> bool:
        """Whether `text` holds no added token, which may swallow spaces or be dropped by design."""
        return not any(token in text for token in self._spellings)

    @cached_property
    def texts(self) -> list[str]:
        """The texts that a single call accepts; the input checks report the others."""
        known = [text for text, _ in self.facts.examples]
        with suppress(Skip):
            known.append(self.sample)
        return [text for text in dict.fromkeys(["", *TEXTS, *self.special_texts, *known]) if self.encodes(text)]

    @cached_property
    def sample(self) -> str:
        """A text of many different tokens, none of them unknown if that can be had."""

        def merit(text: str) -> tuple[bool, bool, bool]:
            ids = self.bare(text)
            return len(ids) >= 12, self.tok.unk_token_id not in ids, len(set(ids)) > 1

        candidates = list(filter(self.encodes, [SENTENCE, *SEQUENCES, SENTENCE.lower()]))
        if not any(all(merit(text)) for text in candidates):
            candidates += filter(self.encodes, self._texts_of_vocabulary())
        best = max(candidates, key=merit, default=None)
        if best is None or len(self.bare(best)) < 8:
            raise Skip("no text could be encoded to 8 tokens or more")
        return best

    def _texts_of_vocabulary(self) -> list[str]:
        with suppress(Fault, TypeError):
            added = {*self.tok.get_added_vocab(), *self.tok.all_special_tokens}
            ordinary = [token for token in sorted(self.vocab, key=self.vocab.__getitem__) if token not in added]
            drawn = dict.fromkeys([*ordinary[:24], *ordinary[:: len(ordinary) // 100 + 1], *ordinary[-24:]])
            known = [token for token in drawn if self.encodes(token) and self.tok.unk_token_id not in self.bare(token)]
            tokens = (known[:24] * 24)[:24]
            return ["".join(tokens), " ".join(tokens)]
        return []

    @cached_property
    def short(self) -> str:
        """The start of the sample: a few tokens."""
        starts = (self.sample[:length] for length in range(2, len(self.sample)))
        return next((text for text in starts if self.encodes(text) and len(self.bare(text)) >= 2), self.sample[:2])

    @cached_property
    def long(self) -> str:
        """The start of the sample: 8 tokens or more, and more than `short` has."""
        starts = (self.sample[:length] for length in range(len(self.short) + 1, len(self.sample)))
        return next((text for text in starts if self.encodes(text) and len(self.bare(text)) >= 8), self.sample)

    def need_to_work(self, what: str, action: Callable[[], Any]) -> None:
        """Skip the check if `action`, whose failure another check reports, raises."""
        try:
            guarded(action)
        except Fault:
            raise Skip(f"{what} raises") from None

    def ask(self, name: str, given: Any) -> Any:
        """The answer to a call of the table. Skips if a call that it depends on raises: another check reports that."""
        call = CALLS[name]
        for simpler in call.after:
            for part in call.inputs_of(CALLS[simpler], given):
                self.need(simpler, part)
        return guarded(lambda: call.run(_Strict(self.tok.raw), given))

    def need(self, name: str, given: Any) -> None:
        """Skip the check if that call of the table raises."""
        call = CALLS[name]
        self.need_to_work(call.spelling.format(brief(given, 60)), lambda: call.run(self.tok, given))

    def need_padding(self) -> None:
        if self.tok.pad_token is None:
            raise Skip("there is no pad token")
        self.need_to_work("padding a batch", lambda: self.tok([self.short, self.long], padding=True))

    @contextmanager
    def case(self, topic: str, *, warning: bool = False) -> Iterator[None]:
        """Record a fault of this part of a check, and go on. A part that does not apply is passed over."""
        try:
            yield
        except Fault as fault:
            fault.message = fault.message or f"{topic} raises"
            fault.warning |= warning
            self.faults.append(fault)
        except Skip:
            pass

    def each(self, topic: str, texts: Iterable[str], test: Callable[[str], Any], *, whole: bool = False) -> None:
        """Try every text, and record each kind of fault once, with the smallest text that shows it."""

        def fault_of(text: str) -> Fault | None:
            try:
                guarded(lambda: test(text))
            except Fault as fault:
                fault.message = fault.message or f"{topic} raises"
                return fault
            except Skip:
                pass
            return None

        def smallest(text: str, first: Fault) -> Fault:
            small = shrink(text, lambda less: getattr(fault_of(less), "message", None) == first.message)
            return fault_of(small) or first

        for text in sorted(texts, key=len):
            fault = fault_of(text)
            if fault and all(fault.message != known.message for known in self.faults):
                self.faults.append(fault if whole else smallest(text, fault))
