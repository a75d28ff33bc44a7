"""What a running tokenizer holds and uses: compiled patterns, tiktoken encodings, SentencePiece models and backends.

`adopt` takes these as candidates, and tries each one out. Vocabularies are written to files, since they are large.
"""

from __future__ import annotations

import base64
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

_DEPTH = 3
_MOST_MEMBERS = 200
_INLINE_FLAGS = {re.IGNORECASE: "i", re.MULTILINE: "m", re.DOTALL: "s", re.VERBOSE: "x"}


def findings(tok: Any, texts: list[str]) -> dict[str, Any]:
    """`texts` are encoded, to see which patterns that uses."""
    patterns = []
    files: list[dict[str, Any]] = []
    for thing in [*_patterns_used(tok, texts), *things_held(tok)]:
        with suppress(Exception):
            if type(thing).__name__ == "Pattern" and isinstance(thing.pattern, str):
                patterns.append(_with_flags(thing))
            elif vocabulary := _vocabulary_of(thing):
                name, data, pattern = vocabulary
                path = Path(f"found_{len(files)}", name).absolute()
                path.parent.mkdir(exist_ok=True)
                path.write_bytes(data)
                files.append({"path": str(path), "pattern": pattern})
    options = {name: getattr(tok, name, False) for name in ("clean_up_tokenization_spaces", "split_special_tokens")}
    return {"patterns": list(dict.fromkeys(patterns)), "files": files, "options": options}


def sentencepiece_models(tok: Any) -> list[Any]:
    return [thing for thing in things_held(tok) if hasattr(type(thing), "id_to_piece")]


def byte_tables(tok: Any) -> list[dict[bytes, int]]:
    """The dicts from bytes to ids that it holds."""
    tables = [thing for thing in things_held(tok) if isinstance(thing, dict) and thing]
    return [table for table in tables if all(type(key) is bytes and type(table[key]) is int for key in table)]


def _with_flags(pattern: Any) -> str:
    flags = "".join(letter for flag, letter in _INLINE_FLAGS.items() if pattern.flags & flag)
    if isinstance(pattern, re.Pattern) and pattern.flags & re.ASCII:
        flags += "a"
    if flags and not re.match(r"\(\?[a-z]+\)", pattern.pattern):
        return f"(?{flags}){pattern.pattern}"
    return pattern.pattern


def _vocabulary_of(thing: Any) -> tuple[str, bytes, str | None] | None:
    """A file's name and bytes, and the pattern that belongs to it."""
    kind = type(thing)
    if hasattr(kind, "serialized_model_proto"):
        return "pieces.model", thing.serialized_model_proto(), None
    if hasattr(kind, "encode_ordinary"):
        ranks = sorted(thing._mergeable_ranks.items(), key=lambda item: item[1])
        lines = [b"%s %d\n" % (base64.b64encode(token), rank) for token, rank in ranks]
        return "ranks.tiktoken", b"".join(lines), thing._pat_str
    if kind.__module__ == "tokenizers" and kind.__name__ == "Tokenizer":
        return "tokenizer.json", thing.to_str().encode(), None
    return None


def _patterns_used(tok: Any, texts: list[str]) -> list[Any]:
    used = []

    def watch(frame: Any, event: str, function: Any) -> None:
        if event == "c_call" and function.__name__ in ("findall", "finditer", "split", "match"):
            used.append(function.__self__)

    sys.setprofile(watch)
    for text in texts:
        with suppress(Exception):
            tok(text)
    sys.setprofile(None)
    return [thing for thing in used if type(thing).__name__ == "Pattern"]


def things_held(tok: Any) -> Iterator[Any]:
    """Everything within a few steps of the tokenizer, its classes and its modules."""
    modules = [module for name, module in list(sys.modules.items()) if name.startswith("transformers_modules.")]
    level = [tok, *type(tok).__mro__, *modules]
    seen = set(map(id, level))
    for _ in range(_DEPTH):
        members = [member for holder in level for member in _members(holder)]
        level = []
        for member in members:
            if id(member) not in seen and not isinstance(member, (type, type(sys))):
                seen.add(id(member))
                level.append(member)
                yield member


def tokens_called_special(tok: Any) -> list[str]:
    """Those in a `special_tokens` of the class's own, or of a helper that it holds. transformers may not know them."""
    tokens: set[str] = set()
    for holder in (tok, *type(tok).__mro__, *things_held(tok)):
        with suppress(TypeError):  # It has no attributes.
            table = vars(holder).get("special_tokens")
            if isinstance(table, (dict, list, tuple, set, frozenset)):
                tokens.update(token for token in table if isinstance(token, str))
    return sorted(tokens)


def _members(holder: Any) -> list[Any]:
    if isinstance(holder, dict):
        return list(holder.values()) if len(holder) < _MOST_MEMBERS else []
    if isinstance(holder, (list, tuple)):
        return list(holder[:_MOST_MEMBERS])
    with suppress(Exception):
        return [value for name, value in vars(holder).items() if not name.startswith("__")]
    return []
