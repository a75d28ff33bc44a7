"""The first spec of an alphabet."""

from hubtok.families.starting import LIKELY, add_sample_tokens, draft_of, use_file_of_words
from hubtok.spec.draft import Draft
from hubtok.spec.vocabulary.found import FoundFile


def blank() -> Draft:
    return draft_of("alphabet", "one id for each character", "A tokenizer with one token for each character.")


def sample() -> Draft:
    draft = blank()
    draft.set("vocab.symbols", "ACGT", "in the order of their ids")
    add_sample_tokens(draft)
    draft.set("encode.case", "keep", "keep, upper or lower")
    draft.set("encode.whitespace", "keep", "keep or drop")
    draft.examples = [("GATX", [4, 2, 5, 1])]
    return draft


def fit(found: FoundFile) -> int:
    is_letters = {len(word) for word in found.words} == {1} and len(found.single_bytes) < 256
    return LIKELY if is_letters else 0


def from_file(found: FoundFile) -> Draft:
    draft = blank()
    use_file_of_words(draft, found)
    for word in found.words:
        if len(word) > 1:
            draft.add_special(word, found.texts[word])
    if "|" in found.words and "E" in found.words and "'" in found.words and " " not in found.words:
        doubt = 'In vocabularies for speech, "|" stands for the space between words.'
        draft.guess("encode.replace", {" ": "|"}, doubt)
        draft.set("decode.replace", {"|": " "})
    return draft
