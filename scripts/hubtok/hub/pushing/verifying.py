"""The check of a commit that has landed."""

from hubtok.hub.pushing.package import Package
from hubtok.hub.pushing.plan import Published
from hubtok.hub.pushing.result import Reason
from hubtok.hub.pushing.staging import load_failures, staged


def faults_of_commit(package: Package, published: Published, *, kept: list[str], deleted: list[str]) -> list[Reason]:
    """The files that are not as they were sent. Only if there is none is the tokenizer loaded, to see how it fails."""
    wrong = [name for name, data in package.files.items() if name not in kept and not published.holds(name, data)]
    wrong += [name for name in deleted if name in published.tree]
    if wrong:
        return [Reason("hash", f"{name} is not as it was sent. Look at the commit, and push again.") for name in wrong]
    with staged(published.tree, package.code) as folder:
        return load_failures(package, folder)
