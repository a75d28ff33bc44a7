"""Who wrote a tokenizer's code."""

from hubtok.files import SPEC_NAME
from hubtok.hub.repo.auto_map import has_code
from hubtok.hub.repo.selection import tokenizer_modules
from hubtok.hub.repo.tree import Tree

_LONGEST_DOCSTRING = 6000
_WORDS_OF_EVERY_RELEASE = "run `hubtok render`"


def generated_module(tree: Tree) -> str | None:
    """The module, if it opens by saying that it was generated from a spec. A saved copy has no other sign of that."""
    names = tokenizer_modules(tree)
    return next((name for name in names if _WORDS_OF_EVERY_RELEASE in tree.text(name)[:_LONGEST_DOCSTRING]), None)


def is_generated(tree: Tree) -> bool:
    return generated_module(tree) is not None or (SPEC_NAME in tree and not has_code(tree))


def is_hand_written(tree: Tree) -> bool:
    return has_code(tree) and generated_module(tree) is None
