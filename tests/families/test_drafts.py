"""What the families draft from a running tokenizer, which is here a rule of the naive reference."""

from itertools import product

import pytest

from hubtok.families import FAMILIES
from hubtok.families.evidence import Evidence
from hubtok.rendering.trial import backend_of
from hubtok.spec.draft import Draft
from hubtok.spec.vocabulary.spelling import spell
from reference import naive
from sources import SINGLE_BYTES

TEXTS = ["ACGTACGTAC", "ACNGTACG", "the e the", "é中 A"]
KMERS = {"".join(letters): number for number, letters in enumerate(product("ACGT", repeat=3), 1)}
STRINGS = {data: number for number, data in enumerate([*SINGLE_BYTES, b"e t", b" the"], 1)}


def exact_keys(family, vocabulary, cut):
    """The [vocab] of the first candidate that gives the rule's ids. None if there is no candidate."""
    base = Draft()
    base.add_special("<unk>", 0, "unk_token")
    evidence = Evidence({"<unk>": 0, **vocabulary}, base, lambda texts: [list(cut(text)) for text in texts])
    for draft in FAMILIES[family].drafter.candidates(evidence):
        if [row.ids for row in backend_of(draft).encode_batch(TEXTS)] == evidence.encode(TEXTS):
            return draft.vocab
    return None


def test_bytes_are_found_with_their_first_id_and_their_tokens():
    keys = exact_keys("bytes", {str(byte): byte + 1 for byte in range(256)}, naive.by_bytes(1))
    assert (keys["first_id"], keys["spelling"]) == (1, "decimal")


def test_an_alphabet_in_the_order_of_ascii_is_no_candidate_for_bytes():
    letters = {chr(code): code for code in range(1, 128)}
    cut = naive.by_letters(letters, 0)
    evidence = Evidence(letters, Draft(), lambda texts: [list(cut(text)) for text in texts])
    assert list(FAMILIES["bytes"].drafter.candidates(evidence)) == []


@pytest.mark.parametrize(("stride", "fuse"), [(1, False), (2, True), (5, False)])
def test_the_stride_of_kmers_is_found(stride, fuse):
    assert exact_keys("kmer", KMERS, naive.by_windows(KMERS, 3, stride, 0, fuse=fuse))["stride"] == stride


@pytest.mark.parametrize(("in_words", "split"), [(False, None), (True, "before-space")])
def test_a_longest_match_is_found_within_words_and_across_them(in_words, split):
    cut = naive.by_longest_in_words(STRINGS, strip=False, split=in_words)
    keys = exact_keys("greedy", {spell(data): number for data, number in STRINGS.items()}, cut)
    assert keys.get("split") == split
