"""Puts the original's own code into a draft: beside a family, or as the whole tokenizer."""

import posixpath
import re
from collections.abc import Collection
from typing import Any

from packaging.version import Version

from hubtok.files import CARD, LICENSE, SPEC_NAME
from hubtok.hub.repo.names import BACKEND, MODEL_CONFIG, TOKENIZER_CONFIG
from hubtok.hub.repo.selection import tokenizer_files
from hubtok.inference.adopting.finishing import copy_settings, take_examples
from hubtok.inference.adopting.original import Original
from hubtok.inference.code.detaching import LONGEST_ARGUMENTS, Detached
from hubtok.observing.child.interface import ENTRY_POINTS
from hubtok.observing.comparing.probes import random_text
from hubtok.spec.code import as_toml
from hubtok.spec.draft import Draft
from hubtok.spec.model import ROLES

PYTHON = "python"

# A family answers these itself, and fast. An override of one is kept only if the comparison shows the need.
_ANSWERED_BY_FAMILIES = frozenset(ENTRY_POINTS) - {"apply_chat_template"} | {"convert_tokens_to_string"}
_GIVEN_AT_LOADING = ("auto_map", "name_or_path", "tokenizer_class", "tokenizer_file")
# transformers gives these to every constructor, or the spec has a table of its own for them.
_NO_ARGUMENTS_OF_THE_CLASS = frozenset(
    """added_tokens_decoder chat_template processor_class use_fast is_local backend files_loaded local_files_only
    trust_remote_code model_specific_special_tokens special_tokens_map_file added_tokens_file tokenizer_config_file
    transformers_version""".split()  # noqa: SIM905
)
_NAMES_OF_OTHER_FILES = (BACKEND, TOKENIZER_CONFIG, MODEL_CONFIG, "special_tokens_map.json", "added_tokens.json")
_NO_DATA = (".py", CARD, LICENSE, SPEC_NAME)


def python_draft(original: Original) -> Draft:
    """A draft in which the original's code does all. Raises NoSource."""
    draft = Draft(remote_code="required")
    draft.set("vocab.family", PYTHON, "the class in [code] turns text into tokens")
    _copy_added_tokens(draft, original)
    copy_settings(draft, original.repertoire)
    _add_code(draft, original)
    sample = original.repertoire.sample
    take_examples(draft, original.repertoire, [random_text(original.repertoire, 12, seed=1), sample])
    return draft


def with_own_names(family: Draft, original: Original, also: Collection[str] = ()) -> Draft:
    """The family's draft, with the original's code for what a family has not. Raises NoSource."""
    names, wishes = original.names, original.wishes
    overrides = [name for name in names.overrides if name not in _ANSWERED_BY_FAMILIES]
    own_keywords = {keyword for own in names.keywords.values() for keyword in own}
    options = {*own_keywords, *names.arguments}
    defined = [*names.methods, *original.origins.properties]
    keep = {*defined, *overrides, *names.attributes, *also, *wishes.keep} - {*wishes.drop}
    keep -= options.difference(original.origins.names)
    keywords = own_keywords.difference(wishes.drop)
    wanted_arguments = {name for name, has_effect in names.arguments.items() if has_effect or name in wishes.keep}

    draft = family.copy()
    if not (keep or keywords or wanted_arguments.difference(wishes.drop, original.origins.files)):
        _fix_arguments(draft, original, names.arguments)
        return draft
    _add_code(draft, original)
    keep |= set(names.arguments).intersection(original.description.attributes).difference(wishes.drop)
    if keep:
        draft.set("code.keep", sorted(keep), "The class answers for these. It is built when one is first used.")
    if keywords:
        draft.set("code.keep_arguments", sorted(keywords), "A call with one of these goes to the class.")
    needed = sorted(names.used.difference(wishes.drop) | (keep & _ANSWERED_BY_FAMILIES))
    if needed:
        draft.remote_code = "required"
        draft.comments["remote_code"] = f"Only the module has the original's {', '.join(needed)}."
    return draft


def _copy_added_tokens(draft: Draft, original: Original) -> None:
    old = original.description
    taken_ids = set()
    for entry in original.origins.added_tokens:
        token, token_id = entry["token"], entry["id"]
        if token and isinstance(token_id, int) and token_id >= 0 and token_id not in taken_ids:
            table = draft.special_tokens if token in old.special else draft.added_tokens
            table[token] = {key: value for key, value in entry.items() if key != "token"}
            taken_ids.add(token_id)
    draft.config |= {role: token for role, (token, _) in old.roles.items() if token in draft.special_tokens}
    named = {name: token for name, (token, _) in old.named.items() if token in draft.special_tokens}
    if named:
        draft.config["extra_special_tokens"] = named


def _add_code(draft: Draft, original: Original) -> None:
    code = original.code
    file_name = _free_name("kept.py", draft, original)
    draft.set("code.file", file_name, "the original's code, without its plumbing. Edit it, and run `hubtok render`.")
    draft.set("code.class", code.class_name)
    draft.set("code.written_for", _base_of(original.side.version or ""), "the transformers whose base class it expects")
    if code.has_loader:
        draft.set("code.loader", True, "its own from_pretrained builds it")
    if original.packages:
        draft.set("code.packages", original.packages)

    files = _data_files(original)
    copies = {name: _copy_data_file(draft, original, name) for name in dict.fromkeys(files.values())}
    draft.files[file_name] = _naming_copies(code.source, copies).encode()
    if files:
        draft.set("code.files", {key: copies[name] for key, name in files.items()})
    if arguments := _arguments(original):
        draft.set("code.arguments", as_toml(arguments), "what the original's constructor was given")
    _fix_arguments(draft, original, original.wishes.drop)


def _arguments(original: Original) -> dict[str, Any]:
    """Those of the config. The others too, unless a kept loader makes them, or they are a vocabulary from a file."""
    config = original.side.target.tree.loose_table(TOKENIZER_CONFIG)
    given = original.origins.arguments
    return {
        name: value
        for name, value in given.items()
        if _is_argument(name, value, original.code)
        if name in config or not (original.code.has_loader or len(repr(value)) > LONGEST_ARGUMENTS)
    }


def _is_argument(name: str, value: Any, code: Detached) -> bool:
    """A role that is None says something: that the class's default is not taken."""
    if name in _GIVEN_AT_LOADING:
        return False
    if name in code.parameters or (name in code.strings and not name.startswith("_")):
        return True
    if name.startswith("_") or name in _NO_ARGUMENTS_OF_THE_CLASS:
        return False
    return value not in (None, {}, []) or name in ROLES


def _fix_arguments(draft: Draft, original: Original, names: Collection[str]) -> None:
    values = {**original.origins.keyword_defaults, **original.origins.arguments}
    fixed = {name: values[name] for name in names if name in values}
    if fixed:
        draft.set("code.fixed", as_toml(fixed), "Arguments of the original that raise if they get another value.")


def _base_of(version: str) -> str:
    if Version(version).major >= 5:
        return "5"
    return "4.46" if Version(version) >= Version("4.34") else "4.33"


def _data_files(original: Original) -> dict[str, str]:
    """Those that the constructor is given, and those that the code or an argument names."""
    code, origins, tree = original.code, original.origins, original.side.target.tree
    is_read = {*code.parameters, *code.strings}
    files = {key: name for key, name in origins.files.items() if key in is_read or name not in _NAMES_OF_OTHER_FILES}
    named = {*code.strings, *(value for value in origins.arguments.values() if isinstance(value, str))}
    base_names = set(map(posixpath.basename, named))
    for name in tokenizer_files(tree):
        if posixpath.basename(name) in base_names and name not in files.values() and not name.endswith(_NO_DATA):
            files[_key_for(name)] = name
    if original.description.is_fast:
        return {key: name for key, name in files.items() if name != BACKEND}
    return files


def _naming_copies(source: str, copies: dict[str, str]) -> str:
    """A string that names a data file names its copy, where that had to get another name."""
    for name, copy in copies.items():
        source = re.sub(rf"""(?<=["'/]){re.escape(name)}(?=["'])""", copy, source) if copy != name else source
    return source


def _key_for(file_name: str) -> str:
    return "".join(char if char.isalnum() else "_" for char in f"file_{file_name}")


def _copy_data_file(draft: Draft, original: Original, name: str) -> str:
    """Under its own name, unless the bundle or transformers has another use for that."""
    data = original.side.target.tree.read(name)
    if name in _NAMES_OF_OTHER_FILES or draft.files.get(name, data) != data:
        name = _free_name(f"kept_{posixpath.basename(name)}", draft, original)
    draft.files[name] = data
    return name


def _free_name(name: str, draft: Draft, original: Original) -> str:
    taken = {each.lower() for each in (*draft.files, *original.side.target.files)}
    while name.lower() in taken:
        name = f"hubtok_{name}"
    return name
