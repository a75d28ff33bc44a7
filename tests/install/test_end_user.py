"""The main job on the real input: render the five bundles, push them, and load them by name as a user would."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from hub.pushing.kit import contents, published
from hubtok import audit

BUNDLES = Path(__file__).parents[2] / "bundles"
CONTRACTS = {
    "bet": ("BETByteTokenizer", "<eos>", [60, 101, 111, 115, 62]),
    "blt": ("BLTTokenizer", "a</s>", [1, 101, 64, 51, 119, 66, 2]),
    "evo1": ("ByteTokenizer", "hé", [104, 195, 169]),
    "rwkv7": ("Rwkv7Tokenizer", "Hello ", [33155, 33]),
    "rinalmo": ("RiNALMoTokenizer", "acgu x", [0, 5, 6, 7, 8, 3, 3, 2]),
}
# What transformers says without PyTorch, and on the first download of any remote code whose revision is not pinned.
STOCK_NOTICES = re.compile(
    r".*PyTorch was not found.*\n|.*A new version of the following files.*\n- tokenization_.*\n.*\n"
)
END_USER = """
import json, sys
from transformers import AutoTokenizer

for name, text in json.loads(sys.argv[1]).items():
    tokenizer = AutoTokenizer.from_pretrained(f"org/{name}", trust_remote_code=True)
    tokenizer.encode("A " * 200_000, verbose=False)  # enough to pay for the direct path's tables
    result = tokenizer(text)
    is_direct = result.encodings is not None and not isinstance(result.encodings, list)
    print(json.dumps([type(tokenizer).__name__, result["input_ids"], is_direct]))
"""


@pytest.mark.parametrize(
    "names",
    [
        pytest.param(["rinalmo"], marks=pytest.mark.slow),
        pytest.param(["bet", "blt", "evo1", "rwkv7"], marks=pytest.mark.exhaustive),
    ],
    ids="+".join,
)
def test_pushed_bundles_load_by_name_with_the_contracts_ids(hub, tmp_path, names):
    contracts = {name: CONTRACTS[name] for name in names}
    for name in names:
        (tmp_path / "bundles" / name).mkdir(parents=True)
        for file, entry in json.loads((BUNDLES / name / "hubtok.lock").read_bytes())["files"].items():
            if entry["role"] == "source":
                shutil.copy(BUNDLES / name / file, tmp_path / "bundles" / name)
    for command in (["render"], ["push", "--namespace", "org"]):
        subprocess.run([sys.executable, "-m", "hubtok", *command], cwd=tmp_path, check=True, timeout=280)
    for name in names:
        assert published(hub, f"org/{name}") == contents(BUNDLES / name)
        assert {problem.kind for problem in audit(f"org/{name}").problems} <= {"extras"}

    texts = json.dumps({name: text for name, (_, text, _) in contracts.items()})
    environment = {**os.environ, **hub.environment(tmp_path / "empty", None), "HF_HUB_DISABLE_PROGRESS_BARS": "1"}
    done = subprocess.run([sys.executable, "-c", END_USER, texts], env=environment, capture_output=True, text=True)
    assert STOCK_NOTICES.sub("", done.stderr) == ""
    assert list(map(json.loads, done.stdout.splitlines())) == [[cls, ids, True] for cls, _, ids in contracts.values()]
