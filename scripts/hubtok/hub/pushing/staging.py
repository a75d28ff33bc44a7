"""Temporary folders in which a repo's tokenizer is loaded."""

from collections.abc import Collection
from contextlib import AbstractContextManager
from pathlib import Path

from hubtok.files import CARD
from hubtok.hub.pushing.package import Package
from hubtok.hub.pushing.result import Reason
from hubtok.hub.repo.tree import Tree
from hubtok.observing.running.staging import tokenizer_alone
from hubtok.observing.validating.target import check_examples


def staged(tree: Tree, code: Collection[str], repo_id: str | None = None) -> AbstractContextManager[Path]:
    """A copy of the tokenizer's files. It holds no module but those of `code`, and none of the model's code."""
    allowed = [name for name in tree.names - {CARD} if name in code or not name.endswith(".py")]
    return tokenizer_alone(tree.only(allowed), repo_id).on_disk()


def load_failures(package: Package, folder: Path) -> list[Reason]:
    """Load the bundle's tokenizer from a staged folder, in a fresh process, and check the spec's examples."""
    findings = check_examples(folder, [(example.text, example.ids) for example in package.spec.examples])
    return [Reason("load", "\n".join(finding.lines())) for finding in findings]
