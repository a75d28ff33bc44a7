"""Recognises a byte-pair encoding."""

from collections.abc import Iterator

from hubtok.families.bpe import starter
from hubtok.families.evidence import Evidence
from hubtok.spec.draft import Draft
from hubtok.spec.vocabulary.found import FoundFile

_FILE_KEYS = ("file", "merges", "pattern", "missing_bytes")


def candidates(evidence: Evidence) -> Iterator[Draft]:
    held_patterns = [found.pattern for found in evidence.files if found.pattern]
    for found in evidence.files:
        if not starter.fit(found):
            continue
        draft = _with_file(evidence, found)
        own_pattern = draft.vocab.get("pattern")
        if own_pattern is None or found.file.tokenizer:
            yield from _for_missing_bytes(draft)
        for pattern in dict.fromkeys([*held_patterns, *evidence.patterns, own_pattern or starter.GPT2_PATTERN]):
            with_pattern = draft.copy()
            with_pattern.set("vocab.pattern", pattern, "it cuts text into pieces, which are merged one by one")
            yield from _for_missing_bytes(with_pattern)


def _with_file(evidence: Evidence, found: FoundFile) -> Draft:
    started = starter.from_file(found)
    draft = evidence.draft(starter.blank())
    draft.files |= started.files
    draft.vocab |= {key: value for key, value in started.vocab.items() if key in _FILE_KEYS}
    draft.comments["vocab.file"] = "the original's own"
    evidence.declare_rest(draft, found.byte_level_spellings)
    return draft


def _for_missing_bytes(draft: Draft) -> Iterator[Draft]:
    yield draft
    if draft.vocab.get("missing_bytes") == "drop" and "unk_token" in draft.config:
        with_unknown = draft.copy()
        with_unknown.set("vocab.missing_bytes", "unknown")
        yield with_unknown
