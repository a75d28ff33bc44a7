"""Results as they come in, and the report that they add up to."""

from dataclasses import dataclass, field, replace

from hubtok.observing.child.faults import Fault
from hubtok.observing.validating.catalogue import CATALOGUE
from hubtok.observing.validating.report import Finding, Outcome, Status

STOCK_FIX = "The class is transformers' own, in {}: avoid this use of it, or try another version."


@dataclass
class Column:
    """The results of the checks on one version, or with `version` None, on the files."""

    version: str | None
    faults: dict[str, list[Fault]] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    excused: set[str] = field(default_factory=set)  # the checks whose faults are transformers' own
    only_warn: set[str] = field(default_factory=set)

    def record(self, check: str, *faults: Fault, skipped: str | None = None) -> None:
        self.faults.setdefault(check, []).extend(faults)
        if skipped:
            self.skipped[check] = skipped

    def skip_rest(self, checks: list[str], reason: str) -> None:
        for check in checks:
            if check not in self.faults:
                self.record(check, skipped=reason)

    def findings(self, check: str) -> list[Finding]:
        """Without their versions, so that equal ones of several versions can be merged."""
        return [self._finding(check, fault) for fault in self.faults.get(check, ())]

    def _finding(self, check: str, fault: Fault) -> Finding:
        fix = fault.fix or CATALOGUE[check].fix
        finding = Finding(check, "error", fault.message, fault.call, fault.got, fault.wanted, fix)
        if check in self.excused:
            return replace(finding, severity="warning", fix=STOCK_FIX)
        if fault.warning or check in self.only_warn:
            return replace(finding, severity="warning")
        return finding

    def outcome(self, check: str, *, is_ignored: bool) -> Outcome:
        severities = {finding.severity for finding in self.findings(check)}
        status: Status = "passed"
        if severities and is_ignored:
            status = "ignored"
        elif "error" in severities:
            status = "error"
        elif severities:
            status = "warning"
        elif check in self.skipped:
            return Outcome(check, self.version, "skipped", self.skipped[check])
        return Outcome(check, self.version, status, None)


def add_up(columns: list[Column], ignore: tuple[str, ...]) -> tuple[tuple[Outcome, ...], tuple[Finding, ...]]:
    """Every outcome, and each finding once with the versions that show it; errors first."""
    outcomes = []
    versions_of: dict[Finding, list[str]] = {}
    for check in CATALOGUE:
        for column in columns:
            if check in column.faults:
                outcomes.append(column.outcome(check, is_ignored=check in ignore))
            for finding in column.findings(check):
                versions = versions_of.setdefault(finding, [])
                if column.version and column.version not in versions:
                    versions.append(column.version)
    findings = [_completed(finding, versions, ignore) for finding, versions in versions_of.items()]
    findings.sort(key=lambda each: (each.ignored, each.severity != "error"))
    return tuple(outcomes), tuple(findings)


def _completed(finding: Finding, versions: list[str], ignore: tuple[str, ...]) -> Finding:
    fix = finding.fix
    if fix == STOCK_FIX:
        fix = STOCK_FIX.format(", ".join(versions))
    return replace(finding, fix=fix, versions=tuple(versions), ignored=finding.check in ignore)
