"""A measurement, and its target."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Target:
    """Ours may be `times` theirs, or else `more` than theirs."""

    times: float
    more: float = 0


@dataclass(frozen=True)
class Row:
    bundle: str
    workload: str
    against: str
    ours: float
    theirs: float
    target: Target | None = None
    unit: str = "s"

    @property
    def ratio(self) -> float:
        return self.ours / self.theirs

    @property
    def missed(self) -> bool:
        if self.target is None:
            return False
        return self.ratio > self.target.times and self.ours > self.theirs + self.target.more
