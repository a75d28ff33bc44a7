"""The tokenizer's own code, read and never run."""

import ast
import re
import sys
import warnings
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

from packaging.utils import canonicalize_name

from hubtok.hub.repo.auto_map import has_code, tokenizer_entry
from hubtok.hub.repo.names import BACKEND, TOKENIZER_CONFIG
from hubtok.hub.repo.selection import tokenizer_modules
from hubtok.observing.child.checks.registry import check
from hubtok.observing.child.faults import Fault, Skip, brief
from hubtok.observing.running.requirements import requirements_of
from hubtok.observing.validating.files.folder import Folder

WITH_TRANSFORMERS = {"transformers", "tokenizers", "huggingface_hub", "numpy", "regex", "safetensors", "packaging"}
WITH_TRANSFORMERS |= {"filelock", "tqdm", "typing_extensions", "yaml"}
_HOOKS_OF_PYTHON_TOKENIZERS = {
    *("_tokenize", "prepare_for_tokenization", "_convert_token_to_id", "convert_tokens_to_string"),
    *("build_inputs_with_special_tokens", "create_token_type_ids_from_sequences"),
}
AUTO_MAP = f"{TOKENIZER_CONFIG}: auto_map"


@lru_cache(maxsize=16)
def _tree(source: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def modules_of(folder: Folder) -> dict[str, ast.Module | None]:
    """The files that auto_map names and those that they import, each with its syntax tree if it has one."""
    return {name: _tree(folder.text(name)) for name in tokenizer_modules(folder.tree)}


def _need_code(folder: Folder) -> None:
    if not has_code(folder.tree):
        raise Skip("there is no auto_map")


@check("code.auto-map", 'Write "auto_map": {"AutoTokenizer": ["module.Class", null]}, with module.py in the folder.')
def auto_map_is_local(folder: Folder) -> Iterator[Fault]:
    """`auto_map` names a module and a class that exist in the folder."""
    _need_code(folder)
    entry = tokenizer_entry(folder.tree)
    is_names_or_nulls = isinstance(entry, list) and len(entry) == len(folder.references) + entry.count(None)
    if not is_names_or_nulls or len(entry) != 2 or not folder.references:
        yield Fault("auto_map's entry has the wrong form", brief(entry), '["module.Class", null]', call=AUTO_MAP)
        return
    modules = modules_of(folder)
    for reference in folder.references:
        module, _, name = reference.rpartition(".")
        if "--" in reference:
            wanted = repr(reference.rpartition("--")[2])
            yield Fault("auto_map points at the code of another repo", repr(reference), wanted, call=AUTO_MAP)
        elif reference.count(".") != 1:
            yield Fault("auto_map's entry has the wrong form", repr(reference), "'module.Class'", call=AUTO_MAP)
        elif f"{module}.py" not in modules:
            present = ", ".join(file for file in folder.names if file.endswith(".py")) or "no .py file"
            yield Fault("auto_map names a module that is not in the folder", present, f"{module}.py", call=AUTO_MAP)
        elif (tree := modules[f"{module}.py"]) and not {name, "*"} & _names_bound(tree):
            classes = ", ".join(node.name for node in tree.body if isinstance(node, ast.ClassDef)) or "no class"
            yield Fault(f"auto_map names a class that is not in {module}.py", classes, name, call=AUTO_MAP)


def _names_bound(tree: ast.Module) -> set[str]:
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
    return names


@check("code.imports", "Keep the tokenizer in one file, or import a file beside it as `from .name import thing`.")
def imports_are_available(folder: Folder) -> Iterator[Fault]:
    """Imports are self-contained, and come with Python or with transformers, or are in `code.packages`."""
    _need_code(folder)
    for file, tree in modules_of(folder).items():
        if tree is None:
            continue
        for node in _required_imports(tree):
            if fault := _import_fault(folder, node):
                fault.call, fault.got = f"{file}, line {node.lineno}", ast.unparse(node)
                yield fault
        yield from _imports_in_strings(file, tree)
        yield from _imports_under_a_dotted_name(folder, file, tree)


def _imports_under_a_dotted_name(folder: Folder, file: str, tree: ast.Module) -> Iterator[Fault]:
    """The repo's name becomes part of the module's, where a dot starts another package."""
    repo_name = folder.target.repo_id or folder.path.resolve().name
    relative = [node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom) and node.level]
    if "." in repo_name and relative:
        message = f"with the dot in {repo_name}, a relative import fails on transformers 4.46"
        fix = "Keep the tokenizer in one file, or take the dot out of the name."
        call = f"{file}, line {relative[0].lineno}"
        yield Fault(message, ast.unparse(relative[0]), "no relative import", call=call, fix=fix)


def _required_imports(tree: ast.Module) -> Iterator[ast.Import | ast.ImportFrom]:
    """Those that transformers insists on: all but the ones under `try` or `if is_x_available()`."""
    waiting: list[ast.AST] = [tree]
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield node
        if not isinstance(node, ast.Try) and not _asks_if_available(node):
            waiting += reversed(list(ast.iter_child_nodes(node)))


def _asks_if_available(node: ast.AST) -> bool:
    if not isinstance(node, ast.If) or not isinstance(node.test, ast.Call):
        return False
    return isinstance(node.test.func, ast.Name) and node.test.func.id.endswith("_available")


def _import_fault(folder: Folder, node: ast.Import | ast.ImportFrom) -> Fault | None:
    if isinstance(node, ast.ImportFrom) and node.level:
        if node.level > 1 or f"{node.module}.py" not in folder.names:
            return Fault("a relative import does not survive loading", "", "an absolute import, or from .file import")
        return None
    names = [node.module or ""] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]
    for package in (name.partition(".")[0] for name in names):
        if package in sys.stdlib_module_names or package in WITH_TRANSFORMERS:
            continue
        if f"{package}.py" in folder.names:
            return Fault(f"{package}.py is imported as if it were installed", "", f"from .{package} import ...")
        requirements = requirements_of(folder.tree)
        if canonicalize_name(package) in {canonicalize_name(each.name) for each in requirements}:
            continue
        # A requirement may have another name than what is imported from it.
        may_be_added = folder.extra_packages or bool(requirements)
        installed = may_be_added or (not package.startswith("__") and find_spec(package) is not None)
        message = f"users must install {package} themselves" if installed else f"the package {package} is not installed"
        fix = "Drop the import: one inside a function counts too. Or name it in code.packages, or on the card."
        return Fault(message, "", "only Python's and transformers' own packages", warning=installed, fix=fix)
    return None


def _imports_in_strings(file: str, tree: ast.Module) -> Iterator[Fault]:
    pattern = re.compile(r"\n[ \t]*(import[ \t]+(\S+)[ \t]*(?=\n)|from[ \t]+(\S+)[ \t]+import)")
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node.lineno != node.end_lineno:
            for match in pattern.finditer(node.value):
                package = (match[2] or match[3]).partition(".")[0]
                if package not in sys.stdlib_module_names and package not in WITH_TRANSFORMERS:
                    line = node.lineno + node.value.count("\n", 0, match.start() + 1)
                    message = "transformers 4.46 takes a line of a string for an import"
                    fix = "Reword the line, or start it with >>>."
                    yield Fault(message, match[1], "no import", call=f"{file}, line {line}", warning=True, fix=fix)


@check("code.hooks", "Say the rule in the spec, or in tokenizer.json, and remove the method.")
def hooks_are_called(folder: Folder) -> Iterator[Fault]:
    """A bundle's extras define no hook of Python tokenizers, which a fast class never calls."""
    if folder.spec is None or folder.spec.extras not in folder.names:
        raise Skip("there are no extras")
    extras = str(folder.spec.extras)
    for node in ast.walk(_tree(folder.text(extras)) or ast.Module([], [])):
        if isinstance(node, ast.FunctionDef) and node.name in _HOOKS_OF_PYTHON_TOKENIZERS:
            message = (
                f"{node.name} is a hook of Python tokenizers, and is never called when a text is encoded or decoded"
            )
            yield Fault(message, f"def {node.name}", "no such method", call=f"{extras}, line {node.lineno}")


@cache
def _transformers_classes() -> frozenset[str]:
    """The tokenizer classes of the installed transformers, read from its source."""
    spec = find_spec("transformers")
    files = []
    if spec and spec.origin:
        root = Path(spec.origin).parent
        files = [*root.glob("tokenization_*.py"), *root.glob("models/*/tokenization_*.py")]
    names = (re.findall(r"^class (\w*Tokenizer\w*)", file.read_text("utf-8"), re.MULTILINE) for file in files)
    return frozenset(name.removesuffix("Fast") for found in names for name in found) | {"PreTrainedTokenizer"}


@check("code.class-name", "Rename the class in the module, in auto_map and in tokenizer_class.")
def class_name_is_safe(folder: Folder) -> Iterator[Fault]:
    """The class's name contains `Tokenizer`, is not one of transformers', and ends in `Fast` only in second place."""
    _need_code(folder)
    names = [reference.rpartition(".")[2] for reference in folder.references]
    for at, name in enumerate(names):
        if "Tokenizer" not in name:
            message = "without Tokenizer in its name, the class is saved with an auto_map that does not load"
            yield Fault(message, name, f"a name such as {name}Tokenizer", call=AUTO_MAP)
        elif name.removesuffix("Fast") in _transformers_classes():
            message = "transformers has a class of this name, and loads it instead unless remote code is trusted"
            yield Fault(message, name, "a name of its own", call=AUTO_MAP)
        elif at == 0 and name.endswith("Fast") and tokenizer_entry(folder.tree)[0] is not None:
            message = (
                "transformers 4 drops Fast from the name when it saves, and the copy then fails with use_fast=False"
            )
            yield Fault(message, name, name.removesuffix("Fast"), call=AUTO_MAP)
    declared = folder.json(TOKENIZER_CONFIG).get("tokenizer_class")
    fitting_names = [name.removesuffix("Fast") for name in names]
    if BACKEND in folder.names:
        fitting_names.append("PreTrainedTokenizer")  # Then the code is optional.
    if names and declared is not None and str(declared).removesuffix("Fast") not in fitting_names:
        message, call = "tokenizer_class is not the class of auto_map", f"{TOKENIZER_CONFIG}: tokenizer_class"
        yield Fault(
            message, brief(declared), repr(names[0]), call=call, warning=True, fix="Name the same class in both."
        )
