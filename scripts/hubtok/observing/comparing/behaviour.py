"""The differences that show when both tokenizers are given the same input."""

from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any

from hubtok.observing.child.calls.call import IDS, TEXT, TWO
from hubtok.observing.child.faults import brief
from hubtok.observing.child.texts import NO_SUCH_TOKEN
from hubtok.observing.comparing import dictionary, probes
from hubtok.observing.comparing.corpus import Batch
from hubtok.observing.comparing.descriptions import (
    Description,
    VocabularyChanges,
    compare_settings,
    compare_special_tokens,
)
from hubtok.observing.comparing.differences import Unreached
from hubtok.observing.comparing.judging import Case, Judge
from hubtok.observing.comparing.long_texts import LENGTHS, compare_long_texts
from hubtok.observing.comparing.pace import Pace
from hubtok.observing.comparing.pairing import Pairing
from hubtok.observing.comparing.probes import chunks, spread
from hubtok.observing.comparing.reach import explore
from hubtok.observing.comparing.repertoire import Repertoire
from hubtok.observing.comparing.table import Table
from hubtok.observing.comparing.tally import Tally
from hubtok.observing.running.budget import Budget

_NEW_TOKENS = ["<new_a>", "<new_b>"]
_SMALL_VOCABULARY = 5000
_LENGTH_OF_A_WITNESS = 400
_LONGEST_ON_EVERY_CALL = 300


class Comparison:
    """`same_ids` are those that mean the same to both."""

    def __init__(self, judge: Judge, same_ids: set[int], budget: Budget) -> None:
        self.judge = judge
        self.pairing = judge.pairing
        self.repertoire = judge.pairing.repertoire
        self.old = judge.pairing.old
        self.new = judge.pairing.new
        self.same_ids = {token_id for token_id in same_ids if token_id >= 0}
        self.budget = budget
        self.table = Table(judge)
        self.probes = 0
        self.notes: list[str] = []
        self.unreached: tuple[Unreached, ...] = ()
        self._tried: set[str] = set()
        self._left_out: list[int] = []
        self._first_texts: list[str] = []

    def on_probes(self) -> None:
        repertoire = self.repertoire
        spellings = set(self.pairing.spellings)
        token_texts = [text for text in self._texts_of_tokens() if text not in spellings]
        short_texts = probes.for_every_call(repertoire, token_texts, self.pairing.spellings)
        self.by_every_call(self.budget.share_of(short_texts))
        self._encode(short_texts)
        self._on_own_words(short_texts)
        self._on_many_texts(token_texts)
        self._on_tokens_not_yet_produced()
        self._on_rows_of_ids()
        lengths = [length for length in LENGTHS if length <= self.budget.longest_text]
        too_long = compare_long_texts(self.judge, lengths)
        self._on_lookups()
        self.probes = len(self._tried) + len(lengths) - len(too_long)
        if left_out := self._left_out + too_long:
            count = f"{len(left_out):,} of the probes with {min(left_out):,} characters or more"
            self.notes.append(f"The old tokenizer is slow on long texts, so there was no time for {count}.")

    def briefly(self) -> None:
        """Enough to tell whether two versions of transformers run one tokenizer alike."""
        repertoire = self.repertoire
        short_texts = probes.for_every_call(repertoire, repertoire.words, self.pairing.spellings)
        self.by_every_call(short_texts[::4])
        self._screen([*short_texts, *probes.of_everyday_text(repertoire)])
        exploration = self.old.side.learned.exploration or {}
        self._on_witnesses(exploration.get("value", {}).get("witnesses", {}))

    def on_corpus(self, batch: Batch) -> None:
        texts = [text for _, text in batch]
        places = {text: f"corpus line {number}" for number, text in reversed(batch)}
        table = Table(self.judge, places)
        rows = [answers.old.get("value") for answers in table.answers("text", texts)]
        table.compare("wrapped", texts)
        cases = [Case("decode", row, places[text]) for text, row in zip(texts, rows, strict=True)]
        self._count_each("decode", [case for case in cases if self._is_decodable(case.given)])

    def once_more(self) -> None:
        """A tokenizer that keeps state between calls may by now answer the first texts otherwise."""
        first_answers = self.table.answers("text", self._first_texts)
        agreed = [text for text, answers in zip(self._first_texts, first_answers, strict=True) if answers.agree]
        self._compare_anew("text", agreed[::-1] + [text for text in spread(agreed) for _ in range(2)])

    def _in_time(self, texts: list[str]) -> Iterator[list[str]]:
        pace = Pace(self.old.side.probe.timeout)
        yield from pace.in_time(texts)
        self._left_out += pace.left_out

    def _compare_anew(self, name: str, inputs: list[Any]) -> None:
        """For a call that nothing depends on, so that its answers need not be kept."""
        self._count_each(name, [Case(name, given) for given in inputs])

    def _count_each(self, name: str, cases: list[Case]) -> None:
        for case, answers in zip(cases, self.pairing.ask(name, [case.given for case in cases]), strict=True):
            self.judge.count(case, answers)

    def _encode(self, texts: list[str]) -> None:
        """A text with a foreign character may differ for a second reason, so its own characters are tried alone."""
        texts = list(dict.fromkeys(texts))
        self._tried.update(texts)
        answered = list(zip(texts, self.table.answers("text", texts), strict=True))
        # The old one may raise only because of add_special_tokens=False. Then the ordinary call is compared.
        self.table.compare("wrapped", [text for text, answers in answered if "raises" in answers.old])
        differing = [text for text, answers in answered if "value" in answers.old and not answers.agree]
        self.repertoire.own_among(set("".join(differing)))
        self.table.compare("text", sorted(set(map(self.repertoire.own_part, differing))))

    def _screen(self, texts: list[str]) -> None:
        """Encode many texts at once, and then one by one those that may differ."""
        texts = [text for text in dict.fromkeys(texts) if text not in self._tried]
        self._tried.update(texts)
        self._encode(self.pairing.suspects("text", texts))

    def _texts_of_tokens(self) -> list[str]:
        """What each token decodes to, which compares the decoding of every id on the way."""
        rows = [[token_id] for token_id in sorted(self.same_ids)]
        if len(rows) > _SMALL_VOCABULARY:
            suspects = self.pairing.suspects("decode", list(chunks(sorted(self.same_ids), 32)))
            rows = [[token_id] for row in suspects for token_id in row]
        self._compare_anew("decode", rows)

        texts = list(self.repertoire.words)
        for each, ids in ((self.new, self.new.tokens.keys()), (self.old, self.old.tokens.keys() - self.same_ids)):
            for chunk in chunks([[token_id] for token_id in sorted(ids) if token_id >= 0], 20_000):
                each.side.probe.send("observe_at_once", name="decode", inputs=chunk)
                texts += each.side.receive() or each.side.values("decode", chunk)
        return [text for text in dict.fromkeys(texts) if isinstance(text, str) and text]

    def by_every_call(self, texts: list[str]) -> None:
        repertoire = self.repertoire
        plain = repertoire.sample + repertoire.glue
        self._first_texts = texts = list(dict.fromkeys([plain, repertoire.sample, "", *texts]))
        self._encode(texts)
        self.table.compare_all(TEXT, texts)
        self.table.compare_all(TWO, self._twos(texts))
        self.table.compare_all(IDS, self._rows_to_decode(texts))
        self._compare_fields(repertoire.sample)

    def _twos(self, texts: list[str]) -> list[list[str]]:
        """Each text with the next, where the two agree on both: among the tokenizer's own texts, and among all."""
        all_answers = self.table.answers("text", texts)
        filled = [text for text, answers in zip(texts, all_answers, strict=True) if text and answers.agree]
        filled = filled or [text for text in texts if text]
        own = [text for text in filled if self.repertoire.scope_of(text) == "own"]
        twos = [two for group in (own, filled) for two in zip(group, group[1:] + group[:1], strict=True)]
        twos += [(self.repertoire.sample, ""), ("", self.repertoire.sample)]
        return [list(two) for two in dict.fromkeys(twos)]

    def _rows_to_decode(self, texts: list[str]) -> list[list[int]]:
        """The texts' ids with and without special tokens, each special token amid others, and rows cut short."""
        found = [
            answers.old.get("value") for name in ("text", "wrapped") for answers in self.table.answers(name, texts)
        ]
        rows: list[Any] = [row for row in found if self._is_decodable(row)]
        _, special = self._ordinary_and_special_ids
        around: list[int] = next((row for row in rows if set(row) - set(special)), [])
        rows += [[*around, token_id, *around] for token_id in spread(special)]
        rows += [row[:-1] + around for row in rows]
        rows += [[token_id for token_id in row for _ in range(2)] for row in spread(rows)]
        return [list(row) for row in dict.fromkeys(map(tuple, rows))]

    def _is_decodable(self, row: Any) -> bool:
        """Whether `row` is ids that mean the same to both sides."""
        return isinstance(row, list) and all(type(token_id) is int and token_id in self.same_ids for token_id in row)

    def _compare_fields(self, text: str) -> None:
        """A model that is not given a field makes one up, and one that is given type ids uses them or raises."""
        old, new = (set(answer.get("value", ())) for answer in self.pairing.ask_one("fields", text))
        if old and new and (old - new or "token_type_ids" in new - old):
            self.judge.tally.add("ids.fields", f"tok({brief(text)}).keys()", brief(sorted(old)), brief(sorted(new)))

    def _on_own_words(self, short_texts: list[str]) -> None:
        """Probes from the code and the README of both, and those that take each branch of their code."""
        repertoire = self.repertoire
        sides = self.old.side, self.new.side
        examples = [text for side in sides for text in dictionary.examples_in_readme(side.target.tree)]
        self.judge.examples.update(examples)
        words = [word for side in sides for word in dictionary.words_of_files(side.target.tree, repertoire)]
        words = list(dict.fromkeys(words + examples))

        starts = [*words, *short_texts, *dictionary.with_words(repertoire, words)]
        explorations = [explore(side, repertoire, starts, words, self.budget) for side in sides]
        self.unreached = explorations[0].unreached
        for exploration in explorations:
            self._on_witnesses(exploration.witnesses)
            self._on_variants(exploration.witnesses)
            words += exploration.words
        words = list(dict.fromkeys(words))

        for batch in self._in_time(dictionary.with_words(repertoire, words)):
            self._sift_and_decode(batch)
        between = dictionary.between_markers(repertoire, self.pairing.spellings, words)
        for batch in self._in_time([*self.budget.share_of(dictionary.around_words(repertoire, words)), *between]):
            self._screen(batch)

    def _on_witnesses(self, witnesses: dict[str, list[Any]]) -> None:
        texts = witnesses.get("wrapped", []) + witnesses.get("text", [])
        self._encode(texts)
        self._sift_and_decode(texts)
        short = [text for text in texts if len(text) <= _LONGEST_ON_EVERY_CALL]
        for name in ("tokenize", "encode"):
            self.table.compare(name, short)
        self.table.compare("batch", [[text, self.repertoire.sample] for text in short])
        for name, inputs in witnesses.items():
            if name.startswith("decode"):
                inputs = list(filter(self._is_decodable, inputs))
            self.table.compare(name, inputs)

    def _on_variants(self, witnesses: dict[str, list[Any]]) -> None:
        """The witnesses that were found last took the rarest branches."""
        variants_of = partial(probes.variants_of, repertoire=self.repertoire)
        texts = witnesses.get("wrapped", []) + witnesses.get("text", [])
        texts = [variant for text in _last_ones(texts, self.budget.varied) for variant in variants_of(text)]
        for batch in self._in_time(texts):
            self._sift_and_decode(batch)
        for first, second in _last_ones(witnesses.get("pair", []), self.budget.varied // 4):
            twos = [[text, second] for text in variants_of(first)] + [[first, text] for text in variants_of(second)]
            self._sift("pair", twos)
        for row in _last_ones(witnesses.get("decode", []), self.budget.varied // 2):
            self._sift_rows(probes.variants_of_row(row, *self._ordinary_and_special_ids))

    def _sift(self, name: str, inputs: list[Any]) -> list[Any]:
        """The old one's values. Only an input that differs goes on to the simpler calls, to find what is to blame."""
        answered = list(zip(inputs, self.pairing.ask(name, inputs), strict=True))
        self.table.compare(name, [given for given, answers in answered if answers.differ])
        return [answers.old.get("value") for _, answers in answered]

    def _sift_and_decode(self, texts: list[str]) -> None:
        texts = list(dict.fromkeys(texts))
        self._screen(texts)
        self._sift_rows(self._sift("wrapped", texts))

    def _sift_rows(self, rows: list[Any]) -> None:
        self._sift("decode", list(filter(self._is_decodable, rows)))

    @cached_property
    def _ordinary_and_special_ids(self) -> tuple[list[int], list[int]]:
        special = self.same_ids.intersection(map(self.old.vocab.get, self.old.special))
        return sorted(self.same_ids - special), sorted(special)

    def _on_rows_of_ids(self) -> None:
        rows = self.budget.share_of(probes.rows_of_ids(*self._ordinary_and_special_ids))
        for name in ("decode", "decode-skip"):
            self._sift(name, rows)

    def _on_many_texts(self, token_texts: list[str]) -> None:
        repertoire = self.repertoire
        texts = [*probes.of_characters(repertoire), *probes.of_own_letters(repertoire)]
        texts += [*probes.of_phrases(repertoire), *probes.of_repeats(repertoire), *probes.of_nucleotides(repertoire)]
        texts += probes.of_long_runs(repertoire, self.pairing.spellings)
        texts = [text for text in self.budget.share_of(texts) if len(text) <= self.budget.longest_text]
        texts += probes.of_spellings(repertoire, self.pairing.spellings)
        bulk = [*token_texts, *self.budget.share_of(probes.of_vocabulary(repertoire, token_texts))]
        if len(token_texts) <= _SMALL_VOCABULARY:
            texts += bulk
        else:
            self._screen(bulk)
        for batch in self._in_time(texts):
            self._encode(batch)

    def _on_tokens_not_yet_produced(self) -> None:
        rows = [[token_id] for token_id in sorted(self.same_ids - self.pairing.produced)]
        texts = [text for text in self.old.side.values("decode", rows) if isinstance(text, str)]
        self._screen(probes.with_whitespace_inside(self.repertoire, texts))

    def _on_lookups(self) -> None:
        suspects = self.pairing.suspects
        ids = sorted(token_id for token_id in self.same_ids if self.old.tokens[token_id] == self.new.tokens[token_id])
        self._compare_anew("token-to-id", suspects("token-to-id", [self.old.tokens[token_id] for token_id in ids]))
        self._compare_anew("id-to-token", suspects("id-to-token", ids))
        self._compare_anew("unknown", [NO_SUCH_TOKEN])
        self._compare_anew("added", [_NEW_TOKENS])
        past_the_end = max([*self.old.tokens, *self.new.tokens, 0]) + 7
        self._compare_anew("decode-unused", [[past_the_end], [-100]])


def _last_ones(witnesses: list[Any], count: int) -> list[Any]:
    """As many as fit, counting a long one as several."""
    chosen = []
    room: float = count
    for witness in reversed(witnesses):
        cost = max(len(str(witness)) / _LENGTH_OF_A_WITNESS, 1)
        if cost <= room:
            chosen.append(witness)
            room -= cost
    return chosen


def start_comparison(old: Description, new: Description, tally: Tally, budget: Budget) -> Comparison:
    """Compares what the two declare, which needs no text."""
    changes = VocabularyChanges(old, new, tally)
    compare_special_tokens(old, new, tally)
    compare_settings(old, new, tally)
    judge = Judge(Pairing(Repertoire(old), new), changes.appended, tally)
    return Comparison(judge, changes.same_ids, budget)
