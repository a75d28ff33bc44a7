"""A tokenizer whose `auto_map` names the code of another repo, as org/base--module.Class."""

from typing import TYPE_CHECKING

from hubtok.errors import UsageError
from hubtok.files import is_repo_id
from hubtok.hub.repo.auto_map import Reference, references, tokenizer_entry
from hubtok.hub.repo.imports import with_imports
from hubtok.hub.repo.tree import Tree

if TYPE_CHECKING:
    from hubtok.hub.repo.hub import Hub


def foreign_references(tree: Tree, repo_id: str | None) -> list[Reference]:
    """The tokenizer's classes that are not in `repo_id`. The Hub ignores the letter case of a repo's name."""
    own_name = (repo_id or "").lower()
    named = references(tokenizer_entry(tree))
    return [each for each in named if each.repo_id and each.repo_id.lower() != own_name]


def with_foreign_code(tree: Tree, foreign: list[Reference], hub: "Hub") -> Tree:
    """`tree`, with the modules that transformers would fetch from the head of the other repo."""
    modules: dict[str, bytes] = {}
    for reference in foreign:
        other_id = reference.repo_id or ""
        if not is_repo_id(other_id):
            raise UsageError(f"auto_map names the code of {other_id!r}, which is no repo. Mend that entry.")
        hub.progress(f"Downloading {reference.file} from {other_id}, which auto_map names")
        other = Tree.of_commit(hub, hub.snapshot(other_id))
        if reference.file not in other:
            raise UsageError(f"auto_map names {reference.file} in {other_id}, which has no such file. Mend that entry.")
        modules |= {name: other.read(name) for name in with_imports(other, [reference.file])}
    return tree.with_files(modules)
