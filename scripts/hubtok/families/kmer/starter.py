"""The first spec of a bundle of k-mers."""

from collections import Counter
from collections.abc import Collection

from hubtok.families.starting import LIKELY, add_sample_tokens, draft_of, use_file_of_words
from hubtok.spec.draft import Draft
from hubtok.spec.vocabulary.found import FoundFile


def blank() -> Draft:
    return draft_of("kmer", "windows of k letters", "A tokenizer of sequences into k-mers.")


def sample() -> Draft:
    draft = blank()
    draft.set("vocab.symbols", "ACGT", "this order gives the ids: AAA, AAC, AAG, ...")
    draft.set("vocab.k", 3)
    draft.set("vocab.singles", "ACGTN", "one-letter tokens after the k-mers, for where no k-mer starts")
    add_sample_tokens(draft)
    draft.set("encode.case", "upper")
    draft.examples = [("AACNTTTG", [3, 70, 65, 68])]
    return draft


def commonest_length(words: Collection[str]) -> int:
    lengths = Counter(len(word) for word in words if len(word) > 1)
    return max(lengths, key=lengths.__getitem__, default=1)


def fit(found: FoundFile) -> int:
    k = commonest_length(found.words)
    kmers = [word for word in found.words if len(word) > 1]
    possible_kmers = len(set("".join(kmers))) ** k
    is_nearly_complete = len(kmers) >= max((possible_kmers + 1) // 2, 4) and all(len(word) == k for word in kmers)
    return LIKELY if is_nearly_complete else 0


def from_file(found: FoundFile) -> Draft:
    draft = blank()
    use_file_of_words(draft, found)
    k = commonest_length(found.words)
    draft.set("vocab.k", k)
    draft.guess("vocab.stride", k, "A list does not say whether k-mers overlap. If they do, the stride is usually 1.")
    draft.guess(
        "encode.whitespace",
        "drop",
        'If the model takes k-mers that come with spaces between them, the family "words" is the exact one.',
    )
    return draft
