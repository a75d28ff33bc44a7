"""What the published tokenizer declares and the bundle lacks: chat templates, settings and named tokens."""

from collections.abc import Iterator
from typing import Any

from hubtok.files import CHAT_TEMPLATE, SPEC_NAME, TEMPLATE_FOLDER
from hubtok.hub.pushing.result import Reason
from hubtok.hub.pushing.waivers import waivable
from hubtok.hub.repo.auto_map import AUTO_TOKENIZER, auto_map
from hubtok.hub.repo.names import TOKENIZER_CONFIG
from hubtok.hub.repo.tree import Tree
from hubtok.observing.comparing.differences import Difference
from hubtok.rendering.tokenizer_json import DEFAULT_TEMPLATE
from hubtok.spec.model import ROLES


def dropped(old: Tree, new: Tree, differences: list[Difference]) -> Iterator[Reason]:
    messages = [*_dropped_templates(old, new), *_dropped_settings(old, new), *_dropped_tokens(old, new, differences)]
    for message in messages:
        yield waivable("dropped", message)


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


def _dropped_tokens(old: Tree, new: Tree, differences: list[Difference]) -> Iterator[str]:
    """Named tokens, whether a config has them or only the code."""
    in_code = {each.example for each in differences if each.kind == "special.named" and each.new == "None"}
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
