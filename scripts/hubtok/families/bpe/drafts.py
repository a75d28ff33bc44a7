"""Drafts a spec of the bpe family: a sample, from a file, or from a running tokenizer."""

from collections.abc import Iterator
from typing import Any

from hubtok.families.drafting import (
    CERTAIN,
    LIKELY,
    SAMPLE_BYTE_TOKENS,
    Drafter,
    assign_roles,
    draft_of,
    use_file_of_bytes,
)
from hubtok.families.evidence import Evidence
from hubtok.spec.draft import Draft
from hubtok.spec.vocabulary.found import FoundFile, as_ranks, copy_into

GPT2_PATTERN = r"""'(?:[sdmt]|ll|ve|re)| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"""
# The same, where each digit has been cut off first.
_GPT2_PATTERN_AFTER_DIGITS = r"""\p{N}|'(?:[sdmt]|ll|ve|re)| ?\p{L}+| ?[^\s\p{L}\p{N}]+|\s+(?![^\s\p{N}])|\s+"""
_PATTERN_DOUBT = (
    "The file has no pattern, so this is GPT-2's. Most newer models have another, and then ids differ. "
    "Take yours from the model's code, where tiktoken calls it pat_str."
)
_FILE_KEYS = ("file", "merges", "pattern", "missing_bytes")


class BpeDrafter(Drafter):
    preference = 60

    def sample(self) -> Draft:
        draft = _blank()
        draft.files["ranks.tiktoken"] = as_ranks({token: rank for rank, token in enumerate(SAMPLE_BYTE_TOKENS)})
        draft.set("vocab.file", "ranks.tiktoken", "a stand-in for your ranks")
        draft.set("vocab.pattern", GPT2_PATTERN, "Ranks come with a pattern, and another one gives other ids.")
        draft.add_special("<|endoftext|>", len(SAMPLE_BYTE_TOKENS), "eos_token", "pad_token")
        draft.examples = [("then the", [258, 110, 259])]
        return draft

    def fit(self, found: FoundFile) -> int:
        if found.file.format in ("tiktoken", "tekken") or found.file.merges or found.merges_beside:
            return CERTAIN
        if found.file.format == "json object" and found.is_byte_level and len(found.words) > 256:
            return LIKELY
        return 0

    def from_file(self, found: FoundFile) -> Draft:
        draft = _blank()
        use_file_of_bytes(draft, found)
        if found.file.merges:
            draft.set("vocab.merges", draft.vocab["file"])
        elif found.merges_beside:
            draft.set("vocab.merges", copy_into(draft, found.merges_beside))
        elif found.file.format == "json object":
            draft.guesses["vocab.file"] = "It has no merges.txt beside it, so its ids give the order of the merges."

        if found.file.format == "tekken":
            _declare_tekken_tokens(draft, found)
        elif pattern := pattern_of(found.file.tokenizer.get("pre_tokenizer")):
            draft.set("vocab.pattern", pattern, "what the file's pre-tokenizer does")
        else:
            draft.guess("vocab.pattern", GPT2_PATTERN, _PATTERN_DOUBT)
        if len(found.single_bytes) < 256 and "merges" in draft.vocab:
            _settle_missing_bytes(draft, found)
        return draft

    def candidates(self, evidence: Evidence) -> Iterator[Draft]:
        held_patterns = [found.pattern for found in evidence.files if found.pattern]
        for found in evidence.files:
            if not self.fit(found):
                continue
            draft = _with_file(evidence, found, self.from_file(found))
            own_pattern = draft.vocab.get("pattern")
            if own_pattern is None or found.file.tokenizer:
                yield from _for_missing_bytes(draft)
            for pattern in dict.fromkeys([*held_patterns, *evidence.patterns, own_pattern or GPT2_PATTERN]):
                with_pattern = draft.copy()
                with_pattern.set("vocab.pattern", pattern, "it cuts text into pieces, which are merged one by one")
                yield from _for_missing_bytes(with_pattern)


def _blank() -> Draft:
    return draft_of("bpe", "byte-pair encoding", "A byte-pair tokenizer.")


def _declare_tekken_tokens(draft: Draft, found: FoundFile) -> None:
    draft.comments["vocab.file"] = "it has the pattern too"
    draft.set("vocab.placeholder", "<SPECIAL_{id}>", "the reserved ids that have no name")
    names = found.file.names
    if not names:
        names = dict(enumerate(["<unk>", "<s>", "</s>"]))
        draft.guesses["special_tokens"] = "The file names no special token. These three are the usual ones."
    for token_id, name in names.items():
        if name != f"<SPECIAL_{token_id}>":
            draft.add_special(name, token_id)
    assign_roles(draft)


def _settle_missing_bytes(draft: Draft, found: FoundFile) -> None:
    count = 256 - len(found.single_bytes)
    unknown = found.file.tokenizer.get("model", {}).get("unk_token")
    if not found.file.tokenizer:
        draft.guess("vocab.missing_bytes", "drop", f'{count} bytes have no token. Some tokenizers make them "unknown".')
    elif unknown is None:
        draft.set("vocab.missing_bytes", "drop", f"{count} bytes have no token")
    else:
        draft.set("vocab.missing_bytes", "unknown", f"{count} bytes have no token")
        draft.config["unk_token"] = unknown


def pattern_of(pre_tokenizer: Any) -> str | None:
    """One pattern for what a tokenizer.json's pre-tokenizer does, where that is one of the usual things."""
    if not isinstance(pre_tokenizer, dict):
        return None
    match pre_tokenizer.get("pretokenizers", [pre_tokenizer]):
        case [{"type": "Split", "pattern": {"Regex": str(regex)}}, *_]:
            return regex
        case [{"type": "Digits", "individual_digits": True}, {"type": "ByteLevel"}]:
            return _GPT2_PATTERN_AFTER_DIGITS
        case [{"type": "ByteLevel", "use_regex": False}]:
            return r"[\s\S]+"
        case [{"type": "ByteLevel"}]:
            return GPT2_PATTERN
        case [{"type": "Whitespace"}]:
            return r"[\p{L}\p{M}\p{Nd}\p{Pc}]+|[^\p{L}\p{M}\p{Nd}\p{Pc}\s]+"
    return None


def _with_file(evidence: Evidence, found: FoundFile, started: Draft) -> Draft:
    draft = evidence.draft(_blank())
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
