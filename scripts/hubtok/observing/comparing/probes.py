"""The texts that two tokenizers are tried on. Most are made of what the old one can encode."""

import random
import string
from collections.abc import Iterator, Sequence
from itertools import product
from typing import TypeVar

from hubtok.observing.child.texts import NON_ASCII, TEXTS
from hubtok.observing.comparing.phrases import PHRASES
from hubtok.observing.comparing.repertoire import Repertoire

T = TypeVar("T")

_SEQUENCE_LETTERS = 300_000

_FEW = 48
_ODD_TEXTS = ["", "a\ud800", "1234567890", "a  b\n\n\tc", "Don't , do . n't", "A" * 300, "ACGU acgu-NX*", "\U0010ffff"]
_ODD_TEXTS += ["".join(map(chr, range(start, start + 32))) for start in range(0, 0x600, 32)]
_ODD_TEXTS += [">seq1 chr1\nACGT\nAC\n", "@read1\nACGT\n+\nIIII\n", "MKV*", "MKV LAA", "CC(=O)O.[Na+]>>CCO"]
# A few from each plane in use, all of them old enough to be in every library's tables of Unicode.
_ODD_TEXTS += ["\U00010000\U00010400\U0001d11e", "\U00020000\U0002f800", "\U000e0041\U000e0100", "\uf8ff\U000f0041"]
_CHARACTERS = (range(0x600, 0xD800), range(0xF900, 0x10000), range(0x1D400, 0x1D800), range(0x1F100, 0x1F700))
_RUNS = (*range(2, 20), 33, 65, 129, 257, 1025)
_LONG_RUNS = (4000, 12_000, 33_000)
_LONGEST_COUNT = 2100
_ADDITIONS = (" ", "  \t\n ", "aZ", "10.5,-(", "\xc9\ufb01e\u0301\u4e2d")
_STOP_CODONS = ("TAA", "TAG", "TGA")
_ALPHABETS = ("ACGT", "ACGU", "ACDEFGHIKLMNPQRSTVWY")


def spread(items: Sequence[T], count: int = _FEW) -> list[T]:
    return list(items[:: max(1, len(items) // count)])


def chunks(items: Sequence[T], size: int) -> Iterator[list[T]]:
    return (list(items[start : start + size]) for start in range(0, len(items), size))


def for_every_call(repertoire: Repertoire, token_texts: list[str], spellings: list[str]) -> list[str]:
    """A few hundred short texts. `spellings` are those of the special and added tokens."""
    few = spread(token_texts)
    joined = [glue.join(group) for group in chunks(few, 6) for glue in ("", " ")]
    word = next(iter(repertoire.plain_words[len(repertoire.plain_words) // 2 :]), "A")
    shapes = ("{0}", "A{0}C", "A {0} C", "{1}{0}{1}", "{1} {0} {1}{0}{0}")
    around = [shape.format(token, word) for token in spread(spellings, 24) for shape in shapes]
    own = [random_text(repertoire, length, seed=length) for length in (5, 11, 24, 50, 101)]
    return list(dict.fromkeys([*TEXTS, *_ODD_TEXTS, *few, *joined, *around, *own, *_wrapped_by_hand(repertoire)]))


def _wrapped_by_hand(repertoire: Repertoire) -> list[str]:
    """Some tokenizers put no special tokens around a text that has them already."""
    old = repertoire.old
    (ids,) = old.side.values("wrapped", [repertoire.sample])
    ends = [old.tokens.get(token_id, "") for token_id in (ids or [])[:1] + (ids or [])[-1:]]
    first, last = (token if token in old.special else "" for token in ends or ("", ""))
    return [first + repertoire.sample + last, first + repertoire.sample, repertoire.sample + last]


def of_vocabulary(repertoire: Repertoire, token_texts: list[str]) -> list[str]:
    """Every token beside its neighbours; and, of a small vocabulary, beside every other."""
    texts = ["".join(group) for group in chunks(token_texts, 16)]
    if repertoire.glue or len(token_texts) < 20_000:
        texts += [" ".join(group) for group in chunks(token_texts, 16)]
    few = spread(repertoire.plain_words, 32)
    return texts + [repertoire.glue.join(pair) for pair in product(few, repeat=2)]


def with_whitespace_inside(repertoire: Repertoire, token_texts: list[str]) -> list[str]:
    """The tokens that begin or end with whitespace, with a word on that side, since a text may be stripped."""
    word = repertoire.sample
    edged = [text for text in token_texts if text != text.strip()]
    return [(word if text[0].isspace() else "") + text + (word if text[-1].isspace() else "") for text in edged]


def of_characters(repertoire: Repertoire) -> list[str]:
    """The common characters one by one, alone and between words; the others in blocks."""
    word = next(iter(repertoire.plain_words), "")
    common = [*map(chr, range(0x180)), "\u2003", "\u2028", "\u3000"]
    texts = [shape.format(char, word) for char in common for shape in ("{0}", "{1}{0}{1}", "{0}{1}{0}{0}")]
    return texts + ["".join(map(chr, block)) for codes in _CHARACTERS for block in chunks(codes, 128)]


def of_spellings(repertoire: Repertoire, spellings: list[str]) -> list[str]:
    """Every special and added token alone and beside whitespace, which any one of them may swallow."""
    words = (repertoire.sample, "")
    beside = [*product(spellings, " \n"), *product(spread(spellings, 24), "\t\r\x1c\xa0\u3000")]
    return [*spellings, *(word + space + token + space + word for token, space in beside for word in words)]


def of_phrases(repertoire: Repertoire) -> list[str]:
    word = repertoire.sample
    return [text for phrase in PHRASES for text in (phrase, f"{word} {phrase} {word}", word + phrase + word)]


def of_everyday_text(repertoire: Repertoire) -> list[str]:
    """A small share of all the probes, in which any other pipeline shows."""
    words = repertoire.plain_words
    texts = [*TEXTS, *_ODD_TEXTS, *PHRASES, *spread(words, 1000), *(f" {word}" for word in spread(words, 200))]
    texts += [glue.join(group) for group in chunks(words, 16) for glue in ("", " ")]
    return texts + [random_text(repertoire, 100, seed) for seed in range(20)]


def of_repeats(repertoire: Repertoire) -> list[str]:
    """Two words over and over; and a run of one letter before, inside and after other text."""
    pairs = product(spread(repertoire.plain_words, 6), repeat=2)
    texts = [repertoire.glue.join(pair * count) for pair in pairs for count in (4, 60)]
    letters = spread(repertoire.own_among(string.printable), 24)
    return texts + _runs_beside(whole_words(repertoire, 30), letters)


def _runs_beside(other: str, letters: Sequence[str]) -> list[str]:
    runs = [letter * length for letter in letters for length in (6, 120)]
    return [text for run in runs for text in (run + other, other + run + other, other + run)]


def of_nucleotides(repertoire: Repertoire) -> list[str]:
    """Whole genes, repeats of each codon, tails and gaps, as DNA and as RNA, if those are its letters."""
    codons = list(map("".join, product("ACGT", repeat=3)))
    coding = [codon for codon in codons if codon not in _STOP_CODONS]
    draw = random.Random(0)
    texts = ["".join(["ATG", *draw.choices(coding, k=count), stop]) for count in (2, 120) for stop in _STOP_CODONS]
    texts += [codon * 60 for codon in codons]
    texts += _runs_beside("GCTAGTCAGGCC", "ACGTN")
    texts += [text.replace("T", "U") for text in texts]
    own = set(repertoire.own_among("ACGTUN"))
    return [text for text in texts if own.issuperset(text)]


def of_own_letters(repertoire: Repertoire) -> list[str]:
    """What short random texts miss: every length, runs of one letter, and every short motif."""
    own = repertoire.own_among(string.printable)
    text = random_text(repertoire, 80)
    texts = [text[start:stop] for start in (0, 1, 2) for stop in range(start + 1, len(text))]
    texts += [letter * length for letter in own for length in _RUNS[:: 1 + len(own) // 32]]
    texts += [(word + repertoire.glue) * length for word in spread(repertoire.plain_words, 8) for length in _RUNS]
    run_letters = [letter for letter in "AN 0" if letter in own] or own[:1]
    texts += [letter * length for letter in run_letters for length in _LONG_RUNS]
    texts += [first + first.join(own) + first for first in own]

    draw = random.Random(0)
    letters = [letter for letter in own if not letter.isspace()]
    for characters in filter(None, (own, letters)):
        texts += ["".join(draw.choices(characters, k=draw.randrange(1, 40))) for _ in range(300)]
    texts += [random_text(repertoire, 500, seed) for seed in range(100)]
    alphabets = [alphabet for alphabet in _ALPHABETS if set(alphabet) <= set(own)]
    size = _SEQUENCE_LETTERS if len(own) < 90 else _SEQUENCE_LETTERS // 10
    for alphabet in alphabets:
        texts += ["".join(draw.choices(alphabet, k=1000)) for _ in range(size // 1000 // len(alphabets))]
    return texts


def of_long_runs(repertoire: Repertoire, spellings: list[str]) -> list[str]:
    """Code may count anything: one letter, lines, unknown characters or special tokens."""
    own = repertoire.own_among(string.printable)
    units = [*(own if len(own) <= _FEW else "aZ1.-"), " ", "\n", "\t", "\xe9", "\u4e2d", *spread(spellings, 4)]
    sample = repertoire.sample
    units += [sample + unit for unit in units[-9:]]
    return [sample + unit * _LONGEST_COUNT + sample for unit in units]


def mixed_text(repertoire: Repertoire, length: int, is_own: bool) -> str:
    """A text with a little of everything all along it, since a rule may hold only past some place."""
    others = [*string.printable, "  ", "\n\n", *NON_ASCII]
    if is_own:
        others = [other for other in others if repertoire.own_part(other) == other]
    draw = random.Random(length)
    words = repertoire.plain_words or ["A"]
    parts = [draw.choice(draw.choice([words, others or words])) * draw.choice([1, 1, 1, 4]) for _ in range(length)]
    return repertoire.glue.join(parts)[:length]


def variants_of(text: str, repertoire: Repertoire) -> list[str]:
    """A text that takes a branch may hold nothing for that branch to change. Many of these take it too, and do."""
    letters = repertoire.letters
    additions = [letters[:: len(letters) // 12 + 1], letters[-1:] * 6, *_ADDITIONS, *repertoire.old.special[:1]]
    variants = [text.swapcase(), text.title(), text * 2, text * (_LONGEST_COUNT // (len(text) + 1))]
    for addition in additions:
        room = max(len(text) - len(addition), 0)
        variants += [text[:at] + addition + text[at:] for at in (0, len(text) // 2, len(text))]
        variants += [text[:at] + addition + text[at + len(addition) :] for at in (0, room // 2, room)]
    return variants


def variants_of_row(row: list[int], ordinary: list[int], special: list[int]) -> list[list[int]]:
    additions = [[number] * 2 for number in spread(special, 4) + spread(ordinary, 4)] + [spread(ordinary, 12)]
    places = {0, len(row) // 2, len(row)}
    return [row[:at] + ids + row[at + gone :] for ids in additions for at in places for gone in (0, len(ids))]


def rows_of_ids(ordinary: list[int], special: list[int]) -> list[list[int]]:
    """A model may generate any ids: every two of a few, runs of each, and rows at random."""
    few = spread(ordinary, 12) + spread(special, 8)
    if not few:
        return []
    draw = random.Random(0)
    rows = [row for two in product(few, repeat=2) for row in (list(two), [few[0], *two, few[0]])]
    rows += [[few[0], *[number] * count, few[0]] for number in few for count in (3, 300)]
    return rows + [draw.choices(ids, k=count) for ids in (few, ordinary or few) for count in (*range(3, 70), 5000)]


def random_text(repertoire: Repertoire, length: int, seed: int = 0) -> str:
    words = repertoire.plain_words or ["A"]
    count = length // max(sum(map(len, words)) // len(words), 1) + 1
    return repertoire.glue.join(random.Random(seed).choices(words, k=count * 2))[:length]


def whole_words(repertoire: Repertoire, length: int) -> str:
    """A text of about that length that ends where a word does, since some tokenizers refuse a part of a codon."""
    text = random_text(repertoire, length)
    lengths = set(map(len, repertoire.plain_words))
    if len(lengths) == 1 and not repertoire.glue:
        return text[: len(text) - len(text) % lengths.pop()]
    return text
