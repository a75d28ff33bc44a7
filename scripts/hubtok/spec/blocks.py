"""Blocks of numbered tokens: "<extra_{n}>" = { id = 259, count = 125 }."""

import json
from collections.abc import Iterator

from hubtok.spec.limits import MAX_DECLARED_TOKENS, MAX_IDS
from hubtok.spec.model import TOKEN_TABLES, Spec, Token
from hubtok.spec.problems import Problems, quoted


class _Member(Token):
    block: str
    """The spelling that the spec has, with its {n}."""


def token_key(spec: Spec, spelling: str) -> str:
    """Where the spec gives a token that is not ordinary its spelling."""
    for table in TOKEN_TABLES:
        token = getattr(spec, table).get(spelling)
        if isinstance(token, _Member):
            return _key(table, token.block)
        if token is not None:
            return _key(table, spelling)
    return "vocab.placeholder"


def _key(table: str, spelling: str) -> str:
    return f"{table}.{json.dumps(spelling[:60])}"


def without_blocks(spec: Spec, problems: Problems) -> Spec:
    """The same spec, with the tokens of each block listed one by one."""
    counts = {
        _key(table, spelling): token.count
        for table in TOKEN_TABLES
        for spelling, token in getattr(spec, table).items()
        if token.count
    }
    if sum(counts.values()) > MAX_DECLARED_TOKENS:
        message = f"blocks hold at most {MAX_DECLARED_TOKENS:,} tokens in all. For unused ids, set vocab.size."
        problems.at_key(max(counts, key=counts.__getitem__), message)
        raise problems.error()
    tables = {table: _listed(table, getattr(spec, table), problems) for table in TOKEN_TABLES}
    return spec.model_copy(update=tables)


def _listed(table: str, entries: dict[str, Token], problems: Problems) -> dict[str, Token]:
    tokens: dict[str, Token] = {}
    for written, entry in entries.items():
        fault = _fault(written, entry)
        if fault is not None:
            problems.at_key(_key(table, written), fault)
            continue
        for spelling, token in _members(written, entry):
            if spelling in tokens:
                problems.at_key(_key(table, written), f"{quoted(spelling)} is in this table twice. Keep one.")
                break
            tokens[spelling] = token
    return tokens


def _fault(written: str, entry: Token) -> str | None:
    if entry.count is None:
        if entry.start != 0 or entry.step != 1:
            return "start and step are for a block. Add count, or remove them."
        return None
    if "{n}" not in written:
        return "a block needs {n} in its name, like <extra_{n}>. Add it, or remove count."
    last_id = entry.id + entry.step * (entry.count - 1)
    if not 0 <= last_id < MAX_IDS:
        return f"the block's last id would be {last_id}, and an id is between 0 and {MAX_IDS - 1:,}. Lower count."
    return None


def _members(written: str, entry: Token) -> Iterator[tuple[str, Token]]:
    if entry.count is None:
        yield written, entry
        return
    flags = entry.model_dump(include={"lstrip", "rstrip", "single_word"})
    for number in range(entry.count):
        spelling = written.replace("{n}", str(entry.start + number))
        token_id = entry.id + entry.step * number
        yield spelling, _Member(id=token_id, block=written, **flags)
