"""The first spec of a bundle of words."""

import re

from hubtok.errors import UsageError
from hubtok.families.starting import LAST_RESORT, add_sample_tokens, draft_of, use_file_of_words
from hubtok.spec.draft import Draft
from hubtok.spec.vocabulary.found import FoundFile

# An atom in brackets, a bare atom, a ring's number, or a sign. SELFIES are all in brackets, so this cuts those too.
SMILES_PATTERN = r"\[[^\]]+\]|Br?|Cl?|[NOSPFIbcnosp]|%[0-9]{2}|[0-9]|>>?|[-()=#+\\/:~@?*$.]"


def blank() -> Draft:
    return draft_of("words", "pieces of text, each looked up whole", "A tokenizer of whole words.")


def sample() -> Draft:
    draft = blank()
    draft.set("vocab.symbols", ["TP53", "BRCA1", "EGFR"], "in the order of their ids; or name a file")
    add_sample_tokens(draft)
    _cut_at_whitespace(draft)
    draft.examples = [("EGFR TP53 MYC", [4, 2, 1])]
    return draft


def fit(found: FoundFile) -> int:
    return LAST_RESORT


def from_file(found: FoundFile) -> Draft:
    _refuse_parts_of_words(found)
    draft = blank()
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
