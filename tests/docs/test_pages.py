"""The commands in the docs work as they are written, and the links lead somewhere."""

import json
import os
import re
import runpy
import subprocess
import sys
import sysconfig

import pytest

from fakehub import FakeHub
from sources import ROOT

HAND_WRITTEN = """
import json

from transformers import PreTrainedTokenizer


class RnaTokenizer(PreTrainedTokenizer):
    vocab_files_names = {"vocab_file": "vocab.json"}
    model_input_names = ["input_ids", "attention_mask"]

    def __init__(self, vocab_file, **kwargs):
        with open(vocab_file) as file:
            self.ids = json.load(file)
        super().__init__(**{"pad_token": "<pad>", "unk_token": "<unk>", **kwargs})

    vocab_size = property(lambda self: len(self.ids))

    def get_vocab(self):
        return dict(self.ids)

    def _tokenize(self, text):
        return list(text)

    def _convert_token_to_id(self, token):
        return self.ids.get(token, 1)

    def _convert_id_to_token(self, index):
        return list(self.ids)[index]
"""


@pytest.fixture
def hub():
    with FakeHub() as hub:
        yield hub


def follow(page, folder, hub, only=""):
    """Runs the page's blocks in order. A toml block is what the reader edits the new spec into."""
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    settings = {**os.environ, **hub.environment(folder / "home"), "PATH": path}
    ran = 0
    for kind, block in re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.MULTILINE | re.DOTALL):
        if kind == "toml":
            next(folder.glob("*/hubtok.toml")).write_text(block)
            continue
        commands = (
            [[sys.executable, "-c", block]] if kind == "python" else [["sh", "-c", c] for c in block.splitlines()]
        )
        for command in (command for command in commands if command[-1].startswith(only)):
            done = subprocess.run(command, cwd=folder, env=settings, capture_output=True, text=True, timeout=300)
            assert done.returncode == ("# exits 1" in command[-1]), (command[-1], done.stdout, done.stderr)
            assert "Traceback" not in done.stderr
            ran += 1
    return ran


def seed_hand_written(hub):
    config = {"tokenizer_class": "RnaTokenizer", "auto_map": {"AutoTokenizer": ["tokenization_rna.RnaTokenizer", None]}}
    vocab = {token: index for index, token in enumerate(["<pad>", "<unk>", *"ACGU"])}
    files = {"tokenizer_config.json": json.dumps(config), "vocab.json": json.dumps(vocab)}
    hub.seed("org/rna", {**files, "tokenization_rna.py": HAND_WRITTEN, "README.md": "The model's card."})
    return hub.files("org/rna")


def assert_only_proposed(hub, before):
    """The pull request adds a generated module, and leaves the old one for the checkpoints that fetch it."""
    proposed = hub.files("org/rna", "refs/pr/1")
    assert hub.files("org/rna") == before
    assert all(proposed[name] == before[name] for name in ("README.md", "tokenization_rna.py"))
    assert any(name.endswith(".py") for name in proposed.keys() - before.keys())


@pytest.mark.slow
def test_the_readme(tmp_path, hub):
    before = seed_hand_written(hub)
    assert follow("README.md", tmp_path, hub, only=("hubtok", "from transformers")) == 7
    assert_only_proposed(hub, before)
    assert "tokenization_dna.py" in hub.files("org/dna")


@pytest.mark.slow
def test_the_tutorial(tmp_path, hub):
    assert follow("docs/tutorial.md", tmp_path, hub) == 9
    assert "tokenization_protein.py" in hub.files("org/protein")


@pytest.mark.slow
def test_replacing_a_hand_written_tokenizer(tmp_path, hub):
    before = seed_hand_written(hub)
    assert follow("docs/replacing.md", tmp_path, hub) > 1
    assert_only_proposed(hub, before)


def test_the_reference_pages_are_what_the_code_says():
    pages = runpy.run_path(str(ROOT / "scripts/write_reference.py"))["pages"]()
    stale = [name for name, text in pages.items() if (ROOT / "docs" / name).read_text("utf-8") != text]
    assert not stale, "Run `make docs`."
    assert not [line for text in pages.values() for line in text.splitlines() if "| None" in line]


def test_the_readme_lists_every_bundle():
    listed = re.findall(r"^\| \[`([\w-]+)`\]\(bundles/", (ROOT / "README.md").read_text("utf-8"), re.MULTILINE)
    assert sorted(listed) == sorted(spec.parent.name for spec in ROOT.glob("bundles/*/hubtok.toml"))


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))], ids=lambda page: page.name
)
def test_links(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / (file or page.name)
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
