"""Whether ordinary ids, such as a model gives, decode to the same text."""

from hubtok.observing.child.faults import brief, contrast
from hubtok.observing.comparing.descriptions import Description
from hubtok.observing.comparing.interface.changes import Change
from hubtok.observing.comparing.interface.drawing import own_texts
from hubtok.observing.comparing.interface.trials import places_of
from hubtok.observing.comparing.repertoire import Repertoire
from hubtok.observing.running.origins import is_hand_written
from hubtok.observing.uses.use import Use

DECODING = "decode.text"
_WORDS_IN_A_TEXT = [2, 3, 5, 8, 20] * 20
_MOST_WORDS = 300


def changed_decoding(repertoire: Repertoire, new: Description, uses: tuple[Use, ...]) -> Change | None:
    """Only for a hand-written tokenizer, and for one that merges repeats as CTC does."""
    old = repertoire.old
    rows = _ordinary_rows(repertoire, new)
    singles = [row[0] for row in rows if len(row) == 1]
    with_blanks = _rows_with_blanks(old, singles)
    if not (is_hand_written(old.side.target.tree) or with_blanks):
        return None
    rows += [[token_id, token_id] for token_id in singles] + with_blanks
    decoded = zip(rows, old.side.values("decode", rows), new.side.values("decode", rows), strict=True)
    differing = [(row, before, after) for row, before, after in decoded if isinstance(before, str) and before != after]
    if not differing:
        return None
    row, before, after = min(differing, key=lambda each: (each[0] not in with_blanks, len(each[0])))
    summary = "Ordinary ids decode to another text."
    if row in with_blanks:
        summary = "Decoding no longer merges repeats and drops blanks, as a CTC model needs."
    shown = (brief(before), "raises") if after is None else contrast(before, after)
    places = places_of(use for use in uses if use.name in ("decode", "batch_decode"))
    return Change(DECODING, "decode", summary, f"tok.decode({brief(row)})", *shown, places)


def _ordinary_rows(repertoire: Repertoire, new: Description) -> list[list[int]]:
    """The ids of own texts, where both agree on them and none is special."""
    old = repertoire.old
    words = repertoire.plain_words
    texts = [*words[:: len(words) // _MOST_WORDS + 1], *own_texts(repertoire, _WORDS_IN_A_TEXT)]
    special = {old.vocab.get(token) for token in old.special}
    both = zip(repertoire.encode(texts), new.side.values("text", texts), strict=True)
    return [row for row, other in both if row and row == other and repertoire.is_clean(row) and special.isdisjoint(row)]


def _rows_with_blanks(old: Description, singles: list[int]) -> list[list[int]]:
    """What a CTC model gives, if the tokenizer is for one: a repeat is one token unless a blank stands between."""
    blank = old.roles.get("pad_token", [None, None])[1]
    letters = [token_id for token_id in singles if old.tokens.get(token_id, "").isalnum()][-2:]
    if blank is None or not letters:
        return []
    first, last = letters[0], letters[-1]
    once, twice = old.side.values("decode", [[first], [first, first]])
    if not once or once != twice:
        return []
    return [[first, first, blank, last, last, blank, last], [blank, blank, first, blank, blank, first, first, blank]]
