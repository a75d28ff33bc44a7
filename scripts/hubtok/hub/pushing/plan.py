"""Which files a push adds, changes, deletes and leaves alone. This is where ownership is decided."""

import posixpath
from dataclasses import dataclass, field

from hubtok.files import CARD, LICENSE, LOCK_NAME, SPEC_NAME
from hubtok.hub.pushing.gitignore import hidden_by_gitignore
from hubtok.hub.pushing.options import Options
from hubtok.hub.pushing.package import Package
from hubtok.hub.pushing.published import Published, is_module
from hubtok.hub.pushing.result import Reason
from hubtok.hub.pushing.waivers import waivable
from hubtok.hub.repo.auto_map import AUTO_TOKENIZER, auto_map, references, tokenizer_entry
from hubtok.hub.repo.imports import importers_of
from hubtok.hub.repo.names import BACKEND, TOKENIZER_CONFIG, is_licence, is_model_or_git_file
from hubtok.hub.repo.reach import reachable
from hubtok.hub.repo.selection import tokenizer_modules
from hubtok.hub.repo.subfolders import ROOT
from hubtok.hub.repo.tree import Tree

_CHECKPOINTS = "Checkpoints that were saved on transformers 4 hold no code: they fetch that file from here for ever"


@dataclass
class Plan:
    """Files are named by their paths in the repo. `contents` are the bundle's, whether or not they are there yet."""

    contents: dict[str, bytes] = field(default_factory=dict)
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

    def keep(self, path: str, why: str) -> None:
        self.kept.append(path)
        self.notes.append(f"{path} is left alone: {why}.")

    def applied_to(self, repo: Tree) -> Tree:
        return repo.only(repo.names.difference(self.deleted)).with_files(self.contents)

    def unfulfilled_in(self, published: Published) -> list[str]:
        """The files that are not as the plan would leave them."""
        wrong = [path for path, data in self.contents.items() if not published.holds(path, data)]
        return wrong + [path for path in self.deleted if path in published.repo]


def make_plan(package: Package, published: Published, options: Options) -> Plan:
    return _Planner(package, published, options).run()


def placed(package: Package, subfolder: str) -> dict[str, str]:
    """The name in the bundle of each path that it takes in the repo."""
    if subfolder == ROOT:
        return {name: name for name in package.files}
    # The card tells how to load from the root, and that is where transformers looks for the module.
    inside = {f"{subfolder}/{name}": name for name in package.files if name != CARD}
    return inside | {module: module for module in package.code}


class _Planner:
    def __init__(self, package: Package, published: Published, options: Options) -> None:
        self.package = package
        self.published = published
        self.repo = published.repo
        self.options = options
        self.names = placed(package, published.subfolder)
        self.plan = Plan()

    def run(self) -> Plan:
        for path, name in sorted(self.names.items()):
            self._place(path, name)
        backend = self.published.path_of(BACKEND)
        if backend in self.repo and backend not in self.names:
            self._remove_backend(backend)
        pushed_before = self.repo.names.intersection(self.published.locked)
        for path in sorted(pushed_before.difference(self.names, [backend])):
            self._retire(path)
        self.plan.reasons += hidden_by_gitignore(self.repo, self.plan.added)
        return self.plan

    def _place(self, path: str, name: str) -> None:
        data = self.package.files[name]
        if not self.published.holds(path, data):
            why = self._why_the_repos_stays(path, name)
            if why:
                self.plan.keep(path, why)
                return
            if path in self.repo:
                self.plan.changed.append(path)
                self.plan.reasons += self._objections_to_changing(path, name)
            else:
                self.plan.added.append(path)
        self.plan.contents[path] = data

    def _why_the_repos_stays(self, path: str, name: str) -> str | None:
        if is_licence(name) and self._has_own_licence(path):
            return "the repo has a licence of its own"
        is_own_card = name == CARD and path in self.repo and not self.published.is_ours(path)
        if is_own_card and not self.options.replace_readme:
            return "hubtok did not write it, or it was edited since (--replace-readme replaces it)"
        return None

    def _has_own_licence(self, path: str) -> bool:
        """Beside a model a licence is the model's, even if it once came from the bundle."""
        if not any(map(is_licence, self.published.tree.names)):
            return False
        return self.published.has_model or not self.published.is_ours(path)

    def _objections_to_changing(self, path: str, name: str) -> list[Reason]:
        if name == CARD:  # The card is changed only if it is hubtok's, or with --replace-readme.
            return []
        harm = name in self.package.code and self._harm_of_replacing_module(path)
        if harm:
            new_name = f"{self.package.spec.module_name}_v2"
            fix = f'Give the bundle a new name with the key `module` in {SPEC_NAME}, such as "{new_name}".'
            return [waivable("checkpoints", f"{harm} {fix}")]
        why = self._why_not_replaceable(path, name)
        if why:
            return [waivable("overwrite", f"{path} would be overwritten, and {why}.")]
        return []

    def _harm_of_replacing_module(self, path: str) -> str | None:
        if path not in self.published.locked:
            return f"{path} is not from the last push, and would be replaced. {_CHECKPOINTS}, and would break."
        for old in references(tokenizer_entry(self.published.tree)):
            if old.file == path and old.class_name != self.package.spec.class_name:
                return f"{path} would lose its class {old.class_name}. {_CHECKPOINTS}, and would break."
        if self.published.subfolder != ROOT:
            for config in self._other_configs_naming(path):
                return f"{path} would be replaced, and the tokenizer of {config} loads it too."
        return None

    def _why_not_replaceable(self, path: str, name: str) -> str | None:
        """Why the repo's version of a file is not the bundle's to replace."""
        if name == LOCK_NAME:
            if self.published.lock:
                return None
            return "this hubtok cannot read it: it was edited, or a newer hubtok wrote it"
        if path in self.published.locked:
            if self.published.is_ours(path):
                return None
            return "it was edited since the published lock"
        # A first push replaces the files of the tokenizer that was there; the guard compares what they did.
        if self.published.is_first_push and _is_data_of_tokenizer(name):
            return None
        return "hubtok did not write it"

    def _remove_backend(self, path: str) -> None:
        """The bundle has no tokenizer.json. Runtimes would go on loading the old one, whatever ids it gives."""
        self.plan.deleted.append(path)
        self.plan.notes.append(f"{path} is deleted: the bundle has none, and the old one could be loaded in its place.")
        why = self._why_not_replaceable(path, BACKEND)
        if why:
            self.plan.reasons.append(waivable("overwrite", f"{path} would be deleted, and {why}."))
        old = self.published.tree
        other_code = {name for name in old.names if name.endswith(".py")}.difference(tokenizer_modules(old))
        for name in sorted(other_code.difference(self.published.locked)):
            if BACKEND in old.text(name):
                self.plan.reasons.append(waivable("dropped", f"{path} would be deleted, and {name} names it."))

    def _retire(self, path: str) -> None:
        """A file that an earlier push wrote, and that has left the bundle."""
        is_licence_of_model = is_licence(posixpath.basename(path)) and self.published.has_model
        is_published_module = is_module(path, self.published.locked[path])
        if is_model_or_git_file(path) or is_licence_of_model:
            self.plan.keep(path, "it belongs to the model")
        elif not self.published.is_ours(path):
            self.plan.keep(path, "it is no longer in the bundle, but was edited since the published lock")
        elif is_published_module and "checkpoints" not in self.options.waivers:
            self.plan.keep(path, "it is no longer in the bundle, but checkpoints and fine-tunes may load it from here")
        elif path.endswith(".py") and self._is_used(path):
            self.plan.keep(path, "it is no longer in the bundle, but other files of the repo use it")
        else:
            self.plan.deleted.append(path)

    def _is_used(self, module: str) -> bool:
        repo = self.plan.applied_to(self.repo)
        if any(code.file == module for code in reachable(repo)) or self._other_configs_naming(module):
            return True
        ours = {path for path in self.published.locked if path.endswith(".py") and self.published.is_ours(path)}
        files_of_others = repo.only(repo.names.difference(ours, self.names))
        return bool(importers_of(files_of_others, module))

    def _other_configs_naming(self, module: str) -> list[str]:
        """The configs of the repo's other tokenizers, such as a checkpoint's, that load this module."""
        configs = {path for path in self.repo.names if posixpath.basename(path) == TOKENIZER_CONFIG}
        found = []
        for config in sorted(configs.difference(self.names)):
            entry = auto_map(self.repo.loose_table(config)).get(AUTO_TOKENIZER)
            if any(reference.file == module for reference in references(entry)):
                found.append(config)
        return found


def _is_data_of_tokenizer(name: str) -> bool:
    """Of a bundle's files, these are the generated ones, the vocabularies and the chat templates."""
    return name != SPEC_NAME and not name.endswith((".py", LICENSE))
