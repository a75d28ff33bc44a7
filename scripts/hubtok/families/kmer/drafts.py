"""Drafts a spec of the kmer family: a sample, from a file, or from a running tokenizer."""

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import cycle, islice, product

from hubtok.families.drafting import LIKELY, MOSTLY, Drafter, add_sample_tokens, draft_of, use_file_of_words
from hubtok.families.evidence import Evidence, fused_or_not
from hubtok.spec.draft import Draft
from hubtok.spec.vocabulary.found import FoundFile

_MOST_KMERS_FOR_EVERY_STRIDE = 5000  # With more, a trial of each stride takes too long. The 6-mers of DNA are 4,096.
_FEWEST_KMERS = 4  # Two letters make this many pairs. A shorter list is words of equal length by chance.
_KMERS_TO_COUNT = 40  # In a text of this many, each stride up to 2k + 1 gives another number of tokens.
_LEFTOVERS = {
    "singles": "where no k-mer starts, one letter is a token",
    "unknown": "a short tail is the unknown token",
    "drop": "a short tail gives no token",
}


class KmerDrafter(Drafter):
    preference = 40

    def sample(self) -> Draft:
        draft = _blank()
        draft.set("vocab.symbols", "ACGT", "this order gives the ids: AAA, AAC, AAG, ...")
        draft.set("vocab.k", 3)
        draft.set("vocab.singles", "ACGTN", "one-letter tokens after the k-mers, for where no k-mer starts")
        add_sample_tokens(draft)
        draft.set("encode.case", "upper")
        draft.examples = [("AACNTTTG", [3, 70, 65, 68])]
        return draft

    def fit(self, found: FoundFile) -> int:
        k = commonest_length(found.words)
        kmers = [word for word in found.words if len(word) > 1]
        possible_kmers = len(set("".join(kmers))) ** k
        has_most_kmers = len(kmers) >= _FEWEST_KMERS and 2 * len(kmers) >= possible_kmers
        return LIKELY if has_most_kmers and all(len(word) == k for word in kmers) else 0

    def from_file(self, found: FoundFile) -> Draft:
        draft = _blank()
        use_file_of_words(draft, found)
        k = commonest_length(found.words)
        draft.set("vocab.k", k)
        draft.guess("vocab.stride", k, "A list does not say whether k-mers overlap. If they do, it is usually 1.")
        draft.guess(
            "encode.whitespace",
            "drop",
            'If the model takes k-mers that come with spaces between them, the family "words" is the exact one.',
        )
        return draft

    def candidates(self, evidence: Evidence) -> Iterator[Draft]:
        k = commonest_length(evidence.words)
        kmers = {word: token_id for word, token_id in evidence.words.items() if len(word) == k}
        singles = {word: token_id for word, token_id in evidence.words.items() if len(word) == 1 < k}
        if not kmers or len(kmers) + len(singles) < MOSTLY * len(evidence.words):
            return
        special_kmers = _special_kmers(evidence, k)
        for stride in _likely_strides(evidence, kmers, k):
            for leftover in _LEFTOVERS if stride == k else ["drop"]:
                draft = evidence.draft(_blank())
                draft.set("vocab.k", k)
                if stride == k:
                    draft.set("vocab.leftover", leftover, _LEFTOVERS[leftover])
                else:
                    draft.set("vocab.stride", stride, "the letters from one window to the next")
                if special_kmers:
                    draft.set("vocab.special_kmers", list(special_kmers), "a window that spells one is not unknown")
                _add_vocabulary(evidence, draft, kmers | special_kmers, singles if leftover == "singles" else {})
                yield from fused_or_not(evidence.with_unknown(draft))


def _blank() -> Draft:
    return draft_of("kmer", "windows of k letters", "A tokenizer of sequences into k-mers.")


def commonest_length(words: Collection[str]) -> int:
    lengths = Counter(len(word) for word in words if len(word) > 1)
    return max(lengths, key=lengths.__getitem__, default=1)


def _special_kmers(evidence: Evidence, k: int) -> dict[str, int]:
    """The special tokens that it does not look for in a text, but finds where a window happens to spell one."""
    base = evidence.base
    if k == 1 or not base.config.get("split_special_tokens"):
        return {}
    tokens = [token for token in base.special_tokens if len(token) == k and token != base.config.get("unk_token")]
    rows = zip(tokens, evidence.encode(tokens), strict=True)
    return {token: base.declared_ids[token] for token, ids in rows if ids == [base.declared_ids[token]]}


def _likely_strides(evidence: Evidence, kmers: dict[str, int], k: int) -> list[int]:
    """The number of tokens in a long text tells the stride, unless unknown windows are fused."""
    text = "".join(islice(cycle(kmers), _KMERS_TO_COUNT))
    (ids,) = evidence.encode([text])
    strides = range(1, 2 * k + 2)
    fitting = [stride for stride in strides if ids and len(ids) == (len(text) - k) // stride + 1]
    if fitting:
        return fitting
    if len(kmers) >= _MOST_KMERS_FOR_EVERY_STRIDE:
        return [k]
    return [k, *range(1, k), k + 1]


def _add_vocabulary(evidence: Evidence, draft: Draft, kmers: dict[str, int], singles: dict[str, int]) -> None:
    """K-mers that are in counting order need no file."""
    words = kmers | singles
    symbols = "".join(dict.fromkeys(word[-1] for word in kmers))
    k = draft.vocab["k"]
    first_id = min(kmers.values())
    is_complete = len(symbols) ** k == len(kmers)
    counted = [*map("".join, product(symbols, repeat=k)), *singles] if is_complete else []
    if words != {word: token_id for token_id, word in enumerate(counted, first_id)}:
        evidence.add_words(draft, words)
        return
    draft.set("vocab.symbols", symbols, "k-mers are counted in this order")
    draft.set("vocab.first_id", first_id)
    if singles:
        draft.set("vocab.singles", "".join(singles), "one-letter tokens, after the k-mers")
    evidence.declare_rest(draft, {token_id: word for word, token_id in words.items()})
