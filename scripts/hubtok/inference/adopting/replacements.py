"""Finds the few characters that a tokenizer treats as others, such as the U that it reads as T."""

import string
from operator import methodcaller

from hubtok.families.evidence import Evidence
from hubtok.inference.adopting.trials import Trial
from hubtok.observing.comparing.repertoire import Repertoire
from hubtok.pipeline.characters import WHITESPACE
from hubtok.steps.lower import Lower
from hubtok.steps.upper import Upper

_MOST_LETTERS = 400  # Past this it is no alphabet, and each letter costs five texts for the original.
_MOST_DROPPED = 64  # A tokenizer that drops more drops all that is foreign to it, which no table can list.
_FOREIGN_LETTERS = ("?", "\ufffd")


def characters_to_try(evidence: Evidence) -> list[str]:
    letters = sorted(set("".join(evidence.words)))
    if len(letters) > _MOST_LETTERS:
        letters = []
    return list(dict.fromkeys([*letters, *map(chr, range(0x100)), *WHITESPACE]))


def in_contexts(word: str, text: str) -> list[str]:
    """A letter of a k-mer means nothing alone, so it is tried at several places."""
    return [text, word + text + word, word[:-1] + text + word, text + word[1:] + text * 2, word[:-1] + text]


def replacements_for(trial: Trial, characters: list[str], original: Repertoire) -> dict[str, str]:
    """For each character that gets other ids, a text that the draft treats as the original treats that character."""
    word = original.sample
    characters = list(dict.fromkeys([*characters, *sorted(set("".join(trial.wrong)))[:_MOST_LETTERS]]))
    cases = [step.table for step in trial.steps if isinstance(step, Lower | Upper)]
    case = methodcaller("translate", str.maketrans(next(iter(cases), {})))
    own_letters = original.own_among([*string.printable, *characters])[:_MOST_LETTERS]
    stand_ins = {text: trial.encode(in_contexts(word, text)) for text in ["", *own_letters, *_FOREIGN_LETTERS]}
    original.encode([text for char in characters for text in in_contexts(word, char)])  # One request for them all.

    replacements = {}
    for char in characters:
        wanted = original.encode(in_contexts(word, char))
        changed = case(char)
        if len(changed) != 1 or _agree(wanted, trial.encode(in_contexts(word, char))):
            continue
        stand_in = next((text for text, rows in stand_ins.items() if _agree(wanted, rows)), None)
        decoded = trial.backend.decode(wanted[0] or [], skip_special_tokens=False)
        if stand_in is not None:
            replacements[changed] = case(stand_in)
        elif _agree(wanted, trial.encode(in_contexts(word, decoded))):
            replacements[changed] = decoded
    if list(replacements.values()).count("") > _MOST_DROPPED:
        return {}
    return replacements


def _agree(wanted: list[list[int] | None], rows: list[list[int]]) -> bool:
    """Where the original raises, any ids will do."""
    return all(ids in (None, row) for ids, row in zip(wanted, rows, strict=True))
