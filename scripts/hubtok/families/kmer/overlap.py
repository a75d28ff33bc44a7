"""Normalizer steps that write overlapping windows out one after another, since no pre-tokenizer can repeat text.

With k = 3, "ACGTx" becomes "ACG" "CGT" "G" "T" "x". Each place gives its window if that is all letters, and else
stays the one character that it was.
"""

from hubtok.pipeline import components as parts
from hubtok.pipeline.regexes import ANY, escape, one_of


def window_steps(letters: set[str], k: int, strangers: list[str]) -> list[parts.Component]:
    """Every letter is followed by k - 1 blanks, so that letters are k places apart.

    What belongs in a blank then stands k - 1 places further on, or else the blank there leads to it in the same way.
    The blanks of a letter that starts no window are spacers: they keep those distances, and go at the end.
    """
    slot, spacer, other_stranger = strangers[:3]
    letter = one_of(letters)
    blank = one_of([slot, spacer])
    between = f"{ANY}{{{k - 2}}}"
    steps = [
        parts.replace_matches(blank, other_stranger),
        parts.replace_matches(f"(?<={letter})(?={letter}{{{k - 1}}})", slot * (k - 1)),
        parts.replace_matches(f"(?<={letter})(?!{slot})", spacer * (k - 1)),
    ]
    for char in sorted(letters):
        steps.append(parts.replace_matches(f"{slot}(?=(?:{between}{blank})*{between}{escape(char)})", char))
    return [*steps, parts.replace_matches(f"{spacer}+", "")]
