"""The packages that kept code needs, by the names that pip knows them under."""

from collections.abc import Iterable
from importlib.metadata import distributions
from pathlib import PurePath

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from hubtok.inference.code.detaching import Detached, Origins

_COME_WITH_TRANSFORMERS = {"numpy", "tokenizers", "huggingface_hub", "packaging", "yaml", "tqdm"}
# transformers imports these if they are installed, so that they are loaded says nothing about the tokenizer.
_FRAMEWORKS = {"torch", "tensorflow", "jax", "flax", "PIL"}


def requirements(detached: Detached, origins: Origins, given: Iterable[str], mentioned: str) -> list[str]:
    """`given` is --with. `mentioned` is the original's code.

    A given package that the code never names, such as a dictionary for MeCab, is needed by one that it does name.
    """
    was_used = detached.optional_modules.intersection(origins.imported) - _FRAMEWORKS
    modules = (detached.required_modules | was_used) - _COME_WITH_TRANSFORMERS
    provided = _modules_by_package(origins.search_path)
    needed = {name: name for name, offered in provided.items() if offered & modules}
    unknown = modules.difference(*provided.values())
    for requirement in given:
        name = canonicalize_name(Requirement(requirement).name)
        is_named = any(f"import {each}" in mentioned or f"from {each}" in mentioned for each in provided.get(name, ()))
        if name in needed or not is_named:
            needed[name] = name if Requirement(requirement).url else requirement  # Users have no such address.
    return sorted([*needed.values(), *unknown])


def _modules_by_package(search_path: list[str]) -> dict[str, set[str]]:
    provided: dict[str, set[str]] = {}
    for distribution in distributions(path=search_path):
        record = (distribution.read_text("RECORD") or "").splitlines()
        files = [PurePath(line.partition(",")[0]) for line in record if ".py," in line or ".so," in line]
        provided[canonicalize_name(distribution.name)] = {file.parts[0].partition(".")[0] for file in files}
    return provided
