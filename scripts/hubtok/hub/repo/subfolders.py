"""A tokenizer that lies in a folder of its repo, and is loaded with `subfolder=`."""

import posixpath
from collections import defaultdict
from collections.abc import Collection

from hubtok.errors import UsageError
from hubtok.files import CARD, SPEC_NAME, is_inside
from hubtok.hub.repo.auto_map import has_code
from hubtok.hub.repo.names import (
    BACKEND,
    MODEL_CONFIG,
    TOKENIZER_CONFIG,
    is_hidden,
    is_sign_of_tokenizer,
    is_standard_tokenizer_file,
)
from hubtok.hub.repo.tree import Tree

ROOT = ""


def parse_subfolder(given: str | None) -> str | None:
    """The value of --subfolder as a plain path. "." is ROOT, and None stays None."""
    if given is None:
        return None
    path = posixpath.normpath(given.replace("\\", "/"))
    if path == ".":
        return ROOT
    if not is_inside(path):
        raise UsageError(f"--subfolder: {given!r} is no folder inside a repo. Give a path such as tokenizer.")
    return path


def subfolders_with_tokenizer(repo: Tree) -> list[str]:
    files_by_folder = defaultdict(set)
    for path in repo.names:
        folder, name = posixpath.split(path)
        if folder != ROOT and not is_hidden(folder):
            files_by_folder[folder].add(name)
    return sorted(folder for folder, names in files_by_folder.items() if _can_be_loaded(names))


def overlooked_subfolders(repo: Tree) -> list[str]:
    """Where the repo's tokenizers are, if its root has none."""
    if SPEC_NAME in repo or _can_be_loaded(repo.names):
        return []
    subfolders = subfolders_with_tokenizer(repo)
    if subfolders and has_code(repo):  # config.json names the tokenizer's class.
        return []
    return subfolders


def as_loaded(repo: Tree, subfolder: str) -> Tree:
    """The repo, with the subfolder's files at the root, in place of those of any tokenizer there.

    transformers takes a tokenizer's data from the subfolder, but its module from the root. So the root's code stays.
    """
    if subfolder == ROOT:
        return repo
    prefix = f"{subfolder}/"
    inside = {path.removeprefix(prefix): path for path in repo.names if path.startswith(prefix)}
    outside = {path: path for path in repo.names if not path.startswith(prefix) and not _is_data_of_root(path)}
    from_root = {path: path for path in outside if path == CARD or path.endswith(".py")}
    paths = outside | inside | from_root
    return Tree(frozenset(paths), lambda name: repo.read(paths[name]))


def _can_be_loaded(names: Collection[str]) -> bool:
    """Whether AutoTokenizer finds a tokenizer among these files. A vocabulary alone is not enough."""
    if TOKENIZER_CONFIG in names or BACKEND in names:
        return True
    return MODEL_CONFIG in names and any(map(is_sign_of_tokenizer, names))


def _is_data_of_root(path: str) -> bool:
    return is_standard_tokenizer_file(path) and path != CARD and not path.endswith(".py")
