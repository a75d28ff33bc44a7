"""The first spec of a bundle that takes the longest match over bytes."""

from hubtok.families.starting import POSSIBLE, SAMPLE_BYTE_TOKENS, draft_of, use_file_of_bytes
from hubtok.spec.draft import Draft
from hubtok.spec.vocabulary.found import FoundFile


def blank() -> Draft:
    return draft_of("greedy", "the longest token that matches, over bytes", "A longest-match tokenizer.")


def sample() -> Draft:
    draft = blank()
    lines = [f"{token_id} {token!r} {len(token)}\n" for token_id, token in enumerate(SAMPLE_BYTE_TOKENS)]
    draft.files["vocab.txt"] = "".join(lines).encode()
    draft.set("vocab.file", "vocab.txt", "a stand-in; yours needs all 256 single bytes too")
    draft.add_special("<|endoftext|>", len(SAMPLE_BYTE_TOKENS), "eos_token", "pad_token")
    draft.examples = [("then the", [258, 110, 259])]
    return draft


def fit(found: FoundFile) -> int:
    has_all_bytes = len(found.single_bytes) == 256 and not any(word.startswith("▁") for word in found.words)
    return POSSIBLE if has_all_bytes or found.file.format == "rwkv" else 0


def from_file(found: FoundFile) -> Draft:
    draft = blank()
    use_file_of_bytes(draft, found)
    if found.file.format == "rwkv" and all(entry.id for entry in found.file.entries):
        draft.add_special("<|endoftext|>", 0, "eos_token")
        draft.guesses["special_tokens"] = "The file leaves id 0 free, which ends a text in RWKV's models."
    elif found.file.format != "rwkv" and not found.file.tokenizer:
        draft.guesses["vocab.family"] = 'A list does not say how text is cut. If it is by merges, the family is "bpe".'
    return draft
