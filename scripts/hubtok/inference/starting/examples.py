"""Drafts a new bundle's sources from one of the example bundles."""

from pathlib import Path
from typing import Any

import tomlkit

from hubtok.families import load_spec
from hubtok.files import LICENSE, SPEC_NAME
from hubtok.inference.starting.drafts import of_vocabulary
from hubtok.resources import resource
from hubtok.spec.draft import Draft
from hubtok.spec.wrapping import parse_wrapping

_KEYS_OF_THAT_MODEL = ("repo_id", "description", "model_credit", "differences")


def copy_of_example(name: str, class_name: str | None, repo_id: str | None, *, accelerate: bool) -> dict[str, bytes]:
    """The example's sources, less what its card says of its own model. The vocabulary keeps its credit."""
    folder = resource("bundles") / name
    spec = load_spec(folder)
    document: Any = tomlkit.parse((folder / SPEC_NAME).read_text("utf-8"))
    for key in _KEYS_OF_THAT_MODEL:
        document["hub"].pop(key, None)
    if repo_id is not None:
        document["hub"]["repo_id"] = repo_id
    if class_name is not None:
        document["class_name"] = class_name
        document.pop("module", None)
    if not accelerate:
        document["accelerate"] = False
    vocabularies = spec.vocab.files().values()
    names = [spec.extras, *vocabularies, *(f"{file}.{LICENSE}" for file in vocabularies)]
    names += [path.relative_to(folder).as_posix() for path in sorted(folder.rglob("*.jinja"))]
    files = {file: (folder / file).read_bytes() for file in names if file and (folder / file).is_file()}
    return {SPEC_NAME: tomlkit.dumps(document).encode(), **files}


def example_with_vocabulary(name: str, vocabulary: Path) -> Draft:
    """The example's family and its rules for text, as far as they name no token that the vocabulary lacks."""
    spec = load_spec(resource("bundles") / name)
    draft = of_vocabulary(vocabulary, spec.vocab.family)
    draft.class_name = spec.class_name
    draft.config["padding_side"] = spec.config.padding_side
    draft.decode |= spec.decode.model_dump(exclude_unset=True)
    for key, value in spec.encode.model_dump(exclude_unset=True).items():
        needed_tokens = set()
        if key in ("single", "pair"):
            needed_tokens = {piece.name for piece in parse_wrapping(value, spec.tokens)}.intersection(spec.tokens)
        if needed_tokens <= draft.declared_ids.keys():
            draft.encode[key] = value
            draft.guesses.pop(f"encode.{key}", None)
    return draft
