"""The guard on ids: compare the published tokenizer with the bundle's, as `diff` does."""

import json
from dataclasses import dataclass, field
from typing import NamedTuple

from hubtok.errors import UsageError
from hubtok.files import SPEC_NAME
from hubtok.hub.auditing.rerender import rerender
from hubtok.hub.pushing.options import Options
from hubtok.hub.pushing.package import Package
from hubtok.hub.pushing.plan import Published
from hubtok.hub.pushing.result import Reason
from hubtok.hub.pushing.staging import staged
from hubtok.hub.repo.auto_map import has_code, tokenizer_entry
from hubtok.hub.repo.names import MODEL_CONFIG, TOKENIZER_CONFIG
from hubtok.hub.repo.tree import Tree
from hubtok.observing.comparing.differences import Difference
from hubtok.observing.comparing.sides import compare_targets
from hubtok.progress import Progress
from hubtok.rendering.tokenizer_json import STOCK_CLASS
from hubtok.version import __version__

FLAG = "--allow-id-changes"
_HAVE_THEIR_OWN_GUARD = ("chat.dropped",)


@dataclass
class Verdict:
    reasons: list[Reason] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    differences: list[Difference] = field(default_factory=list)
    transformers: str | None = None


class _Runnable(NamedTuple):
    """The published tokenizer in a form that may be run."""

    tree: Tree
    code: list[str]
    stands_in: bool = False
    """Whether the stock class stands in for a generated module that cannot be vouched for."""


def compare(package: Package, published: Published, options: Options, progress: Progress) -> Verdict:
    if published.tree.table(TOKENIZER_CONFIG) is None:
        message = f"The published {TOKENIZER_CONFIG} cannot be read, so ids are not compared."
        return Verdict([Reason("ids", message, FLAG, "load.old")])
    old = _runnable(package, published, options)
    if old is None and options.allow_id_changes:
        return Verdict(notes=["The published tokenizer is hand-written code, and was not run: ids are not compared."])
    if old is None:
        message = (
            "The published tokenizer is, or holds, hand-written code, and comparing ids means running it. "
            f"Read it first (`hubtok audit` names the files), or skip the comparison with {FLAG}."
        )
        return Verdict([Reason("hand-written", message, "--trust-remote-code")])

    progress("Comparing ids with the published tokenizer")
    return _run_both(package, published, old, options, progress)


def _run_both(package: Package, published: Published, old: _Runnable, options: Options, progress: Progress) -> Verdict:
    new = package.tree
    if MODEL_CONFIG in old.tree:  # transformers reads the model's config too, so both sides get it.
        new = new.with_files({MODEL_CONFIG: old.tree.read(MODEL_CONFIG)})
    with staged(old.tree, old.code, published.repo_id) as old_folder, staged(new, package.code) as new_folder:
        compared = compare_targets(
            old_folder,
            new_folder,
            setup=options.setup,
            corpus=options.corpus,
            allowances=options.allow,
            trust_remote_code=False,
            say=progress,
        )
    verdict = Verdict(notes=list(compared.notes), transformers=compared.transformers)
    stays_stock = not old.code and package.spec.remote_code != "required"
    verdict.differences = list(compared.differences)
    if old.stands_in or stays_stock:
        verdict.differences = [each for each in compared.differences if not _is_stock_quirk(each)]
    if old.stands_in and published.lock:
        note = f"hubtok {published.lock.generator} wrote the published module: its tokenizer.json was compared."
        verdict.notes.append(note)
    if compared.transformers != compared.new_transformers:
        verdict.notes.append(f"The published tokenizer ran on transformers {compared.transformers}.")
    _report_differences(verdict)
    return verdict


def _report_differences(verdict: Verdict) -> None:
    """A difference in what a model is given is a reason to refuse. Any other is a note."""
    for difference in verdict.differences:
        text = "\n".join(difference.lines())
        if difference.changes_input:
            verdict.reasons.append(Reason("ids", text, FLAG, difference.id))
        elif difference.kind not in _HAVE_THEIR_OWN_GUARD:
            verdict.notes.append(text)


def _is_stock_quirk(difference: Difference) -> bool:
    """Whether the stock class disagrees with itself there, and a generated class does not."""
    if difference.kind == "ids.tokenize":
        # Calls agree on those texts, and validation holds the bundle's `tokenize` to its calls. The stock `tokenize`
        # spells a token together with the spaces that it swallowed, which is no token.
        return True
    # The stock class takes ("a", "") for one text, and a generated class for a pair. That was the only such call.
    return difference.id == "ids.pair:foreign" and difference.count == 1 and difference.example.endswith(", ''])")


def _runnable(package: Package, published: Published, options: Options) -> _Runnable | None:
    old = published.tree
    if not has_code(old):
        return _Runnable(old, [])
    if options.trust_remote_code:
        return _Runnable(old, [name for name in old.names if name.endswith(".py")])
    is_same_entry = tokenizer_entry(old) == tokenizer_entry(package.tree)
    if is_same_entry and published.holds(package.module, package.files[package.module]):
        return _Runnable(old, [package.module])
    return _generator_output(package, published)


def _generator_output(package: Package, published: Published) -> _Runnable | None:
    """A form that runs only generator output and the bundle's own extras, if there is one."""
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
