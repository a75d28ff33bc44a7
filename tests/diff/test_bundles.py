"""`diff` on the real bundles."""

import json
import os
from pathlib import Path

import pytest

import hubtok
from validate.handwritten import hubtok as cli
from validate.handwritten import write

pytestmark = pytest.mark.slow

BUNDLES = Path(__file__).parents[2] / "bundles"
ORIGINALS = os.environ.get("HUBTOK_ORIGINALS")
CORRECTED = {
    "bet": {"lookup.unknown", "decode.unused", "added-tokens"},
    "blt": {
        *("ids.wrapped", "ids.special-text", "old-raises.ids.padded", "special.changed", "vocab.removed"),
        *("vocab.added-special", "old-raises.decode.skip-special", "old-raises.decode.unused"),
    },
    "evo1": {
        *("old-raises.ids.batch", "old-raises.ids.words", "ids.tokenize", "lookup.token", "lookup.id", "ids.pair"),
        *("added-tokens", "decode.skip-special", "decode.unused", "old-raises.lookup.unknown"),
    },
    "rwkv7": {
        *("old-raises.ids.text", "old-raises.ids.words", "offsets.truncated", "offsets.padded", "decode.text"),
        "decode.unused",
    },
    "rinalmo": {"decode.text", "decode.unused", "added-tokens"},
}


def test_a_bundle_does_not_differ_from_itself():
    code, out, _ = cli("diff", BUNDLES / "rinalmo", BUNDLES / "rinalmo")
    assert code == 0
    assert out.startswith("No difference")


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


@pytest.mark.skipif(not ORIGINALS, reason="HUBTOK_ORIGINALS names no folder of the hand-written originals")
@pytest.mark.parametrize("name", CORRECTED)
def test_a_bundle_differs_from_its_original_only_where_it_corrects_it(name):
    result = hubtok.diff(Path(ORIGINALS, name), BUNDLES / name)
    assert {difference.kind for difference in result.differences} == CORRECTED[name]
