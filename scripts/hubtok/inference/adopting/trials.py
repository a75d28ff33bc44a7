"""Tries drafts out, on texts whose ids the original has given."""

from dataclasses import dataclass
from typing import Any

from hubtok.errors import SpecError
from hubtok.observing.child.texts import TEXTS
from hubtok.observing.comparing.probes import random_text, spread
from hubtok.observing.comparing.repertoire import Repertoire
from hubtok.pipeline.backend import ids_of
from hubtok.rendering.trial import backend_of
from hubtok.spec.draft import Draft
from hubtok.spec.model import SHORTHAND_KEYS
from hubtok.steps.base import Step
from hubtok.steps.shorthand import encode_keys

_FOREIGN_WEIGHT = 0.05  # A text that the original cannot encode only settles what the others leave open.


@dataclass
class Trial:
    draft: Draft
    backend: Any
    wrong: list[str]
    """The texts that get other ids than from the original."""
    penalty: float
    """The share of the texts that are wrong, by weight."""
    steps: list[Step]
    """Those that the draft has under [encode]."""

    @property
    def family(self) -> str:
        return str(self.draft.vocab["family"])

    def encode(self, texts: list[str]) -> list[list[int]]:
        """A text gets no ids if the backend raises, as someone else's may that lacks its unknown token."""
        return [ids_of(self.backend, text) or [] for text in texts]


class Examiner:
    def __init__(self, original: Repertoire, spellings: list[str]) -> None:
        """`spellings` are those of the special and added tokens."""
        self.original = original
        self._first_refusals: dict[str, str] = {}
        self._rendered_families: set[str] = set()
        self.wanted: dict[str, list[int]] = {}
        self.weights: dict[str, float] = {}
        self.add_texts(_trial_texts(original, spellings))

    @property
    def refusals(self) -> dict[str, str]:
        """For each family that had drafts and rendered none, why the first was refused."""
        return {family: why for family, why in self._first_refusals.items() if family not in self._rendered_families}

    def add_texts(self, texts: list[str]) -> None:
        for text, ids in zip(texts, self.original.encode(texts), strict=True):
            if ids is not None:
                self.wanted[text] = ids
                self.weights[text] = 1 if self.original.scope_of(text) == "own" else _FOREIGN_WEIGHT

    def trial(self, draft: Draft, steps: list[Step] | None = None) -> Trial | None:
        """None if the draft does not render. `steps` take the place of those that it has."""
        if steps is not None:
            draft = _with_steps(draft, steps)
        try:
            trial = Trial(draft, backend_of(draft), [], 0, steps or [])
        except SpecError as error:
            self._first_refusals.setdefault(draft.vocab["family"], error.problems[0])
            return None
        self._rendered_families.add(draft.vocab["family"])
        rows = zip(self.wanted.items(), trial.encode(list(self.wanted)), strict=True)
        trial.wrong = [text for (text, wanted), ids in rows if ids != wanted]
        trial.penalty = sum(self.weights[text] for text in trial.wrong) / max(sum(self.weights.values()), 1)
        return trial

    def better(self, trial: Trial, steps: list[Step]) -> Trial:
        """The trial with these steps in place of its own, if that comes closer."""
        other = self.trial(trial.draft, steps)
        if other is not None and other.penalty < trial.penalty:
            return other
        return trial

    def wrong_own_texts(self, trial: Trial) -> list[str]:
        return [text for text in trial.wrong if self.weights[text] != _FOREIGN_WEIGHT]


def _with_steps(draft: Draft, steps: list[Step]) -> Draft:
    changed = draft.copy()
    for key in ("steps", *SHORTHAND_KEYS):
        changed.encode.pop(key, None)
    for key, value in encode_keys(steps).items():
        changed.set(f"encode.{key}", value, "as the original changes a text")
    return changed


def _trial_texts(original: Repertoire, spellings: list[str]) -> list[str]:
    word = original.sample
    sequence = random_text(original, 60)
    texts = [*spread(original.plain_words, 150), *TEXTS, *(sequence[:length] for length in range(1, 40))]
    texts += [random_text(original, length, seed=length) for length in range(2, 120)]
    texts += [case(random_text(original, 12, seed)) for case in (str.lower, str.upper) for seed in range(8)]
    for other in ("\u2603", "\u2603\u2603", " ", "  ", "\n", "\t", "\u2603 \u2603", "\u2603" * 13, "\ufb01", "e\u0301"):
        texts += [other, word + other + word, other + word, word + other, sequence[:7] + other + sequence[7:20]]
    for token in spread(spellings, 6):
        texts += [word + token + word, f"{word} {token} {word}", token + word + token + token]
    return list(dict.fromkeys(texts))
