"""The packages that a bundle's own code needs, and a Python that has them."""

from collections.abc import Iterable
from importlib.metadata import PackageNotFoundError
from importlib.metadata import version as installed_version
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement

from hubtok.errors import ServiceError
from hubtok.files import SPEC_NAME
from hubtok.hub.repo.auto_map import has_code
from hubtok.hub.repo.names import TOKENIZER_CONFIG
from hubtok.hub.repo.tree import Tree
from hubtok.observing.running.environments import python_for
from hubtok.progress import Progress


def installed_transformers() -> str:
    try:
        return installed_version("transformers")
    except PackageNotFoundError:
        raise ServiceError("transformers is not installed. Install it, or give --transformers latest.") from None


def python_to_run(tree: Tree, version: str | None, packages: Iterable[str], say: Progress | None = None) -> Path | None:
    """None if hubtok's own Python will do. Call it only if the tree's code may be run: it installs what that needs."""
    packages = set(packages)
    needed = requirements_of(tree)
    if version is None and not packages and all(map(_is_installed, needed)):
        return None
    return python_for(version or installed_transformers(), packages.union(map(str, needed)), say)


def requirements_of(tree: Tree) -> list[Requirement]:
    """Those of `[code] packages`, which the config repeats. Only names on the user's own index count."""
    listed = tree.loose_table(TOKENIZER_CONFIG).get("requirements")
    if SPEC_NAME not in tree or not isinstance(listed, list) or not has_code(tree):
        return []
    requirements = []
    for text in listed:
        try:
            requirement = Requirement(str(text))
        except InvalidRequirement:
            continue
        if requirement.url is None:
            requirements.append(requirement)
    return requirements


def _is_installed(requirement: Requirement) -> bool:
    try:
        return requirement.specifier.contains(installed_version(requirement.name), prereleases=True)
    except PackageNotFoundError:
        return False
