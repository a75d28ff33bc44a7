"""Says of each branch that was not taken whether it could change ids, and why."""

from __future__ import annotations

import ast
import re
from typing import Any, NamedTuple

from ..faults import shorten
from .dependence import Dependence, ancestors, is_type_test, outermost_function
from .prefixes import Prefixes
from .rewriting import ATTEMPT, BLOCK, QUOTIENT, REMAINDER, REPLACEMENT, SEARCH, TEST, Site, swallows_errors

_WAYS_TO_SKIP = ("continue", "return", "return None", "return []", "return ''")
# Whether a call returns these is up to its arguments. Only a long text has others, such as overflowing_tokens.
_FIELDS_ON_REQUEST = ("input_ids", "attention_mask", "token_type_ids", "position_ids", "special_tokens_mask")
_NEVER = {
    BLOCK: "was never entered",
    ATTEMPT: "always raised",
    REPLACEMENT: "never replaced anything",
    REMAINDER: "was never 0",
    QUOTIENT: "was always 0",
    SEARCH: "never found anything",
}
_A_NAME = re.compile(r"\w+(\.[lr]?strip\(\))?")
_LOGGING = re.compile(r"print|warnings\.warn|.*\blog(ger|ging)?\.\w+", re.IGNORECASE)
_UNKNOWN_TOKEN = re.compile(r"(?<![a-z])unk(nown)?(?![a-z])", re.IGNORECASE)


class Knowledge(NamedTuple):
    dependence: Dependence
    has_only_known_tokens: bool
    """Whether `tokenize` gave only tokens of the vocabulary, even for text in other scripts."""
    prefixes: Prefixes


def unreached(site: Site, knowledge: Knowledge) -> dict[str, Any]:
    excuse = excuse_of(site, knowledge)
    changes_ids = not excuse and "ids" in site.kinds
    risk = "that could change ids" if changes_ids else "that could change decoded text, but no ids"
    return {**_place(site), "reason": f"{_what_never_happened(site)}; {excuse or risk}", "changes_ids": changes_ids}


def unsteady(site: Site) -> dict[str, Any]:
    reason = "went both ways for one text, whose ids then differed; they depend on earlier calls or on chance"
    return {**_place(site), "reason": reason, "changes_ids": True}


def _place(site: Site) -> dict[str, Any]:
    shown = getattr(site.node, "pattern", site.node)  # A `case` has no line of its own.
    if site.kind in (BLOCK, ATTEMPT):
        code = site.source.split("\n")[shown.lineno - 1].strip()
    else:
        code = " ".join((ast.get_source_segment(site.source, shown) or "").split())
    return {"file": site.file, "line": shown.lineno, "code": shorten(code, 100)}


def _what_never_happened(site: Site) -> str:
    if site.kind != TEST:
        return _NEVER[site.kind]
    return "was never true" if site.missing else "was never false"


def excuse_of(site: Site, knowledge: Knowledge) -> str | None:
    """Why the missing outcome can change neither ids nor decoded text; None if it can."""
    way = _way_not_taken(site)
    if _only_raises(way) or _is_asserted(site.node):
        return "that only raises"
    if _only_logs(site):
        return "that only logs"
    if site.kinds.isdisjoint(("ids", "decode")):
        return "it has no part in encoding or decoding"
    if _is_type_test(site) and not knowledge.dependence.tests_what_was_parsed(site.node):
        return "that depends on an argument's type, and not on the text"
    if not site.varies and not any(map(knowledge.dependence.depends, _deciding_code(site))):
        return "that depends on a setting or an argument, and not on the text"
    if _asks_for_a_field(site):
        return "that depends on which fields a call returns, and not on the text"
    if _is_membership_test(site) and not site.can_find:
        return "that table is empty"
    if site.kind == SEARCH and not site.seeks_word:
        return "no text brought that character there"
    if _skips_what_is_empty(site, way):
        return "that only skips what is empty"
    if _catches(site, "UnicodeEncodeError"):
        return "that is for text that cannot be encoded, and not even a lone surrogate was"
    if knowledge.has_only_known_tokens and _is_about_one_token(site, knowledge.dependence):
        return "no token of the vocabulary gets there, and no text gave another token"
    if site.waits_for_a_missing_byte:
        return "that is for a byte that is no token, and every byte is one"
    if knowledge.prefixes.decide(site):
        return "that compares a token's id with its prefix's, and the whole vocabulary has those in one order"
    if _is_failed_lookup(site) and _UNKNOWN_TOKEN.search(" ".join(map(ast.unparse, way[:1]))):
        return "that is for a token outside the vocabulary, and no text gave one"
    return None


def is_listed(site: Site) -> bool:
    """A search that is itself a test is listed as that test, and a remainder only if it is tested."""
    if site.missing is None:
        return False
    is_test = getattr(site.node, "is_test", False)
    if site.kind == REMAINDER:
        return is_test or isinstance(site.node.parent, ast.Compare)
    return not (site.kind == SEARCH and is_test)


def _is_membership_test(site: Site) -> bool:
    return isinstance(site.node, ast.Compare) and isinstance(site.node.ops[0], (ast.In, ast.NotIn))


def _asks_for_a_field(site: Site) -> bool:
    """As `"attention_mask" in encoded_inputs` does in `_pad`."""
    if not (_is_membership_test(site) and site.sees_only_encodings):
        return False
    key = site.node.left
    return isinstance(key, ast.Constant) and key.value in _FIELDS_ON_REQUEST


def _is_about_one_token(site: Site, dependence: Dependence) -> bool:
    """Whether it is in the look-up of a token, and the token alone decides it."""
    function = outermost_function(site.node)
    name = getattr(function, "name", "")
    is_lookup = name == "_convert_token_to_id" or (name == "convert_tokens_to_ids" and _is_failed_lookup(site))
    return is_lookup and not dependence.reads_state(function)


def _whole_test(site: Site) -> tuple[Any, bool]:
    """The `and`, `or` and `not` that a test is part of, and which way its missing outcome pushes all that."""
    node, outcome = site.node, bool(site.missing)
    while isinstance(node.parent, (ast.BoolOp, ast.UnaryOp)):
        node = node.parent
        if isinstance(node, ast.UnaryOp):
            outcome = not outcome
    return node, outcome


def _way_not_taken(site: Site) -> list[Any]:
    """The code that the missing outcome leads to, as far as that is plain."""
    if site.kind == BLOCK:
        return list(site.node.body)
    if site.kind != TEST:
        return []
    test, outcome = _whole_test(site)
    choice = test.parent
    if isinstance(choice, ast.IfExp) and test is choice.test:
        return [choice.body if outcome else choice.orelse]
    if not isinstance(choice, ast.If):
        return []
    if outcome:
        return list(choice.body)
    if choice.orelse:
        return list(choice.orelse)
    leaves = isinstance(choice.body[-1], (ast.Return, ast.Continue))
    return _statements_after(choice) if leaves else []


def _statements_after(statement: Any) -> list[Any]:
    for _, siblings in ast.iter_fields(statement.parent):
        if isinstance(siblings, list) and statement in siblings:
            following = siblings[siblings.index(statement) + 1 :]
            if not following and isinstance(statement.parent, ast.If):
                return _statements_after(statement.parent)
            return following
    return []


def _only_raises(way: list[Any]) -> bool:
    """A `raise` that the tokenizer itself may catch is a way to other ids."""
    if not way or not isinstance(way[-1], ast.Raise):
        return False
    if not all(isinstance(statement, (ast.Assign, ast.Expr)) for statement in way[:-1]):
        return False
    return not _may_be_caught(way[-1])


def _may_be_caught(node: Any) -> bool:
    """Around the node, or around a call of its function in the same module."""
    *_, module = ancestors(node)
    name = getattr(outermost_function(node), "name", None)
    calls = [each for each in ast.walk(module) if isinstance(each, ast.Call) and name]
    places = [node, *(call for call in calls if name in (getattr(call.func, key, "") for key in ("id", "attr")))]
    return any(map(_is_in_attempt, places))


def _is_in_attempt(node: Any) -> bool:
    path = [node, *ancestors(node)]
    return any(swallows_errors(outer) and inner in outer.body for inner, outer in zip(path, path[1:]))


def _is_asserted(node: Any) -> bool:
    return any(isinstance(each, ast.Assert) for each in ancestors(node)) and not _may_be_caught(node)


def _only_logs(site: Site) -> bool:
    if site.kind != TEST:
        return False
    choice = _whole_test(site)[0].parent
    return isinstance(choice, ast.If) and all(map(_is_logging, choice.body + choice.orelse))


def _is_logging(statement: Any) -> bool:
    if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
        return bool(_LOGGING.fullmatch(ast.unparse(statement.value.func)))
    return isinstance(statement, ast.Pass)


def _is_type_test(site: Site) -> bool:
    node = site.node
    if site.kind != TEST:
        return False
    if _is_none_test(node):
        nodes = list(ast.walk(outermost_function(node)))
        return isinstance(node.left, ast.Name) and node.left.id in [e.arg for e in nodes if isinstance(e, ast.arg)]
    return is_type_test(node.left if isinstance(node, ast.Compare) else node)


def _is_none_test(node: Any) -> bool:
    if not isinstance(node, ast.Compare):
        return False
    other = node.comparators[0]
    return isinstance(other, ast.Constant) and other.value is None


def _skips_what_is_empty(site: Site, way: list[Any]) -> bool:
    if not site.tests_length or site.missing or not _A_NAME.fullmatch(ast.unparse(site.node)):
        return False
    if not isinstance(_whole_test(site)[0].parent, (ast.If, ast.comprehension)):
        return False
    return all(ast.unparse(statement) in _WAYS_TO_SKIP for statement in way)


def _catches(site: Site, *errors: str) -> bool:
    """Whether it is a handler of those errors and no others."""
    caught = getattr(site.node, "type", None)
    return caught is not None and set(re.findall(r"\w+", ast.unparse(caught))).issubset(errors)


def _is_failed_lookup(site: Site) -> bool:
    """Whether the missing outcome is that something is not found in a table."""
    node = site.node
    if not isinstance(node, ast.Compare):
        return _catches(site, "KeyError", "ValueError", "IndexError")
    operator = node.ops[0]
    if _is_none_test(node):
        return site.missing == isinstance(operator, (ast.Is, ast.Eq))
    return isinstance(operator, (ast.In, ast.NotIn)) and site.missing == isinstance(operator, ast.NotIn)


def _deciding_code(site: Site) -> list[Any]:
    node = site.node
    if site.kind == ATTEMPT:
        return list(node.body)
    if site.kind == SEARCH and node.func.attr == "get":
        return list(node.args[:1])
    if site.kind != BLOCK:
        return [node]
    if isinstance(node, ast.For):
        return [node.iter]
    if isinstance(node, ast.ExceptHandler):
        return list(node.parent.body)  # type: ignore[attr-defined]
    return [node.parent.subject, *filter(None, [node.guard])]
