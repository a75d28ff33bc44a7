"""The search for inputs that take every branch. It goes as a fuzzer does, and always draws the same inputs."""

from __future__ import annotations

import random
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

from ..calls import CALLS
from ..calls.call import IDS, TEXT, TWO
from ..description import describe
from ..findings import things_held
from ..subject import Subject
from ..texts import NO_SUCH_TOKEN, TEXTS
from .dependence import Dependence
from .recording import Hint, Recorder, TooManySteps, Trace, rewritten_modules
from .steering import Steering
from .verdicts import Knowledge, excuse_of, unreached

_STEPS_OF_A_CALL = 150  # What transformers does around the tokenizer's code takes about as long as this many tests.
_WITNESSES = 3
"""For each outcome. The first text that takes a branch may happen to get the same ids by either way."""
_CHANGES_FOR_A_HINT = 120
_HINTS_FOLLOWED = 40
"""For each site."""
_SPECIAL_TOKENS_TRIED = 20
_QUICK_SECONDS = 0.25
_LONGEST_TEXT = 260_000
_MEMBERS_OF_A_TABLE = 300
_LONGEST_HELD_WORD = 200


def explore(subject: Subject, texts: list[str], steps: int, seconds: float, **material: Any) -> dict[str, Any]:
    """`texts` are tried first. `material` is what new texts are made of: `letters`, `words` and `glue`."""
    recorder = Recorder()
    with rewritten_modules(recorder):
        tok = subject.load().raw
        vocab = describe(tok)["vocab"]
        tokens = {number: token for token, number in vocab.items()}
        held = _held_words(tok, set(tokens.values()), Steering(tokens, **material), str(subject.folder))
        steering = Steering(tokens, **{**material, "words": material["words"] + held})
        search = _Search(tok, recorder, steering, steps, time.monotonic() + seconds)
        search.start([*texts, *held], tokens)
        search.go_on()
    knowledge = search.knowledge()
    branches = [unreached(site, knowledge) for site in recorder.sites if site.missing is not None]
    return {"words": held, "witnesses": search.witnesses, "unreached": branches}


def _held_words(tok: Any, tokens: set[str], steering: Steering, folder: str) -> list[str]:
    """The strings and patterns that it holds, which it may have read from a file or built while it loaded."""
    words = []
    for thing in things_held(tok):
        if type(thing).__name__ == "Pattern":
            words += steering.words_in(thing)
        elif isinstance(thing, (dict, set, frozenset, list, tuple)):
            strings = [each for each in thing if isinstance(each, str) and each not in tokens]
            words += strings[:: len(strings) // _MEMBERS_OF_A_TABLE + 1]
        elif isinstance(thing, str) and thing not in tokens and len(thing) <= _LONGEST_HELD_WORD:
            words.append(thing)
    return [word for word in dict.fromkeys(words) if word and folder not in word]


class _Search:
    def __init__(self, tok: Any, recorder: Recorder, steering: Steering, steps: int, deadline: float) -> None:
        self.witnesses: dict[str, list[Any]] = {}
        """For each call, the inputs that were among the first to make something happen."""
        self._tok = tok
        self._recorder = recorder
        self._steering = steering
        self._steps_left = steps
        self._most_for_a_call = steps // 20
        self._deadline = deadline
        self._draw = random.Random(0)
        self._counts: Counter[tuple[int, Any]] = Counter()
        self._tried: set[str] = set()
        self._leads: deque[tuple[str, list[Hint]]] = deque()
        self._followed: Counter[int] = Counter()
        self._known_hints: set[tuple[int, str, str]] = set()
        self._visitors: dict[int, deque[str]] = {}
        """For each site, the latest texts that got there and brought news."""
        self._partner = "A"
        self._has_only_known_tokens = False

    def start(self, texts: list[str], tokens: dict[int, str]) -> None:
        """The first text is a short one that the tokenizer encodes well."""
        self._partner = texts[0]
        steps_to_keep = self._steps_left // 2
        for number, text in enumerate(texts):
            if self._steps_left > steps_to_keep and self._has_time():
                self._try(text, in_every_role=number % 8 == 0)
        ids = sorted(tokens)
        for token_id in ids[:: len(ids) // 300 + 1]:
            self._run("decode", [token_id, token_id])
        witnesses = self.witnesses.get("wrapped", [])
        self._try_every_call([texts[0], texts[0] * 2, texts[0] * 9, "", *witnesses[:4]], ids[:8])
        self._try_what_transformers_handles()
        self._look_up_tokens(list(tokens.values()))

    def _try_every_call(self, texts: list[str], ids: list[int]) -> None:
        inputs: dict[str, list[Any]] = {
            TEXT: texts,
            TWO: [[first, second] for first, second in zip(texts, texts[1:] + texts[:1])],
            IDS: [ids, ids[::-1], ids[:1], []],
        }
        for name, call in CALLS.items():
            for given in inputs.get(call.takes, [])[: call.most]:
                self._run(name, given)
        self._run("decode-unused", [10**7])
        self._run("unknown", NO_SUCH_TOKEN)

    def _try_what_transformers_handles(self) -> None:
        """transformers gives `_tokenize` no empty text and no special token, but many classes look for those there."""
        for text in ["", *map(str, self._tok.all_special_tokens[:_SPECIAL_TOKENS_TRIED])]:
            self._traced("_tokenize", partial(self._tok._tokenize, text), is_encoding=False, size=len(text))

    def _look_up_tokens(self, tokens: list[str]) -> None:
        """The comparison looks up every token too."""
        self._traced("token-to-id", partial(self._tok.convert_tokens_to_ids, tokens), False, size=len(tokens))
        texts = [*TEXTS, *self.witnesses.get("wrapped", [])]
        rows = [self._traced("tokenize", partial(self._tok.tokenize, text), False, len(text))[0] for text in texts]
        found = {str(token) for row in rows for token in row or ()}
        self._has_only_known_tokens = bool(found) and found.issubset(tokens)

    def knowledge(self) -> Knowledge:
        return Knowledge(Dependence(self._recorder.functions), self._has_only_known_tokens)

    def go_on(self) -> None:
        """Follow the hints, and draw texts while a branch is left that could change ids."""
        while self._steps_left > 0 and self._has_time():
            self._follow_leads()
            parents = self._texts_near_open_sites()
            if not parents:
                return
            for _ in range(500):
                if self._leads or self._steps_left <= 0 or not self._has_time():
                    break
                text = self._draw.choice(parents)
                for _ in range(self._draw.choice([1, 1, 2, 4])):
                    text = self._steering.at_random(text, self._draw.choice(parents))
                self._try(text, in_every_role=self._draw.random() < 0.2)

    def _texts_near_open_sites(self) -> list[str]:
        knowledge = self.knowledge()
        texts: list[str] = []
        for number, site in enumerate(self._recorder.sites):
            if site.missing is not None and excuse_of(site, knowledge) is None:
                texts += self._visitors.get(number) or [self._partner]
        return texts

    def _follow_leads(self) -> None:
        while self._leads:
            text, hints = self._leads.popleft()
            for hint in self._new_hints(hints):
                for changed in islice(self._steering.towards(text, hint), _CHANGES_FOR_A_HINT):
                    if self._steps_left <= 0 or not self._has_time():
                        return
                    self._try(changed, in_every_role=True)
                    if len(self._recorder.sites[hint.site].outcomes) == 2:
                        break

    def _new_hints(self, hints: list[Hint]) -> Iterator[Hint]:
        for hint in hints:
            site = self._recorder.sites[hint.site]
            key = hint.site, _summary(hint.seen), _summary(hint.wanted)
            most = _HINTS_FOLLOWED if site.missing is not None else 1
            if len(site.outcomes) < 2 and key not in self._known_hints and self._followed[hint.site] < most:
                self._known_hints.add(key)
                self._followed[hint.site] += 1
                yield hint

    def _try(self, text: str, in_every_role: bool) -> None:
        self._steps_left -= 1
        if text in self._tried or len(text) > self._steering.longest:
            return
        self._tried.add(text)
        start = time.monotonic()
        ids, is_news = self._run("wrapped", text, text)
        if time.monotonic() - start < _QUICK_SECONDS:
            self._steering.longest = min(max(self._steering.longest, 4 * len(text)), _LONGEST_TEXT)
        if ids is not None and (is_news or in_every_role):
            self._run("decode", [int(number) for number in ids], text)
            self._run("pair", self._draw.choice([[text, self._partner], [self._partner, text], [text, text]]), text)

    def _run(self, name: str, given: Any, text: str | None = None) -> tuple[Any, bool]:
        """The call's answer, and whether it brought news. `text` is what to change in order to get further."""
        call = CALLS[name]
        size = sum(map(len, given)) if call.takes == TWO else len(given)
        answer, trace = self._traced(name, lambda: call.run(self._tok, given), call.kind.startswith("ids."), size)
        if trace is None:
            return None, False
        rare = [event for event in trace.events if self._counts[event] < _WITNESSES]
        self._counts.update(rare)
        if rare and call.takes:
            self.witnesses.setdefault(name, []).append(given)
        is_news = bool(rare) or trace.is_closer
        if is_news and text is not None:
            self._leads.append((text, trace.hints))
            for number in {number for number, _ in trace.events}:
                self._visitors.setdefault(number, deque(maxlen=4)).append(text)
        return answer, is_news

    def _traced(self, name: str, action: Callable[[], Any], is_encoding: bool, size: int) -> tuple[Any, Trace | None]:
        """There is no trace of a call that exits or goes on and on, since no probe must do that."""
        trace = self._recorder.trace = Trace(name, is_encoding, most_steps=100_000 + 20 * size)
        answer = None
        try:
            with suppress(Exception):
                answer = action()
        except (TooManySteps, SystemExit):
            return None, None
        finally:
            self._steps_left -= min(trace.steps + _STEPS_OF_A_CALL + size, self._most_for_a_call)
        for number, outcome in trace.events:
            site = self._recorder.sites[number]
            site.is_in_encoding |= is_encoding
            if isinstance(outcome, bool):
                site.outcomes.add(outcome)
        return answer, trace

    def _has_time(self) -> bool:
        return time.monotonic() < self._deadline


def _summary(value: Any) -> str:
    """Tells hints apart, without walking through a table."""
    if isinstance(value, (str, bytes, int, float)):
        return repr(value)[:200]
    if isinstance(value, (list, tuple)):
        return repr([_summary(each) for each in value[:8]])
    return str(getattr(value, "pattern", type(value)))
