"""Drafts a spec of the words family: a sample, from a file, or from a running tokenizer."""

import re
from collections.abc import Iterator
from typing import Any

from hubtok.errors import UsageError
from hubtok.families.drafting import LAST_RESORT, Drafter, add_sample_tokens, draft_of, use_file_of_words
from hubtok.families.evidence import Evidence, fused_or_not
from hubtok.spec.draft import Draft
from hubtok.spec.vocabulary.found import FoundFile

# An atom in brackets, a bare atom, a ring's number, or a sign. SELFIES are all in brackets, so this cuts those too.
SMILES_PATTERN = r"\[[^\]]+\]|Br?|Cl?|[NOSPFIbcnosp]|%[0-9]{2}|[0-9]|>>?|[-()=#+\\/:~@?*$.]"
_FEWEST_ATOMS = 0.7  # The share of a vocabulary of SMILES. Those for reactions have class labels too.
_SIGNS_OF_PARTS = {
    'WordPiece (##). Its family is "wordpiece"': r"##.+",
    "SentencePiece. Give --vocab its .model file or its tokenizer.json": r"▁.+",
    "BPE with marks at the ends of words. Give --vocab its tokenizer.json": r".+(</w>|@@)",
}
_MOST_PARTS = 0.05  # Real vocabularies of parts have four times this share or more. Others have a few by chance.
_UNMATCHED = {"unknown": "other text is the unknown token", "drop": "other text gives no token"}


class WordsDrafter(Drafter):
    preference = 50

    def sample(self) -> Draft:
        draft = _blank()
        draft.set("vocab.symbols", ["TP53", "BRCA1", "EGFR"], "in the order of their ids; or name a file")
        add_sample_tokens(draft)
        _cut_at_whitespace(draft)
        draft.examples = [("EGFR TP53 MYC", [4, 2, 1])]
        return draft

    def fit(self, found: FoundFile) -> int:
        if found.file.merges or found.file.sentencepiece:
            return 0
        return LAST_RESORT

    def from_file(self, found: FoundFile) -> Draft:
        if algorithm := _other_algorithm(found):
            raise UsageError(f"{found.path}: is a vocabulary of {algorithm}.")
        draft = _blank()
        use_file_of_words(draft, found)
        if _splits_at_whitespace(found.file.tokenizer):
            _split_like_tokenizers(draft)
        elif _is_smiles(found.words):
            pattern = SMILES_PATTERN if ">>" in found.words else SMILES_PATTERN.replace(">>?", ">")
            draft.set("vocab.split", "pattern")
            draft.guess("vocab.pattern", pattern, "These look like SMILES, and this is the usual way to cut those.")
            draft.guess("vocab.unmatched", "drop", 'Most tokenizers of SMILES skip other text. Some make it "unknown".')
        elif any(word.split() != [word] for word in found.words):
            draft.guess("vocab.split", "longest", 'A list does not say how text is split. A "pattern" may do it.')
        else:
            _cut_at_whitespace(draft)
            draft.guesses["vocab.split"] = 'A list does not say how text is split. It may be "longest" or "pattern".'
        return draft

    def candidates(self, evidence: Evidence) -> Iterator[Draft]:
        words = evidence.words
        if not words:
            return
        if any(_splits_at_whitespace(backend.content) for backend in evidence.backends):
            draft = _with_words(evidence, evidence.plain, "pattern")
            _split_like_tokenizers(draft)
            yield evidence.with_unknown(draft)
        for pattern in evidence.patterns:
            yield from _by_pattern(evidence, pattern, "the original's own")

        without_spaces = {word: token_id for word, token_id in evidence.plain.items() if word.split() == [word]}
        if without_spaces:
            draft = _with_words(evidence, without_spaces, "whitespace")
            draft.set("decode.separator", "", "what stands between two tokens")
            yield from fused_or_not(evidence.with_unknown(draft))

        draft = _with_words(evidence, words, "longest")
        dropping = draft.copy()
        dropping.set("vocab.unmatched", "drop", _UNMATCHED["drop"])
        yield from fused_or_not(evidence.with_unknown(draft))
        yield dropping
        if "C" in words or "[C]" in words:
            yield from _by_pattern(evidence, SMILES_PATTERN, "the usual one for SMILES")


def _blank() -> Draft:
    return draft_of("words", "pieces of text, each looked up whole", "A tokenizer of whole words.")


def _cut_at_whitespace(draft: Draft) -> None:
    draft.set("vocab.split", "whitespace", "whitespace, pattern or longest")
    draft.set("decode.separator", " ")


def _splits_at_whitespace(tokenizer_json: dict[str, Any]) -> bool:
    return tokenizer_json.get("pre_tokenizer") == {"type": "WhitespaceSplit"}


def _split_like_tokenizers(draft: Draft) -> None:
    draft.set("vocab.split", "pattern")
    draft.set("vocab.pattern", r"[\S\x1c-\x1f]+", "as WhitespaceSplit, to which four of Python's spaces are none")
    draft.set("vocab.unmatched", "drop")
    draft.set("decode.separator", " ")


def _is_smiles(words: list[str]) -> bool:
    atoms = sum(bool(re.fullmatch(SMILES_PATTERN, word)) for word in words)
    return atoms > _FEWEST_ATOMS * len(words) and not {"C", "c", "[C]"}.isdisjoint(words)


def _other_algorithm(found: FoundFile) -> str | None:
    """What the tokens are made for, if they are parts of words. Looking those up whole would be silently wrong."""
    for algorithm, sign in _SIGNS_OF_PARTS.items():
        if sum(bool(re.fullmatch(sign, word)) for word in found.words) > _MOST_PARTS * len(found.words):
            return algorithm
    return None


def _by_pattern(evidence: Evidence, pattern: str, origin: str) -> Iterator[Draft]:
    words = _words_for(evidence, pattern)
    if not words:
        return
    ways = [(pattern, origin, unmatched) for unmatched in _UNMATCHED]
    ways.append((rf"{pattern}|.|\n", f"{origin}, or else any one character", "unknown"))
    for whole_pattern, comment, unmatched in ways:
        draft = _with_words(evidence, words, "pattern")
        draft.set("vocab.pattern", whole_pattern, comment)
        draft.set("vocab.unmatched", unmatched, _UNMATCHED[unmatched])
        yield evidence.with_unknown(draft)


def _words_for(evidence: Evidence, pattern: str) -> dict[str, int]:
    """The plain tokens, less the longer ones that the original finds in some other way. Those will be added tokens."""
    try:
        compiled = re.compile(pattern)
    except re.error:
        return evidence.plain
    missed = [token for token in evidence.plain if len(token) > 1 and not compiled.fullmatch(token)]
    rows = zip(missed, evidence.encode(missed), strict=True)
    found_otherwise = {token for token, ids in rows if ids == [evidence.plain[token]]}
    if len(found_otherwise) > len(evidence.plain) - len(found_otherwise):
        return {}  # The pattern misses more of the tokens than it finds, so it serves something else.
    return {token: token_id for token, token_id in evidence.plain.items() if token not in found_otherwise}


def _with_words(evidence: Evidence, words: dict[str, int], split: str) -> Draft:
    draft = evidence.draft(_blank())
    if not evidence.list_words(draft, words):
        evidence.add_words(draft, words)
    draft.set("vocab.split", split, "whitespace, pattern or longest")
    return draft
