"""A list of merges: a merges.txt, or that of a tokenizer.json."""

from typing import Any, NamedTuple

from hubtok.spec.limits import MAX_IDS, MAX_VOCAB_BYTES
from hubtok.spec.sources import Sources
from hubtok.spec.vocabulary.entries import TOO_MANY, Refused, VocabFile
from hubtok.spec.vocabulary.json_files import read_json

_FEWEST_TOKENS_TO_JUDGE = 1000
_MOST_TOKENS_WITHOUT_MERGE = 0.02


class Merge(NamedTuple):
    left: str
    right: str
    place: str


def read_merges(sources: Sources, name: str, vocabulary: VocabFile) -> list[Merge] | None:
    """The merges in the file, first to last; or None, with the reason in `sources.problems`."""
    try:
        if name == vocabulary.name:
            return merges_of_tokenizer_json(vocabulary)
        text = sources.text(name, "vocab.merges", MAX_VOCAB_BYTES)
        if text is None:
            return None
        if name.lower().endswith(".json") and (file := read_json(name, text)):
            return merges_of_tokenizer_json(file)
        merges = _merges_of_text(text)
        _refuse_if_cut_off(merges, vocabulary)
        return merges
    except Refused as refusal:
        sources.problems.in_file(name, refusal.place, refusal.message)
        return None


def merges_of_tokenizer_json(file: VocabFile) -> list[Merge]:
    if not file.merges:
        raise Refused("", "has no merges. Name a merges.txt, or a tokenizer.json whose model is BPE.")
    return [_merge(listed, f"model.merges[{number}]") for number, listed in enumerate(file.merges)]


def _merges_of_text(text: str) -> list[Merge]:
    if text.count("\n") > MAX_IDS:
        raise Refused("", TOO_MANY)
    lines = [(number, line.strip(" \t")) for number, line in enumerate(text.split("\n"), 1) if line.strip(" \t")]
    if lines and lines[0][1].lower().startswith("#version"):
        del lines[0]
    if not lines:
        raise Refused("", "has no merges. Write one a line, like `t h`.")
    return [_merge(line, f"line {number}") for number, line in lines]


def _refuse_if_cut_off(merges: list[Merge], vocabulary: VocabFile) -> None:
    """Half of a merges.txt is well formed, and gives other ids. It shows in the tokens that have lost their merge."""
    tokens = {entry.token for entry in vocabulary.entries if isinstance(entry.token, str)}
    if len(tokens) < _FEWEST_TOKENS_TO_JUDGE:
        return
    unmade = tokens.difference(merge.left + merge.right for merge in merges)
    lost = sum(any(token[:cut] in tokens and token[cut:] in tokens for cut in range(1, len(token))) for token in unmade)
    if lost > _MOST_TOKENS_WITHOUT_MERGE * len(tokens):
        finding = f"has no merge for {lost:,} tokens of {vocabulary.name}"
        raise Refused("", f"{finding}, so it is cut off or belongs to another vocabulary. Download or copy it again.")


def _merge(listed: Any, place: str) -> Merge:
    if isinstance(listed, str):
        listed = listed.split(" ")
    if not isinstance(listed, list) or len(listed) != 2 or not all(isinstance(part, str) and part for part in listed):
        raise Refused(place, "a merge is two tokens with one space between them, like `t h`. Correct it.")
    return Merge(listed[0], listed[1], place)
