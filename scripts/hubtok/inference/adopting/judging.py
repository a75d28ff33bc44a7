"""Renders a draft, and compares it with the original."""

from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hubtok.errors import SpecError
from hubtok.hub.pushing.dropped import dropped
from hubtok.hub.pushing.guard import loads_without_code
from hubtok.hub.repo.names import TOKENIZER_CONFIG
from hubtok.hub.repo.targets import open_target
from hubtok.hub.repo.tree import Tree
from hubtok.inference.adopting.keeping import PYTHON
from hubtok.inference.adopting.naming import name_like_original
from hubtok.inference.adopting.original import Original
from hubtok.inference.adopting.reporting import without_scratch_folder
from hubtok.observing.comparing.corpus import Batch
from hubtok.observing.comparing.differences import Diff
from hubtok.observing.comparing.embedding import overflow
from hubtok.observing.comparing.interface.decoding import DECODING
from hubtok.observing.comparing.kinds import DECODED_TEXT, EMBEDDING, UNREACHED
from hubtok.observing.comparing.sides import compare
from hubtok.observing.running.origins import is_hand_written
from hubtok.observing.running.sides import Side, Unusable, open_side
from hubtok.observing.uses.old_class import keys_of_old_class
from hubtok.observing.validating.target import validate_folder
from hubtok.progress import Progress
from hubtok.rendering.folder import render_folder
from hubtok.rendering.writing import write_new_folder
from hubtok.spec.draft import Draft
from hubtok.spec.model import ROLES

REMOTE_CODE = "remote-code"


@dataclass
class Candidate:
    """A bundle in a temporary folder. If it did not render, that has only its sources, and nothing was compared."""

    draft: Draft
    folder: Path
    compared: Diff | None = None
    old: Side | None = None
    new: Side | None = None
    problems: list[str] = field(default_factory=list)
    """What no --allow waives."""
    unmet: list[str] = field(default_factory=list)
    """What --allow would have to be given, for this bundle to be taken."""

    @property
    def family(self) -> str:
        return str(self.draft.vocab["family"])

    @property
    def has_code(self) -> bool:
        return "file" in self.draft.table("code")

    @property
    def is_acceptable(self) -> bool:
        return not self.problems and not self.unmet

    @property
    def miskept(self) -> set[str]:
        """The names that the kept code should answer for as the original does, and does not."""
        changed = {change.name for change in self.compared.interface} if self.compared else set()
        return changed if self.family == PYTHON else changed.intersection(self.draft.table("code").get("keep", ()))


@dataclass
class Judge:
    stack: ExitStack
    original: Original
    batches: Iterable[Batch]
    say: Progress

    def judge(self, draft: Draft) -> Candidate:
        """Raises Unusable if the original stops."""
        folder = Path(self.stack.enter_context(TemporaryDirectory(prefix="hubtok-")), "bundle")
        candidate = Candidate(self._completed(draft), folder)
        beside = ", with the original's own methods" if candidate.has_code and candidate.family != PYTHON else ""
        self.say(f"Rendering it as {candidate.family}{beside}")
        write_new_folder(folder, candidate.draft.sources())
        if candidate.has_code:
            candidate.problems += [f"The code cannot be detached. {each}." for each in self.original.code.obstacles]
        try:
            render_folder(folder)
        except SpecError as error:
            candidate.problems += map(without_scratch_folder, error.problems)
        else:
            self._compare(candidate)
        return candidate

    def validate(self, candidate: Candidate) -> None:
        self.say("Validating the bundle")
        candidate.problems += ["\n".join(finding.lines()) for finding in validate_folder(candidate.folder).failures]

    def _completed(self, draft: Draft) -> Draft:
        draft = draft.copy()
        name_like_original(draft, self.original.description)
        if draft.vocab["family"] != PYTHON:
            draft.accelerate = self.original.wishes.accelerate
        repo = self.original.side.target.whole
        if keys := _other_tokens(repo, draft) | keys_of_old_class(repo):
            draft.set("config.keep", keys, "Keys of the original's config that other code may read.")
        return draft

    def _compare(self, candidate: Candidate) -> None:
        """The original is loaded afresh, as `push` will load it: the questions so far may have changed its state."""
        original = self.original
        target = replace(self.stack.enter_context(open_target(candidate.folder)), name="the bundle")
        candidate.old = old = original.side.again(self.stack)
        candidate.new = new = open_side(self.stack, target, original.setup.for_new_side(), self.say)
        candidate.compared = compared = compare(old, new, self.batches, self.say, original.wishes.allow, original.usage)
        for each in compared.differences:
            if each.kind == "load.old":
                raise Unusable(old, each.example, each.old)
            if each.kind == "load.new":
                place = self._line_at_fault(candidate) or f" {each.example}"
                candidate.problems.append(f"The bundle does not run{place}: {each.new}")
        candidate.unmet = [each for each in self._to_waive(candidate, compared) if each not in original.wishes.allow]

    def _to_waive(self, candidate: Candidate, compared: Diff) -> list[str]:
        kinds = [each.id for each in compared.differences if each.changes_input and not each.allowed]
        if overflow(self.original.side.target.tree, Tree.of_folder(candidate.folder), compared.differences):
            kinds.append(EMBEDDING)
        if any(dropped(self.original.side.target.tree, Tree.of_folder(candidate.folder), list(compared.differences))):
            kinds.append("dropped")
        if any(change.kind == DECODING for change in compared.interface) or self._lacks_own_decoding(
            candidate, compared
        ):
            kinds.append("decoding")
        if any(change.kind != DECODING and change.places for change in compared.interface):
            kinds.append("interface")
        if compared.doubts() and not self._has_the_same_rule(candidate, compared):
            kinds.append(UNREACHED)
        if candidate.draft.remote_code == "required" and loads_without_code(self.original.side.target.whole):
            kinds.append(REMOTE_CODE)
        return kinds

    def _lacks_own_decoding(self, candidate: Candidate, compared: Diff) -> bool:
        """Whether a family decodes some rare row otherwise, where the original's code could answer in its place."""
        could_keep_code = is_hand_written(self.original.side.target.tree) and not self.original.description.is_fast
        differs = any(each.kind in DECODED_TEXT and not each.allowed for each in compared.differences)
        return differs and could_keep_code and candidate.family != PYTHON

    def _has_the_same_rule(self, candidate: Candidate, compared: Diff) -> bool:
        """Whether the ids come from the original's own code or backend, so that it is no matter what was not tried."""
        if candidate.family == PYTHON or "__call__" in candidate.draft.table("code").get("keep", ()):
            return True
        has_its_backend = candidate.family == "stock" and self.original.description.is_fast
        return has_its_backend and not any(branch.changes_ids for branch in compared.unreached)

    def _line_at_fault(self, candidate: Candidate) -> str:
        """The line of the kept file that raises, if one does. The module has it word for word."""
        if not candidate.has_code or candidate.new is None:
            return ""
        try:
            text = self.original.repertoire.sample
            failing = candidate.new.run("origins.failing_lines", "loading it", text=text).get("value", [])
        except Unusable:
            return ""
        file = candidate.draft.table("code")["file"]
        lines = [line.strip() for line in Tree.of_folder(candidate.folder).text(file).split("\n")]
        return next((f". {file}:{lines.index(line) + 1}: {line}" for line in failing if line and line in lines), "")


def _other_tokens(repo: Tree, draft: Draft) -> dict[str, Any]:
    """Such as word_delimiter_token. transformers 5 makes each special, so a family can have only those that are."""
    config = repo.loose_table("special_tokens_map.json") | repo.loose_table(TOKENIZER_CONFIG)
    names = {name for name in config if name.endswith("_token")}
    names.difference_update(ROLES, draft.config.get("extra_special_tokens", ()))
    tokens = {}
    for name in sorted(names):
        token = config[name].get("content") if isinstance(config[name], dict) else config[name]
        if isinstance(token, str) and (draft.vocab["family"] == PYTHON or token in draft.special_tokens):
            tokens[name] = token
    return tokens
