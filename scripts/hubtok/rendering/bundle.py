"""Puts a bundle together: reads its sources, checks them, and renders each output."""

import json
import re
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from hubtok.families import FAMILIES, read_spec
from hubtok.families.base import Family
from hubtok.files import CARD, LICENSE, RESERVED_NAMES, Role
from hubtok.rendering.card import card
from hubtok.rendering.chat_templates import read_chat_templates
from hubtok.rendering.examples import Worked, worked_examples
from hubtok.rendering.extras import read_extras
from hubtok.rendering.kept import kept_part, python_config, python_module, read_code
from hubtok.rendering.module import module_source
from hubtok.rendering.tokenizer_json import tokenizer_config, tokenizer_json
from hubtok.spec.model import Spec
from hubtok.spec.problems import quoted
from hubtok.spec.sources import Sources


@dataclass(frozen=True)
class File:
    data: bytes
    role: Role


@dataclass(frozen=True)
class Build:
    spec: Spec
    files: dict[str, File]
    """Sources and outputs, as they are hashed and pushed. The lock is not among them."""
    family: Family


def build(folder: str | PathLike[str]) -> Build:
    """A pure function of the sources' bytes. Raises SpecError, with every problem that could be found."""
    sources = Sources(Path(folder))
    spec = read_spec(sources)
    _check_names(spec, sources)
    family = FAMILIES[spec.vocab.family](spec, sources)
    vocab_is_sound = not any(key.startswith("vocab.") for key in sources.problems.muted_keys)
    if vocab_is_sound:  # Otherwise its ids would be made up, and so would the problems with them.
        family.load()
    extras = None
    if spec.extras is not None:
        extras = read_extras(sources, spec.extras)
    kept = read_code(spec, sources)
    chat_templates = read_chat_templates(spec, sources)
    _read_licences(spec, sources)
    sources.problems.raise_any()

    if kept is not None and spec.vocab.family == "python":
        config = python_config(spec, chat_templates)
        outputs = {f"{spec.module_name}.py": python_module(spec, kept, chat_templates, sources)}
        examples = [Worked(example.text, example.ids, tokens=[]) for example in spec.examples]
    else:
        config = tokenizer_config(spec, chat_templates)
        content = tokenizer_json(family)
        outputs = {"tokenizer.json": _json(content)}
        examples = worked_examples(family, outputs["tokenizer.json"])
        if spec.has_module:
            own_code = kept_part(spec, kept, chat_templates)
            outputs[f"{spec.module_name}.py"] = module_source(family, content, examples, extras, own_code)
    sources.problems.raise_any()
    if spec.code is not None and spec.code.packages:
        config["requirements"] = spec.code.packages
    outputs["tokenizer_config.json"] = _json(config)
    if spec.vocab.export:
        outputs[spec.vocab.export] = _json(family.vocabulary.ids)

    files = {name: File(data, "source") for name, data in sources.files.items()}
    files |= {name: File(text.encode(), "output") for name, text in outputs.items()}
    if spec.hub.card:
        files[CARD] = File(card(family, examples, list(sources.files)).encode(), "card")
    return Build(spec, dict(sorted(files.items())), family)


def _json(content: Any) -> str:
    return json.dumps(content, indent=2, ensure_ascii=False) + "\n"


def _read_licences(spec: Spec, sources: Sources) -> None:
    """Reading a file makes it a source, which is pushed with the bundle."""
    files = [*spec.vocab.files().values(), *_data_files(spec).values()]
    for name in [LICENSE, *(f"{file}.{LICENSE}" for file in files)]:
        if sources.exists(name):
            sources.data(name)


def _data_files(spec: Spec) -> dict[str, str]:
    """The kept code's files, by key. One that the family reads too is left out."""
    files = spec.code.files if spec.code else {}
    key_of_file = {name: f"code.files.{argument}" for argument, name in files.items()}
    return {key: name for name, key in key_of_file.items() if name not in spec.vocab.files().values()}


def _check_names(spec: Spec, sources: Sources) -> None:
    """No two files share a name, even on a system that ignores letter case."""
    export = spec.vocab.export
    if export is not None and not re.fullmatch(r"\w[\w.-]{0,59}\.json", export, re.ASCII):
        sources.problems.at_key("vocab.export", "must be a plain file name that ends in .json, like vocab.json.")
    taken = {*RESERVED_NAMES, f"{spec.module_name}.py".lower()}
    is_sentencepiece_model = spec.vocab.family == "sentencepiece" and spec.vocab.file == "tokenizer.model"
    if is_sentencepiece_model or "tokenizer.model" in _data_files(spec).values():
        taken.remove("tokenizer.model")  # That is what other programs expect under this name.
    code_files = {"extras": spec.extras, "code.file": spec.code.file if spec.code else None}
    for key, name in {**spec.vocab.files(), **_data_files(spec), **code_files, "vocab.export": export}.items():
        if name is None:
            continue
        if name.lower().partition("/")[0] in taken:
            fix = f"Rename it, to {quoted('source_' + name)} for one."
            if key == "vocab.export":
                fix = "Choose another."
            sources.problems.at_key(key, f"{quoted(name)} is the name of another file of the bundle or the repo. {fix}")
        taken.add(name.lower())
