"""Follows a name through imports to where it comes from: the repo, transformers or another package."""

import ast
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from hubtok.hub.repo.tree import Tree
from hubtok.inference.code.modules import Imported, Module, is_of_transformers
from hubtok.inference.code.scopes import Definition, ImportStatement, Reference

PYTHON_BASE = Imported("transformers", "PreTrainedTokenizer")
FAST_BASE = Imported("transformers", "PreTrainedTokenizerFast")

# These names mean the same on every transformers that a bundle supports, if they are imported from there.
_LASTING_BY_MODULE = {
    "transformers": "AddedToken AutoTokenizer BatchEncoding PreTrainedTokenizerBase TensorType",
    "transformers.utils": "ModelOutput PaddingStrategy logging to_py_obj",
    "transformers.tokenization_utils_base": "EncodedInput EncodedInputPair PreTokenizedInput PreTokenizedInputPair "
    "TextInput TextInputPair TruncationStrategy",
}
_LASTING = {name: Imported(module, name) for module, names in _LASTING_BY_MODULE.items() for name in names.split()}
_LASTING |= {"PreTrainedTokenizer": PYTHON_BASE, "PythonBackend": PYTHON_BASE}
_LASTING |= {"PreTrainedTokenizerFast": FAST_BASE, "TokenizersBackend": FAST_BASE}

# transformers' packages export their names lazily, which cannot be read. The helpers that 4.x exports are in these.
_HOMES_OF_HELPERS = (
    "transformers.models.bert.tokenization_bert",
    "transformers.models.bert.tokenization_bert_legacy",
    "transformers.models.bert_japanese.tokenization_bert_japanese",
)


class Defined(NamedTuple):
    """A name whose definition goes into the kept file."""

    module: Module
    name: str


class WholeModule(NamedTuple):
    name: str


Symbol = Defined | Imported


class Unresolved(Exception):
    """The message says why a name cannot be taken along."""


@dataclass
class Library:
    """The modules of the original's repo, and of the transformers that it ran on."""

    repo: Tree
    transformers: Path
    """The folder of that package."""
    stock_bases: Mapping[str, str]
    """The module of each stock class that the original extends, such as BertTokenizer."""
    is_fast: bool
    search_path: Sequence[str]
    """Where the original's Python found its packages."""
    _modules: dict[str, Module | None] = field(default_factory=dict)

    def module(self, name: str) -> Module | None:
        if name not in self._modules:
            self._modules[name] = self._read(name)
        return self._modules[name]

    def resolve(self, module: Module, reference: Reference) -> tuple[Symbol, int] | None:
        """What the reference means, and how many of its names say that. None for a built-in name."""
        line = reference.nodes[0].lineno
        found = self._look_up(module, reference.names[0], line)
        used = 1
        while isinstance(found, WholeModule):
            if used == len(reference.names):
                if is_of_transformers(found.name):
                    return Imported(found.name), used
                raise Unresolved("it uses a module of the repo as a value, and the kept code is one file")
            found = self._follow(Imported(found.name, reference.names[used]))
            used += 1
        return None if found is None else (found, used)

    def raises(self, module: Module, statement: ImportStatement) -> bool:
        """Whether an import of the repo or of transformers finds nothing, as one inside a `try` may."""
        try:
            for name, imported in module.imports_in(statement):
                if name != "*":
                    self._follow(imported)
        except Unresolved:
            return True
        return False

    def can_stay(self, module: Module, statement: ImportStatement) -> bool:
        """Whether it is an import inside a function that works as it is written. It may be there to save time."""
        if not isinstance(statement, ast.ImportFrom) or statement.level or statement in module.imports_on_loading:
            return False
        imports = [imported for _, imported in module.imports_in(statement)]
        if not is_of_transformers(imports[0].module) or self.raises(module, statement):
            return False
        return all(self._follow(each) in (each, WholeModule(f"{each.module}.{each.name}")) for each in imports)

    def _read(self, name: str) -> Module | None:
        if is_of_transformers(name):
            return _module_of_transformers(self.transformers, name)
        file = next((file for file in _files_for(name) if file in self.repo), None)
        return None if file is None else Module(name, file, self.repo.read(file), self._is_near)

    def _is_near(self, name: str) -> bool:
        """`import tokenizers` means the installed package, even in a repo that has a tokenizers.py."""
        package = name.partition(".")[0]
        if package in sys.stdlib_module_names or not any(file in self.repo for file in _files_for(name)):
            return is_of_transformers(name)
        return not any(Path(folder, package, "__init__.py").is_file() for folder in self.search_path)

    def _look_up(self, module: Module, name: str, line: int = sys.maxsize) -> Symbol | WholeModule | None:
        """In `class BertTokenizer(BertTokenizer)`, the line tells the imported class from the new one."""
        definitions = module.definitions.get(name, [])
        is_redefined = any(isinstance(each, Definition) and each.lineno < line for each in definitions)
        if name in module.near_imports and not is_redefined:
            try:
                return self._first_that_exists(module.near_imports[name])
            except Unresolved:
                if not definitions:
                    raise
        if definitions:
            return Defined(module, name)
        if name in module.far_imports:
            return module.far_imports[name]
        for source in filter(self._is_near_or_own, module.star_imports):
            other = self.module(source)
            if other is not None and other.binds(name):
                return self._follow(Imported(source, name))
        return None

    def _is_near_or_own(self, name: str) -> bool:
        return self._is_near(name) or name in self._modules

    def _first_that_exists(self, alternatives: list[Imported]) -> Symbol | WholeModule:
        for imported in alternatives[:-1]:
            try:
                return self._follow(imported)
            except Unresolved:
                continue
        return self._follow(alternatives[-1])

    def _follow(self, imported: Imported) -> Symbol | WholeModule:
        source, name = imported
        if name is None:
            return WholeModule(source)
        if is_of_transformers(source):
            return self._follow_into_transformers(source, name)
        return self._member(source, name)

    def _member(self, source: str, name: str) -> Symbol | WholeModule:
        inner = ".".join(filter(None, (source, name)))
        module = self.module(source)
        is_own_submodule = module is not None and Imported(source, name) in module.near_imports.get(name, ())
        found = None if module is None or is_own_submodule else self._look_up(module, name)
        if found is not None:
            return found
        if self.module(inner) is not None:
            return WholeModule(inner)
        raise Unresolved(f"{inner} was not found")

    def _follow_into_transformers(self, source: str, name: str) -> Symbol | WholeModule:
        """What tokenizes is taken along, since the ids hang on it. The rest stays an import, if it still exists."""
        if name in _LASTING:
            return _LASTING[name]
        if name in self.stock_bases:
            return FAST_BASE if self.is_fast else self._member(self.stock_bases[name], name)
        module = self.module(source)
        if self.module(f"{source}.{name}") is not None and not (module and name in module.definitions):
            return WholeModule(f"{source}.{name}")
        if module is None:
            raise Unresolved(f"the transformers that the original ran on has no {source}")
        if _exports_lazily(module):
            return self._helper(name) or Imported(source, name)
        if _is_tokenizer_class(module, name):
            return Imported("transformers", name)
        if "token" not in source and _is_still_there(source, name):
            return Imported(source, name)
        return self._member(source, name)

    def _helper(self, name: str) -> Defined | None:
        if not name.endswith("Tokenizer"):
            return None
        for module in filter(None, map(self.module, _HOMES_OF_HELPERS)):
            if name in module.definitions and not _is_tokenizer_class(module, name):
                return Defined(module, name)
        return None


def _files_for(module_name: str) -> list[str]:
    path = module_name.replace(".", "/")
    return [f"{path}.py", f"{path}/__init__.py", f"{module_name}.py"]


def _module_of_transformers(package: Path, name: str) -> Module | None:
    for file in _files_for(name):
        if (package.parent / file).is_file():
            return Module(name, file, (package.parent / file).read_bytes(), is_of_transformers)
    return None


def _exports_lazily(module: Module) -> bool:
    return module.name == "transformers" or "_LazyModule" in module.near_imports


def _is_tokenizer_class(module: Module, name: str) -> bool:
    """Such as GPT2Tokenizer, and unlike BasicTokenizer. One that is held, not extended, loads its own files."""
    classes = [each for each in module.definitions.get(name, ()) if isinstance(each, ast.ClassDef)]
    bases = [ast.unparse(base) for each in classes for base in each.bases]
    return any("Tokenizer" in base or "Backend" in base for base in bases)


def _is_still_there(source: str, name: str) -> bool:
    """Whether the installed transformers, which is 5.0 or later, has it too."""
    found = find_spec("transformers")
    assert found is not None and found.origin is not None
    module = _module_of_transformers(Path(found.origin).parent, source)
    return module is not None and module.binds(name)
