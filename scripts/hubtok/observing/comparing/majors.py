"""transformers 4 and 5 may run one tokenizer differently. Only one of them can be what its model was trained with."""

import json
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from packaging.version import Version
from tokenizers import Tokenizer

from hubtok.errors import ServiceError
from hubtok.hub.repo.names import BACKEND, MODEL_CONFIG, TOKENIZER_CONFIG
from hubtok.hub.repo.tree import Tree
from hubtok.observing.child.faults import brief
from hubtok.observing.comparing import probes
from hubtok.observing.comparing.behaviour import start_comparison
from hubtok.observing.comparing.descriptions import Description
from hubtok.observing.comparing.differences import Difference
from hubtok.observing.comparing.interface.failing import failing_attributes, failing_names
from hubtok.observing.comparing.repertoire import Repertoire
from hubtok.observing.comparing.tally import Tally
from hubtok.observing.running.budget import WHOLE, chosen_budget
from hubtok.observing.running.environments import OLDEST
from hubtok.observing.running.origins import is_generated
from hubtok.observing.running.process import Probe
from hubtok.observing.running.requirements import python_to_run
from hubtok.observing.running.sides import OLDER_VERSIONS, Setup, Side, Unusable, open_side, working_side
from hubtok.observing.running.staging import tokenizer_alone
from hubtok.progress import Progress

_NEWEST_OF_4, _OLDEST_FOR_BUNDLES, _ = OLDER_VERSIONS


def trained_side(stack: ExitStack, side: Side, setup: Setup, say: Progress) -> Side:
    """The tokenizer on a version where it works, and gives what its model was trained with.

    Where that took a choice, `learned.notes` of the result tell it. A bundle is the same on every version.
    """
    working = working_side(stack, side, setup, say)
    if working is not side or setup.version or side.failure() or is_generated(side.target.tree):
        return working
    against_file = _disagreement_with_file(side)
    if against_file is None and not chosen_budget().is_whole and not failing_attributes(side):
        return side
    notes = side.learned.notes
    on_4 = _on_transformers_4(stack, side, setup, say)
    disagreements = [] if on_4 is None else differences_in_brief(on_4, side)
    if on_4 is not None and disagreements:
        notes.append(_disagreement(on_4, side, disagreements))
    if against_file is not None:
        notes.append(
            f"On transformers {side.version} the old tokenizer disagrees with its own {BACKEND}: {against_file}."
        )

    if against_file is not None and on_4 is not None and _disagreement_with_file(on_4) is None:
        return _take(on_4, side, f"that agrees with its {BACKEND}")
    if against_file is not None and side.is_stock_class and (on_4 is None or _differ_on_text(disagreements)):
        notes.append(f"Its {BACKEND} was compared as it is, since the model was trained with that.")
        return _as_its_file(stack, side)
    if on_4 is not None and (only_on_4 := _names_that_need(on_4, side)):
        return _take(on_4, side, f"its `{min(only_on_4)}` fails on {side.version}")
    if on_4 is None or not disagreements:
        side.learned.other_major = on_4
        return side
    if against_file is None and BACKEND in side.target.tree and _disagreement_with_file(on_4) is not None:
        return _take(side, on_4, f"that agrees with its {BACKEND}")
    major, reason = _major_named_by(side.target.tree)
    return _take(side, on_4, reason) if major >= 5 else _take(on_4, side, reason)


def differences_in_brief(old: Side, new: Side) -> list[Difference]:
    """Those in ids and decoding that a short comparison finds. Raises Unusable."""
    tally = Tally()
    comparison = start_comparison(Description.of(old), Description.of(new), tally, WHOLE)
    comparison.briefly()
    comparison.judge.shrink_examples()
    return [each for each in tally.differences() if each.changes_input or each.kind == "decode.text"]


def _on_transformers_4(stack: ExitStack, side: Side, setup: Setup, say: Progress) -> Side | None:
    say(f"Loading {side.target.name} on transformers {_NEWEST_OF_4} too")
    try:
        other = open_side(stack, side.target, replace(setup, version=_NEWEST_OF_4), say)
        failure = other.failure()
    except ServiceError as error:
        side.learned.notes.append(f"The old tokenizer was not tried on transformers {_NEWEST_OF_4}. {error}")
        return None
    if failure is not None:
        side.learned.notes.append(f"The old tokenizer does not load on transformers {_NEWEST_OF_4}: {failure.reason}.")
        return None
    return other


def _names_that_need(on_4: Side, on_5: Side) -> set[str]:
    failing = failing_names(on_5)
    if not failing:
        return failing
    return failing - failing_names(on_4)


def _disagreement(on_4: Side, on_5: Side, differences: list[Difference]) -> str:
    first = min(differences, key=lambda each: (not each.changes_input, each.scope == "foreign"))
    kinds = ", ".join(dict.fromkeys(each.kind for each in differences))
    return (
        f"The old tokenizer does not do the same on transformers {on_4.version} and {on_5.version} ({kinds}). "
        f"{first.example} gives {first.old} on {on_4.version}, and {first.new} on {on_5.version}."
    )


def _differ_on_text(differences: list[Difference]) -> bool:
    return any(each.kind == "ids.text" for each in differences)


def _take(chosen: Side, other: Side, reason: str) -> Side:
    notes = [*chosen.learned.notes, *other.learned.notes]
    notes.append(
        f"What it does on {chosen.version} was taken as right, since {reason}. Give --transformers to choose another."
    )
    chosen.learned.notes = notes
    chosen.learned.other_major = other
    return chosen


def _major_named_by(tree: Tree) -> tuple[int, str]:
    """With the reason to think so."""
    version = str(tree.loose_table(MODEL_CONFIG).get("transformers_version"))
    major = version.partition(".")[0]
    if major.isdecimal():
        return int(major), f"its {MODEL_CONFIG} names transformers {brief(version, 20)}"
    if "backend" in tree.loose_table(TOKENIZER_CONFIG):
        return 5, f"transformers 5 saved its {TOKENIZER_CONFIG}"
    return 4, "nothing in its files comes from transformers 5"


def _disagreement_with_file(side: Side) -> str | None:
    """An ordinary text for which a fast class gives other ids than its tokenizer.json, if there is one."""
    tree = side.target.tree
    description = Description.of(side)
    if BACKEND not in tree or not description.is_fast:
        return None
    try:
        backend = Tokenizer.from_str(tree.text(BACKEND))
    except Exception:  # The library raises nothing narrower.
        return None
    backend.no_padding()
    backend.no_truncation()
    repertoire = Repertoire(description)
    added = [*description.added, *description.special]
    texts = [text for text in probes.of_everyday_text(repertoire) if text.isprintable()]
    texts = sorted((text for text in texts if not any(token in text for token in added)), key=len)
    by_file = backend.encode_batch(texts, add_special_tokens=False)
    for text, ids, encoding in zip(texts, repertoire.encode(texts), by_file, strict=True):
        if ids is not None and ids != encoding.ids:
            return f"{brief(text, 60)} is {brief(ids, 80)}, and {brief(encoding.ids, 80)} by the file"
    return None


def _as_its_file(stack: ExitStack, side: Side) -> Side:
    """The class that takes tokenizer.json as it is, with the special tokens that the named class has."""
    tree = tokenizer_alone(side.target.tree)
    roles = {role: token for role, (token, _) in Description.of(side).roles.items()}
    config: dict[str, Any] = {**tree.loose_table(TOKENIZER_CONFIG), **roles}
    config["tokenizer_class"] = "PreTrainedTokenizerFast"
    config.pop("add_prefix_space", None)  # The stock class writes this into the file's pipeline.
    tree = tree.only(tree.names - {MODEL_CONFIG}).with_files({TOKENIZER_CONFIG: json.dumps(config).encode()})
    probe = stack.enter_context(Probe(side.probe.python, side.probe.timeout))
    return Side(side.target, probe, stack.enter_context(tree.on_disk()), learned=side.learned)


def on_other_major(old: Side, new: Side, say: Progress) -> tuple[str | None, list[Difference]]:
    """The other version that the new tokenizer was tried on, if there is one, and how it differs there.

    A bundle must give the trained ids everywhere, and above all where the old one's users are. Any other tokenizer is
    held against the old one on that version.
    """
    is_bundle = is_generated(new.target.tree)
    elsewhere = old.learned.other_major
    if old.version != new.version and (is_bundle or elsewhere):
        elsewhere = old
    if elsewhere is None:
        return None, []
    version, python = elsewhere.version, elsewhere.probe.python
    if Version(version or "") < OLDEST:
        version = _OLDEST_FOR_BUNDLES
        python = python_to_run(new.target.tree, version, (), say)
    with Probe(python, elsewhere.probe.timeout) as probe:
        moved = Side(new.target, probe, new.folder)
        try:
            found = differences_in_brief(old if is_bundle else elsewhere, moved)
        except Unusable as error:
            if error.side is not moved:
                raise
            tally = Tally()
            tally.add("load.new", error.call, "-", error.reason)
            found = list(tally.differences())
    remark = f"  # on transformers {version}"
    return version, [replace(each, example=each.example + remark) for each in found if each.changes_input]
