"""Which keywords transformers itself takes, and which a function's source shows that it reads."""

from __future__ import annotations

import ast
from inspect import Parameter
from typing import Any

from .behaviour import ROLES, SETTINGS

STOCK_ARGUMENTS = frozenset(
    {*ROLES, *SETTINGS}
    | {"additional_special_tokens", "extra_special_tokens", "added_tokens_decoder", "split_special_tokens"}
    | {"clean_up_tokenization_spaces", "add_bos_token", "add_eos_token", "max_len", "special_tokens_pattern"}
    | {"name_or_path", "tokenizer_file", "tokenizer_object", "tokenizer_class", "auto_map", "processor_class"}
    | {"trust_remote_code", "revision", "code_revision", "use_fast", "cache_dir", "token", "use_auth_token"}
    | {"subfolder", "force_download", "resume_download", "local_files_only", "proxies", "config", "backend"}
    | {"pretrained_model_name_or_path", "from_slow", "is_local"}
)
"""What `from_pretrained` takes for any tokenizer, on one version or another."""

STOCK_KEYWORDS = frozenset(
    {"text", "text_pair", "text_target", "text_pair_target", "pair", "batch_text_or_text_pairs", "add_special_tokens"}
    | {"padding", "truncation", "max_length", "stride", "is_split_into_words", "pad_to_multiple_of", "padding_side"}
    | {"padding_strategy", "truncation_strategy", "pad_to_max_length", "split_special_tokens", "verbose"}
    | {"return_tensors", "return_token_type_ids", "return_attention_mask", "return_overflowing_tokens"}
    | {"return_special_tokens_mask", "return_offsets_mapping", "return_length", "tokenizer_kwargs"}
    | {"token_ids", "sequences", "skip_special_tokens", "clean_up_tokenization_spaces"}
    | {"spaces_between_special_tokens", "use_source_tokenizer"}
    | {"conversation", "tools", "documents", "chat_template", "add_generation_prompt", "continue_final_message"}
    | {"tokenize", "return_dict", "return_assistant_tokens_mask"}
)
"""What the methods that encode and decode take for any tokenizer."""


def keywords_taken(function: ast.FunctionDef, *, with_parameters: bool = False) -> dict[str, Any]:
    """The keys that it takes out of `**kwargs` or `init_kwargs`, each with its default, or `Parameter.empty`."""
    found = _parameters(function.args) if with_parameters else {}
    holders = {"init_kwargs"}
    if function.args.kwarg:
        holders.add(function.args.kwarg.arg)
    for node in ast.walk(function):
        holder, key, default = _lookup(node)
        name = getattr(holder, "id", None) or getattr(holder, "attr", None)
        if name in holders and isinstance(key, ast.Constant) and isinstance(key.value, str):
            found.setdefault(key.value, _literal(default))
    return found


def _parameters(arguments: ast.arguments) -> dict[str, Any]:
    positional = arguments.args[1:]
    defaults = [None] * (len(positional) - len(arguments.defaults)) + list(arguments.defaults)
    pairs = [*zip(positional, defaults), *zip(arguments.kwonlyargs, arguments.kw_defaults)]
    return {parameter.arg: _literal(default) for parameter, default in pairs}


def _lookup(node: ast.AST) -> tuple[ast.expr | None, ast.expr | None, ast.expr | None]:
    """The dict, the key and the default of `d[key]`, `key in d`, `d.get(key, default)` or `d.pop(key, default)`."""
    if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load):
        return node.value, node.slice, None
    if isinstance(node, ast.Compare) and isinstance(node.ops[0], (ast.In, ast.NotIn)):
        return node.comparators[0], node.left, None
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr in ("get", "pop"):
        key, default, *_ = [*node.args, ast.Constant(None), ast.Constant(None)]
        return node.func.value, key, default
    return None, None, None


def _literal(node: ast.expr | None) -> Any:
    try:
        return Parameter.empty if node is None else ast.literal_eval(node)
    except (ValueError, TypeError):
        return Parameter.empty
