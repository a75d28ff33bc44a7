"""Ray Data, through the example."""

import json
import sys

from stack.contracts import ALL, ESM2
from stack.kit import HERE, in_new_process, run

EXAMPLES = HERE.parents[1] / "examples"


def test_workers_without_the_module_give_the_same_ids(tmp_path):
    jobs = {bundle.name: {"source": bundle.folder, "texts": bundle.texts * 10} for bundle in ALL}
    answer = in_new_process("ray_job.py", jobs, PYTHONPATH=EXAMPLES, HF_MODULES_CACHE=tmp_path / "modules")
    assert answer["addresses"] == ["127.0.0.1"]
    assert "transformers_modules" in answer["error by name"]
    assert answer["ids"] == {bundle.name: bundle.rows() * 10 for bundle in ALL}


def test_the_example_as_a_command(tmp_path):
    (tmp_path / "proteins.txt").write_text("\n".join(ESM2.texts))
    output = run(sys.executable, EXAMPLES / "ray_data.py", ESM2.folder, tmp_path / "proteins.txt")
    assert list(map(json.loads, output.splitlines())) == ESM2.rows()
