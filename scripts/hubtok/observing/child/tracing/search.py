"""The search for inputs that take every branch. It goes as a fuzzer does, and always draws the same inputs."""

from __future__ import annotations

import random
import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from operator import methodcaller
from typing import Any

from ..calls import CALLS
from ..calls.call import IDS, SWITCHES, TEXT, TWO
from ..description import describe
from ..findings import things_held, tokens_called_special
from ..subject import Subject
from ..texts import NO_SUCH_TOKEN, TEXTS
from .dependence import Dependence
from .prefixes import Prefixes
from .recording import Hint, Recorder, TooManySteps, Trace, rewritten_modules
from .rewriting import Site
from .steering import Steering
from .verdicts import Knowledge, excuse_of, is_listed, unreached, unsteady

_STEPS_OF_A_CALL = 150  # What transformers does around the tokenizer's code takes about as long as this many tests.
_STEPS_FOR_ANY_TEXT = 100_000
_WITNESSES = 3
"""For each outcome. The first text that takes a branch may happen to get the same ids by either way."""
_CHANGES_FOR_A_HINT = 120
_HINTS_AT_A_TIME = 6
_HINTS_FOLLOWED = 40
"""For each site."""
_DRAWS_IN_A_ROUND = 500
_SPECIAL_TOKENS_TRIED = 20
_QUICK_SECONDS = 0.25
_LONGEST_TEXT = 260_000
_BYTES = frozenset(bytes([byte]) for byte in range(256))


def explore(subject: Subject, texts: list[str], steps: int, seconds: float, **material: Any) -> dict[str, Any]:
    """`texts` are tried first. `material` is what new texts are made of: `letters`, `words` and `glue`."""
    recorder = Recorder()
    with rewritten_modules(recorder, str(subject.folder)):
        tok = subject.load().raw
        description = describe(tok)
        vocab = description["vocab"]
        tokens = {number: token for token, number in vocab.items()}
        with suppress(Exception):
            tok.decode(tok(texts[0])["input_ids"])  # It may read its tables only when it first needs them.
        held = Steering(tokens, **material).words_held_by(tok)
        held = [word for word in held if str(subject.folder) not in word]
        called_special = tokens_called_special(tok)
        steering = Steering(tokens, **{**material, "words": material["words"] + held})
        prefixes = Prefixes(vocab, description["special"])
        search = _Search(tok, recorder, steering, prefixes, steps, time.monotonic() + seconds)
        search.start([*texts, *held], tokens)
        search.go_on()
        unsteady_site = search.unsteady_site()
        search.try_without_a_byte()
    knowledge = search.knowledge()
    branches = [unreached(site, knowledge) for site in recorder.sites if is_listed(site)]
    if unsteady_site is not None:
        branches.append(unsteady(unsteady_site))
    return {"words": held, "witnesses": search.witnesses, "unreached": branches, "called_special": called_special}


class _Search:
    def __init__(
        self, tok: Any, recorder: Recorder, steering: Steering, prefixes: Prefixes, steps: int, deadline: float
    ) -> None:
        self.witnesses: dict[str, list[Any]] = {}
        """For each call, the inputs that were among the first to make something happen."""
        self._tok = tok
        self._recorder = recorder
        self._steering = steering
        self._prefixes = prefixes
        self._steps_left = steps
        self._most_for_a_call = steps // 20
        self._deadline = deadline
        self._draw = random.Random(0)
        self._sources: defaultdict[tuple[int, Any], list[Any]] = defaultdict(list)
        """For each event, the first texts that made it happen."""
        self._tried: set[tuple[str, str]] = set()
        self._leads: list[tuple[str, str, Hint]] = []
        """A text, the call that it brought news in, and something that this call looked for."""
        self._lead_counts: Counter[int] = Counter()
        self._turns: Counter[int] = Counter()
        self._known_hints: set[tuple[int, str, str]] = set()
        self._visitors: dict[int, deque[tuple[str, str]]] = {}
        """For each site, the latest texts that got there and brought news, each with its call."""
        self._first_runs: list[tuple[str, Any, int, str, Trace]] = []
        """Of each witness: its call, its input and that one's size, its answer and its trace."""
        self._partner = "A"
        self._has_only_known_tokens = False

    def start(self, texts: list[str], tokens: dict[int, str]) -> None:
        """The first text is a short one that the tokenizer encodes well."""
        self._partner = texts[0]
        steps_to_keep = self._steps_left * 2 // 3
        for number, text in enumerate(texts):
            if self._steps_left > steps_to_keep and self._can_go_on():
                self._try(text, "wrapped", in_every_role=number % 8 == 0)
        ids = sorted(tokens)
        for token_id in ids[:: len(ids) // 300 + 1]:
            self._run("decode", [token_id, token_id])
        witnesses = self.witnesses.get("wrapped", [])
        self._try_every_call([texts[0], texts[0] * 2, texts[0] * 9, "", *witnesses[:2]], ids[:8])
        self._try_what_transformers_handles()
        self._look_up_tokens(list(tokens.values()))
        self._steps_left = max(self._steps_left, steps_to_keep)

    def _try_every_call(self, texts: list[str], ids: list[int]) -> None:
        twos = [[first, second] for first, second in zip(texts, texts[1:] + texts[:1])]
        inputs: dict[str, list[tuple[Any, str]]] = {
            TEXT: list(zip(texts, texts)),
            TWO: list(zip(twos, texts)),
            IDS: [(row, self._partner) for row in (ids, ids[::-1], ids[:1], [])],
        }
        for name, call in CALLS.items():
            if call.only_for in SWITCHES:  # That call copies the tokenizer, and shows no ids.
                continue
            for given, text in inputs.get(call.takes, [])[: call.most]:
                self._run(name, given, text)
        self._run("decode-unused", [10**7])
        self._run("unknown", NO_SUCH_TOKEN)

    def _try_what_transformers_handles(self) -> None:
        """transformers keeps empty text and special tokens from a class's methods, but many look for those there."""
        tok = self._tok
        special = list(map(str, tok.all_special_tokens[:_SPECIAL_TOKENS_TRIED]))
        for method, inputs in {
            "_tokenize": ["", *special],
            "_convert_token_to_id": special,
            "_convert_id_to_token": tok.all_special_ids[:_SPECIAL_TOKENS_TRIED],
        }.items():
            for given in inputs:
                self._traced(method, partial(methodcaller(method, given), tok), size=1)

    def _look_up_tokens(self, tokens: list[str]) -> None:
        """The comparison looks up every token too."""
        self._traced("token-to-id", partial(self._tok.convert_tokens_to_ids, tokens), len(tokens))
        texts = [*TEXTS, *self.witnesses.get("wrapped", [])]
        rows = [self._traced("tokens", partial(self._tok.tokenize, text), len(text))[0] for text in texts]
        found = {str(token) for row in rows for token in row or ()}
        self._has_only_known_tokens = bool(found) and found.issubset(tokens)

    def knowledge(self) -> Knowledge:
        return Knowledge(Dependence(self._recorder.functions), self._has_only_known_tokens, self._prefixes)

    def go_on(self) -> None:
        """Follow the hints, and draw texts while a branch is left that could change ids or decoded text."""
        while self._can_go_on():
            self._follow_leads()
            parents = self._visitors_of_open_sites()
            if not parents:
                return
            for _ in range(_DRAWS_IN_A_ROUND):
                if self._leads or not self._can_go_on():
                    break
                text, name = self._draw.choice(parents)
                for _ in range(self._draw.choice([1, 1, 2, 4])):
                    text = self._steering.at_random(text, self._draw.choice(parents)[0])
                self._try(text, name, in_every_role=self._draw.random() < 0.1)

    def unsteady_site(self) -> Site | None:
        """Where a witness goes another way the second time, and gets other ids. No probe could be sure to show that."""
        for name, given, size, first_answer, first_trace in reversed(self._first_runs):
            answer, trace = self._traced(name, partial(CALLS[name].run, self._tok, given), size)
            if trace is None or repr(answer) == first_answer:
                continue
            numbers = [number for number, _ in trace.events ^ first_trace.events or trace.events]
            if numbers:
                return self._recorder.sites[min(numbers)]
        return None

    def try_without_a_byte(self) -> None:
        """A longest match often has a way out for text that no token fits. With all 256 bytes, there is none."""
        tables = [each for each in things_held(self._tok) if isinstance(each, dict) and each.keys() >= _BYTES]
        for table in tables:
            trace = self._recorder.trace = Trace("tokens", most_steps=_STEPS_FOR_ANY_TEXT)
            entry = table.pop(b"a")
            with suppress(Exception, TooManySteps, SystemExit):
                self._tok.tokenize("a")
            table[b"a"] = entry
            for number, outcome in trace.events:
                site = self._recorder.sites[number]
                site.waits_for_a_missing_byte |= outcome is site.missing

    def _visitors_of_open_sites(self) -> list[tuple[str, str]]:
        knowledge = self.knowledge()
        visitors: list[tuple[str, str]] = []
        for number, site in enumerate(self._recorder.sites):
            if is_listed(site) and excuse_of(site, knowledge) is None:
                visitors += self._visitors.get(number) or [(self._partner, "wrapped")]
        return visitors

    def _follow_leads(self) -> None:
        while self._leads and self._can_go_on():
            lead = min(self._leads, key=self._rank)
            self._leads.remove(lead)
            self._follow(*lead)

    def _rank(self, lead: tuple[str, str, Hint]) -> tuple[bool, bool, int]:
        """First come sites that lack an outcome and look at the text; of those, the one that has had least turns."""
        number = lead[2].site
        site = self._recorder.sites[number]
        return len(site.outcomes) == 2, not site.varies, self._turns[number]

    def _follow(self, text: str, name: str, hint: Hint) -> None:
        self._turns[hint.site] += 1
        for changed in islice(self._steering.towards(text, hint), _CHANGES_FOR_A_HINT):
            if self._recorder.sites[hint.site].is_settled or not self._can_go_on():
                return
            self._try(changed, name, in_every_role=False)

    def _new_hints(self, hints: list[Hint]) -> Iterator[Hint]:
        """A site gets a few at a time, so that it can still take those of texts that come closer."""
        for hint in hints:
            site = self._recorder.sites[hint.site]
            if site.is_settled:
                continue
            key = hint.site, _summary(hint.seen), _summary(hint.wanted)
            count = self._lead_counts[hint.site]
            most = _HINTS_FOLLOWED if site.missing is not None and site.varies else _HINTS_AT_A_TIME
            if key not in self._known_hints and count < min(most, self._turns[hint.site] + _HINTS_AT_A_TIME):
                self._known_hints.add(key)
                self._lead_counts[hint.site] += 1
                yield hint

    def _try(self, text: str, name: str, in_every_role: bool) -> None:
        """Give the text to that call; and to the main other ones, if it is asked to or the text brings news."""
        self._steps_left -= 1
        if (text, name) in self._tried or len(text) > self._steering.longest:
            return
        self._tried.add((text, name))
        start = time.monotonic()
        has_news = [self._run(name, given, text)[1] for given in self._inputs_from(text, name)]
        if time.monotonic() - start < _QUICK_SECONDS:
            self._steering.longest = min(max(self._steering.longest, 4 * len(text)), _LONGEST_TEXT)
        if name == "wrapped" and (in_every_role or any(has_news)):
            for given in self._inputs_from(text, "decode"):
                self._run("decode", given, text)
            self._run("pair", self._draw.choice(self._inputs_from(text, "pair")), text)

    def _inputs_from(self, text: str, name: str) -> list[Any]:
        if CALLS[name].takes == TWO:
            return [[text, self._partner], [self._partner, text], [text, text]]
        if CALLS[name].takes == IDS:
            rows = [self._run(encoding, text, text)[0] for encoding in ("text", "wrapped")]
            return [[int(number) for number in row] for row in rows if row is not None]
        return [text]

    def _run(self, name: str, given: Any, text: str | None = None) -> tuple[Any, bool]:
        """The call's answer, and whether it brought news. `text` is what to change in order to get further."""
        call = CALLS[name]
        size = sum(map(len, given)) if call.takes == TWO else len(given)
        answer, trace = self._traced(name, lambda: call.run(self._tok, given), size)
        if trace is None:
            return None, False
        rare = [event for event in trace.events if self._is_new_witness(event, given if text is None else text)]
        if rare and call.takes:
            self.witnesses.setdefault(name, []).append(given)
            if call.kind.startswith("ids."):
                self._first_runs.append((name, given, size, repr(answer), trace))
        is_news = bool(rare) or trace.is_closer
        if is_news and text is not None:
            self._leads += [(text, name, hint) for hint in self._new_hints(trace.hints)]
            for number in {number for number, _ in trace.events}:
                self._visitors.setdefault(number, deque(maxlen=4)).append((text, name))
        return answer, is_news

    def _is_new_witness(self, event: tuple[int, Any], source: Any) -> bool:
        sources = self._sources[event]
        if len(sources) >= _WITNESSES or source in sources:
            return False
        sources.append(source)
        number = event[0]
        counts = [len(self._sources[number, outcome]) for outcome in (False, True)]
        self._recorder.sites[number].is_settled = min(counts) >= _WITNESSES
        return True

    def _traced(self, name: str, action: Callable[[], Any], size: int) -> tuple[Any, Trace | None]:
        """There is no trace of a call that exits or goes on and on, since no probe must do that."""
        trace = self._recorder.trace = Trace(name, most_steps=_STEPS_FOR_ANY_TEXT + 20 * size)
        answer = None
        try:
            with suppress(Exception):
                answer = action()
        except (TooManySteps, SystemExit):
            return None, None
        finally:
            self._steps_left -= min(trace.steps + _STEPS_OF_A_CALL + size, self._most_for_a_call)
        kind = CALLS[name].kind.partition(".")[0] if name in CALLS else ""
        for number, outcome in trace.events:
            site = self._recorder.sites[number]
            site.kinds.add(kind)
            if isinstance(outcome, bool):
                site.outcomes.add(outcome)
        return answer, trace

    def _can_go_on(self) -> bool:
        return self._steps_left > 0 and time.monotonic() < self._deadline


def _summary(value: Any) -> str:
    """Tells hints apart, without walking through a table."""
    if isinstance(value, (str, bytes, int, float)):
        return repr(value)[:200]
    if isinstance(value, (list, tuple)):
        return repr([_summary(each) for each in value[:8]])
    return str(getattr(value, "pattern", type(value)))
