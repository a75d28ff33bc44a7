"""Which of a repo's files are its tokenizer's."""

import posixpath
import re

from hubtok.files import SPEC_NAME, is_inside
from hubtok.hub.repo.auto_map import references, tokenizer_entry
from hubtok.hub.repo.imports import with_imports
from hubtok.hub.repo.names import TOKENIZER_CONFIG, is_hidden, is_standard_tokenizer_file, is_weights
from hubtok.hub.repo.tree import TooLarge, Tree

_QUOTED = re.compile(r"""(?<=["'])(?:\./)?([^"'\n]{1,255})(?=["'])""")


def tokenizer_modules(tree: Tree) -> list[str]:
    """The files of the tree that the AutoTokenizer entry names, and those that they import."""
    named = [reference.file for reference in references(tokenizer_entry(tree))]
    return [name for name in with_imports(tree, named) if name in tree]


def tokenizer_files(tree: Tree) -> list[str]:
    """The files that a tokenizer may need: never weights or hidden files.

    They are the standard ones, and then those that the lock, the spec, the config or the code mention.
    """
    tree = tree.only(name for name in tree.names if is_inside(name) and not is_weights(name) and not is_hidden(name))
    standard = sorted(filter(is_standard_tokenizer_file, tree.names))
    mentioned = _mentioned(tree)
    # Code often joins a path from its parts, as in f"{folder}/data/" + "moves.txt".
    last_parts = set(map(posixpath.basename, mentioned)).difference(standard)
    others = {name for name in tree.names if name in mentioned or posixpath.basename(name) in last_parts}
    others.difference_update(standard)
    return standard + sorted(others)


def _mentioned(tree: Tree) -> set[str]:
    """Strings that may be the names of files."""
    modules = tokenizer_modules(tree)
    mentioned = set(modules)
    for name in tree.names.intersection([TOKENIZER_CONFIG, SPEC_NAME, *modules]):
        try:
            mentioned.update(_QUOTED.findall(tree.text(name)))
        except (OSError, TooLarge):
            continue  # Whoever needs the file reports this.
    lock = tree.lock()
    if lock:
        mentioned.update(lock.files)
    return mentioned
