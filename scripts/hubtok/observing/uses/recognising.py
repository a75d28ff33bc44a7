"""Which names and calls in a repo's code stand for the repo's own tokenizer."""

import ast
import re
from collections import Counter
from dataclasses import dataclass

from hubtok.hub.repo.names import MODEL_CONFIG, TOKENIZER_CONFIG
from hubtok.hub.repo.tree import Tree
from hubtok.observing.uses.sources import Source

_NAME_OF_A_TOKENIZER = re.compile(r"_*(tok|(\w+_)?tokeni[sz]er)", re.IGNORECASE)
# Models of pictures and sounds call their quantizers tokenizers too.
_NAME_OF_A_QUANTIZER = re.compile(r"image|img|vision|visual|video|audio|speech|wav|vq|vae|codec|action|motion|struct")
_NAME_OF_A_FUNCTION = re.compile(r"_*(get|load|build|create|make|init|set|setup|prepare|save|train|forward|has|use)_")
_BASE_CLASS = re.compile(r"PreTrainedTokenizer\w*|PythonBackend|TokenizersBackend|SentencePieceBackend|AutoTokenizer")


def last_name(node: ast.AST | None) -> str:
    """`c` in `a.b.c`. It is empty for any other expression."""
    if isinstance(node, ast.Attribute):
        return node.attr
    if isinstance(node, ast.Name):
        return node.id
    return ""


def is_named_like_tokenizer(name: str) -> bool:
    is_class = name[:1].isupper() and not name.isupper()
    if is_class or _NAME_OF_A_FUNCTION.match(name) or _NAME_OF_A_QUANTIZER.search(name.lower()):
        return False
    return bool(_NAME_OF_A_TOKENIZER.fullmatch(name))


def tokenizer_classes(sources: list[Source]) -> dict[str, list[tuple[str, ast.ClassDef]]]:
    """The classes that extend a tokenizer of transformers, by name, each with its file."""
    found: dict[str, list[tuple[str, ast.ClassDef]]] = {}
    waiting = []
    for source in sources:
        nodes = [node for node, _ in source.nodes()]
        stock = _tokenizers_imported_from_transformers(nodes)
        waiting += [(source.file, node, stock) for node in nodes if isinstance(node, ast.ClassDef)]
    while True:
        ready = [each for each in waiting if _extends(each[1], each[2] | found.keys())]
        if not ready:
            return found
        for file, node, _ in ready:
            found.setdefault(node.name, []).append((file, node))
        waiting = [each for each in waiting if each not in ready]


def _tokenizers_imported_from_transformers(nodes: list[ast.AST]) -> set[str]:
    imports = [node for node in nodes if isinstance(node, ast.ImportFrom)]
    aliases = [alias for node in imports if (node.module or "").startswith("transformers") for alias in node.names]
    return {alias.asname or alias.name for alias in aliases if "Tokenizer" in alias.name}


def _extends(node: ast.ClassDef, bases: set[str]) -> bool:
    return any(name in bases or _BASE_CLASS.fullmatch(name) for name in map(last_name, node.bases))


@dataclass(frozen=True)
class Identity:
    """What the repo calls itself, and its tokenizer's classes."""

    repo_names: frozenset[str]
    classes: frozenset[str]
    modules: frozenset[str]
    """The files that hold only a tokenizer and its helpers. One that holds the model too is not among them."""

    @staticmethod
    def of(tree: Tree, sources: list[Source]) -> "Identity":
        """A repo does not know its own id. Its configs may, and its README loads it more often than any other."""
        configs = [tree.loose_table(TOKENIZER_CONFIG), tree.loose_table(MODEL_CONFIG)]
        names = [config.get(key) for config in configs for key in ("name_or_path", "_name_or_path")]
        readmes = [source for source in sources if source.file.lower() == "readme.md"]
        loaded = Counter(_loaded_repo(node) for source in readmes for node, _ in source.nodes())
        del loaded[None]
        names += [name for name, count in loaded.items() if count == max(loaded.values())]
        classes = tokenizer_classes(sources)
        files = {file for definitions in classes.values() for file, _ in definitions}
        return Identity(
            frozenset(_model_name(name) for name in names if isinstance(name, str)),
            frozenset([*classes, str(configs[0].get("tokenizer_class"))]),
            frozenset(file for file in files if "token" in file.rpartition("/")[2].lower()),
        )

    def is_this_repo(self, name: object, keywords: set[str | None]) -> bool:
        """Whether `from_pretrained(name, ...)` may load this repo. In doubt it does.

        One that runs remote code may be a copy of this repo, or a model of another size with the same README.
        """
        if not isinstance(name, str) or name.startswith((".", "/", "~")) or "trust_remote_code" in keywords:
            return True
        return _model_name(name) in self.repo_names

    def is_tokenizer_class(self, name: str) -> bool:
        return name in self.classes or bool(_BASE_CLASS.fullmatch(name))


def _loaded_repo(node: ast.AST) -> object:
    is_load = isinstance(node, ast.Call) and last_name(node.func) == "from_pretrained"
    if is_load and isinstance(node, ast.Call) and node.args and isinstance(node.args[0], ast.Constant):
        return node.args[0].value
    return None


def _model_name(repo: str) -> str:
    return repo.rstrip("/").rpartition("/")[2].lower()
