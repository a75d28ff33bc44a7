"""Drafts a new bundle's sources from a family's starter, with or without a vocabulary file."""

import re
from pathlib import Path

from hubtok.errors import UsageError
from hubtok.families import FAMILIES, stock
from hubtok.inference.starting.from_backend import backend_in, copy_text_rules, says_exactly
from hubtok.pipeline.backend import Backend
from hubtok.spec.draft import Draft
from hubtok.spec.taken_names import is_transformers_class
from hubtok.spec.vocabulary.found import FoundFile


def class_name_for(folder: Path) -> str:
    words = re.findall(r"[A-Za-z0-9]+", re.sub(r"(?i)tokeni[sz]er", "", folder.resolve().name))
    stem = "".join(word[0].upper() + word[1:] for word in words)[:30]
    if not stem[:1].isalpha():
        stem = f"My{stem}"
    if is_transformers_class(f"{stem}Tokenizer"):
        return f"{stem}CustomTokenizer"
    return f"{stem}Tokenizer"


def of_family(family: str) -> Draft:
    draft = FAMILIES[family].drafter.sample()
    if "single" not in draft.encode and family != "stock":
        draft.set("encode.single", "$A", 'what surrounds a text, like "<s> $A </s>"')
        draft.set("encode.pair", "$A $B")
    return draft


def of_vocabulary(path: Path, family: str | None) -> Draft:
    """With no family, the file's content decides."""
    if not path.is_file():
        raise UsageError(f"{path}: no such file. Give --vocab the path of a vocabulary file.")
    backend = backend_in(path)
    if backend is None:
        return _with_wrapping_to_check(_of_tokens(path, family))
    if family is None:
        return _exact_draft(path, backend) or stock.draft_of_backend(path, backend)
    if family == "stock":
        return stock.draft_of_backend(path, backend)
    draft = _of_tokens(path, family)
    copy_text_rules(backend, draft)
    return draft


def _of_tokens(path: Path, family: str | None) -> Draft:
    found = FoundFile.read(path)
    if family is not None:
        return FAMILIES[family].drafter.from_file(found)
    drafters = [each.drafter for each in FAMILIES.values()]
    best_drafter = max(drafters, key=lambda drafter: drafter.fit(found))
    return best_drafter.from_file(found)


def _exact_draft(path: Path, backend: Backend) -> Draft | None:
    """The draft of a faster family than `stock`, if there is one that does all that the tokenizer.json does."""
    try:
        draft = _of_tokens(path, None)
    except UsageError:
        return None
    copy_text_rules(backend, draft)
    if not says_exactly(draft, backend):
        return None
    return draft


def _with_wrapping_to_check(draft: Draft) -> Draft:
    if "single" not in draft.encode:
        doubt = 'No token is put around a text. If your model has some, write "<s> $A </s>".'
        draft.guess("encode.single", "$A", doubt)
        draft.set("encode.pair", "$A $B")
    return draft
