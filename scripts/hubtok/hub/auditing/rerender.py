"""Render a published spec again, and compare the result with the published files."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from hubtok.errors import UsageError
from hubtok.families import load_spec
from hubtok.files import CHAT_TEMPLATE, LICENSE, SPEC_NAME, TEMPLATE_FOLDER
from hubtok.hub.auditing.releases import has_recorded_hashes
from hubtok.hub.auditing.vouching import is_vouched_for
from hubtok.hub.repo.tree import Tree
from hubtok.rendering.bundle import Build, build
from hubtok.spec import Spec
from hubtok.spec.sources import Sources
from hubtok.version import __version__

FileStatus = Literal["exact", "vouched", "differs", "missing"]


@dataclass(frozen=True)
class HandWritten:
    """The extras, or the kept code. `text` is as the generator reads it."""

    name: str
    data: bytes
    text: str


@dataclass(frozen=True)
class Rerendered:
    """`outputs` says how each generated file compares."""

    module: str | None
    class_path: str
    outputs: dict[str, FileStatus]
    sources: frozenset[str]
    extras: HandWritten | None
    kept_code: HandWritten | None


def rerender(tree: Tree) -> Rerendered:
    """Runs nothing from `tree`. Its lock can make no code trusted. Raises UsageError if its spec does not render."""
    with TemporaryDirectory(prefix="hubtok-") as scratch:
        try:
            tree.copy([SPEC_NAME], Path(scratch))
            tree.copy(_source_names(load_spec(scratch), tree), Path(scratch))
            result = build(Path(scratch))
        except UsageError as error:
            raise UsageError(str(error).replace(scratch + "/", "").replace(scratch + "\\", "")) from None
        spec = result.spec
        extras = _hand_written(spec.extras, result, Path(scratch))
        kept_code = _hand_written(spec.code.file if spec.code else None, result, Path(scratch))

    outputs = {name: _compare(tree, name, file.data) for name, file in result.files.items() if file.role == "output"}
    sources = frozenset(name for name, file in result.files.items() if file.role == "source")
    module = None
    if spec.has_module:
        module = f"{spec.module_name}.py"
    return Rerendered(module, f"{spec.module_name}.{spec.class_name}", outputs, sources, extras, kept_code)


def _hand_written(name: str | None, bundle: Build, folder: Path) -> HandWritten | None:
    if name is None:
        return None
    text = Sources(folder).text(name) or ""
    return HandWritten(name, bundle.files[name].data, text.replace("\r", "\n"))


def _source_names(spec: Spec, tree: Tree) -> list[str]:
    """The sources that can affect an output. Beside an inline chat template, a template file is a leftover."""
    names = list(spec.vocab.files().values())
    names += [licence for name in names if (licence := f"{name}.{LICENSE}") in tree]
    if spec.extras:
        names.append(spec.extras)
    if spec.code:
        names += filter(None, [spec.code.file, *spec.code.files.values()])
    if spec.config.chat_template is None and CHAT_TEMPLATE in tree:
        names += [CHAT_TEMPLATE, *(name for name in tree.names if name.startswith(TEMPLATE_FOLDER))]
    return list(dict.fromkeys(names))


def _compare(tree: Tree, name: str, expected: bytes) -> FileStatus:
    if name not in tree:
        return "missing"
    if tree.read(name).replace(b"\r\n", b"\n") == expected:
        return "exact"
    lock = tree.lock()
    is_of_other_release = lock is not None and lock.generator != __version__ and has_recorded_hashes(lock.generator)
    if name.endswith(".py") and is_of_other_release and is_vouched_for(tree.read(name), expected):
        return "vouched"
    return "differs"
