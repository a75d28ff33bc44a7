"""`hubtok adopt`: from a hand-written tokenizer to a rendered bundle, by running it."""

import shlex
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from os import PathLike
from os.path import lexists
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from hubtok.commands.options import (
    AllowOption,
    CorpusOption,
    FieldOption,
    JsonFlag,
    Options,
    PackagesOption,
    TimeoutOption,
    TrustFlag,
    VersionOption,
    with_options_of,
)
from hubtok.commands.output import complain, print_differences, print_json, print_progress, say
from hubtok.errors import SpecError, UsageError
from hubtok.hub.repo.auto_map import has_code
from hubtok.hub.repo.targets import open_target
from hubtok.hub.repo.tree import Tree
from hubtok.inference.adopting import reporting
from hubtok.inference.adopting.finishing import finished
from hubtok.inference.adopting.gathering import gather
from hubtok.inference.adopting.naming import name_like_original
from hubtok.inference.adopting.result import Adoption
from hubtok.inference.adopting.search import closest_draft
from hubtok.inference.adopting.trials import Examiner
from hubtok.observing.comparing.corpus import Batch, Corpus
from hubtok.observing.comparing.descriptions import Description
from hubtok.observing.comparing.differences import Difference
from hubtok.observing.comparing.embedding import overflow
from hubtok.observing.comparing.kinds import EMBEDDING, describe, parse_allowances
from hubtok.observing.comparing.repertoire import Repertoire
from hubtok.observing.comparing.sides import compare
from hubtok.observing.running.process import DEFAULT_TIMEOUT
from hubtok.observing.running.sides import Setup, Side, Unusable, open_side, require_runnable, working_side
from hubtok.observing.validating.target import validate_folder
from hubtok.progress import Progress, silent
from hubtok.rendering.folder import render_folder
from hubtok.rendering.writing import replace_files, write_new_folder
from hubtok.spec.draft import Draft

_WORST_FIT = 0.75  # The share of wrong texts from which a bundle would be of no use to start from.


def adopt(
    source: Annotated[
        str | PathLike[str], typer.Argument(metavar="SOURCE", help="A tokenizer's folder, or org/name@revision.")
    ],
    folder: Annotated[str | PathLike[str], typer.Argument(metavar="DIR", help="The bundle's folder, new or empty.")],
    *,
    trust_remote_code: TrustFlag = False,
    corpus: CorpusOption = None,
    field: FieldOption = None,
    transformers: VersionOption = None,
    packages: PackagesOption = (),
    allow: AllowOption = (),
    timeout: TimeoutOption = DEFAULT_TIMEOUT,
    progress: Callable[[str], None] | None = None,
) -> Adoption:
    """Write a bundle that gives the ids of `source`: a folder, whose code is run, or `org/name[@revision]`.

    The keywords are the command's flags; `packages` is --with. A tokenizer that cannot be adopted is a result.
    """
    folder = Path(folder)
    if lexists(folder) and not (folder.is_dir() and not any(folder.iterdir())):
        raise UsageError(f"{folder}: exists, and is never overwritten. Name a folder that is new or empty.")
    setup = Setup.of(transformers, packages, timeout)
    allowances = parse_allowances(allow)
    say = progress or silent
    with ExitStack() as stack:
        batches = stack.enter_context(Corpus.of(corpus, field).open(say))
        target = stack.enter_context(open_target(source, say))
        require_runnable(target, trust_remote_code)
        say(f"Loading {target.name}")
        side = working_side(stack, open_side(stack, target, setup, say), setup, say)
        result = Adoption(target.name)
        files = _Adopter(stack, side, setup, batches, allowances, result, say).run()
        runs_code = has_code(target.tree)
    if files:
        write_new_folder(folder, files)
        result.folder = folder
        flags = {"--corpus": corpus, "--field": field, "--transformers": transformers}
        result.next_command = _push_command(result, target.repo_id, runs_code, flags, setup.packages)
    return result


@dataclass
class _Adopter:
    """Fills in `result` as it goes."""

    stack: ExitStack
    side: Side
    setup: Setup
    batches: Iterable[Batch]
    allowances: tuple[str, ...]
    result: Adoption
    say: Progress

    def run(self) -> dict[str, bytes] | None:
        """The bundle's files, if there is a bundle."""
        try:
            return self._bundle()
        except Unusable as error:
            self.result.differences = (Difference("load.old", *describe("load.old"), 1, error.call, error.reason, "-"),)
            self.result.problems = ["The original cannot be run, so nothing was written."]
        except SpecError as error:
            self.result.problems = ["What the original declares cannot be said in a spec, so nothing was written."]
            self.result.problems += map(reporting.without_scratch_folder, error.problems)
        finally:
            self.result.transformers = self.side.version
            if self.side.probe.printed:
                self.result.notes.append(f"The original prints {self.side.probe.printed[1]!r}. The bundle does not.")
        return None

    def _bundle(self) -> dict[str, bytes] | None:
        old = Description.of(self.side)
        self.say(f"Asking {old.class_name} about its {len(old.vocab):,} tokens, on transformers {self.side.version}")
        original = Repertoire(old)
        evidence = gather(original)
        examiner = Examiner(original, list(evidence.base.declared_ids))
        closest = closest_draft(evidence, examiner, self.say)
        if closest is None or closest.penalty > _WORST_FIT:
            self.result.problems = reporting.no_fit(evidence, examiner, closest)
            if closest is not None:
                self.result.differences = (reporting.smallest_mismatch(closest, examiner),)
            return None
        draft = finished(closest, examiner)
        name_like_original(draft, old)
        files = self._checked_bundle(draft)
        if any(each.kind == "ids.text" and each.scope != "foreign" for each in self.result.differences):
            self.result.notes += reporting.refusals(examiner)
        return files

    def _checked_bundle(self, draft: Draft) -> dict[str, bytes] | None:
        self.say(f"Rendering it as {draft.vocab['family']}")
        bundle = Path(self.stack.enter_context(TemporaryDirectory(prefix="hubtok-")), "bundle")
        write_new_folder(bundle, draft.sources())
        render_folder(bundle)
        self._compare_with(bundle)

        result = self.result
        if any(difference.kind == "load.old" for difference in result.differences):
            result.problems = ["The original stopped while it was compared, so nothing was written."]
            return None
        result.family = draft.vocab["family"]
        if result.differences:
            draft.set("hub.differences", reporting.for_the_card(result.differences), "as `hubtok adopt` found them")
            replace_files(bundle, draft.sources())
            render_folder(bundle)
        self.say("Validating the bundle")
        result.problems += ["\n".join(finding.lines()) for finding in validate_folder(bundle).failures]
        rendered = Tree.of_folder(bundle)
        return {name: rendered.read(name) for name in sorted(rendered.names)}

    def _compare_with(self, bundle: Path) -> None:
        """The original is loaded afresh, as `push` will load it: the questions so far may have changed its state."""
        result = self.result
        target = replace(self.stack.enter_context(open_target(bundle)), name="the bundle")
        old = self.side.again(self.stack)
        new = open_side(self.stack, target, self.setup.for_new_side(), self.say)
        compared = compare(old, new, self.batches, self.say, self.allowances)
        result.differences = compared.differences
        result.notes += compared.notes + reporting.disagreements(compared.differences)
        result.notes += reporting.conventions(compared.differences)
        result.allow = [each.id for each in compared.differences if each.changes_input]
        if any(each.kind.startswith("load.") for each in compared.differences):
            result.problems.append("The comparison is incomplete.")
            return
        result.not_carried = reporting.not_carried(Description.of(old), Description.of(new))
        if too_large := overflow(old.target.tree, target.tree, compared.differences):
            result.allow.append(EMBEDDING)
            (result.notes if EMBEDDING in self.allowances else result.problems).append(too_large)


def _push_command(
    result: Adoption, repo_id: str | None, runs_code: bool, flags: Mapping[str, object], packages: tuple[str, ...]
) -> str:
    words = ["hubtok", "push", str(result.folder)]
    if repo_id is None:
        words += ["--repo-id", "ORG/NAME"]
    if runs_code:
        words.append("--trust-remote-code")
    options = [*flags.items(), *(("--with", name) for name in packages), *(("--allow", each) for each in result.allow)]
    for flag, value in options:
        if value is not None:
            words += [flag, str(value)]
    return shlex.join(words)


@with_options_of(adopt)
def main(options: Options, as_json: JsonFlag = False) -> None:
    """Turn a hand-written tokenizer into a bundle with the same ids, by running it. Exits 1 if ids differ."""
    result = adopt(**options, progress=print_progress)
    if as_json:
        print_json(result.to_json())
    else:
        _print(result)
    if result.problems:
        complain("\n  ".join(result.problems))
    raise typer.Exit(0 if result.ok else 1)


def _print(result: Adoption) -> None:
    print_differences(each for each in result.differences if each.changes_input)
    harmless = ", ".join(each.id for each in result.differences if not each.changes_input)
    if harmless:
        say(f"These change no ids of a plain call, and the card lists them: {harmless}")
    if result.not_carried:
        say(f"Not carried over; write what your users need in extras.py: {', '.join(result.not_carried)}")
    for note in result.notes:
        say(note, "yellow")
    if result.folder is None:
        return
    written = f"{result.folder}: a bundle of the family {result.family}, compared on transformers {result.transformers}"
    if result.ok:
        say(f"{written}. No ids differ{', but those allowed' * bool(result.allow)}. Next:", "green")
    elif any(each.changes_input and each.scope != "foreign" and not each.allowed for each in result.differences):
        say(f"{written}. Its ids differ from the original's. Mend its spec; or, only if you accept all that:", "red")
    elif result.problems:
        say(f"{written}. Mend the problem below, and then:", "red")
    else:
        where = "on text with a character that the original drops or does not know"
        say(f"{written}. Ids differ only {where}. If your texts have none like those above:", "yellow")
    say(f"  {result.next_command}", "bold")
