"""Loads the bundle among a repo's other files: before the push, to rehearse it, and afterwards, to check it."""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from importlib.metadata import distribution
from pathlib import Path

from hubtok.files import CARD, SPEC_NAME
from hubtok.hub.pushing.package import Package
from hubtok.hub.pushing.plan import Plan
from hubtok.hub.pushing.published import Published
from hubtok.hub.pushing.result import Reason
from hubtok.hub.repo.names import MODEL_CONFIG, TOKENIZER_CONFIG
from hubtok.hub.repo.targets import Target
from hubtok.hub.repo.tree import Tree
from hubtok.observing.comparing.sides import compare
from hubtok.observing.running.sides import Setup, Unusable, open_side
from hubtok.observing.running.staging import tokenizer_alone
from hubtok.observing.validating.target import check_examples
from hubtok.progress import Progress, silent
from hubtok.rendering.tokenizer_json import STOCK_CLASS

CLASSES_THAT_READ_THE_FILE = (STOCK_CLASS, "TokenizersBackend")
_MISTRALS_FILE = "tekken.json"
_MAKE_OPTIONAL = f'Set remote_code = "optional" in {SPEC_NAME}: its users need no flag either.'


@contextmanager
def staged(title: str, tree: Tree, code: Collection[str]) -> Iterator[Target]:
    """A copy of the tokenizer's files. It holds no module but those of `code`, and none of the model's code."""
    allowed = [name for name in tree.names if name in code or not name.endswith(".py")]
    alone = tokenizer_alone(tree.only(allowed))
    with alone.on_disk() as folder:
        yield Target(title, folder, tuple(sorted(alone.names)), copied_from=tree)


def rehearse(package: Package, new: Tree, say: Progress) -> list[Reason]:
    """Finds before the commit what no rule foresaw."""
    with staged("the bundle", _without_card(new), package.code) as target:
        others = ", ".join(name for name in target.files if name not in package.files)
        if not others:
            return []
        say(f"Checking that the bundle loads alike beside {others}")
        lead = f"The bundle fails beside the repo's {others}. Mend or delete the file at fault."
        return [Reason("leftover", f"{lead}\n{failure.message}") for failure in _load_failures(package, target.folder)]


def loads_as_class_of_transformers(tree: Tree) -> bool:
    """Whether `tokenizer_class` is a name that transformers has too, and its class of that name loads these files."""
    config = tree.loose_table(TOKENIZER_CONFIG)
    class_name = str(config.get("tokenizer_class")).removesuffix("Fast")
    known = distribution("transformers").locate_file("transformers/models/auto/tokenization_auto.py")
    if not re.search(f'"{re.escape(class_name)}(Fast)?"', Path(str(known)).read_text("utf-8")):
        return False
    plain = {key: value for key, value in config.items() if key != "auto_map"}
    without_code = tree.only(tree.names - {MODEL_CONFIG}).with_files({TOKENIZER_CONFIG: json.dumps(plain).encode()})
    with ExitStack() as stack:
        return open_side(stack, stack.enter_context(staged("the repo", without_code, ())), Setup()).failure() is None


def taken_for_another_class(package: Package, new: Tree) -> list[Reason]:
    """For some types of model, such as qwen2, transformers 5 loads that model's class unless there is an auto_map."""
    model_type = new.loose_table(MODEL_CONFIG).get("model_type")
    if package.code or not model_type:
        return []
    if _MISTRALS_FILE in new:
        harm = (
            f"Where mistral-common is installed, transformers 5 loads the repo's {_MISTRALS_FILE} and not the bundle."
        )
        return [Reason("model-type", f"{harm} {_MAKE_OPTIONAL}")]
    with ExitStack() as stack:
        beside_model = open_side(stack, stack.enter_context(staged("the repo", new, ())), Setup())
        try:
            class_name = beside_model.load()["class_name"]
        except Unusable:
            return []  # The rehearsal reports that.
        if class_name in CLASSES_THAT_READ_THE_FILE:
            return []
        alone = open_side(stack, stack.enter_context(staged("the bundle", package.tree, ())), Setup())
        differences = compare(alone, beside_model, (), silent).differences
    changes = [each for each in differences if each.changes_input]
    if not changes:
        return []
    message = (
        f"The repo's {MODEL_CONFIG} has model_type {model_type!r}. For that, transformers {beside_model.version} loads "
        f"its own {class_name}, which does not give the bundle's ids. {_MAKE_OPTIONAL}"
    )
    return [Reason("model-type", "\n".join([message, *changes[0].lines()]))]


def faults_after_push(package: Package, plan: Plan, published: Published) -> list[Reason]:
    """The files that are not as they were sent. Only if there is none is the tokenizer loaded, to see how it fails."""
    wrong = plan.unfulfilled_in(published)
    if wrong:
        return [Reason("hash", f"{path} is not as it was sent. Look at it, and push again.") for path in wrong]
    with staged("the repo", _without_card(published.tree), package.code) as target:
        return _load_failures(package, target.folder)


def _without_card(tree: Tree) -> Tree:
    return tree.only(tree.names - {CARD})


def _load_failures(package: Package, folder: Path) -> list[Reason]:
    """Loads in a fresh process, and checks the spec's examples."""
    findings = check_examples(folder, [(example.text, example.ids) for example in package.spec.examples])
    return [Reason("load", "\n".join(finding.lines())) for finding in findings]
