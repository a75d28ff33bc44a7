"""`auto_map`: the classes that a config tells transformers to load from a repo's own code."""

from typing import Any, NamedTuple

from hubtok.hub.repo.names import MODEL_CONFIG, TOKENIZER_CONFIG
from hubtok.hub.repo.tree import Tree

AUTO_TOKENIZER = "AutoTokenizer"


class Reference(NamedTuple):
    """A class, written module.Class, or org/name--module.Class for code that is fetched from that repo's head."""

    repo_id: str | None
    module: str
    class_name: str

    @staticmethod
    def parse(text: str) -> "Reference":
        repo_id, _, local = text.rpartition("--")
        module, _, class_name = local.rpartition(".")
        return Reference(repo_id or None, module or local, class_name)

    @property
    def file(self) -> str:
        return f"{self.module}.py"


def auto_map(config: dict[str, Any] | None) -> dict[str, Any]:
    """A config's auto_map. An old tokenizer config has a bare list, which means AutoTokenizer."""
    entries = (config or {}).get("auto_map")
    if not entries:
        return {}
    if not isinstance(entries, dict):
        return {AUTO_TOKENIZER: entries}
    return {key: value for key, value in entries.items() if value is not None}


def references(entry: Any) -> list[Reference]:
    """The classes in one entry, which is a name or, for a tokenizer, a list of the slow and the fast one."""
    if not isinstance(entry, list):
        entry = [entry]
    return [Reference.parse(name) for name in entry if name and isinstance(name, str)]


def tokenizer_entry(tree: Tree) -> Any:
    """The AutoTokenizer entry as it is written, from the tokenizer's config or else the model's; None if neither."""
    config = tree.loose_table(TOKENIZER_CONFIG)
    if AUTO_TOKENIZER in auto_map(config):
        return auto_map(config)[AUTO_TOKENIZER]
    entry = auto_map(tree.loose_table(MODEL_CONFIG)).get(AUTO_TOKENIZER)
    if config.get("tokenizer_class") not in [None, *(each.class_name for each in references(entry))]:
        return None  # transformers loads the class that is named, and does not look at the model's config.
    return entry


def has_code(tree: Tree) -> bool:
    """Whether loading the tokenizer with trust_remote_code would run a repo's code."""
    return tokenizer_entry(tree) is not None


def local_entry(tree: Tree) -> Any:
    """The AutoTokenizer entry as a folder can load it: without org/name-- wherever the tree has that module."""
    entry = tokenizer_entry(tree)
    if not isinstance(entry, list):
        return entry
    return [_local_name(name, tree) for name in entry]


def _local_name(name: Any, tree: Tree) -> Any:
    if isinstance(name, str) and Reference.parse(name).file in tree:
        return name.rpartition("--")[2]
    return name
