"""The first spec of a bundle of bytes."""

from hubtok.errors import UsageError
from hubtok.families.starting import draft_of
from hubtok.spec.draft import Draft
from hubtok.spec.vocabulary.found import FoundFile


def blank() -> Draft:
    return draft_of("bytes", "one id for each byte of UTF-8", "A tokenizer of raw bytes.")


def sample() -> Draft:
    draft = blank()
    draft.set("vocab.first_id", 0, "the id of byte 0")
    for token_id, name in enumerate(["pad", "bos", "eos"], 256):
        draft.add_special(f"<{name}>", token_id, f"{name}_token")
    draft.examples = [("hi<eos>", [104, 105, 258])]
    return draft


def fit(found: FoundFile) -> int:
    return 0


def from_file(found: FoundFile) -> Draft:
    raise UsageError('The family "bytes" takes no vocabulary file. Leave out --vocab or --family.')
