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
from kept import test_beside_a_family as beside
from kept.test_python_family import TEMPLATES


def run_on(version, arguments, folder):
    """With cloudpickle, which is plain Python, so that no other environment has to be built."""
    shutil.copytree(cloudpickle.__path__[0], folder / "packages/cloudpickle", dirs_exist_ok=True)
    environment = {**os.environ, "HF_HOME": str(folder / version), "PYTHONPATH": str(folder / "packages")}
    done = subprocess.run([python_for(version), *arguments], capture_output=True, text=True, env=environment)
    assert done.returncode == 0, (version, done.stderr)


@pytest.mark.exhaustive
def test_each_version_does_every_duty_with_what_the_last_one_saved(tmp_path):
    folder = kit.bundle(tmp_path / "bundle", kit.rule("pairs"), "", TEMPLATES)
    for version in ("latest", "4.46.3", "5.0.0", "4.57.6"):
        saved = tmp_path / f"saved_on_{version.replace('.', '_')}"
        run_on(version, [duties.__file__, folder, saved], tmp_path)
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


BESIDE_A_FAMILY = """
import pickle, sys
import cloudpickle
from transformers import AutoTokenizer

letters, fast = (AutoTokenizer.from_pretrained(folder, trust_remote_code=True) for folder in sys.argv[1:3])
letters.save_pretrained(sys.argv[3])
cloudpickle.register_pickle_by_value(sys.modules[type(letters).__module__])
sent = pickle.loads(cloudpickle.dumps(letters))
for tok in (letters, sent, AutoTokenizer.from_pretrained(sys.argv[3], trust_remote_code=True)):
    assert tok.prompts(["ab", "c"]) == [[2, 5, 6], [2, 7, 0]]
    assert tok("abc", backwards=True)["input_ids"] == [7, 6, 5]
    assert tok.init_kwargs["requirements"] == ["regex"]
assert fast(["ab", "c"], padding=True)["input_ids"] == [[6, 5], [7, 0]]
assert fast.twice("a") == [5, 7] * 2
"""


@pytest.mark.exhaustive
@pytest.mark.parametrize("version", ["4.46.3", "4.57.6", "5.0.0", "latest"])
def test_each_version_runs_kept_code_beside_a_family(tmp_path, version):
    letters = beside.letters_bundle(tmp_path / "letters", keys=beside.KEYS + 'packages = ["regex"]')
    fast = beside.letters_bundle(
        tmp_path / "fast", beside.FAST_CLASS + beside.REVERSING, 'keep = ["__call__", "twice"]'
    )
    run_on(version, ["-c", BESIDE_A_FAMILY, letters, fast, tmp_path / "saved"], tmp_path)
