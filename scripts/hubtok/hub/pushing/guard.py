"""Every reason why a plan would break the repo's users."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from hubtok.files import CARD, CHAT_TEMPLATE, LICENSE, LOCK_NAME, SPEC_NAME, TEMPLATE_FOLDER
from hubtok.hub.pushing import ids
from hubtok.hub.pushing.ids import Verdict
from hubtok.hub.pushing.options import Options
from hubtok.hub.pushing.package import Package
from hubtok.hub.pushing.plan import Plan, Published, after
from hubtok.hub.pushing.result import Reason
from hubtok.hub.pushing.staging import load_failures, staged
from hubtok.hub.repo.auto_map import AUTO_TOKENIZER, auto_map, has_code
from hubtok.hub.repo.leftovers import leftovers
from hubtok.hub.repo.names import TOKENIZER_CONFIG
from hubtok.hub.repo.targets import holds_tokenizer
from hubtok.hub.repo.tree import Tree
from hubtok.observing.comparing.embedding import overflow
from hubtok.observing.comparing.kinds import EMBEDDING
from hubtok.progress import Progress
from hubtok.rendering.tokenizer_json import DEFAULT_TEMPLATE, STOCK_CLASS
from hubtok.spec.model import ROLES

_FILES_THAT_ARE_NOT_LOADED = (CARD, LOCK_NAME, SPEC_NAME, LICENSE)


def guard(package: Package, published: Published, plan: Plan, options: Options, progress: Progress) -> Verdict:
    """The reasons that the options do not override. Those that they do override become notes."""
    old = published.tree
    new = after(package, published, plan)
    touches_tokenizer = any(name not in _FILES_THAT_ARE_NOT_LOADED for name in plan.touched)
    compared = Verdict()
    reasons = [*plan.reasons, *_leftovers(package, new)]
    if touches_tokenizer and holds_tokenizer(old):
        compared = ids.compare(package, published, options, progress)
        reasons += [*compared.reasons, *_remote_code(package, old), *_dropped(old, package.tree, compared)]
    if touches_tokenizer:
        reasons += _outgrows_embedding(old, package.tree, compared)

    verdict = replace(compared, reasons=[], notes=plan.notes + compared.notes)
    for reason in reasons:
        flag = options.overriding_flag(reason)
        if flag:
            verdict.notes.append(f"Allowed by {flag}: {reason.message}")
        else:
            verdict.reasons.append(reason)
    if touches_tokenizer and not verdict.reasons:
        verdict.reasons += _rehearse(package, new, progress)
    return verdict


def _leftovers(package: Package, new: Tree) -> Iterator[Reason]:
    for name, harm in leftovers(new, package.files).items():
        yield Reason("leftover", f"The repo's {name} {harm}.")


def _outgrows_embedding(old: Tree, new: Tree, compared: Verdict) -> Iterator[Reason]:
    message = overflow(old, new, compared.differences)
    if message:
        yield Reason("vocab-size", message, ids.FLAG, EMBEDDING)


def _remote_code(package: Package, old: Tree) -> Iterator[Reason]:
    was_optional = not has_code(old) or old.loose_table(TOKENIZER_CONFIG).get("tokenizer_class") == STOCK_CLASS
    if was_optional and package.spec.remote_code == "required":
        message = (
            "The published tokenizer loads without remote code. Its users would need trust_remote_code=True, "
            f'unless {SPEC_NAME} has remote_code = "optional".'
        )
        yield Reason("remote-code", message, "--require-remote-code")


def _dropped(old: Tree, new: Tree, compared: Verdict) -> Iterator[Reason]:
    for message in [*_dropped_templates(old, new), *_dropped_settings(old, new), *_dropped_tokens(old, new, compared)]:
        yield Reason("dropped", message, "--force")


def _dropped_templates(old: Tree, new: Tree) -> Iterator[str]:
    for name in sorted(_template_names(old) - _template_names(new)):
        if name == DEFAULT_TEMPLATE:
            yield f"The published chat template would be dropped. Save it as {CHAT_TEMPLATE} beside the spec."
        else:
            yield f"The published chat template {name!r} would be dropped. Save it as {TEMPLATE_FOLDER}{name}.jinja."


def _template_names(tree: Tree) -> set[str]:
    files = [name for name in tree.names if name.startswith(TEMPLATE_FOLDER) and name.endswith(".jinja")]
    names = {name.removeprefix(TEMPLATE_FOLDER).removesuffix(".jinja") for name in files}
    inline = tree.loose_table(TOKENIZER_CONFIG).get("chat_template")
    if isinstance(inline, list):
        names.update(str(each.get("name")) for each in inline if isinstance(each, dict))
    elif isinstance(inline, dict):
        names.update(inline)
    if CHAT_TEMPLATE in tree or (inline and isinstance(inline, str)):
        names.add(DEFAULT_TEMPLATE)
    return names


def _dropped_settings(old: Tree, new: Tree) -> Iterator[str]:
    def settings(tree: Tree) -> dict[str, Any]:
        config = tree.loose_table(TOKENIZER_CONFIG)
        entries = {f"auto_map.{key}": value for key, value in auto_map(config).items() if key != AUTO_TOKENIZER}
        return {"processor_class": config.get("processor_class"), **entries}

    kept = settings(new)
    for key, value in settings(old).items():
        if value and value != kept.get(key):
            yield f"The published {key}, {value!r}, would be dropped. Set config.{key} to it in {SPEC_NAME}."


def _dropped_tokens(old: Tree, new: Tree, compared: Verdict) -> Iterator[str]:
    """Named tokens, whether a config has them or only the code."""
    in_code = {each.example for each in compared.differences if each.kind == "special.named" and each.new == "None"}
    for name in sorted((_token_names(old) | in_code) - _token_names(new)):
        yield f"The published {name} would be dropped. Name it in config.extra_special_tokens in {SPEC_NAME}."


def _token_names(tree: Tree) -> set[str]:
    names: set[str] = set()
    for file in (TOKENIZER_CONFIG, "special_tokens_map.json"):
        config = tree.loose_table(file)
        names.update(key for key, value in config.items() if key.endswith("_token") and isinstance(value, str | dict))
        for key in ("extra_special_tokens", "model_specific_special_tokens"):
            if isinstance(config.get(key), dict):
                names.update(config[key])
    return names.difference(ROLES)


def _rehearse(package: Package, new: Tree, progress: Progress) -> list[Reason]:
    """Load the tokenizer among the repo's other files, to find before the commit what no rule foresaw."""
    with staged(new, package.code) as folder:
        others = ", ".join(sorted(Tree.of_folder(folder).names.difference(package.files)))
        if not others:
            return []
        progress(f"Loading the bundle beside {others}")
        lead = f"The bundle fails beside the repo's {others}. Mend or delete the file at fault."
        return [Reason("leftover", f"{lead}\n{failure.message}") for failure in load_failures(package, folder)]
