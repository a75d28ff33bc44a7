"""Large vocabularies of other projects, from their makers' packages. They are installed into a cache, not kept here."""

import subprocess
import sys
from pathlib import Path

from filelock import FileLock
from uv import find_uv_bin

from hubtok.observing.running.indexes import uv_environment

CACHE = Path(__file__).resolve().parents[2] / ".envs" / "vocabularies"
QWEN_PATTERN = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
_PACKAGES = ["dashscope==2.0.2", "mistral-common==1.13.1"]
_FILES = {
    "qwen": "dashscope/resources/qwen.tiktoken",
    "tekken": "mistral_common/data/tekken_240911.json",
    "mistral-v1": "mistral_common/data/tokenizer.model.v1",
    "mistral-v3": "mistral_common/data/mistral_instruct_tokenizer_240323.model.v3",
}


def from_package(name: str) -> Path:
    path = CACHE / _FILES[name]
    CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{CACHE}.lock"):
        if not path.is_file():
            options = ["--quiet", "--no-deps", "--python", sys.executable, "--target", str(CACHE)]
            subprocess.run([find_uv_bin(), "pip", "install", *options, *_PACKAGES], check=True, env=uv_environment())
    return path
