"""A bundle of the python family on every version of transformers, and in every command."""

import json
import os
import shutil
import subprocess
import sys
from hashlib import sha256

import cloudpickle
import pytest

from docs.test_examples import follow, run
from fakehub import FakeHub
from hubtok.observing.running.environments import python_for
from kept import duties, kit
from kept.test_python_family import TEMPLATES


@pytest.mark.exhaustive
def test_each_version_does_every_duty_with_what_the_last_one_saved(tmp_path):
    folder = kit.bundle(tmp_path / "bundle", kit.rule("pairs"), "", TEMPLATES)
    shutil.copytree(cloudpickle.__path__[0], tmp_path / "packages/cloudpickle")
    for version in ("latest", "4.46.3", "5.0.0", "4.57.6"):
        saved = tmp_path / f"saved_on_{version.replace('.', '_')}"
        command = [python_for(version), duties.__file__, folder, saved]
        environment = {**os.environ, "HF_HOME": f"{saved}_home", "PYTHONPATH": str(tmp_path / "packages")}
        done = subprocess.run(command, capture_output=True, text=True, env=environment)
        assert done.returncode == 0, (version, done.stderr)
        folder = saved


@pytest.mark.slow
def test_the_page_and_then_every_command(tmp_path):
    with FakeHub() as hub:
        assert follow("docs/own-code.md", tmp_path, hub) == 2

        def hubtok(*words):
            command = [sys.executable, "-m", "hubtok", *words]
            return run(command, tmp_path, {**os.environ, **hub.environment(tmp_path / "home")})

        assert "[21, 2, 43, 14]" in hubtok("show", "sums", "12+345")
        hub.seed("org/sums", {"README.md": "The model's card."})
        hubtok("push", "sums", "--repo-id", "org/sums")
        published = hub.files("org/sums")
        assert {"tokenization_sums.py", "vocab.txt"} <= published.keys()
        assert "tokenizer.json" not in published
        assert json.loads(hubtok("diff", "org/sums", "sums", "--trust-remote-code", "--json"))["differences"] == []
        digest = sha256((tmp_path / "sums/rule.py").read_bytes()).hexdigest()
        assert "rule.py" in hubtok("audit", "org/sums", "--accept-extras", digest)
