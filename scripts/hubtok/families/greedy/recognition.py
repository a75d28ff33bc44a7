"""Recognises a tokenizer that takes the longest match over bytes."""

from bisect import bisect_left
from collections.abc import Iterator

from hubtok.families.evidence import Evidence
from hubtok.families.greedy.starter import blank
from hubtok.spec.draft import Draft
from hubtok.spec.limits import MAX_TOKEN_BYTES
from hubtok.spec.vocabulary.found import as_ranks, copy_into
from hubtok.spec.vocabulary.spelling import spell

_MOST_TOKENS_TRIED = 20


def candidates(evidence: Evidence) -> Iterator[Draft]:
    for draft in _for_each_vocabulary(evidence):
        _learn_words(evidence, draft)
        yield draft


def _for_each_vocabulary(evidence: Evidence) -> Iterator[Draft]:
    for found in evidence.files:
        if found.file.format == "rwkv":
            draft = evidence.draft(blank())
            draft.set("vocab.file", copy_into(draft, found.path), "the original's own")
            evidence.declare_rest(draft, found.byte_level_spellings)
            yield draft
    strings = evidence.byte_strings
    if sum(len(data) == 1 for data in strings) == 256 < len(strings):
        draft = evidence.draft(blank())
        evidence.add_file(draft, "tokens.tiktoken", as_ranks(strings))
        evidence.declare_rest(draft, {token_id: spell(data) for data, token_id in strings.items()})
        yield draft


def _learn_words(evidence: Evidence, draft: Draft) -> None:
    bare, with_blanks, blank_inside, doubled = evidence.encode(["a", " \na\n ", "a a", "aa"])
    if bare == with_blanks and blank_inside != doubled:
        draft.set("vocab.strip", True, "whitespace at the ends of a text gives no token")
    longest_word = _longest_word(evidence)
    if longest_word or _never_spans_words(evidence):
        draft.set("vocab.split", "before-space", "each space starts a word, which is matched on its own")
    if longest_word:
        draft.set("vocab.longest_word", longest_word, "a word of more bytes is one unknown token")


def _never_spans_words(evidence: Evidence) -> bool:
    """Whether it has tokens with a space after their start, and does not give them."""
    spanning = [data for data in evidence.byte_strings if b" " in data[1:] and data.isascii()][:_MOST_TOKENS_TRIED]
    rows = evidence.encode([f"~{data.decode()}~" for data in spanning])
    given_ids = {token_id for row in rows for token_id in row or ()}
    return bool(spanning) and given_ids.isdisjoint(evidence.byte_strings[data] for data in spanning)


def _longest_word(evidence: Evidence) -> int | None:
    """The most bytes that a word may have and not be the unknown token, if there is such a limit."""
    unknown_id = evidence.base.declared_ids.get(evidence.base.config.get("unk_token", ""))
    if unknown_id is None:
        return None

    def is_too_long(length: int) -> bool:
        return evidence.encode(["q" * length]) == [[unknown_id]]

    if not is_too_long(MAX_TOKEN_BYTES + 1):
        return None
    return bisect_left(range(1, MAX_TOKEN_BYTES + 1), True, key=is_too_long) or None
