"""Installs the hubtok that this action ships with into the Python that runs this. Its argument is uv's path.

Of the workspace's uv settings only the index is used: an override or a constraint there is meant for that project.
"""

import json
import runpy
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

PROJECT = Path(__file__).resolve().parents[3]


def as_toml(value: Any) -> str:
    """No library is installed yet. Strings and booleans are written as in JSON."""
    if isinstance(value, dict):
        return "{" + ", ".join(assignments(value)) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(as_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def assignments(table: dict[str, Any]) -> list[str]:
    return [f"{as_toml(key)} = {as_toml(value)}" for key, value in table.items()]


def install(uv: str) -> int:
    indexes = runpy.run_path(str(PROJECT / "scripts/hubtok/observing/running/indexes.py"))
    command = [uv, "pip", "install", "--quiet", "--python", sys.executable, str(PROJECT)]
    with TemporaryDirectory() as outside_the_workspace:
        settings = "\n".join(assignments(indexes["uv_settings"]()))
        Path(outside_the_workspace, "uv.toml").write_text(settings, encoding="utf-8")
        return subprocess.run(command, cwd=outside_the_workspace, env=indexes["uv_environment"]()).returncode


if __name__ == "__main__":
    sys.exit(install(sys.argv[1]))
