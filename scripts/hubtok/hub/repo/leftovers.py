"""Files outside a bundle that transformers reads with its tokenizer, and that change what it does."""

from collections.abc import Collection

from hubtok.files import CHAT_TEMPLATE, TEMPLATE_FOLDER, canonical
from hubtok.hub.repo.names import TOKENIZER_CONFIG
from hubtok.hub.repo.reach import model_configs
from hubtok.hub.repo.tree import Tree


def leftovers(tree: Tree, bundle: Collection[str]) -> dict[str, str]:
    """For each such file in `tree` that is not one of `bundle`: what it does, and the fix."""
    config = tree.table(TOKENIZER_CONFIG) or {}
    found = {}
    for name in sorted(tree.names.difference(bundle)):
        if name == CHAT_TEMPLATE and canonical(tree.read(name)) != _as_bytes(config.get("chat_template")):
            found[name] = "takes the place of the chat template. Copy it beside hubtok.toml, or delete it from the repo"
        elif name.startswith(TEMPLATE_FOLDER) and name.endswith(".jinja"):
            found[name] = "takes the place of the chat template. Copy it into the bundle, or delete it from the repo"
        elif name in ("added_tokens.json", "special_tokens_map.json") and "added_tokens_decoder" not in config:
            found[name] = "changes the tokenizer's ids. Delete it from the repo"
    for name in model_configs(tree):
        if tree.table(name) is None:
            found[name] = "is not a JSON object in plain UTF-8, so the tokenizer fails to load. Mend it in the repo"
    return found


def _as_bytes(template: object) -> bytes | None:
    if not isinstance(template, str):
        return None
    return canonical(template.encode(errors="replace"))
