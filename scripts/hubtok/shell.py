"""Commands that hubtok prints for a person to type."""

import os
import shlex
import subprocess
from collections.abc import Iterable


def command_line(words: Iterable[object]) -> str:
    """Quoted for this system's shell: cmd.exe would keep single quotes as part of a word."""
    arguments = [str(word) for word in words]
    if os.name == "nt":
        return subprocess.list2cmdline(arguments)
    return shlex.join(arguments)
