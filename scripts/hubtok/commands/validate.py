"""`hubtok validate`: find what is wrong with a tokenizer, on one version of transformers or several."""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from importlib.metadata import PackageNotFoundError
from importlib.metadata import version as installed_version
from os import PathLike
from pathlib import Path

from hubtok.environments import parse_versions, python_for, resolve
from hubtok.errors import ServiceError, UsageError
from hubtok.probe.checks import CHECKS
from hubtok.probe.faults import Skip
from hubtok.probe.subject import Facts
from hubtok.targets import CONFIG, open_target
from hubtok.validation.catalogue import CATALOGUE, parse_check_ids
from hubtok.validation.files import FILE_CHECKS
from hubtok.validation.files.folder import Folder
from hubtok.validation.ledger import Column, add_up
from hubtok.validation.process import DEFAULT_TIMEOUT, check_timeout
from hubtok.validation.report import Finding, Report
from hubtok.validation.runs import LOAD, Run
from hubtok.validation.staging import staged

Progress = Callable[[str], None]


def validate(
    target: str | PathLike[str],
    *,
    transformers: str | Iterable[str] = (),
    trust_remote_code: bool = False,
    strict: bool = False,
    ignore: str | Iterable[str] = (),
    timeout: float = DEFAULT_TIMEOUT,
    packages: Iterable[str] = (),
    progress: Progress | None = None,
) -> Report:
    """Check a folder, whose code is run, or `org/name[@revision]`, whose code is run only with `trust_remote_code`.

    `transformers` are versions, "latest" or "all", each installed with `packages`; by default the installed version
    is used. `timeout` bounds each version. Faults are returned; a target or a version that cannot be had raises.
    """
    say, packages = progress or (lambda text: None), list(packages)
    versions, waived = check_options(transformers, ignore, timeout, packages)
    with open_target(target, say) as opened:
        folder = Folder(opened, extra_packages=bool(packages))
        columns, pythons, left_out = [_check_files(folder)], {}, None
        if not opened.may_run(trust_remote_code):
            left_out = "the repo has its own code, which runs only with --trust-remote-code"
        elif folder.spec and CONFIG not in folder.names:
            left_out = "the bundle is not rendered"
        if left_out:
            columns[0].skip_rest(list(CATALOGUE), left_out)
        else:
            environments: dict[str, Path | None] = {
                version: python_for(version, packages, say) for version in dict.fromkeys(map(resolve, versions))
            }
            environments = environments or {_installed(): None}
            say(f"{opened.name}: checking on transformers {', '.join(environments)}")
            with staged(opened) as copy:
                runs = _check_runs(copy, folder.facts(), environments, timeout)
            columns += [run.finish() for run in runs]
            pythons = {run.version: run.python_version for run in runs}
    outcomes, findings = add_up(columns, waived)
    return Report(opened.name, opened.commit, tuple(pythons), outcomes, findings, strict, waived, left_out, pythons)


def check_options(
    transformers: str | Iterable[str], ignore: str | Iterable[str], timeout: float, packages: Sequence[str]
) -> tuple[list[str], tuple[str, ...]]:
    """The versions and the waived checks, once the options are known to be usable."""
    check_timeout(timeout)
    versions = parse_versions(transformers)
    if packages and not versions:
        raise UsageError(
            "--with adds a package to the environments of --transformers. Give that too, or pip install it."
        )
    return versions, parse_check_ids(ignore)


def check_examples(
    folder: str | PathLike[str], examples: Iterable[tuple[str, Sequence[int]]], *, timeout: float = DEFAULT_TIMEOUT
) -> list[Finding]:
    """Load a folder in a fresh process as `validate` does, and return what is wrong with that or with `examples`."""
    with open_target(Path(folder)) as opened, staged(opened) as copy, ExitStack() as stack:
        facts = Folder(opened).facts()
        facts.examples = [(text, list(ids)) for text, ids in examples]
        run = Run(stack, copy, facts, _installed(), None, timeout)
        run.check([LOAD, "load.examples"])
        return list(add_up([run.finish()], ())[1])


def _installed() -> str:
    try:
        return installed_version("transformers")
    except PackageNotFoundError:
        raise ServiceError("transformers is not installed. Install it, or give --transformers latest.") from None


def _check_files(folder: Folder) -> Column:
    column = Column(None)
    for check in FILE_CHECKS.values():
        try:
            column.record(check.id, *check.run(folder))
        except Skip as skip:
            column.record(check.id, skipped=str(skip))
    return column


def _check_runs(copy: Path, facts: Facts, environments: dict[str, Path | None], timeout: float) -> list[Run]:
    """Run the versions side by side. Their processes stay until each has loaded what the others saved."""
    with ThreadPoolExecutor(os.cpu_count()) as pool, ExitStack() as stack:
        runs = [Run(stack, copy, facts, version, python, timeout) for version, python in environments.items()]
        try:
            list(pool.map(lambda run: run.check(CHECKS), runs))
            if len(runs) > 1:
                list(pool.map(Run.summarize, runs))
                list(pool.map(lambda run: run.check_against(runs), runs))
        finally:
            for run in runs:
                run.cancel()
        if not facts.trust and not all(run.loaded for run in runs):
            witnesses = list(runs)
            if not any(run.loaded for run in runs) and _installed() not in environments:
                witnesses.append(Run(stack, copy, facts, _installed(), None, timeout))
                witnesses[-1].check([LOAD])
            if any(run.loaded for run in witnesses):  # the files are sound, and the class is transformers' own
                for run in runs:
                    run.column.excused |= set() if run.loaded else {LOAD}
    return runs
