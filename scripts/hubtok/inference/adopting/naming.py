"""What the bundle takes from the original's repo: its names and its licence."""

import re
from contextlib import suppress

import yaml

from hubtok.files import CARD, LICENSE
from hubtok.hub.repo.names import is_licence
from hubtok.hub.repo.tree import Tree
from hubtok.observing.comparing.descriptions import Description
from hubtok.spec.draft import Draft
from hubtok.spec.licences import is_known_licence
from hubtok.spec.model import default_module_name
from hubtok.spec.taken_names import is_transformers_class


def name_like_original(draft: Draft, old: Description) -> None:
    target = old.side.target
    draft.class_name = _class_name(old.class_name)
    draft.module = _free_module_name(draft.class_name, target.files)
    draft.comments["module"] = "A new name: checkpoints that were saved on transformers 4 still fetch the old module."
    if target.repo_id is not None:
        draft.hub["repo_id"] = target.repo_id
    licences = sorted(filter(is_licence, target.tree.names))
    if licences:
        draft.files[LICENSE] = target.tree.read(licences[0])
    if licence := _licence_on_card(target.tree):
        draft.hub["license"] = licence


def _class_name(original: str) -> str:
    """The original's, as far as transformers allows it."""
    stem = re.sub(r"\W|Fast$|Tokeni[sz]ers?|^[\d_]+", "", original, flags=re.ASCII)[:30]
    name = original.removesuffix("Fast")
    if "Tokenizer" not in name or not re.fullmatch(r"[A-Za-z]\w{,45}", name, re.ASCII):
        name = f"{stem}Tokenizer"
    if is_transformers_class(name) or name == "Tokenizer":
        return f"{stem}CustomTokenizer"
    return name


def _free_module_name(class_name: str, files: tuple[str, ...]) -> str:
    taken = {name.lower() for name in files}
    usual = default_module_name(class_name)
    names = (usual, *(f"{usual}_v{number}" for number in range(2, len(files) + 3)))
    return next(name for name in names if f"{name}.py" not in taken)


def _licence_on_card(tree: Tree) -> str | None:
    header = re.match(r"\s*---\r?\n(.*?)\n---", tree.text(CARD) if CARD in tree else "", re.DOTALL)
    with suppress(yaml.YAMLError, AttributeError, TypeError, RecursionError):
        licence = yaml.safe_load(header[1] if header else "").get("license")
        if licence != "other" and is_known_licence(licence):
            return str(licence)
    return None
