"""How `hubtok validate` prints the report on one target."""

from collections import Counter

from rich.text import Text

from hubtok.commands.output import say, stdout, title
from hubtok.observing.validating.report import Finding, Report

STYLES = {"passed": "green", "warning": "yellow", "error": "red", "ignored": "cyan", "skipped": "dim"}


def print_report(report: Report, *, verbose: bool = False) -> None:
    """The checks that did not simply pass, by version; then the findings, the skipped checks and the verdict."""
    say(title(report.target, report.commit), "bold")
    _print_table(_table(report, verbose))
    _print_findings(report)
    _print_skipped(report, verbose)
    if report.ignore:
        say(f"waived with --ignore: {', '.join(report.ignore)}", STYLES["ignored"])
    _print_verdict(report)


def _table(report: Report, verbose: bool) -> list[list[str]]:
    """A row is a check. A column is a version of transformers, or None for the checks of the files."""
    statuses_by_check: dict[str, dict[str | None, str]] = {}
    for outcome in report.outcomes:
        statuses = statuses_by_check.setdefault(outcome.check, {})
        statuses[outcome.version] = outcome.status
    columns: list[str | None] = [None, *report.versions]

    headings = [_heading(report, column) for column in columns]
    rows = []
    for check, statuses in statuses_by_check.items():
        found_something = any(status not in ("passed", "skipped") for status in statuses.values())
        if verbose or found_something:
            cells = [statuses.get(column, "") for column in columns]
            rows.append([check, *cells])
    totals = []
    for column in columns:
        in_column = [statuses[column] for statuses in statuses_by_check.values() if column in statuses]
        ran = len(in_column) - in_column.count("skipped")
        totals.append(f"{in_column.count('passed')} of {ran}")
    return [["check", *headings], *rows, ["checks passed", *totals]]


def _heading(report: Report, version: str | None) -> str:
    if version is None:
        return "files"
    python = report.pythons.get(version)
    if not python:
        return version
    major_and_minor = ".".join(python.split(".")[:2])
    return f"{version} (py{major_and_minor})"


def _print_table(table: list[list[str]]) -> None:
    widths = [max(map(len, column)) + 2 for column in zip(*table, strict=True)]
    for row in table:
        styled = [(cell.ljust(width), STYLES.get(cell, "")) for cell, width in zip(row, widths, strict=True)]
        line = Text.assemble("  ", *styled)
        line.rstrip()
        stdout.print(line)


def _print_findings(report: Report) -> None:
    for first, *consequences in report.causes:
        head, *details = first.lines()
        say("\n" + head, _style_of(first))
        say("\n".join(details))
        if consequences:
            checks = dict.fromkeys(finding.check for finding in consequences)
            say(f"  The same exception is also found by: {', '.join(checks)}")
    if report.findings:
        say()


def _style_of(finding: Finding) -> str:
    if finding.ignored:
        return STYLES["ignored"]
    return STYLES[finding.severity]


def _print_skipped(report: Report, verbose: bool) -> None:
    checks_by_reason = _skipped_checks(report)
    if verbose:
        for reason, checks in checks_by_reason.items():
            line = f"skipped {', '.join(checks)}: {reason}"
            if reason == report.left_out:
                say(line, "yellow")
            else:
                say(line, "dim")
    elif report.left_out:
        count = len(checks_by_reason[report.left_out])
        say(f"skipped {_counted(count, 'check')}: {report.left_out}", "yellow")
    elif checks_by_reason:
        count = len({check for checks in checks_by_reason.values() for check in checks})
        say(f"skipped {_counted(count, 'check')}; --verbose says which and why", "dim")


def _skipped_checks(report: Report) -> dict[str, list[str]]:
    """The checks that were skipped for each reason. One that several versions skipped is named once."""
    checks_by_reason: dict[str, list[str]] = {}
    for outcome in report.outcomes:
        if not outcome.reason:
            continue
        checks = checks_by_reason.setdefault(outcome.reason, [])
        if outcome.check not in checks:
            checks.append(outcome.check)
    return checks_by_reason


def _print_verdict(report: Report) -> None:
    if report.ok:
        verdict = "passed"
        colour = "green"
    else:
        verdict = "FAILED"
        colour = "red"
    if report.left_out:
        verdict += ", but no code was run"
    kinds = Counter(_kind_of(findings[0]) for findings in report.causes)
    if kinds:
        counts = ", ".join(_counted(count, kind) for kind, count in kinds.items())
        verdict += f" ({counts})"
    say(f"{report.target}: {verdict}\n", colour)


def _kind_of(finding: Finding) -> str:
    if finding.ignored:
        return "ignored finding"
    return finding.severity


def _counted(count: int, noun: str) -> str:
    if count == 1:
        return f"1 {noun}"
    return f"{count} {noun}s"
