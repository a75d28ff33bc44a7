"""What a tokenizer does, as plain data, so that a copy or another version can be held against it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from .calls.actions import as_list
from .chance import seed_for
from .faults import Fault, brief, expect, guarded

ROLES = ("bos_token", "eos_token", "unk_token", "sep_token", "pad_token", "cls_token", "mask_token")
SETTINGS = ("padding_side", "truncation_side", "model_max_length", "model_input_names", "chat_template")


def _collect(actions: dict[str, Callable[[], Any]]) -> dict[str, Any]:
    results = {}
    for call, action in actions.items():
        try:
            results[call] = guarded(action)
        except Fault as fault:
            results[call] = f"raises {fault.got.partition(':')[0]}"
    return results


def ids_of(tok: Any, texts: list[str]) -> dict[str, Any]:
    """Each call, shortest first, with the ids that it gives or the name of what it raises."""

    def ids(*given: str) -> Any:
        seed_for(given[0])
        return as_list(tok(*given)["input_ids"])

    inputs = [*((text,) for text in sorted(texts, key=len)), ("A", "C")]
    return _collect({f"tok({', '.join(map(brief, each))})": partial(ids, *each) for each in inputs})


def behaviour_of(tok: Any, texts: list[str]) -> dict[str, Any]:
    ids = ids_of(tok, texts)
    actions: dict[str, Callable[[], Any]] = {"len(tok)": partial(len, tok)}
    actions["sorted(tok.all_special_ids)"] = lambda: sorted(set(tok.all_special_ids))
    for name in (*(f"{role}_id" for role in ROLES), *SETTINGS):
        actions[f"tok.{name}"] = partial(getattr, tok, name)
    for row in filter(lambda row: isinstance(row, list), ids.values()):
        actions[f"tok.decode({brief(row)})"] = partial(tok.decode, row)
    return {**ids, **_collect(actions)}


def expect_same(got: dict[str, Any], wanted: dict[str, Any], message: str, how: str) -> None:
    """Fail at the first call on which two behaviours differ. `how` spells the making of the copy."""
    for call, value in wanted.items():
        expect(got.get(call), value, message, call=f"{how}; {call}")
