"""Makes an environment with the lowest version that pyproject.toml declares of each dependency: lowest.py FOLDER"""

import subprocess
import sys
import tomllib
from pathlib import Path

from uv import find_uv_bin

from hubtok.observing.running.indexes import uv_environment


def main(folder: Path) -> None:
    project = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]
    floors = [requirement.replace(">=", "==") for requirement in project["dependencies"]]
    commands = [
        ["venv", "--clear", "--python", sys.executable, str(folder)],
        ["pip", "install", "--python", str(folder / "bin" / "python"), "--editable", ".[dev]", *floors],
    ]
    for command in commands:
        subprocess.run([find_uv_bin(), "--quiet", *command], check=True, env=uv_environment())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
