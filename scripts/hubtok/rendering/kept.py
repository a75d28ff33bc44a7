"""What [code] puts into a module: its settings, the runtime for kept code, and the maintainer's own file."""

import ast
import builtins
import keyword
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from packaging.requirements import InvalidRequirement, Requirement

from hubtok.rendering import literals
from hubtok.rendering.imports import Import, import_block
from hubtok.rendering.jinja import fill
from hubtok.rendering.kept_file import FAST_BASE, KeptFile, read_kept_file
from hubtok.rendering.parts import Section, sections
from hubtok.rendering.tokenizer_json import tokenizer_config
from hubtok.spec.code import Code, as_python
from hubtok.spec.limits import MAX_VOCAB_BYTES
from hubtok.spec.model import ROLES, Config, Spec
from hubtok.spec.problems import quoted
from hubtok.spec.sources import Sources
from hubtok.spec.wrapping import parse_wrapping

_CONFIG_KEYS = {*Config.model_fields, "additional_special_tokens"}
# hubtok writes these itself, or transformers passes them at loading.
_NO_ARGUMENTS = ("auto_map", "tokenizer_class", "tokenizer_file", "name_or_path")
_SAVING_METHODS = ("from_pretrained", "save_pretrained", "save_vocabulary", "__init__", "cache", "init_kwargs")


@dataclass(frozen=True)
class KeptPart:
    """For the module of a family that gives the ids."""

    source: str
    imports: frozenset[Import]
    mixin: str
    files: tuple[str, ...]


class _Setting(NamedTuple):
    target: str
    value: Any
    comment: str


def read_code(spec: Spec, sources: Sources) -> KeptFile | None:
    """Checks [code] and reads its files. What is wrong is left in `sources.problems`."""
    code = spec.code
    if code is None:
        return None
    is_the_tokenizer = spec.vocab.family == "python"
    for key, message in _faults(code, is_the_tokenizer):
        sources.problems.at_key(key, message)
    for argument, name in code.files.items():
        sources.data(name, f"code.files.{argument}", MAX_VOCAB_BYTES)
    if code.file is None:
        return None
    return read_kept_file(sources, code, is_the_tokenizer=is_the_tokenizer)


def _faults(code: Code, is_the_tokenizer: bool) -> Iterator[tuple[str, str]]:
    yield from _faults_of_values(code)
    lists = {"keep": code.keep, "keep_arguments": code.keep_arguments, "files": list(code.files)}
    for key, names in lists.items():
        for name in names:
            if not name.isidentifier() or keyword.iskeyword(name):
                yield f"code.{key}", f"{quoted(name)} is not a Python name. Correct it."
    for name in code.keep:
        if name in _SAVING_METHODS:
            yield "code.keep", f"hubtok loads and saves the tokenizer, so {name} cannot be kept. Remove it."
    if is_the_tokenizer:
        for key in ("keep", "keep_arguments"):
            if lists[key]:
                yield f"code.{key}", 'with family "python" the whole class is kept. Remove this key.'
    elif code.file is None and code.model_fields_set - {"fixed"}:
        yield "code.file", "is required by every key of [code] but `fixed`. Name the file that has the class."
    elif code.file is not None and not (code.keep or code.keep_arguments or code.arguments):
        yield "code.keep", 'nothing of the class would be used. Name what to keep, or write family = "python".'


def _faults_of_values(code: Code) -> Iterator[tuple[str, str]]:
    for requirement in code.packages:
        try:
            if Requirement(requirement).url is not None:
                yield "code.packages", f"{quoted(requirement)} has an address. Give the package's name and version."
        except InvalidRequirement:
            yield "code.packages", f'{quoted(requirement)} is not a pip requirement, like "regex>=2024". Correct it.'
    for key, values in {"code.arguments": code.arguments, "code.fixed": code.fixed}.items():
        for name, value in values.items():
            if name in _NO_ARGUMENTS or name in code.files:
                yield key, f"{quoted(name)} is given when the tokenizer is loaded. Remove it."
            try:
                as_python(value)
            except ValueError as error:
                yield key, f"in {quoted(name)}, {error}. Correct it."


def python_module(spec: Spec, kept: KeptFile, chat_templates: dict[str, str], sources: Sources) -> str:
    """The whole module of the python family."""
    mixins = {"kept/fixed": "_KeptChecks"} if _code_of(spec).fixed else {}
    mixins |= {"kept/template": "_KeptTemplate"} if _templates(spec) else {}
    mixins |= {"kept/loading": "_KeptLoading"}
    runtime = sections([*kept.sections, *mixins])
    imports = frozenset().union(*(section.imports for section in runtime))
    head = _joined([_settings_source(spec, kept, chat_templates, runtime), *(each.source for each in runtime)])

    own_code, kept_class = kept.at_top_level(spec.class_name), kept.complete_class
    clashes = _clashing_names(kept, head, imports)
    if kept.has_loader and spec.class_name in kept.bound_names:
        clashes.append(spec.class_name)  # The loader may call the class by its name.
    if clashes:
        own_code = _as_function(kept, f"It keeps these names apart from those of the module: {', '.join(clashes)}.")
        kept_class = "_kept_class()"
        for name in filter(kept.must_be_global, clashes):
            sources.problems.in_file(kept.name, "", f"the generated module needs the name `{name}`. Choose another.")
    return fill(
        "kept/module.py.jinja",
        class_name=spec.class_name,
        kept_class=kept.class_name,
        bases=[*mixins.values(), kept_class],
        written_for=_code_of(spec).written_for,
        imports=import_block(imports),
        source=_joined([head, _under_marker(own_code)]),
    )


def kept_part(spec: Spec, kept: KeptFile | None, chat_templates: dict[str, str]) -> KeptPart | None:
    code = spec.code
    if code is None or (kept is None and not code.fixed):
        return None
    own_code = []
    if kept is None:
        paths, mixin = ["kept/fixed"], "_KeptChecks"
    else:
        paths, mixin, parameter = [*kept.sections, "kept/helper"], "_KeptHelper", ""
        if kept.extends_fast_class:
            paths, mixin, parameter = ["kept/fast_helper"], "_KeptFastHelper", f"{FAST_BASE}: Any"
            if code.written_for != "5" and "encode_plus" in kept.text:
                paths, mixin = ["kept/fast_like_4"], "_KeptFastHelperLike4"
        docstring = "Runs on first use, so a plain call needs neither its time nor its packages."
        own_code = [_under_marker(_as_function(kept, docstring, parameter))]
    runtime = sections(paths)
    settings = _settings_source(spec, kept, chat_templates, runtime)
    source = _joined([settings, *own_code, *(section.source for section in runtime)])
    imports = frozenset().union(*(section.imports for section in runtime))
    return KeptPart(source, imports, mixin, tuple(code.files.values()))


def python_config(spec: Spec, chat_templates: dict[str, str]) -> dict[str, Any]:
    """tokenizer_config.json of the python family. A key that the spec leaves out is for the code to set."""
    unwritten = set(Config.model_fields) - spec.config.model_fields_set - {"auto_map", "chat_template"}
    config = {key: value for key, value in tokenizer_config(spec, chat_templates).items() if key not in unwritten}
    tokens = _tokens(spec).items()
    config["added_tokens_decoder"] = {str(key): {**token, "normalized": not token["special"]} for key, token in tokens}
    return config


def _code_of(spec: Spec) -> Code:
    return spec.code or Code()


def _templates(spec: Spec) -> dict[str, str]:
    return spec.encode.model_dump(include={"single", "pair"}, exclude_unset=True)


def _tokens(spec: Spec) -> dict[int, dict[str, Any]]:
    return {
        token.id: {
            "content": spelling,
            "special": spelling in spec.special_tokens,
            **{option: True for option in ("lstrip", "rstrip", "single_word") if getattr(token, option)},
        }
        for spelling, token in spec.tokens.items()
    }


def _settings(spec: Spec, kept: KeptFile | None, chat_templates: dict[str, str]) -> list[_Setting]:
    code = _code_of(spec)
    config = python_config(spec, chat_templates)
    config_keys = {*_CONFIG_KEYS, *spec.config.extra_special_tokens} - {"auto_map", "processor_class"}
    templates = _templates(spec)
    methods = kept.methods if kept else {}
    parameters = dict.fromkeys([*code.arguments, *(kept.parameters if kept else [])])
    not_its_own = {*_CONFIG_KEYS, *ROLES, *_NO_ARGUMENTS, *code.files, *code.fixed}
    not_its_own |= {"vocab_file", "added_tokens_decoder"}
    return [
        _Setting("KEPT_FILES: dict[str, str]", code.files, "The constructor's arguments that are data files."),
        _Setting("KEPT_ARGUMENTS: dict[str, Any]", as_python(code.arguments), "The constructor's other arguments."),
        _Setting(
            "KEPT_CONFIG: dict[str, Any]",
            {key: value for key, value in config.items() if key in config_keys},
            "What is set when the constructor is done. tokenizer_config.json has the same.",
        ),
        _Setting("KEPT_TOKENS: dict[int, dict[str, Any]]", _tokens(spec), "The special and added tokens, by id."),
        _Setting(
            "KEPT_TEMPLATES: dict[str, list[tuple[str, int]]]",
            {key: list(map(tuple, parse_wrapping(notation, spec.tokens))) for key, notation in templates.items()},
            "The tokens around a text ($A) and a pair ($A and $B), with their type ids.",
        ),
        _Setting(
            "KEPT_NAMES: dict[str, str]",
            {name: "method" if name in methods else "attribute" for name in code.keep},
            "What the kept class answers for.",
        ),
        _Setting("KEPT_CALL_ARGUMENTS: list[str]", code.keep_arguments, "A call with one of these goes to it too."),
        _Setting(
            "KEPT_PARAMETERS: list[str]",
            [name for name in parameters if name not in not_its_own],
            "If the constructor is given another value for one of these, the kept class takes every call.",
        ),
        _Setting("FIXED_ARGUMENTS: dict[str, Any]", as_python(code.fixed), "Another value for one of these raises."),
    ]


def _settings_source(spec: Spec, kept: KeptFile | None, chat_templates: dict[str, str], runtime: list[Section]) -> str:
    """Only the settings that the runtime reads."""
    lines = ["# --- settings of the kept code ---", "# fmt: off"]
    for target, value, comment in _settings(spec, kept, chat_templates):
        if any(target.partition(":")[0] in section.settings for section in runtime):
            comment_lines = textwrap.wrap(comment, literals.WIDTH, initial_indent="# ", subsequent_indent="# ")
            lines += ["", *comment_lines, literals.assign(target, value)]
    return "\n".join([*lines, "", "# fmt: on"])


def _as_function(kept: KeptFile, docstring: str, parameter: str = "") -> str:
    return f'def _kept_class({parameter}) -> Any:\n    """{docstring}"""\n{kept.in_function()}'


def _under_marker(source: str) -> str:
    comment = "# The maintainer's own file, with hubtok's base class in place of the one of transformers."
    return f"# --- kept code ---\n{comment}\n\n{source}"


def _joined(parts: list[str]) -> str:
    return "\n\n\n".join(part.strip("\n") for part in parts)


def _clashing_names(kept: KeptFile, runtime: str, imports: frozenset[Import]) -> list[str]:
    """The names that the runtime uses, and to which the kept code gives another meaning."""
    tree = ast.parse(runtime)
    imported = {found.binds: found for found in imports}
    defined = {getattr(node, "name", "") for node in tree.body} | set(re.findall(r"^(\w+)(?::| =)", runtime, re.M))
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    taken = defined | imported.keys() | used.intersection(dir(builtins))
    origins = {name: origin for name, origin in kept.bound_names.items() if name in taken}
    return sorted(name for name, origin in origins.items() if not _is_the_same(origin, imported.get(name)))


def _is_the_same(one: Import | int, other: Import | None) -> bool:
    """transformers offers a name from several of its files, and from `tokenizers`."""
    if isinstance(one, int) or other is None:
        return False
    libraries = {one.package, other.package} <= {"transformers", "tokenizers"}
    return one.means_the_same_as(other) or (libraries and one.name == other.name != "")
