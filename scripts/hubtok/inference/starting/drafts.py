"""Drafts a new bundle's sources from a family's starter, with or without a vocabulary file."""

import re
from pathlib import Path

from hubtok.errors import UsageError
from hubtok.families import FAMILIES
from hubtok.inference.starting.from_backend import copy_text_rules, require_same_ids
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
    draft.set("encode.single", "$A", 'what surrounds a text, like "<s> $A </s>"')
    draft.set("encode.pair", "$A $B")
    return draft


def of_vocabulary(path: Path, family: str | None) -> Draft:
    """With no family, the file's content decides."""
    if not path.is_file():
        raise UsageError(f"{path}: no such file. Give --vocab the path of a vocabulary file.")
    found = FoundFile.read(path)
    candidates = list(FAMILIES)
    if family:
        candidates = [family]
    starters = [FAMILIES[name].drafter for name in candidates]
    best_starter = max(starters, key=lambda starter: starter.fit(found))
    draft: Draft = best_starter.from_file(found)
    if found.file.tokenizer and copy_text_rules(found, draft):
        if family is None:
            require_same_ids(found, draft)
        return draft
    draft.guess("encode.single", "$A", 'No token is put around a text. If your model has some, write "<s> $A </s>".')
    draft.set("encode.pair", "$A $B")
    return draft
