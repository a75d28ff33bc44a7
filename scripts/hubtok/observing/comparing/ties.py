"""A spec with `ties = "any"` gives up on texts that have two cuts of the same score. No sample can rule those out."""

import tomllib
from collections import Counter
from math import fsum, isclose
from typing import Any, NamedTuple

from hubtok.files import SPEC_NAME
from hubtok.hub.repo.names import BACKEND
from hubtok.observing.comparing.descriptions import Description
from hubtok.observing.comparing.tally import Tally

_ROUNDING = 2**-21  # The library adds scores up in floats of 32 bits.


def may_break_ties_differently(old: Description, new: Description) -> bool:
    """Not if both are such bundles, or if one is a saved copy of the other."""
    if _takes_any_tie(old) == _takes_any_tie(new):
        return False
    old_model, new_model = (each.side.target.tree.loose_table(BACKEND).get("model") for each in (old, new))
    return not (old.is_fast and new.is_fast and old_model == new_model)


def _takes_any_tie(tokenizer: Description) -> bool:
    tree = tokenizer.side.target.tree
    if SPEC_NAME not in tree:
        return False
    try:
        return str(tomllib.loads(tree.text(SPEC_NAME))["vocab"]["ties"]).lower() == "any"
    except (tomllib.TOMLDecodeError, KeyError, TypeError):
        return False


class TieJudge(NamedTuple):
    """Tells whether two answers are two cuts of one text that have the same score."""

    tokens: dict[int, str]
    scores: dict[str, float]
    """Those of a Unigram model. BPE has none."""

    @classmethod
    def of(cls, old: Description, new: Description) -> "TieJudge":
        return cls(old.tokens, _unigram_scores(new if _takes_any_tie(new) else old))

    def is_tie(self, before: Any, after: Any) -> bool:
        """They are rows or batches."""
        if not isinstance(before, list) or not isinstance(after, list):
            return False
        if all(isinstance(token_id, int) and token_id in self.tokens for token_id in before + after):
            return self._tie([self.tokens[each] for each in before], [self.tokens[each] for each in after])
        if len(before) != len(after):
            return False
        return all(one == other or self.is_tie(one, other) for one, other in zip(before, after, strict=True))

    def _tie(self, before: list[str], after: list[str]) -> bool:
        """The same pieces in another order tie in any model, as "w" "ww" and "ww" "w" do."""
        if "".join(before) != "".join(after):
            return False
        if Counter(before) == Counter(after):
            return True
        if not self.scores.keys() >= {*before, *after}:
            return False
        old_score, new_score = (fsum(map(self.scores.__getitem__, pieces)) for pieces in (before, after))
        return isclose(old_score, new_score, rel_tol=_ROUNDING)


def _unigram_scores(bundle: Description) -> dict[str, float]:
    try:
        model = bundle.side.target.tree.loose_table(BACKEND)["model"]
        return {piece: float(score) for piece, score in model["vocab"]} if model["type"] == "Unigram" else {}
    except (KeyError, TypeError, ValueError):
        return {}


def note_unseen_ties(tally: Tally) -> None:
    if "ids.ties:own" not in tally:
        example = 'none was found, but the spec has ties = "any"'
        tally.add("ids.ties", example, "one of the two cuts", "perhaps the other", scope="own", count=0)
