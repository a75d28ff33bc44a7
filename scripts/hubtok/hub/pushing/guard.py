"""Plans a push, and finds every reason why it would break the repo's users."""

import posixpath
from dataclasses import dataclass, field

from hubtok.files import CARD, LICENSE, LOCK_NAME, SPEC_NAME, TEMPLATE_FOLDER
from hubtok.hub.pushing.dropped import dropped
from hubtok.hub.pushing.ids import Compared, add_changes_of_stock_class, compare_with_published, may_run_code
from hubtok.hub.pushing.loading import loads_as_class_of_transformers, rehearse, taken_for_another_class
from hubtok.hub.pushing.options import Options
from hubtok.hub.pushing.package import Package
from hubtok.hub.pushing.plan import Plan, make_plan
from hubtok.hub.pushing.published import Published
from hubtok.hub.pushing.result import Outcome, Reason
from hubtok.hub.pushing.waivers import waivable
from hubtok.hub.repo.auto_map import has_code
from hubtok.hub.repo.leftovers import leftovers
from hubtok.hub.repo.names import MODEL_CONFIG, TOKENIZER_CONFIG
from hubtok.hub.repo.subfolders import ROOT, as_loaded, overlooked_subfolders
from hubtok.hub.repo.targets import holds_tokenizer
from hubtok.hub.repo.tree import Tree
from hubtok.observing.comparing.differences import Diff
from hubtok.observing.comparing.embedding import overflow
from hubtok.observing.comparing.interface.refusals import refusals
from hubtok.observing.comparing.kinds import EMBEDDING
from hubtok.observing.running.origins import is_hand_written
from hubtok.progress import Progress
from hubtok.rendering.tokenizer_json import STOCK_CLASS

_FILES_THAT_ARE_NOT_LOADED = (CARD, LOCK_NAME, SPEC_NAME, LICENSE)
_LOADED_BOTH_WAYS = (
    "Without trust_remote_code=True, transformers loads a class of its own here, and not the repo's code. "
    "That class was not compared. Its users will get the bundle's ids too."
)


@dataclass
class Judgement:
    """What a push would do to one state of a repo. It may go ahead if there are no `reasons`."""

    published: Published
    plan: Plan
    compared: Compared = field(default_factory=Compared)
    reasons: list[Reason] = field(default_factory=list)
    waived: list[Reason] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def record_in(self, outcome: Outcome) -> None:
        outcome.added = self.plan.added
        outcome.changed = self.plan.changed
        outcome.deleted = self.plan.deleted
        outcome.kept = self.plan.kept
        outcome.notes = list(self.notes)
        outcome.reasons = list(self.reasons)
        if self.compared.diff:  # Otherwise, what an earlier attempt found stays.
            outcome.differences = self.compared.differences
            outcome.transformers = self.compared.diff.transformers


def judge(
    package: Package,
    published: Published,
    options: Options,
    say: Progress,
    diff: Diff | None = None,
    merged_into: Published | None = None,
) -> Judgement:
    """With a `diff` of the two tokenizers, they are not compared again.

    A pull request is merged as a whole. So its update is planned on its tip, and judged against `merged_into`.
    """
    if options.subfolder is None and overlooked_subfolders(published.repo):
        return Judgement(published, Plan(), reasons=[_needs_subfolder(published.repo)])
    plan = make_plan(package, published, options)
    new = as_loaded(plan.applied_to(published.repo), published.subfolder)
    touches_tokenizer = any(posixpath.basename(path) not in _FILES_THAT_ARE_NOT_LOADED for path in plan.touched)
    if merged_into is not None:
        published = merged_into
        touches_tokenizer = not plan.is_empty
    old = published.tree

    compared = Compared()
    reasons = [*plan.reasons, *_leftovers(package, new), *_templates_lost_in_subfolder(package, published)]
    if touches_tokenizer and holds_tokenizer(old):
        compared = Compared.of(diff) if diff else compare_with_published(package, published, options, say)
        add_changes_of_stock_class(compared, package, published, options)
        reasons += [*compared.reasons, *_remote_code(package, old), *dropped(old, package.tree, compared.differences)]
        reasons += _breaks_the_rest(published, new, compared, options, say)
        if is_hand_written(old) and package.spec.remote_code != "required" and loads_without_code(old):
            compared.notes.append(_LOADED_BOTH_WAYS)
    if options.script and not compared.diff:
        compared.notes.append("--script was not run, since no published tokenizer was compared.")
    if touches_tokenizer:
        reasons += _outgrows_embedding(package, published, compared)
        reasons += taken_for_another_class(package, new)

    judgement = Judgement(published, plan, compared, notes=[*plan.notes, *compared.notes])
    for reason in reasons:
        flag = options.waivers.flag_for(reason)
        if flag:
            judgement.waived.append(reason)
            first_line = reason.message.partition("\n")[0].removeprefix(f"{reason.allow}: ")
            judgement.notes.append(f"Allowed by {flag}: {first_line}")
        else:
            judgement.reasons.append(reason)
    if touches_tokenizer and not judgement.reasons:
        judgement.reasons += rehearse(package, new, say)
    return judgement


def loads_without_code(tree: Tree) -> bool:
    """Without the flag, transformers takes a class of its own, and says nothing, if the config names one."""
    class_name = tree.loose_table(TOKENIZER_CONFIG).get("tokenizer_class")
    return not has_code(tree) or class_name == STOCK_CLASS or loads_as_class_of_transformers(tree)


def _needs_subfolder(repo: Tree) -> Reason:
    subfolders = overlooked_subfolders(repo)
    message = (
        f"The repo has no tokenizer at its root, but has one in {', '.join(subfolders)}. "
        f"Add --subfolder {subfolders[0]} to replace that one, or --subfolder . to put another at the root."
    )
    return Reason("subfolder", message)


def _templates_lost_in_subfolder(package: Package, published: Published) -> list[Reason]:
    if published.subfolder == ROOT or not any(name.startswith(TEMPLATE_FOLDER) for name in package.files):
        return []
    message = (
        f"With subfolder=, transformers looks for {TEMPLATE_FOLDER} at the repo's root, so it would lose the bundle's "
        "named chat templates. Push to the root, or keep only the default template."
    )
    return [Reason("subfolder", message)]


def _leftovers(package: Package, new: Tree) -> list[Reason]:
    return [Reason("leftover", f"The repo's {name} {harm}.") for name, harm in leftovers(new, package.files).items()]


def _breaks_the_rest(
    published: Published, new: Tree, compared: Compared, options: Options, say: Progress
) -> list[Reason]:
    may_run = may_run_code(published, options)
    found = refusals(published.tree, new, compared.diff, options.setup, may_run=may_run, say=say)
    return [waivable(refusal.kind, refusal.message) for refusal in found]


def _outgrows_embedding(package: Package, published: Published, compared: Compared) -> list[Reason]:
    """The model at the root is that of a subfolder's tokenizer too, unless either has one of its own."""
    old = published.tree
    if MODEL_CONFIG not in old and MODEL_CONFIG in published.repo and not holds_tokenizer(published.repo):
        old = old.with_files({MODEL_CONFIG: published.repo.read(MODEL_CONFIG)})
    message = overflow(old, package.tree, compared.differences)
    if message:
        return [waivable(EMBEDDING, message)]
    return []


def _remote_code(package: Package, old: Tree) -> list[Reason]:
    if package.spec.remote_code != "required" or not loads_without_code(old):
        return []
    message = (
        "The published tokenizer loads without remote code. Its users would need trust_remote_code=True, "
        f'unless {SPEC_NAME} has remote_code = "optional".'
    )
    return [waivable("remote-code", message)]
