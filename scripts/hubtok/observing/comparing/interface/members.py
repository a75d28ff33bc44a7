"""A loaded tokenizer's methods, attributes and arguments, and the way to try them."""

from dataclasses import dataclass
from typing import Any

from hubtok.observing.child.trying import Call
from hubtok.observing.running.sides import Answer, Side, Unusable


@dataclass(frozen=True)
class Parameter:
    """`default` is Python source, and None unless it is a short literal."""

    name: str
    annotation: str = ""
    default: str | None = None
    is_required: bool = False
    is_positional: bool = False


@dataclass
class Members:
    """`methods`, `attributes`, `arguments` and `keywords` are those that transformers' classes do not have."""

    side: Side
    methods: list[str]
    attributes: list[str]
    overrides: list[str]
    arguments: list[Parameter]
    keywords: dict[str, list[Parameter]]
    signatures: dict[str, list[Parameter]]
    strings: dict[str, list[str]]
    """By method, the words in its code."""
    classes: dict[str, str]
    """The repo's own classes that it is an instance of, each with its module."""
    stock_names: list[str]
    offered: list[str]
    """What its version of transformers gives any tokenizer that is written in Python."""

    @classmethod
    def of(cls, side: Side) -> "Members":
        found = _run(side, "interface.interface_of", "dir(tok)")
        found["arguments"] = [Parameter(**each) for each in found["arguments"]]
        for table in (found["keywords"], found["signatures"]):
            for name, parameters in table.items():
                table[name] = [Parameter(**each) for each in parameters]
        return cls(side, **found)

    def answers(self, calls: list[Call], texts: list[str]) -> list[Answer]:
        """Each has an "effect" too: what the call has changed in the ids of `texts`, or in their decoding."""
        if not calls:
            return []
        packed = [call.packed() for call in calls]
        label = str(calls[0]) if len(calls) == 1 else "its own methods"
        answers: list[Answer] = _run(self.side, "trying.try_calls", label, calls=packed, texts=texts)
        return answers


def _run(side: Side, function: str, call: str, **arguments: Any) -> Any:
    answer = side.run(function, call, **arguments)
    if "raises" in answer:
        raise Unusable(side, call, answer["raises"])
    return answer["value"]
