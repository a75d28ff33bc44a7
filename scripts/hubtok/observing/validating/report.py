"""What `validate` returns."""

import re
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

Severity = Literal["error", "warning"]
Status = Literal["passed", "warning", "error", "ignored", "skipped"]


@dataclass(frozen=True)
class Finding:
    """One fault. `versions` are the transformers versions that show it; a fault of the files has none."""

    check: str
    severity: Severity
    message: str
    input: str
    got: str
    wanted: str
    fix: str
    versions: tuple[str, ...] = ()
    ignored: bool = False

    def lines(self) -> list[str]:
        label = f"ignored {self.severity}" if self.ignored else self.severity
        where = f" (transformers {', '.join(self.versions)})" if self.versions else ""
        details = {"input": self.input, "got": self.got, "wanted": self.wanted, "fix": self.fix}
        rows = [f"  {name + ':':8}" + text.replace("\n", "\n" + " " * 10) for name, text in details.items()]
        return [f"{label} {self.check}: {self.message}{where}", *rows]

    def to_json(self) -> dict[str, Any]:
        return {**asdict(self), "versions": list(self.versions)}


@dataclass(frozen=True)
class Outcome:
    """How one check went on one version, or with `version` None, on the files. A skipped one has a reason."""

    check: str
    version: str | None
    status: Status
    reason: str | None = None


@dataclass(frozen=True)
class Report:
    """All that `validate` found in one target.

    `left_out` says why no code was run, if none was. `pythons` has the version of Python that each version ran on.
    """

    target: str
    commit: str | None
    versions: tuple[str, ...]
    outcomes: tuple[Outcome, ...]
    findings: tuple[Finding, ...]
    strict: bool = False
    ignore: tuple[str, ...] = ()
    left_out: str | None = None
    pythons: dict[str, str] = field(default_factory=dict)

    @property
    def failures(self) -> list[Finding]:
        """The findings that fail the target."""
        return [each for each in self.findings if not each.ignored and (self.strict or each.severity == "error")]

    @property
    def causes(self) -> list[list[Finding]]:
        """The findings, with those together that are one exception from one line of the tokenizer's code."""
        groups: dict[object, list[Finding]] = {}
        for finding in self.findings:
            place = re.search(r"^(\w+)\b.* (\(\S+\.py, line \d+\))$", finding.got)
            key = (place.groups(), finding.severity, finding.ignored) if place else finding
            groups.setdefault(key, []).append(finding)
        return list(groups.values())

    @property
    def ok(self) -> bool:
        return not self.failures

    def to_json(self) -> dict[str, Any]:
        return {
            "target": self.target,
            "commit": self.commit,
            "ok": self.ok,
            "strict": self.strict,
            "ignore": list(self.ignore),
            "left_out": self.left_out,
            "versions": list(self.versions),
            "pythons": self.pythons,
            "checks": [asdict(outcome) for outcome in self.outcomes],
            "findings": [finding.to_json() for finding in self.findings],
        }
