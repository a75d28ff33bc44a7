"""Drafts a spec of the words family: a sample, from a file, or from a running tokenizer."""

import re
from collections.abc import Iterator

from hubtok.errors import UsageError
from hubtok.families.drafting import LAST_RESORT, Drafter, add_sample_tokens, draft_of, use_file_of_words
from hubtok.families.evidence import Evidence, fused_or_not
from hubtok.spec.draft import Draft
from hubtok.spec.vocabulary.found import FoundFile

# An atom in brackets, a bare atom, a ring's number, or a sign. SELFIES are all in brackets, so this cuts those too.
SMILES_PATTERN = r"\[[^\]]+\]|Br?|Cl?|[NOSPFIbcnosp]|%[0-9]{2}|[0-9]|>>?|[-()=#+\\/:~@?*$.]"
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
        return LAST_RESORT

    def from_file(self, found: FoundFile) -> Draft:
        _refuse_parts_of_words(found)
        draft = _blank()
        use_file_of_words(draft, found)
        if _is_smiles(found.words):
            pattern = SMILES_PATTERN if ">>" in found.words else SMILES_PATTERN.replace(">>?", ">")
            draft.set("vocab.split", "pattern")
            draft.guess("vocab.pattern", pattern, "These look like SMILES, and this is the usual way to cut those.")
            draft.guess("vocab.unmatched", "drop", 'Most tokenizers of SMILES skip other text. Some make it "unknown".')
        elif any(word.split() != [word] for word in found.words):
            draft.guess("vocab.split", "longest", 'A list does not say how text is cut. It may also be by a "pattern".')
        else:
            _cut_at_whitespace(draft)
            draft.guesses["vocab.split"] = 'A list does not say how text is cut. It may also be "longest" or "pattern".'
        return draft

    def candidates(self, evidence: Evidence) -> Iterator[Draft]:
        words = evidence.words
        if not words:
            return
        for pattern in evidence.patterns:
            yield from _by_pattern(evidence, pattern, "the original's own")

        without_spaces = {word: token_id for word, token_id in evidence.plain.items() if word.split() == [word]}
        if without_spaces:
            draft = _with_words(evidence, without_spaces, "whitespace")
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


def _is_smiles(words: list[str]) -> bool:
    atoms = sum(bool(re.fullmatch(SMILES_PATTERN, word)) for word in words)
    return atoms > 0.7 * len(words) and not {"C", "c", "[C]"}.isdisjoint(words)


def _refuse_parts_of_words(found: FoundFile) -> None:
    """Looking such tokens up whole would render, and be silently wrong."""
    signs = {
        "WordPiece (##), which no family has. BertTokenizer loads it with no code": r"##.+",
        "SentencePiece. Give --vocab its .model file": r"▁.+",
        "BPE with marks at the ends of words, which no family has": r".+(</w>|@@)",
    }
    for kind, sign in signs.items():
        if sum(bool(re.fullmatch(sign, word)) for word in found.words) > 0.05 * len(found.words):
            raise UsageError(f"{found.path}: is a vocabulary of {kind}.")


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
    if len(found_otherwise) > len(evidence.plain) / 2:
        return {}
    return {token: token_id for token, token_id in evidence.plain.items() if token not in found_otherwise}


def _with_words(evidence: Evidence, words: dict[str, int], split: str) -> Draft:
    draft = evidence.draft(_blank())
    if not evidence.list_words(draft, words):
        evidence.add_words(draft, words)
    draft.set("vocab.split", split, "whitespace, pattern or longest")
    return draft
