"""Runs the published tokenizer beside the bundle's, as `diff` does, if it may be run."""

import json
import tomllib
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from hubtok.errors import UsageError
from hubtok.files import SPEC_NAME
from hubtok.hub.auditing.rerender import rerender
from hubtok.hub.pushing.loading import CLASSES_THAT_READ_THE_FILE, staged
from hubtok.hub.pushing.options import Options
from hubtok.hub.pushing.package import Package
from hubtok.hub.pushing.published import Published
from hubtok.hub.pushing.result import Reason
from hubtok.hub.pushing.waivers import waivable
from hubtok.hub.repo.auto_map import has_code, tokenizer_entry
from hubtok.hub.repo.foreign_code import foreign_references
from hubtok.hub.repo.names import BACKEND, MODEL_CONFIG, TOKENIZER_CONFIG
from hubtok.hub.repo.targets import Target, with_its_code
from hubtok.hub.repo.tree import Tree
from hubtok.observing.comparing.descriptions import Description
from hubtok.observing.comparing.differences import Diff, Difference
from hubtok.observing.comparing.interface.decoding import DECODING
from hubtok.observing.comparing.majors import trained_side
from hubtok.observing.comparing.repertoire import Repertoire
from hubtok.observing.comparing.sides import compare
from hubtok.observing.comparing.speed import Gain, speed_gain, texts_to_time
from hubtok.observing.comparing.wording import in_brief
from hubtok.observing.running.sides import Side, Unusable, open_side
from hubtok.observing.uses.usage import Usage
from hubtok.progress import Progress, silent
from hubtok.rendering.tokenizer_json import STOCK_CLASS
from hubtok.version import __version__

_HAVE_THEIR_OWN_GUARD = ("chat.dropped",)


@dataclass
class Compared:
    """What came of running both. `diff` is None if they were not run. All from `gain` on is for a pull request."""

    diff: Diff | None = None
    reasons: list[Reason] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    gain: Gain | None = None
    kept_names: list[str] = field(default_factory=list)
    """The published class's own methods and attributes that the bundle has too."""
    class_of_transformers: str | None = None
    """The published tokenizer's class, if that is one which transformers has for a type of model."""
    lost_options: list[str] = field(default_factory=list)
    """That class's own methods, and its keywords for encoding and decoding, that the bundle's class lacks."""
    failure: str = ""
    fails_on: str | None = None
    """The version of transformers that was tried first, if the published tokenizer does not work there."""

    @classmethod
    def of(cls, diff: Diff) -> "Compared":
        compared = cls(diff)
        _report_differences(compared)
        return compared

    @property
    def differences(self) -> list[Difference]:
        if self.diff is None:
            return []
        return list(self.diff.differences)


class _Runnable(NamedTuple):
    """The published tokenizer in a form that may be run."""

    tree: Tree
    code: list[str]
    stands_in: bool = False
    """Whether the stock class stands in for a generated module that cannot be vouched for."""


def compare_with_published(package: Package, published: Published, options: Options, say: Progress) -> Compared:
    if published.tree.table(TOKENIZER_CONFIG) is None:
        message = f"The published {TOKENIZER_CONFIG} cannot be read, so ids are not compared."
        return Compared(reasons=[waivable("ids", message, "load.old")])
    old = _runnable(package, published, options, say)
    if old is None:
        return _not_run(published, options)

    say("Comparing ids with the published tokenizer")
    new = package.tree
    if MODEL_CONFIG in old.tree:  # transformers reads the model's config too, so both sides get it.
        new = new.with_files({MODEL_CONFIG: old.tree.read(MODEL_CONFIG)})
    with (
        staged("the published tokenizer", old.tree, old.code) as old_target,
        staged("the bundle", new, package.code) as new_target,
    ):
        compared = run_both(old_target, new_target, Usage.of(published.tree, options.script), options, say)
    stays_stock = not old.code and BACKEND in old.tree and package.spec.remote_code != "required"
    if compared.diff and (old.stands_in or stays_stock):
        differences = tuple(each for each in compared.differences if not _is_stock_quirk(each))
        compared.diff = replace(compared.diff, differences=differences)
    if old.stands_in and published.lock:
        note = f"hubtok {published.lock.generator} wrote the published module: its tokenizer.json was compared."
        compared.notes.append(note)
    _report_differences(compared)
    return compared


def may_run_code(published: Published, options: Options) -> bool:
    """Code from the Hub needs trust. That in a folder does not, as in `adopt` and `diff`."""
    if options.trust_remote_code:
        return True
    is_folder = published.repo_id is None
    return is_folder and all(each.file in published.tree for each in foreign_references(published.tree, None))


def run_both(old_target: Target, new_target: Target, usage: Usage, options: Options, say: Progress) -> Compared:
    setup = options.setup
    with ExitStack() as stack:
        batches = stack.enter_context(options.corpus.open(say))
        first_tried = open_side(stack, old_target, setup, say)
        new = open_side(stack, new_target, setup.for_new_side(), say)
        old = trained_side(stack, first_tried, setup, say)
        diff = compare(old, new, batches, say, options.waivers.differences, usage=usage)
        compared = Compared(diff, notes=[*diff.notes, *diff.doubts()])
        if diff.transformers != diff.new_transformers:
            compared.notes.append(f"The published tokenizer ran on transformers {diff.transformers}.")
        is_complete = not any(each.kind.startswith("load.") for each in diff.differences)
        if options.is_for_pull_request and is_complete:
            say("Timing both tokenizers")
            _learn_what_is_gained(compared, first_tried, old, new)
    return compared


def add_changes_of_stock_class(compared: Compared, package: Package, published: Published, options: Options) -> None:
    """Where a repo has no code, its users give no flag. They would get the stock class, without the bundle's code."""
    spec = package.spec
    has_optional_code = spec.remote_code == "optional" and bool(spec.extras or spec.code)
    if compared.diff is None or has_code(published.tree) or not has_optional_code:
        return
    with (
        staged("the published tokenizer", published.tree, ()) as old_target,
        staged("the bundle", _with_stock_class(package.tree), ()) as new_target,
    ):
        stock = run_both(old_target, new_target, Usage.of(published.tree, options.script), options, silent).diff
    known = {(change.kind, change.name) for change in compared.diff.interface}
    changes = [each for each in stock.interface if (each.kind, each.name) not in known] if stock else []
    harmful = [each for each in changes if each.places or each.kind == DECODING]
    lead = "Without `trust_remote_code=True`, which the repo does not need today:"
    told = [replace(each, summary=f"{lead} {each.summary}") for each in harmful]
    compared.diff = replace(compared.diff, interface=(*compared.diff.interface, *told))


def _learn_what_is_gained(compared: Compared, first_tried: Side, old: Side, new: Side) -> None:
    before = Description.of(old)
    after = Description.of(new)
    compared.kept_names = sorted(before.attributes.keys() & after.attributes.keys())
    if not has_code(old.target.tree) and before.class_name not in CLASSES_THAT_READ_THE_FILE:
        compared.class_of_transformers = before.class_name
        offered = old.run("interface.names_of_model_class", "dir(tok)").get("value", {})
        compared.lost_options = [name for names in offered.values() for name in names if name not in after.attributes]
    compared.gain = speed_gain(old, new, texts_to_time(Repertoire(before)))
    try:
        if Description.of(first_tried).bypassed:
            compared.failure = "its own _tokenize is never called"
    except Unusable as error:
        compared.failure = error.reason
    if compared.failure:
        compared.fails_on = first_tried.version


def _not_run(published: Published, options: Options) -> Compared:
    if "hand-written" in options.waivers:
        return Compared(notes=["The published tokenizer is hand-written code, and was not run: ids are not compared."])
    foreign = foreign_references(published.tree, published.repo_id)
    if foreign:
        what = f"The published tokenizer is code from {foreign[0].repo_id}"
        advice = f"Read {foreign[0].file} there first"
    else:
        what = "The published tokenizer is, or holds, hand-written code"
        advice = "Read it first (`hubtok audit` names the files)"
    message = f"{what}, and comparing ids means running it. {advice}, or skip the comparison with --allow hand-written."
    return Compared(reasons=[Reason("hand-written", message, "--trust-remote-code")])


def _report_differences(compared: Compared) -> None:
    """A difference in what a model is given is a reason to refuse. Any other is a note, unless a guard tells of it."""
    others = []
    for difference in compared.differences:
        if difference.changes_input:
            compared.reasons.append(waivable("ids", "\n".join(difference.lines()), difference.id))
        elif difference.kind not in _HAVE_THEIR_OWN_GUARD:
            others.append(difference)
    compared.notes += in_brief(others, compared.diff.interface if compared.diff else ())


def _is_stock_quirk(difference: Difference) -> bool:
    """Whether the stock class disagrees with itself there, and a generated class does not."""
    # The stock `tokenize` spells a token together with the spaces that it swallowed, which is no token. Calls agree on
    # those texts, and validation holds the bundle's `tokenize` to its calls.
    return difference.kind in ("ids.tokenize", "stock.convention")


def _runnable(package: Package, published: Published, options: Options, say: Progress) -> _Runnable | None:
    old = published.tree
    if not has_code(old):
        return _Runnable(old, [])
    if may_run_code(published, options):
        if options.trust_remote_code:
            old = with_its_code(old, published.repo_id, say)
        return _Runnable(old, [name for name in old.names if name.endswith(".py")])
    if not _has_same_kept_code(package, published):
        return None
    is_same_entry = tokenizer_entry(old) == tokenizer_entry(package.tree)
    if is_same_entry and published.holds(package.module, package.files[package.module]):
        return _Runnable(old, [package.module])
    return _generator_output(package, published)


def _has_same_kept_code(package: Package, published: Published) -> bool:
    """Whether the bundle has any kept code that is published, and its packages and data, which may run too."""
    old = published.tree
    requirements = old.loose_table(TOKENIZER_CONFIG).get("requirements")
    if requirements and requirements != package.tree.loose_table(TOKENIZER_CONFIG).get("requirements"):
        return False
    code = package.spec.code
    if code is None or code.file is None:
        return True
    names = [name for name in (code.file, *code.files.values()) if name in old]
    return all(published.holds(published.path_of(name), package.files[name]) for name in names)


def _keeps_other_code(package: Package, old: Tree) -> bool:
    """Whether the published spec names kept code, or data for it, that the bundle's does not."""
    theirs = tomllib.loads(old.text(SPEC_NAME)).get("code", {})
    if "file" not in theirs:
        return False
    ours = package.spec.code
    return ours is None or (theirs["file"], theirs.get("files", {})) != (ours.file, ours.files)


def _generator_output(package: Package, published: Published) -> _Runnable | None:
    """A form that runs only generator output and the bundle's own hand-written code, if there is one."""
    old = published.tree
    if SPEC_NAME not in old:
        return None
    try:
        fresh = rerender(old)
    except UsageError:
        return None
    if fresh.module is None or tokenizer_entry(old) != [fresh.class_path, None]:
        return None
    our_extras = package.files.get(package.spec.extras or "")
    if fresh.extras and fresh.extras.data != our_extras:
        return None
    if _keeps_other_code(package, old):
        return None
    if fresh.outputs[fresh.module] in ("exact", "vouched"):
        return _Runnable(old, [fresh.module])
    is_of_other_release = published.lock is not None and published.lock.generator != __version__
    if is_of_other_release and published.is_ours(fresh.module):
        return _Runnable(_with_stock_class(old), [], stands_in=True)
    return None


def _with_stock_class(tree: Tree) -> Tree:
    """The same files, with a config that loads tokenizer.json and no code."""
    config = {key: value for key, value in tree.loose_table(TOKENIZER_CONFIG).items() if key != "auto_map"}
    config["tokenizer_class"] = STOCK_CLASS
    return tree.with_files({TOKENIZER_CONFIG: json.dumps(config).encode()})
