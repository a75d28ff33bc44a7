"""The methods, attributes and arguments that a class adds to those of transformers."""

from __future__ import annotations

import ast
import dis
import inspect
import re
import sys
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import suppress
from keyword import iskeyword
from typing import Any

from .behaviour import ROLES, SETTINGS
from .calls.call import SWITCHES
from .keywords import STOCK_ARGUMENTS, STOCK_KEYWORDS, keywords_taken

_TOKENIZING = ("tokenize", "_tokenize", "prepare_for_tokenization")
ENTRY_POINTS = {
    "__call__": ("__call__", "_call_one", "encode_plus", "_encode_plus", *_TOKENIZING),
    "encode": ("encode", "encode_plus", "_encode_plus", *_TOKENIZING),
    "encode_plus": ("encode_plus",),
    "batch_encode_plus": ("batch_encode_plus", "_batch_encode_plus"),
    "tokenize": _TOKENIZING,
    "decode": ("decode", "_decode"),
    "batch_decode": ("batch_decode", "decode", "_decode"),
    "apply_chat_template": ("apply_chat_template",),
}
"""The methods of transformers that users call, each with those that its keywords are handed on to."""

# transformers 4 has these, and calls them itself. A class that defines one adds nothing, on whichever version it runs.
_HOOKS = {
    "build_inputs_with_special_tokens",
    "create_token_type_ids_from_sequences",
    "get_special_tokens_mask",
    "prepare_for_model",
    "prepare_for_tokenization",
    "truncate_sequences",
    "clean_up_tokenization",
    "can_save_slow_tokenizer",
    "slow_tokenizer_class",
    "pretrained_vocab_files_map",
    "pretrained_init_configuration",
    "max_model_input_sizes",
}
_NO_PART_OF_AN_INTERFACE = {"cache", "tokenizer_file"}
_MOST_STRINGS = 40
_LONGEST_STRING = 40


def is_own(kind: type) -> bool:
    return kind.__module__.startswith("transformers_modules.")


def interface_of(subject: Any) -> dict[str, Any]:
    tok = subject.tok.raw
    own = own_names(tok)
    methods = [name for name in own if _is_method(tok, name)]
    public = [name for name in dir(type(tok)) if not name.startswith("__") or name == "__call__"]
    routines = [name for name in public if _is_method(tok, name)]
    return {
        "methods": methods,
        "attributes": [name for name in own if name not in methods],
        "overrides": [name for name in ENTRY_POINTS if any(_own_functions(tok, [name]))],
        "arguments": own_arguments(tok),
        "keywords": {name: _own_keywords(tok, name) for name in ENTRY_POINTS if hasattr(tok, name)},
        "signatures": {name: _signature(getattr(tok, name)) for name in routines},
        "strings": {name: _strings(tok, name) for name in [*methods, *ENTRY_POINTS, "__init__"]},
        "classes": {kind.__name__: kind.__module__.rpartition(".")[2] for kind in type(tok).__mro__ if is_own(kind)},
        "stock_names": sorted(_stock_names(tok)),
        "offered": sorted(_offered_names()),
    }


def _is_method(tok: Any, name: str) -> bool:
    """`isroutine` alone takes a cached property for one, and reading that may raise."""
    member = getattr(type(tok), name, None)
    return inspect.isroutine(member) and callable(member)


def own_names(tok: Any) -> list[str]:
    """The public methods and attributes that transformers' own classes do not have."""
    names = {name for name in dir(tok) if not name.startswith("_")}
    names -= _stock_names(tok) | _NO_PART_OF_AN_INTERFACE
    return sorted(names - _set_by_transformers(tok, names))


def names_of_model_class(subject: Any) -> dict[str, list[str]]:
    """The methods and keywords that one of transformers' classes for a type of model adds, such as group_tokens."""
    lineage = type(subject.tok.raw).__mro__
    specific = [kind for kind in lineage if kind.__module__.startswith("transformers.models.")]
    common = {name for kind in lineage if kind not in specific for name in dir(kind)} | _HOOKS
    functions = {name: each for kind in specific for name, each in vars(kind).items() if inspect.isfunction(each)}
    methods = {name for name in functions if not name.startswith("_")} - common
    found = {"methods": sorted(methods)}
    for entry_point in ("__call__", "batch_decode"):
        entered = [functions[name] for name in ENTRY_POINTS[entry_point] if name in functions]
        found[entry_point] = sorted({parameter.name for parameter in _taken_by(entered, skip=2)} - STOCK_KEYWORDS)
    return found


def _offered_names() -> set[str]:
    """What this version of transformers gives a tokenizer that is written in Python."""
    import transformers

    base = transformers.PreTrainedTokenizer
    tokens = getattr(base, "SPECIAL_TOKENS_ATTRIBUTES", ())
    return {*dir(base), *tokens, *(f"{name}_ids" for name in tokens)}


def _stock_names(tok: Any) -> set[str]:
    names = {name for kind in type(tok).__mro__ if not is_own(kind) for name in dir(kind)}
    roles = {f"{role}{suffix}" for role in ROLES for suffix in ("", "_id")}
    return names | roles | _offered_names() | _HOOKS | set(ENTRY_POINTS) | {*SETTINGS, *SWITCHES}


def _set_by_transformers(tok: Any, names: set[str]) -> set[str]:
    """Those of `names` that a method of transformers assigns to. That one merely mentions a name means nothing."""
    found: set[str] = set()
    for kind in type(tok).__mro__:
        for member in () if is_own(kind) else vars(kind).values():
            code = getattr(inspect.unwrap(member), "__code__", None) if inspect.isfunction(member) else None
            if code and not names.isdisjoint(code.co_names):
                found.update(step.argval for step in dis.get_instructions(code) if step.opname == "STORE_ATTR")
    return found


def own_arguments(tok: Any) -> list[dict[str, Any]]:
    """The constructor's arguments, less those that every tokenizer takes. A default is the value that it has now."""
    found = []
    for parameter in [*_taken_by(_own_functions(tok, ["__init__"]), skip=1), *_handed_to_kept_code(tok)]:
        if parameter.name not in STOCK_ARGUMENTS:
            value = getattr(tok, "init_kwargs", {}).get(
                parameter.name, vars(tok).get(parameter.name, parameter.default)
            )
            found.append(_described(parameter, value if _source(value) else parameter.default))
    return found


def _handed_to_kept_code(tok: Any) -> list[inspect.Parameter]:
    """Beside a family, a generated class takes the kept constructor's arguments without naming them."""
    names = getattr(sys.modules.get(type(tok).__module__), "KEPT_PARAMETERS", ())
    names = [name for name in names if name.isidentifier() and not iskeyword(name)]
    return [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY) for name in names]


def _own_keywords(tok: Any, entry_point: str) -> list[dict[str, Any]]:
    parameters = _taken_by(_own_functions(tok, ENTRY_POINTS[entry_point]), skip=2)
    return [_described(each, each.default) for each in parameters if each.name not in STOCK_KEYWORDS]


def _own_functions(tok: Any, names: Iterable[str]) -> Iterator[Any]:
    for name in names:
        for kind in filter(is_own, type(tok).__mro__):
            member = vars(kind).get(name)
            function = getattr(member, "__func__", member)
            if inspect.isfunction(function):
                yield inspect.unwrap(function)


def _taken_by(functions: Iterable[Any], skip: int) -> list[inspect.Parameter]:
    """Their parameters after the first `skip`, and the keys that they take out of **kwargs."""
    found: dict[str, inspect.Parameter] = {}
    for function in functions:
        for parameter in list(inspect.signature(function).parameters.values())[skip:]:
            if parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
                found.setdefault(parameter.name, parameter)
        definition = _definition(function)
        for key, default in keywords_taken(definition).items() if definition else ():
            with suppress(ValueError):  # The key is no identifier.
                found.setdefault(key, inspect.Parameter(key, inspect.Parameter.KEYWORD_ONLY, default=default))
    return [parameter for name, parameter in found.items() if not name.startswith("_")]


def _definition(function: Any) -> ast.FunctionDef | None:
    try:
        source = inspect.getsource(function)
        # Unlike removing the indent, this leaves a string of several lines as it is.
        module = ast.parse("if True:\n" + textwrap.indent(source, " "))
    except (OSError, SyntaxError, TypeError):
        return None
    return next((node for node in ast.walk(module) if isinstance(node, ast.FunctionDef)), None)


def _signature(method: Any) -> list[dict[str, Any]]:
    try:
        parameters = inspect.signature(method).parameters.values()
    except (TypeError, ValueError):
        return []
    named = [each for each in parameters if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)]
    return [_described(each, each.default) for each in named]


def _described(parameter: inspect.Parameter, default: Any) -> dict[str, Any]:
    annotation = parameter.annotation
    return {
        "name": parameter.name,
        "annotation": "" if annotation is parameter.empty else inspect.formatannotation(annotation),
        "default": _source(default),
        "is_required": parameter.default is parameter.empty,
        "is_positional": parameter.kind is not parameter.KEYWORD_ONLY,
    }


def _source(value: Any) -> str | None:
    """The value as a short literal, if it is one."""
    if isinstance(value, (dict, list, set, tuple, str)) and len(value) > _MOST_STRINGS:
        return None
    try:
        ast.literal_eval(repr(value))
    except (ValueError, TypeError, SyntaxError):
        return None
    return repr(value)


def _strings(tok: Any, method: str) -> list[str]:
    """The words that a method may expect: those in its code, in the methods that it calls and in their small tables."""
    names = list(ENTRY_POINTS.get(method, [method]))
    found: list[Any] = []
    for name in names:  # The list grows while it is read.
        for function in _own_functions(tok, [name]):
            definition = _definition(function)
            nodes = list(ast.walk(definition)) if definition else []
            found += [node.value for node in nodes if isinstance(node, ast.Constant)]
            names += [each for each in function.__code__.co_names if each not in names]
            for each in function.__code__.co_names:
                table = vars(tok).get(each, vars(type(tok)).get(each, function.__globals__.get(each)))
                if isinstance(table, (dict, list, tuple, set, frozenset)) and len(table) <= 10 * _MOST_STRINGS:
                    found += sorted(table, key=str)[: _MOST_STRINGS // 4]
    words = [each for each in found if isinstance(each, str) and re.fullmatch(rf"\S{{1,{_LONGEST_STRING}}}", each)]
    return list(dict.fromkeys(words))[:_MOST_STRINGS]
