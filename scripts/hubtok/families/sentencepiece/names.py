"""Keeps text such as "<0x41>" or "<s>" from becoming the token of that name, by cutting it where no token spans."""

from collections import defaultdict

from hubtok.pipeline import components as parts
from hubtok.pipeline.regexes import END, START, escape, longest_of


class NameCutter:
    def __init__(self, pieces: list[str], *, byte_fallback: bool) -> None:
        self.pieces = pieces
        self.byte_fallback = byte_fallback
        self.known_characters = {piece for piece in pieces if len(piece) == 1}
        self.halves_around: dict[str, list[tuple[str, str]]] = {}

    def safe_cut(self, name: str) -> int | None:
        """The first place in the name at which a cut changes no ordinary encoding."""
        return next((cut for cut in range(1, len(name)) if self._is_safe(name[:cut], name[cut:])), None)

    def _is_safe(self, left: str, right: str) -> bool:
        if not self.byte_fallback and self.known_characters.isdisjoint([left[-1], right[0]]):
            return False  # Two unknown characters are one token.
        for before, after in self._halves(left[-1] + right[0]):
            fits_left = left.endswith(before) or before.endswith(left)
            fits_right = right.startswith(after) or after.startswith(right)
            if fits_left and fits_right:
                return False
        return True

    def _halves(self, pair: str) -> list[tuple[str, str]]:
        """Each piece that holds the two characters, cut between them."""
        if pair not in self.halves_around:
            holders = [piece for piece in self.pieces if pair in piece]
            cuts = [
                (piece, cut) for piece in holders for cut in range(1, len(piece)) if piece.startswith(pair, cut - 1)
            ]
            self.halves_around[pair] = [(piece[:cut], piece[cut:]) for piece, cut in cuts]
        return self.halves_around[pair]

    def step(self, names: list[str]) -> parts.Component:
        """Every name has a `safe_cut`. A match is the one character before it, so that names may overlap."""
        rights_after = defaultdict(list)
        for name in names:
            cut = self.safe_cut(name)
            rights_after[name[:cut]].append(name[cut:])
        choices = [
            f"{escape(left[-1])}(?<={escape(left)})(?={longest_of(rights)})" for left, rights in rights_after.items()
        ]
        return parts.split_after("|".join(choices))


def cut_unmade(first_token_of: dict[str, str]) -> list[parts.Component]:
    """Steps that cut a stretch which spells a piece that merging never makes, after the first token that it does make.

    What follows that token may be such a piece too, so the step is repeated as often as that takes.
    """
    rest_of = {piece: piece.removeprefix(token) for piece, token in first_token_of.items()}
    rests_after = defaultdict(list)
    for piece, token in first_token_of.items():
        rests_after[token].append(rest_of[piece])
    choices = [f"{escape(token)}(?={longest_of(rests)}{END})" for token, rests in rests_after.items()]

    steps = []
    uncut = set(rest_of)
    while uncut:
        steps.append(parts.split_after(f"{START}(?:{'|'.join(choices)})"))
        uncut = {rest_of[piece] for piece in uncut}.intersection(rest_of)
    return steps
