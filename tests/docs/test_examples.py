"""The commands in the docs work as they are written, and print what the docs show."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig

import pytest

from fakehub import FakeHub
from sources import ROOT

BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
EXPECTED_FAILURE = re.compile(r"^(.*?)\s*# exits (\d)$", re.MULTILINE)

WRITTEN_FOR_4_33 = """
import json

from transformers import PreTrainedTokenizer


class OldTokenizer(PreTrainedTokenizer):
    vocab_files_names = {"vocab_file": "vocab.json"}

    def __init__(self, vocab_file, **kwargs):
        super().__init__(**{"pad_token": "<pad>", "unk_token": "<unk>", **kwargs})
        with open(vocab_file) as file:
            self.vocab = json.load(file)

    @property
    def vocab_size(self):
        return len(self.vocab)

    def get_vocab(self):
        return dict(self.vocab)

    def _tokenize(self, text):
        return list(text)

    def _convert_token_to_id(self, token):
        return self.vocab.get(token, 1)

    def _convert_id_to_token(self, index):
        return list(self.vocab)[index]
"""


@pytest.fixture
def hub():
    with FakeHub() as hub:
        yield hub


def follow(page, folder, hub):
    """Runs the page's blocks in order, and returns how many it ran.

    A toml block is what the reader edits the spec into. An output block shows what the block before it printed.
    """
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    environment = {**os.environ, **hub.environment(folder / "home"), "PATH": path}
    printed = []
    for language, block in BLOCK.findall((ROOT / page).read_text("utf-8")):
        if language == "toml":
            next(folder.glob("*/hubtok.toml")).write_text(block)
        elif language == "output":
            assert_shown(block, printed[-1])
        elif language == "python":
            printed.append(run([sys.executable, "-c", block], folder, environment))
        elif language == "sh":
            script = EXPECTED_FAILURE.sub(r"code=0; \1 || code=$?; test $code = \2", block)
            printed.append(run(["bash", "-e", "-c", script], folder, environment))
    return len(printed)


def run(command, folder, environment):
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, (command[-1], done.stdout, done.stderr)
    assert "Traceback" not in done.stderr
    return done.stdout


def assert_shown(shown, printed):
    """Line for line, but for the newest transformers' number. Three dots stand for anything."""
    pattern = re.escape(shown).replace(re.escape("..."), ".*")
    pattern = re.sub(r"\b5\\\.\d+\\\.\d+", r"[.\\d]+", pattern)
    assert re.fullmatch(pattern, printed, re.DOTALL), printed


def seed_example(hub):
    hub.seed("org/rna", {file.name: file.read_bytes() for file in (ROOT / "examples/rna-model").glob("*.*")})
    return hub.files("org/rna")


def assert_only_proposed(hub, repo_id, before):
    """The pull request adds a generated module, and leaves the old one for the checkpoints that fetch it."""
    proposed = hub.files(repo_id, "refs/pr/1")
    assert hub.files(repo_id) == before
    assert all(proposed[name] == before[name] for name in before if name.endswith((".py", ".md")))
    assert any(name.startswith("tokenization_") for name in proposed.keys() - before.keys())


@pytest.mark.slow
def test_the_readme_in_a_fresh_clone(tmp_path, hub, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.delenv("HUBTOK_PROBES")
    clone = tmp_path / "clone"
    shutil.copytree(ROOT, clone, ignore=shutil.ignore_patterns(".*", "my-*", "tests", "__pycache__"))
    assert follow("README.md", clone, hub) == 1
    config = json.loads((clone / "my-model/tokenizer_config.json").read_bytes())
    assert "tokenization_rna.RnaTokenizer" not in config["auto_map"]["AutoTokenizer"]
    assert not hub.log


@pytest.mark.slow
def test_a_new_model(tmp_path, hub):
    assert follow("docs/guides/new-model.md", tmp_path, hub) == 5
    assert "tokenization_protein.py" in hub.files("org/protein")


@pytest.mark.exhaustive
@pytest.mark.parametrize("page", ["docs/guides/hand-written.md", "docs/replacing.md"])
def test_a_hand_written_tokenizer(tmp_path, hub, page):
    before = seed_example(hub)
    assert follow(page, tmp_path, hub) > 1
    assert_only_proposed(hub, "org/rna", before)


@pytest.mark.exhaustive
def test_a_model_that_does_not_load(tmp_path, hub):
    config = {"tokenizer_class": "OldTokenizer", "auto_map": {"AutoTokenizer": ["tokenization_old.OldTokenizer", None]}}
    vocab = {token: index for index, token in enumerate(["<pad>", "<unk>", *"ACGU"])}
    files = {"tokenizer_config.json": json.dumps(config), "vocab.json": json.dumps(vocab)}
    hub.seed("org/old-model", {**files, "tokenization_old.py": WRITTEN_FOR_4_33, "README.md": "The model's card."})
    before = hub.files("org/old-model")
    assert follow("docs/guides/does-not-load.md", tmp_path, hub) == 5
    assert_only_proposed(hub, "org/old-model", before)
