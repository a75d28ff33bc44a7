"""What a push says of itself: the commit's message, and a pull request's description for the repo's owner.

Whatever comes from the repo or the spec is written as code, so that it is no markup, no link and no mention.
"""

import json
import posixpath
import shlex
from typing import NamedTuple

from hubtok.files import CARD, LOCK_NAME, SPEC_NAME
from hubtok.hub.pushing.guard import Judgement, loads_without_code
from hubtok.hub.pushing.options import DEFAULT_BRANCH, Options
from hubtok.hub.pushing.package import Package
from hubtok.hub.pushing.plan import Plan
from hubtok.hub.repo.auto_map import references, tokenizer_entry
from hubtok.hub.repo.names import BACKEND, TOKENIZER_CONFIG
from hubtok.hub.repo.selection import tokenizer_modules
from hubtok.hub.repo.targets import holds_tokenizer
from hubtok.hub.repo.tree import Tree
from hubtok.observing.comparing.differences import Diff
from hubtok.observing.comparing.interface.changes import Change
from hubtok.observing.comparing.speed import TEXT_LENGTH
from hubtok.observing.comparing.wording import changes_in_words, in_words
from hubtok.observing.running.environments import OLDEST
from hubtok.observing.uses.old_class import places_that_name_old_class
from hubtok.observing.uses.pins import pins_of
from hubtok.observing.uses.usage import Usage
from hubtok.rendering import markdown
from hubtok.rendering.jinja import fill
from hubtok.version import __version__

_MOST_ITEMS = 30
_MOST_PLACES = 3
_TOLD_IN_THEIR_OWN_WORDS = ("ids", "transformers")
_SAME_SPEED = 1.2  # Timings of one and the same tokenizer are up to this far apart.
_PURPOSES = {
    SPEC_NAME: "The tokenizer's description, from which the rest is generated",
    LOCK_NAME: "Tells hubtok which files it wrote. transformers does not read it",
    BACKEND: "The tokenizer in the format of the `tokenizers` library",
    TOKENIZER_CONFIG: "The class to load, and its settings",
    CARD: "The card",
}


class _FileRow(NamedTuple):
    path: str
    action: str
    purpose: str


def commit_message(package: Package, plan: Plan, options: Options, description: str | None) -> tuple[str, str]:
    """The title and the body. A pull request's description follows whatever --message says."""
    if options.message:
        message = options.message.strip()
    elif plan.changed:
        message = f"Update {package.spec.class_name} with hubtok"
    else:
        message = f"Add {package.spec.class_name} with hubtok"
    title, _, body = message.partition("\n")
    return title.strip(), "\n\n".join(filter(None, [body.strip(), description]))


def snippet(package: Package, source: str, *, revision: str | None = None, subfolder: str | None = None) -> str:
    """The code that loads the tokenizer from a repo or a folder."""
    arguments = [json.dumps(source, ensure_ascii=False)]
    if revision:
        arguments.append(f"revision={json.dumps(revision)}")
    if subfolder:
        arguments.append(f"subfolder={json.dumps(subfolder, ensure_ascii=False)}")
    if package.code:
        arguments.append("trust_remote_code=True")
    return f"from transformers import AutoTokenizer\ntokenizer = AutoTokenizer.from_pretrained({', '.join(arguments)})"


def describe(package: Package, judgement: Judgement, options: Options) -> str:
    """Markdown."""
    published = judgement.published
    compared = judgement.compared
    diff = compared.diff
    changes = diff.interface if diff else ()
    old_classes = [each.class_name for each in references(tokenizer_entry(published.tree))]
    changed_names = {change.name for change in changes}
    ref = options.revision if options.revision_is_pull_request else "refs/pr/N"
    return fill(
        "pull_request.md.jinja",
        spec=package.spec,
        package=package,
        version=__version__,
        oldest=OLDEST,
        is_update=options.revision_is_pull_request,
        had_tokenizer=holds_tokenizer(published.tree),
        was_generated=published.lock is not None,
        old_class=next(iter(old_classes), None),
        frees_from_code=package.spec.remote_code != "required" and not loads_without_code(published.tree),
        compared=compared,
        diff=diff,
        is_complete=diff is not None and not any(each.kind.startswith("load.") for each in diff.differences),
        same_ids=not any(each.changes_input for each in compared.differences),
        versions=_versions(diff),
        script=options.script,
        differences=_few(_differences(diff)),
        doubts=_few(diff.doubts() if diff else []),
        kept_names=[name for name in compared.kept_names if name not in changed_names],
        used_changes=_few([_change_with_places(change) for change in changes if change.places]),
        unused_changes=_few(changes_in_words([change for change in changes if not change.places])),
        outdates_transformers=any(reason.kind == "transformers" for reason in judgement.waived),
        pins=[pin for pin in pins_of(published.tree) if not pin.allows_at_least(OLDEST)][:_MOST_PLACES],
        old_commit=published.commit,
        waived=_few([reason.message for reason in judgement.waived if reason.kind not in _TOLD_IN_THEIR_OWN_WORDS]),
        text_length=TEXT_LENGTH,
        used_names=sorted({use.name for use in Usage.of(published.tree).uses})[:_MOST_ITEMS],
        config_changes=_config_changes(published.tree, package.tree),
        files=_file_rows(package, judgement.plan),
        old_modules=[name for name in tokenizer_modules(published.tree) if name not in judgement.plan.touched],
        keeps_old_class=[str(place) for place in places_that_name_old_class(published.tree)[:_MOST_PLACES]],
        snippet=snippet(package, published.repo_id or "", revision=ref, subfolder=options.subfolder),
        repo=published.repo_id,
        diff_command=_diff_command(published.repo_id or "", ref, options),
        subfolder=options.subfolder,
        ref=ref,
        times=_times,
        markdown=markdown,
    ).strip()


def _diff_command(repo_id: str, ref: str, options: Options) -> str:
    old = repo_id
    if options.revision not in (DEFAULT_BRANCH, ref):
        old += f"@{options.revision}"
    words = ["hubtok", "diff", old, f"{repo_id}@{ref}", "--trust-remote-code"]
    if options.subfolder:
        words += ["--subfolder", options.subfolder]
    if options.setup.version:
        words += ["--transformers", options.setup.version]
    for package in options.setup.packages:
        without_address = package.partition("@")[0].strip()  # That may be on the author's disk, or hold a password.
        words += ["--with", without_address]
    return shlex.join(words)


def _config_changes(old: Tree, new: Tree) -> dict[str, list[str]]:
    before = old.loose_table(TOKENIZER_CONFIG)
    after = new.loose_table(TOKENIZER_CONFIG)
    keys_by_verb = {
        "Removed": before.keys() - after.keys(),
        "Changed": {key for key in before.keys() & after.keys() if before[key] != after[key]},
        "Added": after.keys() - before.keys(),
    }
    return {verb: sorted(keys) for verb, keys in keys_by_verb.items() if before and keys}


def _versions(diff: Diff | None) -> list[str]:
    if diff is None:
        return []
    return list(dict.fromkeys(filter(None, [diff.transformers, diff.new_transformers, *diff.versions])))


def _differences(diff: Diff | None) -> list[str]:
    """The gravest come first. Those of names have a section of their own."""
    if diff is None:
        return []
    told_by_name = {change.kind for change in diff.interface}
    others = [each for each in diff.differences if each.kind not in told_by_name]
    return in_words(sorted(others, key=lambda each: (not each.changes_input, each.scope == "foreign")))


def _change_with_places(change: Change) -> str:
    (words,) = changes_in_words([change])
    return f"{words} It is used in {markdown.codes(map(str, change.places[:_MOST_PLACES]))}."


def _few(items: list[str]) -> list[str]:
    if len(items) <= _MOST_ITEMS:
        return items
    return [*items[:_MOST_ITEMS], f"And {len(items) - _MOST_ITEMS:,} more."]


def _times(ratio: float) -> str:
    if ratio >= 10:
        return f"{ratio:,.0f} times as fast"
    if ratio >= _SAME_SPEED:
        return f"{ratio:.1f} times as fast"
    if ratio > 1 / _SAME_SPEED:
        return "about as fast"
    return f"slower (it takes {1 / ratio:.1f} times as long)"


def _file_rows(package: Package, plan: Plan) -> list[_FileRow]:
    rows = [_FileRow(path, "added", _purpose(package, path)) for path in plan.added]
    rows += [_FileRow(path, "changed", _purpose(package, path)) for path in plan.changed]
    return rows + [_FileRow(path, "deleted", "No part of the new tokenizer") for path in plan.deleted]


def _purpose(package: Package, path: str) -> str:
    name = posixpath.basename(path)
    if name in package.code:
        return f"The generated class, of {len(package.files[name].splitlines()):,} lines"
    if name.endswith(".py"):
        return f"Hand-written code, of {len(package.files[name].splitlines()):,} lines, which is copied into the class"
    if name.endswith(".jinja"):
        return "A chat template"
    return _PURPOSES.get(name, "Data of the tokenizer")
