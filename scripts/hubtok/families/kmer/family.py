"""Windows of k letters, side by side or overlapping."""

from functools import cached_property
from itertools import product
from typing import Annotated, Literal

from pydantic import Field

from hubtok.families.base import Setting
from hubtok.families.kmer.drafts import KmerDrafter
from hubtok.families.kmer.overlap import window_steps
from hubtok.families.lookup import Lookup
from hubtok.pipeline import components as parts
from hubtok.pipeline.regexes import ANY, END, START, longest_of, one_of
from hubtok.spec.limits import MAX_IDS, MAX_OVERLAPPING_K, MAX_OVERLAPPING_LETTERS, MAX_TOKEN_BYTES
from hubtok.spec.model import Lower, Vocab
from hubtok.spec.problems import quoted
from hubtok.spec.vocabulary.table import Ordinary


class KmerKeys(Vocab):
    """Windows of k letters."""

    family: Literal["kmer"]
    """The algorithm."""
    symbols: str | list[str] | None = None
    """The letters, in the order in which k-mers are counted. Give either this key or `file`."""
    k: Annotated[int, Field(ge=1, le=1024)] | None = None
    """The number of letters in a k-mer."""
    stride: Annotated[int, Field(ge=1, le=1024)] | None = None
    """The number of letters from the start of one window to that of the next; by default k."""
    singles: str | list[str] | None = None
    """Letters that are tokens of their own, with ids after those of the k-mers."""
    special_kmers: list[str] = []
    """Special tokens of `file` that count as k-mers too. With k = 6, a window that reads [MASK] gets that id."""
    leftover: Annotated[Literal["singles", "unknown", "drop"], Lower] | None = None
    """What becomes of letters that make no k-mer. By default "singles" if there are any, else "unknown"."""


class Kmer(Lookup):
    Keys = KmerKeys
    keys: KmerKeys
    engine = "kmer"
    drafter = KmerDrafter()

    @property
    def k(self) -> int:
        return self.keys.k or 1

    @property
    def stride(self) -> int:
        return self.keys.stride or self.k

    @property
    def overlaps(self) -> bool:
        return self.stride < self.k

    @cached_property
    def kmers(self) -> list[str]:
        if self.keys.file is None:
            return self.words[: len(self.keys.symbols or "") ** self.k]
        return [word for word in self.words if len(word) == self.k]

    @property
    def singles(self) -> list[str]:
        return sorted(set(self.words).difference(self.kmers))

    @cached_property
    def leftover(self) -> str:
        if self.keys.leftover:
            return self.keys.leftover
        if self.stride != self.k:
            return "drop"
        if self.singles:
            return "singles"
        return "unknown"

    def ordinary(self) -> dict[int, Ordinary] | None:
        if self.keys.k is None:
            self.problems.at_key("vocab.k", 'is required with family "kmer". Give the length of a k-mer.')
        if self.keys.file is None:
            return self._counted_kmers()
        for key in ("symbols", "singles"):
            if getattr(self.keys, key):
                self.problems.at_key(f"vocab.{key}", "has no effect beside vocab.file, which lists them. Remove one.")
        if self.keys.k is None:
            return None
        return self.words_of_file(lengths=(1, self.k), special=self.keys.special_kmers)

    def _counted_kmers(self) -> dict[int, Ordinary] | None:
        symbols = self.listed("vocab.symbols", self.keys.symbols)
        singles = self.listed("vocab.singles", self.keys.singles)
        if symbols == []:
            fix = 'List the letters, like "ACGT", or name a vocab.file of k-mers.'
            self.problems.at_key("vocab.symbols", f'is required with family "kmer". {fix}')
        if not symbols or singles is None or self.keys.k is None:
            return None
        if self.keys.first_id + len(symbols) ** self.k + len(singles) > MAX_IDS:
            message = f"{len(symbols)}^{self.k} k-mers are past the limit of {MAX_IDS:,} ids. Lower it."
            self.problems.at_key("vocab.k", message)
        elif self.k * len(max(symbols).encode()) > MAX_TOKEN_BYTES:
            self.problems.at_key("vocab.k", f"a token has at most {MAX_TOKEN_BYTES:,} bytes. Lower it.")
        elif self.k == 1 and set(symbols) & set(singles):
            self.problems.at_key("vocab.singles", "repeats a symbol, which with k = 1 is a token already. Remove it.")
        else:
            return self.numbered([*map("".join, product(symbols, repeat=self.k)), *singles])
        return None

    def check(self) -> None:
        if not self.kmers:
            self.problems.at_key("vocab.k", f"{self.keys.file} has no token of {self.k} letters. Correct it.")
            return
        super().check()
        self._check_special_kmers()
        if self.stride != self.k and self.leftover != "drop":
            self.problems.at_key("vocab.leftover", 'is always "drop" with a stride other than k. Remove this key.')
        elif self.singles and self.leftover != "singles":
            self._refuse_singles()
        if self.overlaps and (self.k > MAX_OVERLAPPING_K or len(self.letters) > MAX_OVERLAPPING_LETTERS):
            limit = f"k = {MAX_OVERLAPPING_K} and {MAX_OVERLAPPING_LETTERS} letters"
            self.problems.at_key("vocab.stride", f"overlapping k-mers have a limit of {limit}. Remove this key.")

    def _check_special_kmers(self) -> None:
        key = "vocab.special_kmers"
        if self.keys.special_kmers and self.keys.file is None:
            self.problems.at_key(key, "has no effect without vocab.file. Remove it.")
            return
        for token in self.keys.special_kmers:
            if token not in self.spec.special_tokens or token not in self.kmers:
                wanted = f"both in [special_tokens] and a {self.k}-mer of {self.keys.file}"
                self.problems.at_key(key, f"{quoted(token)} is not {wanted}. Remove it.")

    def _refuse_singles(self) -> None:
        reason = f'would never be produced with leftover = "{self.leftover}"'
        if self.stride != self.k:
            reason = "would never be produced with a stride other than k"
        if self.keys.file is None:
            self.problems.at_key("vocab.singles", f"{reason}. Remove one of the two.")
        else:
            single = self.singles[0]
            fix = f"Add it to [reserved_tokens] with id {self.vocabulary.ids[single]}."
            self.problems.at_key("vocab.file", f"the single letter {quoted(single)} {reason}. {fix}")

    def normalizers(self) -> list[parts.Component]:
        steps = super().normalizers()
        if self.overlaps:
            steps += window_steps(self.letters, self.k, self.strangers)
        return steps

    def cutting_steps(self) -> list[parts.Component]:
        if self.leftover == "singles":
            return [self._cut_with_restarts()]
        steps = []
        place = ANY
        window = f"{ANY}{{{self.k}}}"
        if self.overlaps:
            place = window = f"(?:{one_of(self.letters)}{{{self.k}}}|{ANY})"
            steps.append(parts.drop_matches(f"{ANY}{{1,{self.k - 1}}}{END}"))
        one_stride = f"{place}{{1,{self.stride}}}"
        if self.spec.encode.fuse_unknown:
            steps.append(parts.split(f"(?:(?!{longest_of(self.kmers)}){one_stride})+|{one_stride}"))
        else:
            steps.append(parts.split(one_stride))
        if self.leftover == "drop" and (self.stride > 1 or self.spec.encode.fuse_unknown):
            steps.append(parts.keep_matches(START + window))
        return steps

    def _cut_with_restarts(self) -> parts.Component:
        """Where no k-mer starts, one letter is a piece, and the frame restarts after it."""
        if self.spec.encode.fuse_unknown:
            return parts.split(longest_of(self.words))
        return parts.split(f"{longest_of(self.kmers)}|{ANY}")

    def can_be_piece(self, token: str) -> bool:
        if self.leftover == "singles":
            return len(token) == 1 or self.spec.encode.fuse_unknown
        return len(token) == self.k or self.leftover == "unknown" or (self.overlaps and len(token) == 1)

    def summary(self) -> str:
        if self.stride != self.k:
            return (
                f"A window of {self.k} letters moves over the text, {self.stride} at a step, and each is one token. "
                "A tail that is too short for a window gives none."
            )
        rules = {
            "singles": "Where none starts, one letter is a token and the frame restarts.",
            "unknown": "One with a foreign letter, or a short tail, is the unknown token.",
            "drop": "One with a foreign letter is the unknown token, and a short tail gives no token.",
        }
        return f"Text is split into {self.k}-mers from the left. {rules[self.leftover]}"

    def engine_file(self) -> str:
        return "kmer_with_restarts" if self.leftover == "singles" else "kmer_in_frame"

    def engine_settings(self) -> list[Setting]:
        settings = [Setting("k", self.k, "The letters in a k-mer.")]
        if self.leftover != "singles":
            settings += [
                Setting("stride", self.stride, "The letters from the start of one window to the start of the next."),
                Setting("drops_tail", self.leftover == "drop", "Whether a tail that is too short has no token."),
            ]
        return settings + self.lookup_settings()

    def notes(self) -> list[str]:
        if not self.overlaps:
            return super().notes()
        return [
            *super().notes(),
            f"A token's offsets are those of its window's first letter; the window is the {self.k} letters from there. "
            "Decoding writes every window out, so it does not give the text back.",
        ]


FAMILY = Kmer
