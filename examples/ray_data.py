"""Tokenize the lines of a file with Ray Data, on workers that have never seen the tokenizer's code.

Usage: python examples/ray_data.py bundles/esm2 proteins.txt
It prints one list of ids for each line. It needs `ray[data]` and transformers.
"""

import os
import site
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

# Ray reads these when it is imported: listen on loopback only, and send no usage statistics.
os.environ.update(RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0", RAY_USAGE_STATS_ENABLED="0")

import ray
from transformers import AutoTokenizer, PreTrainedTokenizerBase


def tokenize(tokenizer: PreTrainedTokenizerBase, texts: list[str]) -> list[list[int]]:
    """The ids of each text, computed by the workers of the current Ray instance."""
    # Remote code is imported from a cache on this machine. This sends the class itself instead of its name.
    ray.cloudpickle.register_pickle_by_value(sys.modules[type(tokenizer).__module__])

    def encode(batch: dict[str, Any]) -> dict[str, Any]:
        return {"line": batch["line"], "ids": tokenizer(list(batch["text"]))["input_ids"]}

    data = ray.data.from_items([{"line": line, "text": text} for line, text in enumerate(texts)], override_num_blocks=4)
    rows = sorted(data.map_batches(encode, batch_size=1024).take_all(), key=lambda row: row["line"])
    return [list(map(int, row["ids"])) for row in rows]


@contextmanager
def local_ray() -> Iterator[None]:
    """A Ray instance on this machine alone. For a cluster, call `ray.init(address)` instead."""
    with tempfile.TemporaryDirectory() as home:
        # Unless this file is in the home folder, Ray asks the clouds' metadata servers where it runs.
        Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
        private = {"HOME": home, "PYTHONUSERBASE": site.getuserbase()}
        with mock.patch.dict(os.environ, private):
            instance = ray.init("local", num_cpus=2, include_dashboard=False, log_to_driver=False)
        with instance:
            yield


if __name__ == "__main__":
    source, file = sys.argv[1:]
    with local_ray():
        tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=True)
        print(*tokenize(tokenizer, Path(file).read_text("utf-8").splitlines()), sep="\n")
