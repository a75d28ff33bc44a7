"""Known causes of a difference. Each is given only where it reproduces both answers, so that it hides nothing else."""

from functools import cached_property
from itertools import product
from typing import Any

from hubtok.observing.child.calls.shaping import ODD_ROOM
from hubtok.observing.child.subject import contains
from hubtok.observing.comparing.pairing import Answers, Pairing
from hubtok.observing.comparing.probes import whole_words
from hubtok.observing.comparing.ties import TieJudge, may_break_ties_differently

_CONVENTION = "stock.convention"
_CALLS_THAT_GIVE_IDS = ("text", "wrapped", "encode", "tokenize", "batch", "pair", "words")


class Causes:
    def __init__(self, pairing: Pairing) -> None:
        self._pairing = pairing
        old, new = pairing.old, pairing.new
        self.tie_judge = TieJudge.of(old, new) if may_break_ties_differently(old, new) else None

    def kind_of(self, name: str, given: Any, answers: Answers) -> str | None:
        """The kind that explains why the two gave other values on that call, if one does."""
        before, after = answers.old["value"], answers.new["value"]
        if self.tie_judge and name in _CALLS_THAT_GIVE_IDS and self.tie_judge.is_tie(before, after):
            return "ids.ties"
        if name == "text" and self._is_unicode_version(given, answers):
            return "ids.unicode"
        if name == "pair" and self._is_empty_second_text(given, answers):
            return _CONVENTION
        if name == "pair" and self._is_dropped_second_text(given, answers):
            return "pair.dropped"
        if name == "pair-cut-oddly" and self._is_odd_token(given, answers):
            return _CONVENTION
        if name == "bare-types" and self._is_type_of_bare_pair(given, answers):
            return _CONVENTION
        return None

    def _agreed(self, name: str, given: Any) -> Any:
        """What both give; None if they differ."""
        answers = self._pairing.ask_one(name, given)
        return answers.old["value"] if answers.agree else None

    def _is_unicode_version(self, text: str, answers: Answers) -> bool:
        """The old one normalizes as Python does, and the new one as `tokenizers` does, by older tables of Unicode."""
        if text.isascii():
            return False
        (by_python,) = self._pairing.old.side.values("normalized-by-python", [text])
        (by_tokenizers,) = self._pairing.new.side.values("normalized-by-tokenizers", [text])
        for forms in zip(by_python or (), by_tokenizers or (), strict=False):
            if forms[0] != forms[1]:
                of_python, of_tokenizers = self._pairing.ask("text", list(forms))
                if of_python.agree and of_python.old == answers.old and of_tokenizers.new == answers.new:
                    return True
        return False

    def _is_dropped_second_text(self, texts: list[str], answers: Answers) -> bool:
        """The old one gives the first text alone, as it does of plain pairs, and the new one has both."""
        first, second = (self._agreed("text", text) for text in texts)
        if not second or first is None or answers.old["value"] != self._agreed("wrapped", texts[0]):
            return False
        return self._drops_every_second_text and _places(answers.new["value"], first, second) is not None

    @cached_property
    def _drops_every_second_text(self) -> bool:
        side, repertoire = self._pairing.old.side, self._pairing.repertoire
        texts = [repertoire.sample, whole_words(repertoire, 12), whole_words(repertoire, 300)]
        pairs = [list(pair) for pair in product(texts, repeat=2)]
        return side.values("pair", pairs) == side.values("wrapped", [first for first, _ in pairs])

    def _is_empty_second_text(self, texts: list[str], answers: Answers) -> bool:
        """One takes ("A", "") for a single text. The other keeps all those ids, and adds a pair's special tokens."""
        text = texts[0]
        if self._agreed("text", texts[1]) != []:
            return False
        own, single = self._agreed("text", text), self._agreed("wrapped", text)
        sample = self._pairing.repertoire.sample
        filler = self._agreed("text", sample)
        if own is None or single is None or not filler:
            return False
        values = [answer["value"] for answer in answers]
        for as_pair, as_single, filled in zip(
            values, values[::-1], self._pairing.ask_one("pair", [text, sample]), strict=True
        ):
            places = _places(filled.get("value", []), own, filler)
            if places and as_single == single and _holds_in_order(as_pair, single):
                return bool(as_pair == _cut(filled["value"], places[1], len(filler), 0, "right"))
        return False

    def _python_and_fast(self, answers: Answers) -> list[Any] | None:
        """The Python class's value and the fast class's, if the two are one of each."""
        old, new = self._pairing.old, self._pairing.new
        if old.is_fast == new.is_fast:
            return None
        values = [answer["value"] for answer in answers]
        return values[::-1] if old.is_fast else values

    def _laid_out(self, texts: list[str]) -> tuple[list[int], list[range]] | None:
        """The pair's ids, and where each text is among them."""
        pair = self._agreed("pair", texts)
        first, second = (self._agreed("text", text) for text in texts)
        places = None if None in (pair, first, second) else _places(pair, first, second)
        if places is None:
            return None
        return pair, [range(start, start + len(ids)) for start, ids in zip(places, (first, second), strict=True)]

    def _is_odd_token(self, texts: list[str], answers: Answers) -> bool:
        """When both texts are cut, a Python class leaves the odd token to the first, and a fast one to the longer."""
        layout = self._laid_out(texts)
        if layout is None:
            return False
        pair, (first, second) = layout
        side = self._pairing.old.settings["truncation_side"]

        def cut(first_stays: int) -> list[int]:
            shorter = _cut(pair, second.start, len(second), ODD_ROOM - first_stays, side)
            return _cut(shorter, first.start, len(first), first_stays, side)

        half = ODD_ROOM // 2
        return half < len(first) <= len(second) and self._python_and_fast(answers) == [cut(half + 1), cut(half)]

    def _is_type_of_bare_pair(self, texts: list[str], answers: Answers) -> bool:
        """Without special tokens, a Python class gives all type ids as 0, and a fast one those of the whole pair."""
        layout, types = self._laid_out(texts), self._agreed("types", texts)
        if layout is None or types is None:
            return False
        pair, (first, second) = layout
        ids = pair[second.start : second.stop]
        # A second text such as "[SEP]" is also found among the special tokens before it.
        starts = [start for start in range(second.start, len(pair) + 1) if pair[start : start + len(ids)] == ids]
        readings = [types[first.start : first.stop] + types[start : start + len(ids)] for start in starts]
        return any(self._python_and_fast(answers) == [[0] * len(each), each] for each in readings)


def _places(pair: list[int], first: list[int], second: list[int]) -> tuple[int, int] | None:
    """Where each text's ids start in the pair's."""
    for first_start in range(len(pair) - len(first) - len(second) + 1):
        first_end = first_start + len(first)
        if pair[first_start:first_end] == first and (gap := contains(pair[first_end:], second)) is not None:
            return first_start, first_end + gap
    return None


def _cut(ids: list[int], start: int, length: int, stays: int, side: str) -> list[int]:
    """`ids`, with the text of that start and length truncated."""
    text = ids[start : start + length]
    kept = text[:stays] if side == "right" else text[length - stays :]
    return ids[:start] + kept + ids[start + length :]


def _holds_in_order(whole: list[int], part: list[int]) -> bool:
    rest = iter(whole)
    return all(number in rest for number in part)
