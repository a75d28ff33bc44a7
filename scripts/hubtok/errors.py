"""The errors that hubtok reports. The CLI prints the message and exits with `exit_code`."""

from collections.abc import Iterable


class HubtokError(Exception):
    """Something that the user can mend. The message names the file, the place and the fix."""

    exit_code = 1


class UsageError(HubtokError):
    """An argument, or a file that an argument names, cannot be used."""

    exit_code = 2


class SpecError(UsageError):
    """A spec, or a file that it names, has one or more problems."""

    def __init__(self, problems: str | Iterable[str]) -> None:
        self.problems = [problems] if isinstance(problems, str) else list(problems)
        super().__init__("\n".join(self.problems))


class ServiceError(HubtokError):
    """The Hub or an install failed."""

    exit_code = 3
