"""Tries a draft out, without writing a bundle."""

import json
import tempfile
from pathlib import Path
from typing import Any

from hubtok.families import FAMILIES, read_spec
from hubtok.rendering.tokenizer_json import tokenizer_json
from hubtok.spec.draft import Draft
from hubtok.spec.sources import Sources


def backend_of(draft: Draft) -> Any:
    """The `tokenizers.Tokenizer` that the draft renders to. Raises SpecError."""
    with tempfile.TemporaryDirectory(prefix="hubtok-") as aside:
        for name, data in draft.sources().items():
            Path(aside, name).parent.mkdir(exist_ok=True)
            Path(aside, name).write_bytes(data)
        return backend_of_sources(Path(aside))


def backend_of_sources(folder: Path) -> Any:
    from tokenizers import Tokenizer

    sources = Sources(folder)
    spec = read_spec(sources)
    sources.problems.raise_any()
    family = FAMILIES[spec.vocab.family](spec, sources)
    family.load()
    sources.problems.raise_any()
    backend = Tokenizer.from_str(json.dumps(tokenizer_json(family)))
    backend.encode_special_tokens = spec.config.split_special_tokens
    return backend
