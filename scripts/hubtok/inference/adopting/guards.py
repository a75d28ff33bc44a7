"""Asks the guards of `push` about the bundle, so that the command which `adopt` prints is not refused."""

from hubtok.families import load_spec
from hubtok.hub.pushing import guard
from hubtok.hub.pushing.options import DEFAULT_BRANCH, Options
from hubtok.hub.pushing.package import Package
from hubtok.hub.pushing.published import Published
from hubtok.hub.pushing.waivers import WAIVABLE, Waivers
from hubtok.hub.repo.names import is_weights
from hubtok.hub.repo.selection import tokenizer_modules
from hubtok.hub.repo.subfolders import ROOT
from hubtok.hub.repo.tree import Tree
from hubtok.inference.adopting.judging import Candidate, Judge
from hubtok.inference.adopting.original import Original
from hubtok.inference.adopting.result import Adoption
from hubtok.observing.comparing.corpus import Corpus
from hubtok.observing.uses.pins import pins_of


def apply_guards(judge: Judge, taken: Candidate, result: Adoption) -> None:
    original = judge.original
    target = original.side.target
    published = Published(target.whole, repo_id=target.repo_id)
    judgement = guard.judge(_package(taken), published, _options(original), judge.say, taken.compared)
    for reason in [*judgement.waived, *judgement.reasons]:
        kind = reason.allow
        if kind and kind not in result.allow:
            result.allow.append(kind)
        if reason.kind == "ids":
            continue  # The result has these as differences.
        if kind is None:
            result.problems.append(reason.message)
        elif waived_in_command(kind, original):
            result.notes.append(f"{reason.message} The command below accepts that, with --allow {kind}.")
        else:
            result.problems.append(f"{reason.message}\n  To accept that, give --allow {kind}.")


def waived_in_command(kind: str, original: Original) -> bool:
    """What the user allowed, and what changes no ids of the tokenizer's own text and breaks no code of its users."""
    if not {kind, kind.partition(":")[0]}.isdisjoint(original.wishes.allow):
        return True
    if kind == "transformers":
        return _is_a_tokenizer_alone(original.side.target.whole)
    return kind.endswith(":foreign")


def _is_a_tokenizer_alone(repo: Tree) -> bool:
    """With no model, no other code and no pin, nothing but the original ties the repo to an old transformers."""
    code = {name for name in repo.names if name.endswith((".py", ".ipynb"))}
    has_other_code = bool(code.difference(tokenizer_modules(repo)))
    return not (has_other_code or any(map(is_weights, repo.names)) or list(pins_of(repo)))


def _package(taken: Candidate) -> Package:
    rendered = Tree.of_folder(taken.folder)
    lock = rendered.lock()
    assert lock is not None
    return Package(load_spec(taken.folder), lock, {name: rendered.read(name) for name in rendered.names})


def _options(original: Original) -> Options:
    """Those of the printed command. The subfolder's files are at the root of the original's tree."""
    return Options(
        revision=DEFAULT_BRANCH,
        subfolder=ROOT,
        tag=None,
        message=None,
        create_pr=False,
        private=False,
        dry_run=True,
        replace_readme=False,
        trust_remote_code=True,
        trusted_publisher=False,
        script=None,
        waivers=Waivers.of([*original.wishes.allow, *(kind for kind in WAIVABLE if waived_in_command(kind, original))]),
        corpus=Corpus.of(None, None),
        setup=original.setup,
    )
