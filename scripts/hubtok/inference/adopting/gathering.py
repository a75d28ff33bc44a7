"""Gathers the evidence: the original's tokens, its patterns, and its vocabularies on disk and in memory."""

from contextlib import suppress
from pathlib import Path
from statistics import median

from hubtok.errors import SpecError
from hubtok.families.evidence import Evidence
from hubtok.hub.repo.names import BACKEND
from hubtok.inference.adopting.string_pairs import string_pairs
from hubtok.inference.adopting.tokens import declared_tokens
from hubtok.inference.starting.from_backend import backend_in
from hubtok.observing.comparing.probes import random_text
from hubtok.observing.comparing.repertoire import Repertoire
from hubtok.spec.vocabulary.found import FoundFile

_LONGEST_USUAL_TOKEN = 64
_NO_VOCABULARY = (
    ".py",
    ".md",
    ".jinja",
    ".toml",
    ".lock",
    "config.json",
    "_map.json",
    "added_tokens.json",
    "merges.txt",
)


def gather(original: Repertoire) -> Evidence:
    side = original.old.side
    texts = [original.sample, random_text(original, 40), "Hello, World 12"]
    findings = side.value("findings", "looking at its attributes", texts=texts)
    base = declared_tokens(original)
    if findings["options"]["clean_up_tokenization_spaces"]:
        base.set("config.clean_up_tokenization_spaces", True)

    in_folder = [path for path in sorted(side.folder.rglob("*")) if not path.name.lower().endswith(_NO_VOCABULARY)]
    in_folder.sort(key=lambda path: path.name == BACKEND)  # That is an output of a bundle, so any other file is better.
    files = [found for path in in_folder if path.is_file() and (found := _read(path))]
    for held in findings["files"]:
        _add_held_file(files, Path(held["path"]), held["pattern"])
    held_backends = [Path(held["path"]) for held in findings["files"] if Path(held["path"]).name == BACKEND]
    return Evidence(
        vocabulary=original.old.vocab,
        base=base,
        encode=original.encode,
        patterns=findings["patterns"],
        files=files,
        taken_names=frozenset(side.target.files),
        backends=list(filter(None, map(backend_in, held_backends or side.folder.glob(BACKEND)))),
        string_pairs=string_pairs(sorted(side.folder.rglob("*.py"))),
    )


def _read(path: Path) -> FoundFile | None:
    """Any text can be read as one token a line, but one with very long lines is something else."""
    with suppress(SpecError):
        found = FoundFile.read(path)
        if median([len(entry.token) for entry in found.file.entries] or [0]) <= _LONGEST_USUAL_TOKEN:
            return found
    return None


def _add_held_file(files: list[FoundFile], path: Path, pattern: str | None) -> None:
    """What it holds in memory is most often one of its files."""
    data = path.read_bytes()
    found = next((found for found in files if found.path.read_bytes() == data), None)
    if found is None and (found := _read(path)):
        files.append(found)
    if found is not None:
        found.pattern = pattern
