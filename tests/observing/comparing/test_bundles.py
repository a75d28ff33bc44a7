"""`diff` on the real bundles."""

import json
import shutil
import tomllib
from importlib.util import find_spec
from pathlib import Path

import pytest

import hubtok
from observing.validating.handwritten import hubtok as cli
from observing.validating.handwritten import write

pytestmark = pytest.mark.slow

BUNDLES = Path(__file__).parents[3] / "bundles"


def test_a_bundle_does_not_differ_from_itself():
    code, out, _ = cli("diff", BUNDLES / "rinalmo", BUNDLES / "rinalmo")
    assert code == 0
    assert "HUBTOK_PROBES=few is set" in out
    assert out.splitlines()[-1].startswith("No difference")


@pytest.mark.exhaustive
def test_two_swapped_ids_among_rwkvs_65536_are_found(tmp_path):
    files = {path.name: path.read_bytes() for path in (BUNDLES / "rwkv7").glob("tokeniz*")}
    backend = json.loads(files["tokenizer.json"])
    vocab = backend["model"]["vocab"]
    first, second = (token for token, number in vocab.items() if number in (41_234, 60_001))
    vocab[first], vocab[second] = vocab[second], vocab[first]
    result = hubtok.diff(BUNDLES / "rwkv7", write(tmp_path, files | {"tokenizer.json": backend}))
    found = {difference.kind: difference for difference in result.differences if difference.effect == "ids"}
    assert found.keys() == {"vocab.moved", "ids.text"}
    assert found["vocab.moved"].count == 2
    assert {found["ids.text"].old, found["ids.text"].new} == {"[41234]", "[60001]"}


@pytest.mark.exhaustive
def test_the_packages_of_a_bundles_own_code_are_installed(tmp_path):
    assert find_spec("wcwidth") is None
    hubtok.new(tmp_path / "old", family="python")
    shutil.copytree(tmp_path / "old", tmp_path / "new")
    spec = tmp_path / "new" / "hubtok.toml"
    code = tmp_path / "new" / tomllib.loads(spec.read_text())["code"]["file"]
    code.write_text(code.read_text() + "\nimport wcwidth\n")
    spec.write_text(spec.read_text().replace("[code]\n", '[code]\npackages = ["wcwidth"]\n'))
    for name in ("old", "new"):
        hubtok.render(tmp_path / name)
    assert hubtok.diff(tmp_path / "old", tmp_path / "new").differences == ()
