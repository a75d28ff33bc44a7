"""The card's snippets run, and give the ids of its examples."""

import os
import re
import subprocess
import sys

import pytest
from tokenizers import Tokenizer
from uv import find_uv_bin

from fakehub import FakeHub
from hub.pushing.kit import REPO, contents, write_bundle
from hubtok.observing.running.indexes import uv_environment

SPLITS = {"config": "split_special_tokens = true", "ids": [1, 1, 1, 1, 1, 2]}
CASES = [({"ids": [0, 2]}, [0, 2]), (SPLITS, [1, 1, 1, 1, 1, 2])]


def card_of(folder, **parts):
    return (write_bundle(folder, **parts) / "README.md").read_text("utf-8")


def snippet_for_tokenizers(card):
    (snippet,) = re.findall(r"(?s)```python\n(from tokenizers import.*?)```", card)
    return snippet


@pytest.mark.parametrize(("parts", "ids"), CASES)
def test_the_snippet_for_tokenizers_alone_gives_the_examples_ids(tmp_path, parts, ids):
    snippet = snippet_for_tokenizers(card_of(tmp_path, text="<pad>A", **parts))
    from_disk = snippet.replace(f'from_pretrained("{REPO}")', "from_file(path)")
    names = {"path": str(tmp_path / "tokenizer.json")}
    exec(from_disk, names)
    assert (names["Tokenizer"], names["ids"]) == (Tokenizer, ids)


@pytest.fixture(scope="module")
def tokenizers_1(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tokenizers_1")
    command = [find_uv_bin(), "pip", "install", "--python", sys.executable, "--no-deps", "--target", folder]
    subprocess.run([*command, "tokenizers==1.0.1"], env=uv_environment(), cwd=folder, check=True)
    return folder


@pytest.mark.exhaustive
@pytest.mark.parametrize(("parts", "ids"), CASES)
def test_it_runs_as_it_stands_on_tokenizers_1(tmp_path, tokenizers_1, parts, ids):
    snippet = snippet_for_tokenizers(card_of(tmp_path / "dna", text="<pad>A", **parts))
    with FakeHub() as hub:
        hub.seed(REPO, contents(tmp_path / "dna"))
        environment = {**os.environ, **hub.environment(tmp_path / "home"), "PYTHONPATH": str(tokenizers_1)}
        code = f"{snippet}import tokenizers\nprint(tokenizers.__version__, list(ids))"
        done = subprocess.run(
            [sys.executable, "-c", code], env=environment, capture_output=True, text=True, timeout=120
        )
    assert done.stdout == f"1.0.1 {ids}\n", done.stderr


@pytest.mark.parametrize(("remote_code", "warns"), [("none", True), ("optional", False), ("required", False)])
def test_only_a_bundle_without_a_module_warns_of_the_models_own_class(tmp_path, remote_code, warns):
    assert ("`qwen2`" in card_of(tmp_path, top=f'remote_code = "{remote_code}"')) == warns


def test_a_difference_keeps_its_code_and_nothing_else_is_markup(tmp_path):
    card = card_of(tmp_path, hub='differences = ["`build_prompt` is *gone*."]')
    assert "- `build_prompt` is \\*gone\\*.\n" in card
