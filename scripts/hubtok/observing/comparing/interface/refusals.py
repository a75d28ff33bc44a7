"""The reasons why a new tokenizer would break its repo, although the ids of a plain call stay the same."""

import json
import random
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any

from packaging.version import Version

from hubtok.files import SPEC_NAME
from hubtok.hub.repo.auto_map import AUTO_TOKENIZER, has_code
from hubtok.hub.repo.names import BACKEND, MODEL_CONFIG, TOKENIZER_CONFIG
from hubtok.hub.repo.selection import tokenizer_files
from hubtok.hub.repo.targets import Target, holds_tokenizer
from hubtok.hub.repo.tree import Tree
from hubtok.observing.child.faults import brief, contrast
from hubtok.observing.comparing.descriptions import Description
from hubtok.observing.comparing.differences import Diff
from hubtok.observing.comparing.interface.changes import Change
from hubtok.observing.comparing.interface.decoding import DECODING
from hubtok.observing.comparing.interface.drawing import Material, own_texts
from hubtok.observing.comparing.repertoire import Repertoire
from hubtok.observing.running.environments import OLDEST
from hubtok.observing.running.origins import is_generated
from hubtok.observing.running.sides import OLDER_VERSIONS, Setup, Side, Unusable, open_side, working_side
from hubtok.observing.running.staging import tokenizer_alone
from hubtok.observing.uses.old_class import OldClass, old_classes
from hubtok.observing.uses.pins import pins_of
from hubtok.observing.uses.sources import Place
from hubtok.progress import Progress, silent

_MOST_PLACES = 3
_WORDS_IN_A_TEXT = [1, 2, 5, 20] * 10


@dataclass(frozen=True)
class Refusal:
    """`--allow KIND` waives it."""

    kind: str
    message: str


def refusals(
    before: Tree, after: Tree, compared: Diff | None, setup: Setup, *, may_run: bool, say: Progress = silent
) -> list[Refusal]:
    """`before` and `after` are the whole repo. If nothing was `compared`, only what reading shows is refused."""
    if not holds_tokenizer(before):
        return []
    found: list[Refusal] = []
    for change in compared.interface if compared else ():
        found += _of_change(change, before, after)
    for old_class in old_classes(before):
        if _stays(old_class.place, before, after):
            found += _of_old_class(old_class, before, after, setup, may_run, say)
    if not is_generated(before):
        found += _of_pins(before, after)
        found += _of_loading(before, compared, setup, say)
        if compared is not None:
            found += _of_decoding_options(before, after, setup, say)
    return found


def _stays(place: Place, before: Tree, after: Tree) -> bool:
    """A README that the push replaces breaks nothing. A script is no file of the repo."""
    return place.file not in before or (place.file in after and before.read(place.file) == after.read(place.file))


def _listed(places: Sequence[Place]) -> str:
    """Code before prose: a model that breaks matters more than an example."""
    ordered = sorted(places, key=lambda place: (not place.file.endswith(".py"), place.file.count("/")))
    shown = "; ".join(map(str, ordered[:_MOST_PLACES]))
    if len(places) > _MOST_PLACES:
        return f"{shown}, and {len(places) - _MOST_PLACES} more"
    return shown


def _with_example(head: str, example: str, old: str, new: str) -> str:
    return f"{head}\n  example: {example}\n  old:     {old}\n  new:     {new}"


def _of_change(change: Change, before: Tree, after: Tree) -> Iterator[Refusal]:
    places = [place for place in change.places if _stays(place, before, after)]
    if change.kind == DECODING:
        where = f"That breaks {_listed(places)}." if places else "That changes what the model's users read."
        fix = f"Set [decode] in {SPEC_NAME}, or let `hubtok adopt` keep the original's decoding."
        head = f"{change.summary} {where} {fix}"
        yield Refusal("decoding", _with_example(head, change.example, change.old, change.new))
    elif places:
        fix = "Keep it with `hubtok adopt`, write it in the bundle's extras, or change that code first."
        head = f"{change.summary} That breaks {_listed(places)}. {fix}"
        yield Refusal("interface", _with_example(head, change.example, change.old, change.new))


def _of_pins(before: Tree, after: Tree) -> Iterator[Refusal]:
    pins = [pin for pin in pins_of(before) if not pin.allows_at_least(OLDEST) and _stays(pin.place, before, after)]
    if pins:
        asked = f"{_listed([pin.place for pin in pins])}: the repo pins transformers{pins[0].versions}"
        fix = "Raise the pin if the model runs on a newer one."
        yield Refusal("transformers", f"{asked}, and the new tokenizer needs {OLDEST} or later. {fix}")


def _of_loading(before: Tree, compared: Diff | None, setup: Setup, say: Progress) -> Iterator[Refusal]:
    """Everyone who uses such a repo today has a transformers that is too old for a bundle."""
    if not (compared and compared.transformers and has_code(before)) or Version(compared.transformers) >= OLDEST:
        return
    oldest = min((version for version in OLDER_VERSIONS if Version(version) >= OLDEST), key=Version)
    try:
        with ExitStack() as stack:
            _open(stack, before, replace(setup, version=oldest), say).load()
    except Unusable as error:
        yield Refusal(
            "transformers",
            f"The repo's tokenizer loads on transformers {compared.transformers}, and not on {oldest}: {error.reason}. "
            f"So its users have an older one than the new tokenizer needs, which is {OLDEST} or later. "
            "Check that the model runs there too.",
        )


def _of_decoding_options(before: Tree, after: Tree, setup: Setup, say: Progress) -> Iterator[Refusal]:
    """The stock class ignores a keyword that it does not know. Only the python family, with no backend, keeps them."""
    if has_code(before) or BACKEND not in after:
        return
    try:
        with ExitStack() as stack:
            side = _open(stack, tokenizer_alone(before), setup, say)
            class_name = side.load()["class_name"]
            names = side.run("interface.names_of_model_class", "dir(tok)").get("value", {})
    except Unusable:
        return  # The comparison reports that.
    if keywords := ", ".join(names.get("batch_decode", ())):
        yield Refusal(
            "decoding",
            f"The `decode` of {class_name} takes {keywords}. The new one would ignore them without an error. "
            "Check that the model's users give none of them.",
        )


def _of_old_class(
    old: OldClass, before: Tree, after: Tree, setup: Setup, may_run: bool, say: Progress
) -> Iterator[Refusal]:
    lead = f"{old.place} imports {old.name}"
    config = after.loose_table(TOKENIZER_CONFIG)
    lost = {key: value for key, value in old.keys.items() if key not in config or config[key] != value}
    if lost:
        keys = json.dumps(lost, ensure_ascii=False)
        fix = f"Put that under [config.keep] in {SPEC_NAME}."
        yield Refusal("interface", f"{lead}, which reads {keys} from {TOKENIZER_CONFIG}, and would not find it. {fix}")
    elif may_run or old.file is None:
        say(f"Checking that {old.name} answers as before")
        if difference := _difference_of_old_class(old, before, after, setup, say):
            fix = f"Keep what it reads: its files, and its keys under [config.keep] in {SPEC_NAME}."
            head = f"{lead}, which would answer otherwise beside the new files. {fix}"
            yield Refusal("interface", _with_example(head, *difference))


def _difference_of_old_class(
    old: OldClass, before: Tree, after: Tree, setup: Setup, say: Progress
) -> tuple[str, str, str] | None:
    """The first call that it answers otherwise. A class that does not work today cannot be broken."""
    with ExitStack() as stack:
        try:
            today = working_side(stack, _open(stack, _loading(old, before), setup, say), setup, say)
            repertoire = Repertoire(Description.of(today))
            texts = [*Material(repertoire).varied_texts, *own_texts(repertoire, _WORDS_IN_A_TEXT)]
            texts += [text.swapcase() for text in random.Random(0).sample(texts, 8)]
            wanted = _answers(today, texts)
        except Unusable:
            return None
        if today.probe.python:
            setup = replace(setup, version=today.version)
        try:
            got = _answers(_open(stack, _loading(old, after), setup, say), texts)
        except Unusable as error:
            return f"{old.name}.from_pretrained(folder)", "loads", f"raises {error.reason}"
    call = next((call for call in wanted if wanted[call] is not None and wanted[call] != got.get(call)), None)
    return (call, *contrast(wanted[call], got.get(call))) if call else None


def _answers(side: Side, texts: list[str]) -> dict[str, Any]:
    declared = Description.of(side)
    answers = {f"tok.{role}_id": token[1] for role, token in declared.roles.items()}
    answers["len(tok)"] = declared.sizes.get("len(tok)")
    texts = sorted(texts, key=len)
    rows = side.values("wrapped", texts)
    answers |= {f"tok({brief(text)})": row for text, row in zip(texts, rows, strict=True)}
    rows = [row for row in rows if row]
    decoded = zip(rows, side.values("decode", rows), strict=True)
    return answers | {f"tok.decode({brief(row)})": text for row, text in decoded}


def _loading(old: OldClass, repo: Tree) -> Tree:
    """The repo, with a config that makes AutoTokenizer load that class."""
    config = {key: value for key, value in repo.loose_table(TOKENIZER_CONFIG).items() if key != "auto_map"}
    config["tokenizer_class"] = old.name
    if old.file:
        config["auto_map"] = {AUTO_TOKENIZER: [f"{old.file.removesuffix('.py')}.{old.name}", None]}
    return repo.only(repo.names - {MODEL_CONFIG}).with_files({TOKENIZER_CONFIG: json.dumps(config).encode()})


def _open(stack: ExitStack, repo: Tree, setup: Setup, say: Progress) -> Side:
    files = repo.only(tokenizer_files(repo))
    folder = stack.enter_context(files.on_disk())
    return open_side(stack, Target("the old class", folder, tuple(sorted(files.names))), setup, say)
