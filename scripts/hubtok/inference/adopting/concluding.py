"""From the chosen bundle to the result: its card, the families that were passed over, and what there is to gain."""

from collections.abc import Iterator
from contextlib import suppress

from hubtok.errors import ServiceError
from hubtok.hub.repo.tree import Tree
from hubtok.inference.adopting import reporting
from hubtok.inference.adopting.guards import apply_guards
from hubtok.inference.adopting.judging import REMOTE_CODE, Candidate, Judge
from hubtok.inference.adopting.keeping import PYTHON
from hubtok.inference.adopting.levels import Choice
from hubtok.inference.adopting.result import Adoption, PassedOver
from hubtok.observing.comparing.differences import Diff
from hubtok.observing.comparing.kinds import UNREACHED
from hubtok.observing.comparing.speed import Gain, speed_gain, texts_to_time
from hubtok.observing.comparing.wording import in_words
from hubtok.observing.running.requirements import installed_transformers
from hubtok.observing.running.sides import Side
from hubtok.observing.validating.target import Validation, validate_target
from hubtok.progress import silent
from hubtok.rendering.folder import render_folder
from hubtok.rendering.writing import replace_files

_TEXTS_TO_TIME = 384
_LEAST_GAIN = 1.2  # Two timings of one tokenizer may differ by less.


def conclude(judge: Judge, choice: Choice, result: Adoption) -> dict[str, bytes] | None:
    """Fills in `result`, and gives the bundle's files, if there is a bundle."""
    taken = choice.taken
    if taken is None:
        result.problems = ["No family gives this tokenizer's ids, so nothing was written.", *choice.notes]
        return None
    result.family = taken.family
    result.problems += taken.problems
    code = taken.draft.table("code")
    result.code = code.get("file")
    result.kept = list(dict.fromkeys([*code.get("keep", ()), *code.get("keep_arguments", ())]))
    if not taken.is_acceptable:
        result.notes += choice.notes
    if taken.has_code:
        result.notes += judge.original.code.notes
    if taken.compared is not None:
        _report_comparison(taken, taken.compared, result)
        result.not_carried = reporting.not_carried(taken.compared, judge.original.origins.files)
        _put_differences_on_card(taken, taken.compared)
        apply_guards(judge, taken, result)
    for other in choice.passed_over:
        _report_passed_over(judge, taken, other, result)
    if taken.is_acceptable and _has_nothing_to_gain(judge, taken):
        result.notes.append(
            "The original passes `hubtok validate` on every version of transformers, and the bundle is no faster. "
            "There is nothing to gain by replacing it."
        )
    rendered = Tree.of_folder(taken.folder)
    return {name: rendered.read(name) for name in sorted(rendered.names)}


def _report_comparison(taken: Candidate, compared: Diff, result: Adoption) -> None:
    result.differences = compared.differences
    result.unreached = compared.unreached
    result.texts = compared.probes + compared.corpus_lines
    result.versions = compared.versions
    result.notes += compared.notes
    if taken.family != PYTHON:
        result.notes += reporting.disagreements(compared.differences)
        result.notes += _new_unknown_token(taken, compared)
    if UNREACHED in taken.unmet:
        doubts = "\n  ".join(compared.doubts())
        result.problems.append(f"The probes leave a doubt, which --allow {UNREACHED} waives:\n  {doubts}")


def _new_unknown_token(taken: Candidate, compared: Diff) -> Iterator[str]:
    """A family never raises on a text, so it needs an unknown token even if the original has none."""
    token = taken.draft.config.get("unk_token")
    token_id = taken.draft.declared_ids.get(token) if token else None
    if any(token_id in each.ids for each in compared.differences if each.kind == "vocab.added-special"):
        yield (
            f"The original has no unknown token. Text that it does not know now gets {token!r}, with the new id "
            f"{token_id}, for which your model may have no embedding. To raise as before, adopt with --keep-rule."
        )


def _put_differences_on_card(taken: Candidate, compared: Diff) -> None:
    if sentences := in_words(compared.differences, compared.interface):
        taken.draft.set("hub.differences", sentences, "as `hubtok adopt` found them")
        replace_files(taken.folder, taken.draft.sources())
        render_folder(taken.folder)


def _report_passed_over(judge: Judge, taken: Candidate, other: Candidate, result: Adoption) -> None:
    if other.problems or other.compared is None:
        result.notes += [f"As {other.family} it does not work: {problem}" for problem in other.problems[:1]]
    elif not other.unmet:
        changes = in_words((), [each for each in other.compared.interface if each.name in other.miskept])
        result.notes.append(f"The family {other.family} gives the ids, but not all else. {changes[0]}")
    elif gains := list(_gains(judge, taken, other)):
        reasons = reporting.reasons_against(other.compared, other.unmet)
        result.passed_over.append(PassedOver(other.family, other.unmet, reasons, ", and ".join(gains)))
    elif other.family == PYTHON:
        reasons = reporting.reasons_against(other.compared, other.unmet)
        result.notes += [f"With the original's own code it differs too. {reason}" for reason in reasons[:1]]


def _gains(judge: Judge, taken: Candidate, other: Candidate) -> Iterator[str]:
    if other.family == PYTHON:
        if other.unmet == [REMOTE_CODE]:
            yield "give the original's ids for every text"
        return
    gain = _gain(judge, taken.new, other.new)
    if gain is not None and gain.one_by_one >= _LEAST_GAIN:
        yield f"encode {gain.one_by_one:.1f} times as fast, or {gain.batch:.1f} times in a batch"
    elif gain is not None and gain.batch >= _LEAST_GAIN:
        yield f"encode a batch {gain.batch:.1f} times as fast"
    if taken.draft.remote_code == "required" != other.draft.remote_code:
        yield "load without trust_remote_code"
    elif taken.family == PYTHON:
        yield "give offsets"


def _gain(judge: Judge, slower: Side | None, faster: Side | None) -> Gain | None:
    if slower is None or faster is None:
        return None
    return speed_gain(slower, faster, texts_to_time(judge.original.repertoire)[:_TEXTS_TO_TIME])


def _has_nothing_to_gain(judge: Judge, taken: Candidate) -> bool:
    """The cheapest question comes first, since other versions may have to be installed for the last."""
    original = judge.original
    gain = _gain(judge, taken.old, taken.new)
    if gain is None or max(gain) >= _LEAST_GAIN:
        return False
    judge.say("The bundle is no faster. Validating the original")
    packages = original.setup.packages or (original.packages if taken.has_code else ())
    here = Validation.of(transformers=installed_transformers(), packages=packages) if packages else Validation()
    everywhere = Validation.of(transformers="all", packages=packages)
    with suppress(ServiceError):
        return all(validate_target(original.side.folder, how, silent).ok for how in (here, everywhere))
    return False
