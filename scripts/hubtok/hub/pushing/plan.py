"""Which files a push adds, changes, deletes and leaves alone. This is where ownership is decided."""

import posixpath
import re
from dataclasses import dataclass, field
from functools import cached_property

from pathspec import GitIgnoreSpec

from hubtok.files import CARD, CHAT_TEMPLATE, LOCK_NAME, SPEC_NAME, TEMPLATE_FOLDER
from hubtok.hub.pushing.package import Package
from hubtok.hub.pushing.result import Reason
from hubtok.hub.repo.hub import Hub
from hubtok.hub.repo.imports import importers_of
from hubtok.hub.repo.names import is_licence, is_model_file, is_model_or_git_file
from hubtok.hub.repo.reach import reachable
from hubtok.hub.repo.snapshot import Snapshot
from hubtok.hub.repo.tree import Tree
from hubtok.rendering.lock import Entry, Lock, digest


@dataclass
class Plan:
    added: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    reasons: list[Reason] = field(default_factory=list)

    @property
    def uploads(self) -> list[str]:
        return [*self.added, *self.changed]

    @property
    def touched(self) -> list[str]:
        return [*self.uploads, *self.deleted]

    @property
    def is_empty(self) -> bool:
        return not self.touched

    def keep(self, name: str, why: str) -> None:
        self.kept.append(name)
        self.notes.append(f"{name} is left alone: {why}.")


class Published:
    """A repo at one commit, and what its lock says that hubtok wrote there."""

    def __init__(self, hub: Hub, snapshot: Snapshot) -> None:
        self.repo_id = snapshot.repo_id
        self.tree = Tree.of_commit(hub, snapshot)
        self._listing = snapshot.files

    @cached_property
    def lock(self) -> Lock | None:
        return self.tree.lock()

    @property
    def locked(self) -> dict[str, Entry]:
        if self.lock is None:
            return {}
        return self.lock.files

    def holds(self, name: str, data: bytes) -> bool:
        if name not in self.tree:
            return False
        matches_listing = self._listing[name].holds(data)
        if matches_listing is None:  # The listing has no hash, so the file must be downloaded.
            return self.tree.read(name) == data
        return matches_listing

    def is_ours(self, name: str) -> bool:
        """Whether the file is still as hubtok wrote it."""
        if name not in self.tree or name not in self.locked:
            return False
        return digest(self.tree.read(name)) == self.locked[name].sha256

    @property
    def has_model(self) -> bool:
        return any(map(is_model_file, self.tree.names))


def make_plan(package: Package, published: Published, *, replace_readme: bool) -> Plan:
    plan = Plan()
    for name, data in sorted(package.files.items()):
        if published.holds(name, data):
            continue
        if is_licence(name) and _has_own_licence(published, name):
            plan.keep(name, "the repo has a licence of its own")
        elif name not in published.tree:
            plan.added.append(name)
        elif name == CARD and not replace_readme and not published.is_ours(name):
            plan.keep(name, "hubtok did not write it, or it was edited since (--replace-readme replaces it)")
        else:
            plan.changed.append(name)
            plan.reasons += _objections_to_changing(package, published, name)
    _plan_deletions(package, published, plan)
    plan.reasons += _hidden_by_gitignore(published.tree, plan.added)
    return plan


def after(package: Package, published: Published, plan: Plan) -> Tree:
    """The repo as the plan would leave it."""
    ours = package.files.keys() - plan.kept

    def fetch(name: str) -> bytes:
        if name in ours:
            return package.files[name]
        return published.tree.read(name)

    names = published.tree.names.difference(plan.deleted).union(ours)
    return Tree(names, fetch)


def _has_own_licence(published: Published, name: str) -> bool:
    """Beside a model a licence is the model's, even if it once came from the bundle."""
    if not any(map(is_licence, published.tree.names)):
        return False
    return published.has_model or not published.is_ours(name)


def _objections_to_changing(package: Package, published: Published, name: str) -> list[Reason]:
    if name in package.code and name not in published.locked:
        return [_breaks_checkpoints(package)]
    if name == CARD:  # The card is changed only if it is hubtok's, or with --replace-readme.
        return []
    why = _why_not_replaceable(package, published, name)
    if why is None:
        return []
    return [Reason("overwrite", f"{name} would be overwritten, and {why}.", "--force")]


def _why_not_replaceable(package: Package, published: Published, name: str) -> str | None:
    """Why the repo's version of a file is not the bundle's to replace."""
    if name == LOCK_NAME:
        if published.lock:
            return None
        return "this hubtok cannot read it: it was edited, or a newer hubtok wrote it"
    if name in published.locked:
        if published.is_ours(name):
            return None
        return "it was edited since the published lock"
    # A first push replaces the files of the tokenizer that was there; the guard compares what they did.
    is_first_push = LOCK_NAME not in published.tree
    if is_first_push and _is_part_of_tokenizer(package, name):
        return None
    return "hubtok did not write it"


def _is_part_of_tokenizer(package: Package, name: str) -> bool:
    is_output = package.lock.files[name].role == "output"
    is_template = name == CHAT_TEMPLATE or name.startswith(TEMPLATE_FOLDER)
    is_vocabulary = name in package.spec.vocab.files().values()
    return is_output or is_template or is_vocabulary


def _breaks_checkpoints(package: Package) -> Reason:
    message = (
        f"{package.module} is hand-written, and would be replaced. Checkpoints that were saved on transformers 4 hold "
        "no code: they fetch that file from this repo for ever, and would break. "
        f'Give the bundle a new name with the key `module` in {SPEC_NAME}, such as "{package.spec.module_name}_v2".'
    )
    return Reason("checkpoints", message, "--force")


def _plan_deletions(package: Package, published: Published, plan: Plan) -> None:
    pushed_before = published.tree.names.intersection(published.locked)
    for name in sorted(pushed_before.difference(package.files)):
        is_licence_of_model = is_licence(name) and published.has_model
        if is_model_or_git_file(name) or is_licence_of_model:
            plan.keep(name, "it belongs to the model")
        elif not published.is_ours(name):
            plan.keep(name, "it is no longer in the bundle, but was edited since the published lock")
        elif name.endswith(".py") and _is_used(name, package, published, plan):
            plan.keep(name, "it is no longer in the bundle, but other code in the repo uses it")
        else:
            plan.deleted.append(name)


def _is_used(module: str, package: Package, published: Published, plan: Plan) -> bool:
    repo = after(package, published, plan)
    our_modules = {name for name in published.locked if name.endswith(".py") and published.is_ours(name)}
    if any(code.file == module for code in reachable(repo)):
        return True
    files_of_others = repo.only(repo.names - our_modules - package.files.keys())
    return bool(importers_of(files_of_others, module))


def _hidden_by_gitignore(tree: Tree, names: list[str]) -> list[Reason]:
    """The Hub leaves such files out of a commit, and says nothing."""
    reasons = []
    folders = {posixpath.dirname(name) for name in names}
    folders.add("")  # The rules at the top hold in every folder.
    for folder in sorted(folders):
        rules_file = posixpath.join(folder, ".gitignore")
        inside = [name for name in names if name.startswith(folder)]
        if rules_file not in tree or not inside:
            continue
        try:
            rules = GitIgnoreSpec.from_lines(tree.text(rules_file).splitlines())
        except (ValueError, re.error) as error:
            message = f"The repo's {rules_file} cannot be read ({error}), and may hide a file of the bundle. Mend it."
            return [Reason("gitignore", message)]
        for name in inside:
            relative_name = posixpath.relpath(name, folder or ".")
            if rules.match_file(relative_name):
                fix = f"Add the line !{relative_name} to that file."
                message = f"The repo's {rules_file} hides {name}, so the Hub would leave it out. {fix}"
                reasons.append(Reason("gitignore", message))
    return reasons
