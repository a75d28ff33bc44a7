"""A class's own names that do not work on the version of transformers that it runs on.

What fails on the old tokenizer is not held against the new one. So a comparison on such a version would miss its loss.
"""

from hubtok.observing.child.trying import Call
from hubtok.observing.comparing.descriptions import Description
from hubtok.observing.comparing.interface.drawing import Material
from hubtok.observing.comparing.interface.members import Members
from hubtok.observing.comparing.interface.planning import Planner
from hubtok.observing.comparing.repertoire import Repertoire
from hubtok.observing.running.sides import Side


def failing_attributes(side: Side) -> set[str]:
    members = Members.of(side)
    answers = members.answers([Call("read", (name,)) for name in members.attributes], [])
    return {name for name, answer in zip(members.attributes, answers, strict=True) if "raises" in answer}


def failing_names(side: Side) -> set[str]:
    """Those attributes, and the methods that accept no call."""
    members = Members.of(side)
    if not members.methods:
        return failing_attributes(side)
    planner = Planner(members, Material(Repertoire(Description.of(side))), ())
    list(planner.of_methods())  # This fills `uncalled`.
    return failing_attributes(side).union(planner.uncalled)
