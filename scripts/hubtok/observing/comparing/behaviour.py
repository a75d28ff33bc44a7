"""The differences that show when both tokenizers are given the same input."""

import time
from collections import defaultdict
from itertools import product
from typing import Any

from hubtok.observing.child.faults import brief
from hubtok.observing.child.texts import NO_SUCH_TOKEN
from hubtok.observing.comparing import probes
from hubtok.observing.comparing.corpus import Batch
from hubtok.observing.comparing.options import OptionComparison
from hubtok.observing.comparing.pairing import (
    Answers,
    Condition,
    Pairing,
    agreed_among,
    always,
    old_answers,
    one_raises,
)
from hubtok.observing.comparing.probes import chunks, spread
from hubtok.observing.comparing.shrinking import shortest_start
from hubtok.observing.running.budget import FEW_PROBES, chosen_budget

_NEW_TOKENS = ["<new_a>", "<new_b>"]
_OFFSETS = {"offsets": "offsets.plain", "offsets-truncated": "offsets.truncated", "offsets-padded": "offsets.padded"}
_NARROW_KINDS = ("ids.ties", "ids.unicode")
_SMALL_VOCABULARY = 5000
_MOST_TOKENS_WITH_OPTIONS = 30
_SECONDS_THAT_END_LONG_TEXTS = 2.0  # The next one is ten times as long, and may take a hundred times the time.


class Comparison:
    """Each difference is counted on the most basic route that shows it, so that one cause is one kind."""

    def __init__(self, pairing: Pairing, same_ids: set[int]) -> None:
        self.pairing = pairing
        self.options = OptionComparison(pairing)
        self.repertoire = pairing.repertoire
        self.old = pairing.old
        self.new = pairing.new
        self.tally = pairing.tally
        self.same_ids = {token_id for token_id in same_ids if token_id >= 0}
        self.probes = 0
        self.budget = chosen_budget()
        self.notes = [] if self.budget.is_whole else [FEW_PROBES]
        self._first_answers: dict[str, Answers] = {}

    def on_probes(self) -> None:
        repertoire = self.repertoire
        spellings = set(self.pairing.spellings)
        token_texts = [text for text in self._texts_of_tokens() if text not in spellings]
        short_texts = probes.for_every_route(repertoire, token_texts, self.pairing.spellings)
        on_every_route = self.budget.share_of(short_texts)
        self._by_every_route(list(dict.fromkeys(["", repertoire.sample, *on_every_route])))

        texts = [*probes.of_characters(repertoire), *probes.of_own_letters(repertoire)]
        texts += [*probes.of_phrases(repertoire), *probes.of_repeats(repertoire), *probes.of_nucleotides(repertoire)]
        texts = [*short_texts, *self.budget.share_of(texts)]
        texts += probes.of_spellings(repertoire, self.pairing.spellings)
        bulk = [*token_texts, *self.budget.share_of(probes.of_vocabulary(repertoire, token_texts))]
        if len(token_texts) <= _SMALL_VOCABULARY:
            texts, bulk = texts + bulk, []
        texts = [text for text in dict.fromkeys(texts) if text not in self._first_answers]
        self._encode(texts + self.pairing.suspects("text", bulk))
        self.probes = len(self._first_answers) + len(texts) + len(bulk)
        self._on_long_texts()
        self.options.on_own_words()
        self._on_lookups()

    def on_corpus(self, batch: Batch) -> None:
        places = [f"corpus line {number}" for number, _ in batch]
        texts = [text for _, text in batch]
        answers = self.pairing.compare("text", "ids.text", texts, places)
        self._decode([before.get("value") for before, _ in answers], places)
        unsettled = [number for number, both in enumerate(answers) if both.agree or "raises" in both.old]
        texts, places = [texts[n] for n in unsettled], [places[n] for n in unsettled]
        self.pairing.compare("wrapped", "ids.wrapped", texts, places, where=old_answers)

    def once_more(self) -> None:
        """A tokenizer that keeps state between calls may by now answer the first texts otherwise."""
        agreed = [text for text, answers in self._first_answers.items() if answers.agree]
        self._encode(agreed[::-1] + [text for text in spread(agreed) for _ in range(2)])

    def _encode(self, texts: list[str]) -> list[Answers]:
        """A text with a foreign character may differ for a second reason, so its own characters are tried alone."""
        answers = self.pairing.compare("text", "ids.text", texts)
        # The old one may raise only because of add_special_tokens=False. Then the ordinary call is compared.
        refused = [text for text, both in zip(texts, answers, strict=True) if "raises" in both.old]
        self.pairing.compare("wrapped", "ids.wrapped", refused, where=old_answers)
        differing = [text for text, both in zip(texts, answers, strict=True) if "value" in both.old and not both.agree]
        self.repertoire.own_among(set("".join(differing)))
        own_parts = dict.fromkeys(map(self.repertoire.own_part, differing)).keys() - {*texts, *self._first_answers}
        self.pairing.compare("text", "ids.text", sorted(own_parts))
        return answers

    def _texts_of_tokens(self) -> list[str]:
        """What each token decodes to, which compares the decoding of every id on the way."""
        rows = [[token_id] for token_id in sorted(self.same_ids)]
        if len(rows) > _SMALL_VOCABULARY:
            suspects = self.pairing.suspects("decode", list(chunks(sorted(self.same_ids), 32)))
            rows = [[token_id] for row in suspects for token_id in row]
        self.pairing.compare("decode", "decode.text", rows)

        texts = list(self.repertoire.words)
        for side, ids in ((self.new, self.new.tokens.keys()), (self.old, self.old.tokens.keys() - self.same_ids)):
            for chunk in chunks([[token_id] for token_id in sorted(ids) if token_id >= 0], 20_000):
                side.side.probe.send("observe_at_once", route="decode", inputs=chunk)
                texts += side.side.receive() or side.side.values("decode", chunk)
        return [text for text in dict.fromkeys(texts) if isinstance(text, str) and text]

    def _by_every_route(self, texts: list[str]) -> None:
        compare = self.pairing.compare
        self._first_answers = bare = dict(zip(texts, self._encode(texts), strict=True))
        self._decode([answers.old.get("value") for answers in bare.values()])
        agreed = [text for text in texts if bare[text].agree]
        compare("tokenize", "ids.tokenize", agreed)

        wrapped = dict(zip(agreed, compare("wrapped", "ids.wrapped", agreed), strict=True))
        self._decode([wrapped[text].old.get("value") for text in agreed if wrapped[text].old != bare[text].old])
        self._decode_specials([answers.old.get("value") for answers in wrapped.values()])
        self._by_routes_that_wrap([text for text in agreed if wrapped[text].agree], where=always)
        self._by_routes_that_wrap([text for text in agreed if not wrapped[text].agree], where=one_raises)
        self._compare_fields(agreed[:1])
        for route, kind in _OFFSETS.items():
            if "offsets.plain" not in self.tally:
                compare(route, kind, agreed)

    def _by_routes_that_wrap(self, texts: list[str], *, where: Condition) -> None:
        compare = self.pairing.compare
        encoded = agreed_among(texts, compare("encode", "ids.encode", texts, where=where))
        for route, side in product(("padded", "truncated"), ("right", "left")):
            compare(f"{route}-{side}", f"ids.{route}", texts, where=where)
        filled = [text for text in texts if text]
        own = [text for text in filled if self.repertoire.scope_of(text) == "own"]
        twos = [list(two) for group in (own, filled) for two in zip(group, group[1:] + group[:1], strict=True)]
        twos += [[text, ""] for text in filled[:1] if "" in texts]
        batches = agreed_among(twos, compare("batch", "ids.batch", twos, where=where))
        compare("words", "ids.words", twos, where=where)
        pairs = agreed_among(twos, compare("pair", "ids.pair", twos, where=where))
        typed_pairs = agreed_among(pairs, compare("types", "ids.types", pairs))
        if where is always:
            self.options.on_texts(filled)
            self.options.on_encode([text for text in encoded if text])
            self.options.on_batches(self._few_short(batches))
            self.options.on_pairs(self._few_short(pairs))
            self.options.on_types(self._few_short(typed_pairs))

    def _few_short(self, twos: list[list[str]]) -> list[list[str]]:
        """Some of each scope, of the shortest and of those with a few tokens. Cutting a long pair takes seconds."""
        groups = defaultdict(list)
        for two in twos:
            counts = [len(self._first_answers[text].old["value"]) for text in two]
            if min(counts) > 0 and max(counts) <= _MOST_TOKENS_WITH_OPTIONS:
                groups[self.repertoire.scope_of("".join(two)), min(counts) > 2].append(two)
        return [two for group in groups.values() for two in spread(group, 12)]

    def _compare_fields(self, texts: list[str]) -> None:
        """A model that is not given a field makes one up, and one that is given type ids uses them or raises."""
        for text, (before, after) in zip(texts, self.pairing.ask("fields", texts), strict=True):
            old, new = set(before.get("value", ())), set(after.get("value", ()))
            if old and new and (old - new or "token_type_ids" in new - old):
                self.tally.add("ids.fields", f"tok({brief(text)}).keys()", brief(sorted(old)), brief(sorted(new)))

    def _on_long_texts(self) -> None:
        """Some tokenizers cut a long text, and some put more special tokens into it."""
        for length in probes.LONG_TEXTS:
            if "ids.text:own" in self.tally or length > self.budget.longest_text:
                return
            text = probes.whole_words(self.repertoire, length)
            self.probes += 1
            start = time.monotonic()
            if self._long_text_differs("text", text):
                return
            seconds = time.monotonic() - start
            if "ids.wrapped:own" not in self.tally:
                self._long_text_differs("wrapped", text)
            if length == probes.LONG_TEXTS[0] and "ids.wrapped:own" not in self.tally:
                self._on_other_routes(text)
            if seconds > _SECONDS_THAT_END_LONG_TEXTS and length < probes.LONG_TEXTS[-1]:
                self.notes.append(f"No text of over {length:,} characters was tried, since that one took long.")
                return

    def _long_text_differs(self, route: str, text: str) -> bool:
        """Only digests of the ids are sent, until the shortest start that differs has been found.

        A tie or a recent character does not count: a user may allow those, so they must hide nothing else.
        """

        def differs(start: str) -> bool:
            ((before, after),) = self.pairing.ask(f"{route}-digest", [start])
            return before.get("value") != after.get("value")

        if not differs(text):
            return False
        kind = self.pairing.compare_one(route, f"ids.{route}", shortest_start(text, differs))
        may_hide_more = kind in _NARROW_KINDS or kind == f"old-raises.ids.{route}"
        if may_hide_more:
            kind = self.pairing.compare_one(route, f"ids.{route}", text)
        return kind not in _NARROW_KINDS

    def _on_other_routes(self, text: str) -> None:
        for route in ("encode", "tokenize"):
            self.pairing.compare(route, f"ids.{route}", [text])
        for route in ("batch", "pair"):
            self.pairing.compare(route, f"ids.{route}", [[text, text]])

    def _decode(self, rows: list[Any], places: list[str] | None = None) -> None:
        kept = [number for number, row in enumerate(rows) if self._decodable(row)]
        self.pairing.compare("decode", "decode.text", [rows[n] for n in kept], places and [places[n] for n in kept])

    def _decodable(self, row: Any) -> bool:
        """Whether `row` is ids that mean the same to both sides."""
        return isinstance(row, list) and all(type(token_id) is int and token_id in self.same_ids for token_id in row)

    def _decode_specials(self, rows: list[Any]) -> None:
        special = [self.old.vocab[token] for token in self.old.special if token in self.old.vocab]
        rows = [row for row in rows if row and self._decodable(row)]
        around: list[int] = min((row for row in rows if set(row) - set(special)), key=len, default=[])
        mixed = [[*around, token_id, *around] for token_id in spread(special) if token_id in self.same_ids]
        halves = [row[:-1] + around for row in rows]
        self._decode(mixed + halves)

        ((before, after),) = self.pairing.ask("decode-skip", [around * 2])
        if "decode.text" in self.tally and before != after:
            self.pairing.compare("decode-skip", "decode.skip-special", mixed, where=one_raises)
        else:
            answers = self.pairing.ask("decode", rows + mixed)
            same = [row for row, (before, after) in zip(rows + mixed, answers, strict=True) if before == after]
            self.pairing.compare("decode-skip", "decode.skip-special", same)
        past_the_end = max([*self.old.tokens, *self.new.tokens, 0]) + 7
        self.pairing.compare("decode", "decode.unused", [[past_the_end], [-100]])

    def _on_lookups(self) -> None:
        compare, suspects = self.pairing.compare, self.pairing.suspects
        ids = sorted(token_id for token_id in self.same_ids if self.old.tokens[token_id] == self.new.tokens[token_id])
        compare("token-to-id", "lookup.token", suspects("token-to-id", [self.old.tokens[token_id] for token_id in ids]))
        compare("id-to-token", "lookup.id", suspects("id-to-token", ids))
        compare("unknown", "lookup.unknown", [NO_SUCH_TOKEN])
        compare("added", "added-tokens", [_NEW_TOKENS])
