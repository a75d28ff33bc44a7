"""The generated module."""

import ast
import textwrap
from typing import Any, Protocol

from hubtok.families.base import Family
from hubtok.rendering import literals
from hubtok.rendering.description import description
from hubtok.rendering.duties import chosen_sections, mixins_of, source_files_of_copies
from hubtok.rendering.examples import Worked
from hubtok.rendering.extras import Extras
from hubtok.rendering.imports import Import, import_block
from hubtok.rendering.jinja import fill
from hubtok.rendering.parts import Section
from hubtok.rendering.settings import module_settings

_MOST_EXAMPLES = 3


class Kept(Protocol):
    """The maintainer's kept code, with what it runs on, as a part of the module."""

    @property
    def source(self) -> str: ...
    @property
    def imports(self) -> frozenset[Import]: ...
    @property
    def mixin(self) -> str: ...
    @property
    def files(self) -> tuple[str, ...]: ...


def module_source(
    family: Family, content: dict[str, Any], examples: list[Worked], extras: Extras | None, kept: Kept | None = None
) -> str:
    """`content` is the bundle's tokenizer.json."""
    copied_files = list(dict.fromkeys([*source_files_of_copies(family), *(kept.files if kept else ())]))
    sections = chosen_sections(family, copies_files=bool(copied_files))
    core = [section for section in sections if section.path.startswith("core/")]
    accelerator = sections[len(core) :]
    settings = module_settings(family, content, copied_files)
    of_core = _settings_read_by(core)
    of_accelerator = _settings_read_by(accelerator) - of_core
    imports = frozenset(found for section in sections for found in section.imports)
    bases = mixins_of(sections)
    if kept:
        imports |= kept.imports
        bases.insert(0, kept.mixin)
    if extras:
        sources = [part.source for part in (*sections, kept) if part]
        defined_names = {family.spec.class_name, *of_core, *of_accelerator, *_names_defined_in("\n".join(sources))}
        _check_names(family, extras, imports, defined_names)
        bases.insert(0, extras.name)
    return fill(
        "module.py.jinja",
        class_name=family.spec.class_name,
        description=description(family),
        summary="\n".join(textwrap.wrap(family.summary(), literals.WIDTH - 8)),
        imports=import_block(with_imports_of_extras(imports, extras)),
        settings=[setting for name, setting in settings.items() if name in of_core],
        accelerator_settings=[setting for name, setting in settings.items() if name in of_accelerator],
        engine_settings=family.engine_settings() if family.is_accelerated else [],
        extras=extras,
        kept=kept,
        core=core,
        accelerator=accelerator,
        bases=bases,
        examples=list(filter(_fits_docstring, examples))[:_MOST_EXAMPLES],
        commented_assignment=literals.commented_assignment,
        commented_entry=literals.commented_entry,
    )


def _settings_read_by(sections: list[Section]) -> set[str]:
    return {name for section in sections for name in section.settings}


def with_imports_of_extras(own: frozenset[Import], extras: Extras | None) -> frozenset[Import]:
    """A name that the module already imports is not imported again."""
    if extras is None:
        return own
    own_names = {found.binds for found in own}
    return own.union(found for found in extras.imports if found.binds not in own_names or _is_submodule(found))


def _is_submodule(found: Import) -> bool:
    """Whether it is like `import os.path`, which does more than `import os`."""
    return "." in found.module and not found.name and not found.alias


def _fits_docstring(example: Worked) -> bool:
    """Whether it needs no escape, and fits a line."""
    text = example.text
    needs_escape = not text.isascii() or not text.isprintable() or "\\" in text or '"' in text
    return not needs_escape and len(text) < 80 and len(str(example.ids)) < 110


def _names_defined_in(source: str) -> set[str]:
    names = set()
    for statement in ast.parse(source).body:
        if isinstance(statement, ast.ClassDef | ast.FunctionDef):
            names.add(statement.name)
        elif isinstance(statement, ast.Assign | ast.AnnAssign):
            for node in ast.walk(statement):
                if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                    names.add(node.id)
    return names


def _check_names(family: Family, extras: Extras, imports: frozenset[Import], defined_names: set[str]) -> None:
    """The extras share the module's names, and must not give one of them another meaning."""

    def complain(line: int, message: str) -> None:
        family.problems.in_file(family.spec.extras or "", f"line {line}", message)

    imported = {found.binds: found for found in imports}
    if extras.name in defined_names or extras.name in imported:
        complain(extras.line, f"the generated module has its own `{extras.name}`. Choose another name.")
    for found, line in extras.imports.items():
        name = found.binds
        if name in defined_names:
            complain(line, f"the generated module has its own `{name}`. Import it with `as`.")
        elif name in imported and not found.means_the_same_as(imported[name]):
            complain(line, f"the module has `{name}` from {imported[name].module}. Import that one, or use `as`.")
