"""hubtok works from an install, outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from hub.pushing.kit import contents, published
from hubtok.families import FAMILIES

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[2]
BUNDLES = sorted(spec.parent.name for spec in ROOT.glob("bundles/*/hubtok.toml"))


def run(*command, cwd):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=280)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def uv(*arguments, cwd):
    return run(sys.executable, "-m", "uv", *arguments, cwd=cwd)


@pytest.fixture(scope="module")
def from_wheel(tmp_path_factory):
    """The folder of an environment's programs. The wheel is built from the sdist, so both must be complete."""
    root = tmp_path_factory.mktemp("wheel")
    uv("build", "--out-dir", root, ROOT, cwd=root)
    uv("venv", "--python", sys.executable, "env", cwd=root)
    uv("pip", "install", "--python", "env", *root.glob("*.whl"), cwd=root)
    return root / "env" / "bin"


@pytest.fixture(scope="module")
def from_git(tmp_path_factory):
    """pip installs the last commit; uv only saves it the time of unpacking the dependencies."""
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    root = tmp_path_factory.mktemp("git")
    uv("venv", "--python", sys.executable, "env", cwd=root)
    uv("pip", "install", "--python", "env", "pip", "-r", ROOT / "pyproject.toml", cwd=root)
    run(root / "env" / "bin" / "pip", "install", f"git+{ROOT.as_uri()}", cwd=root)
    return root / "env" / "bin"


@pytest.mark.parametrize("install", ["from_wheel", pytest.param("from_git", marks=pytest.mark.exhaustive)])
def test_an_install_renders_validates_and_pushes_a_copy_of_a_bundle(hub, tmp_path, request, install):
    programs = request.getfixturevalue(install)
    assert str(programs.parent) in run(programs / "python", "-c", "import hubtok; print(hubtok.__file__)", cwd=tmp_path)
    copy = shutil.copytree(ROOT / "bundles" / "blt", tmp_path / "copy")
    for name, entry in json.loads((copy / "hubtok.lock").read_bytes())["files"].items():
        if entry["role"] != "source":
            (copy / name).unlink()
    for command in (["render"], ["validate"], ["push", "--repo-id", "org/copy"]):
        run(programs / "hubtok", *command, cwd=copy)
    assert published(hub, "org/copy") == contents(copy)
    assert contents(copy).keys() == contents(ROOT / "bundles" / "blt").keys()


@pytest.mark.exhaustive
def test_the_wheel_starts_a_new_bundle_like_every_bundle_and_of_every_family(from_wheel, tmp_path):
    starts = [*(("--like", name) for name in BUNDLES), *(("--family", name) for name in FAMILIES)]
    for flag, name in starts:
        run(from_wheel / "hubtok", "new", f"bundles/my-{name}", flag, name, cwd=tmp_path)
    run(from_wheel / "hubtok", "render", cwd=tmp_path)
    run(from_wheel / "hubtok", "validate", *(f"bundles/my-{name}" for name in FAMILIES), cwd=tmp_path)
    for name in BUNDLES:
        copy, original = tmp_path / "bundles" / f"my-{name}", ROOT / "bundles" / name
        assert (copy / "tokenizer.json").read_bytes() == (original / "tokenizer.json").read_bytes()
