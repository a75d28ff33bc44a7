"""Finds what is wrong with a tokenizer, on one version of transformers or several."""

import os
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from hubtok.errors import UsageError
from hubtok.hub.repo.names import TOKENIZER_CONFIG
from hubtok.hub.repo.targets import open_target
from hubtok.observing.child.checks import CHECKS
from hubtok.observing.child.faults import Skip
from hubtok.observing.running.environments import parse_versions, resolve
from hubtok.observing.running.process import DEFAULT_TIMEOUT, check_timeout
from hubtok.observing.running.requirements import installed_transformers, python_to_run
from hubtok.observing.running.staging import staged
from hubtok.observing.validating.catalogue import CATALOGUE, parse_check_ids
from hubtok.observing.validating.files import FILE_CHECKS
from hubtok.observing.validating.files.folder import Folder
from hubtok.observing.validating.ledger import Column, add_up
from hubtok.observing.validating.report import Finding, Report
from hubtok.observing.validating.runs import LOAD, ROUND_TRIPS, SINGLE, Run
from hubtok.progress import Progress, silent
from hubtok.spec.model import Spec

_METHODS_THAT_ARE_CHECKED = {
    *("__call__", "encode", "tokenize", "pad", "apply_chat_template", "get_vocab", "add_tokens"),
    *("decode", "batch_decode", "convert_ids_to_tokens", "convert_tokens_to_ids", "convert_tokens_to_string"),
}


@dataclass(frozen=True)
class Validation:
    """How to validate. With no versions, the installed one is used."""

    versions: tuple[str, ...] = ()
    packages: tuple[str, ...] = ()
    trust_remote_code: bool = False
    strict: bool = False
    waived: tuple[str, ...] = ()
    timeout: float = DEFAULT_TIMEOUT

    @classmethod
    def of(
        cls,
        *,
        transformers: str | Iterable[str] = (),
        packages: Iterable[str] = (),
        ignore: str | Iterable[str] = (),
        **others: Any,
    ) -> "Validation":
        """From the options as a user gives them. Raises UsageError."""
        how = cls(tuple(parse_versions(transformers)), tuple(packages), waived=parse_check_ids(ignore), **others)
        check_timeout(how.timeout)
        if how.packages and not how.versions:
            raise UsageError(
                "--with adds a package to the environments of --transformers. Give that too, or pip install it."
            )
        return how


def validate_folder(folder: Path) -> Report:
    """On the installed transformers."""
    return validate_target(folder, Validation(), silent)


def validate_target(target: str | PathLike[str], how: Validation, say: Progress) -> Report:
    with open_target(target, say, trust_remote_code=how.trust_remote_code) as opened:
        folder = Folder(opened, extra_packages=bool(how.packages))
        pythons, left_out = {}, None
        if not opened.may_run(how.trust_remote_code):
            left_out = "the repo has its own code, which runs only with --trust-remote-code"
        elif folder.spec and TOKENIZER_CONFIG not in folder.names:
            left_out = "the bundle is not rendered"
        if left_out:
            columns = [_check_files(folder)]
            columns[0].skip_rest(list(CATALOGUE), left_out)
        else:
            environments = _environments(folder, how, say)
            say(f"{opened.name}: checking on transformers {', '.join(environments)}")
            with staged(opened) as copy:
                files, runs = _check_all(folder, copy, environments, how.timeout)
            columns = [files, *(run.finish() for run in runs)]
            for column in columns:
                column.only_warn = _checks_of_own_code(folder.spec)
            pythons = {run.version: run.python_version for run in runs}
    outcomes, findings = add_up(columns, how.waived)
    return Report(
        opened.name, opened.commit, tuple(pythons), outcomes, findings, how.strict, how.waived, left_out, pythons
    )


def _environments(folder: Folder, how: Validation, say: Progress) -> dict[str, Path | None]:
    """The Python for each version. None is hubtok's own."""
    if not how.versions:
        return {installed_transformers(): python_to_run(folder.tree, None, (), say)}
    versions = dict.fromkeys(map(resolve, how.versions))
    return {version: python_to_run(folder.tree, version, how.packages, say) for version in versions}


def check_examples(
    folder: str | PathLike[str], examples: Iterable[tuple[str, Sequence[int]]], *, timeout: float = DEFAULT_TIMEOUT
) -> list[Finding]:
    """Load a folder in a fresh process as `validate` does, and return what is wrong with that or with `examples`."""
    with open_target(Path(folder)) as opened, staged(opened) as copy, ExitStack() as stack:
        facts = Folder(opened).quick_facts()
        facts.examples = [(text, list(ids)) for text, ids in examples]
        run = Run(stack, copy, facts, installed_transformers(), python_to_run(opened.tree, None, ()), timeout)
        run.check([LOAD, "load.examples"])
        return list(add_up([run.finish()], ())[1])


def _checks_of_own_code(spec: Spec | None) -> set[str]:
    """The checks whose faults may be those of a maintainer's own class, which a model may have been trained with.

    Loading, saving and copying are hubtok's part. And unless examples show that the class works, so must any text.
    A `stock` bundle decodes as the maintainer's tokenizer.json does.
    """
    if spec is None:
        return set()
    keeps_checked_methods = spec.code is not None and not _METHODS_THAT_ARE_CHECKED.isdisjoint(spec.code.keep)
    if spec.vocab.family != "python" and not keeps_checked_methods:
        return {check for check in CHECKS if check.startswith("decode.") and spec.vocab.family == "stock"}
    checks = {check for check in CHECKS if not check.startswith(("load.", "save.", "copy."))}
    if not spec.examples:
        checks.remove(SINGLE)
    return checks


def _check_files(folder: Folder) -> Column:
    column = Column(None)
    for check in FILE_CHECKS.values():
        try:
            column.record(check.id, *check.run(folder))
        except Skip as skip:
            column.record(check.id, skipped=str(skip))
    return column


def _check_all(
    folder: Folder, copy: Path, environments: dict[str, Path | None], timeout: float
) -> tuple[Column, list[Run]]:
    """Check the files and the versions side by side. The processes stay until each has loaded what the others saved."""
    facts = folder.quick_facts()
    first_checks = [check for check in CHECKS if check not in ROUND_TRIPS]
    with ThreadPoolExecutor(os.cpu_count()) as pool, ExitStack() as stack:
        runs = [Run(stack, copy, facts, version, python, timeout) for version, python in environments.items()]
        try:
            running = pool.map(lambda run: run.check(first_checks), runs)
            files = _check_files(folder)
            lossless = folder.is_lossless
            list(running)
            list(pool.map(lambda run: run.check_round_trips(lossless), runs))
            if len(runs) > 1:
                list(pool.map(Run.summarize, runs))
                list(pool.map(lambda run: run.check_against(runs), runs))
        finally:
            for run in runs:
                run.cancel()
        files_are_sound = all(fault.warning for fault in files.faults.get("config.portable", ()))
        if not facts.trust and files_are_sound and not all(run.loaded for run in runs):
            _excuse_loading(runs, Run(stack, copy, facts, installed_transformers(), None, timeout))
    return files, runs


def _excuse_loading(runs: list[Run], installed: Run) -> None:
    """A folder without code that loads on any version is sound: where it does not, the fault is transformers'."""
    if not any(run.loaded or run.version == installed.version for run in runs):
        installed.check([LOAD])
    if any(run.loaded for run in (*runs, installed)):
        for run in runs:
            if not run.loaded:
                run.column.excused.add(LOAD)
