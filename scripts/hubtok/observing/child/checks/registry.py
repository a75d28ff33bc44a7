"""What a check is."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Check:
    """`of_files` says that the repo is to blame for a fault even when the class is one of transformers' own."""

    id: str
    description: str
    fix: str
    run: Callable[..., Any]
    of_files: bool = False


def check(check_id: str, fix: str, *, of_files: bool = False) -> Callable[[Callable[..., Any]], Check]:
    return lambda function: Check(check_id, " ".join((function.__doc__ or "").split()), fix, function, of_files)
