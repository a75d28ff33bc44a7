"""Which of an original's own names a bundle must keep."""

from dataclasses import dataclass, replace

from hubtok.observing.child.trying import Call
from hubtok.observing.comparing.interface.drawing import Material
from hubtok.observing.comparing.interface.members import Members
from hubtok.observing.comparing.interface.planning import Planner
from hubtok.observing.comparing.repertoire import Repertoire
from hubtok.observing.uses.usage import Usage


@dataclass(frozen=True)
class Names:
    methods: tuple[str, ...]
    """The public methods that transformers' classes do not have."""
    overrides: tuple[str, ...]
    """Those of transformers that it answers otherwise than its base class would."""
    attributes: tuple[str, ...]
    """The other names of its own that the repo uses, private ones included."""
    arguments: dict[str, bool]
    """Those of the constructor, each with whether another value was seen to change ids or decoding."""
    keywords: dict[str, tuple[str, ...]]
    """By method of transformers, the keywords that it adds."""
    used: frozenset[str]
    """Those of all these names that the repo's code uses."""


def names_to_keep(original: Repertoire, usage: Usage) -> Names:
    members = Members.of(original.old.side)
    material = Material(original)
    planner = Planner(members, material, usage.uses)
    keywords = {method: tuple(each.name for each in own) for method, own in members.keywords.items() if own}
    overrides = [name for name in members.overrides if _changes_an_answer(planner, name)]

    touched = {use.name for use in usage.uses if use.action in ("read", "call", "set")}
    others = sorted(touched.difference(members.methods, members.stock_names))
    answers = members.answers([Call("read", (name,)) for name in others], [])
    attributes = [name for name, answer in zip(others, answers, strict=True) if "value" in answer]

    loads = list(planner.of_arguments())
    answers = members.answers([trial.call for trial in loads], material.varied_texts)
    effective = {trial.name for trial, answer in zip(loads, answers, strict=True) if answer["effect"]}
    arguments = {parameter.name: parameter.name in effective for parameter in members.arguments}

    given = {keyword for use in usage.uses for keyword in use.keywords}
    options = {*arguments, *(keyword for own in keywords.values() for keyword in own)}
    used = touched.intersection([*members.methods, *overrides, *attributes]) | (given & options)
    return Names(tuple(members.methods), tuple(overrides), tuple(attributes), arguments, keywords, frozenset(used))


def _changes_an_answer(planner: Planner, method: str) -> bool:
    calls = planner.plain_calls(method)
    if method == "apply_chat_template":
        calls = [trial.call for trial in planner.of_chats()]
    inherited = [replace(call, action="inherited") for call in calls]
    answers = planner.old.answers(calls + inherited, [])
    digests = [answer.get("digest") for answer in answers]
    return digests[: len(calls)] != digests[len(calls) :]
