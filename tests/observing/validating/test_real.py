"""Real versions of transformers, the bundles, public repos, and the tokenizers that the bundles replace."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from huggingface_hub import hf_hub_download, list_repo_files

import hubtok
from observing.validating.handwritten import MODULE, tiny
from sources import ROOT

pytestmark = pytest.mark.slow

BUNDLES = sorted(spec.parent for spec in ROOT.glob("bundles/*/hubtok.toml"))
ACROSS_VERSIONS = ("load.examples", "agree.json", "copy.spawn", "versions.ids", "versions.saved")
ORIGINALS = os.environ.get("HUBTOK_ORIGINALS")
SAVE_STOCK = """
from transformers import ByT5Tokenizer, EsmTokenizer
ByT5Tokenizer().save_pretrained("byt5")
tokens = ["<cls>", "<pad>", "<eos>", "<unk>", *"LAGVSERTIDPKQNFYMHWCXBUZO.-", "<null_1>", "<mask>"]
open("vocab.txt", "w").write("\\n".join(tokens))
EsmTokenizer("vocab.txt").save_pretrained("esm")
"""
FAULTS_OF_ORIGINALS = {
    "bet": ["unknown token gets the id", "past the vocabulary decodes to text", "do not get fresh ids"],
    "blt": ["encode gives other ids", "differ on a special token", "padding raises", "outside the embedding"],
    "evo1": [
        *("a batch raises", "tokenize gives other ids", "disagrees with get_vocab", "not its two texts"),
        *("added token is not found", "skip_special_tokens leaves", "do not get fresh ids"),
    ],
    "rwkv7": ["empty text raises", "words raises", "under left truncation", "argument padding_side", "placeholder"],
    "rinalmo": ["encode as the unknown token", "do not get fresh ids"],
}


@pytest.mark.parametrize("bundle", BUNDLES, ids=lambda folder: folder.name)
def test_every_bundle_passes_with_no_waiver(bundle):
    assert_passes(hubtok.validate(bundle), ("load.examples", "agree.json", "copy.spawn"), times=1)


@pytest.mark.parametrize("name", ["blt", "rinalmo"])
def test_a_few_bundles_pass_on_the_oldest_version_and_the_latest(name):
    assert_passes(hubtok.validate(ROOT / "bundles" / name, transformers="4.46.3,latest"), ACROSS_VERSIONS, times=2)


@pytest.mark.exhaustive
@pytest.mark.parametrize("bundle", BUNDLES, ids=lambda folder: folder.name)
def test_every_bundle_passes_on_every_version(bundle):
    assert_passes(hubtok.validate(bundle, transformers="all"), ACROSS_VERSIONS, times=4)


def assert_passes(report, checks, times):
    assert {finding.check for finding in report.findings} <= {"runtimes.bytes", "runtimes.load", "time.linear"}, (
        report.findings
    )
    assert report.ok
    for check in checks:
        assert [outcome.status for outcome in report.outcomes if outcome.check == check] == ["passed"] * times


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    "repo",
    ["openai-community/gpt2", "google-bert/bert-base-uncased", "google-t5/t5-small", "FacebookAI/xlm-roberta-base"],
)
def test_a_public_tokenizer_raises_no_false_alarm(repo, tmp_path):
    for name in list_repo_files(repo):
        if "/" not in name and name.endswith((".json", ".txt", ".model")):
            shutil.copy(hf_hub_download(repo, name), tmp_path)
    assert_no_false_alarm(hubtok.validate(tmp_path))


@pytest.mark.exhaustive
def test_a_public_repo_is_validated_by_its_id():
    assert_no_false_alarm(hubtok.validate("openai-community/gpt2"))


def assert_no_false_alarm(report):
    assert report.failures == []
    assert sum(outcome.status == "passed" for outcome in report.outcomes) > 25


@pytest.mark.exhaustive
def test_saved_classes_of_transformers_raise_no_false_alarm(tmp_path):
    subprocess.run([sys.executable, "-c", SAVE_STOCK], cwd=tmp_path, check=True)
    for name in ("byt5", "esm"):
        assert hubtok.validate(tmp_path / name).failures == []
    report = hubtok.validate(tmp_path / "byt5", transformers="4.57.6")
    (finding,) = [finding for finding in report.findings if finding.check == "load.auto"]
    assert (finding.severity, finding.versions) == ("warning", ("4.57.6",))


def test_ids_that_depend_on_the_version_and_a_copy_that_another_cannot_load_are_caught(tmp_path):
    body = """
        def __init__(self, saved_by=MAJOR, **kwargs):
            assert saved_by <= MAJOR
            super().__init__(saved_by=MAJOR, **kwargs)
        def _tokenize(self, text):
            return super()._tokenize(text.replace("7", MAJOR))
    """
    module = f"import transformers\nMAJOR = transformers.__version__[0]\n{MODULE}"
    report = hubtok.validate(tiny(tmp_path, body, module=module), transformers="4.57.6,latest")
    found = {finding.check: finding for finding in report.failures}
    assert (found["versions.ids"].input, found["versions.ids"].got) == ("tok('7')", "[1, 56, 2]")
    assert found["versions.ids"].wanted == "[1, 55, 2]"
    assert found["versions.saved"].versions == ("4.57.6",)


@pytest.mark.skipif(not ORIGINALS, reason="HUBTOK_ORIGINALS names no folder of the hand-written originals")
@pytest.mark.parametrize("name", FAULTS_OF_ORIGINALS)
def test_an_original_fails_with_the_faults_that_its_bundle_corrects(name):
    report = hubtok.validate(Path(ORIGINALS, name))
    messages = "\n".join(finding.message for finding in report.findings)
    assert not report.ok
    assert [words for words in FAULTS_OF_ORIGINALS[name] if words not in messages] == []
