"""Environments, and the bundles that are too large, or not ours, to keep. They are made in .envs."""

import base64
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer, models, trainers
from uv import find_uv_bin

from benchmark import corpus
from benchmark.vocabularies import QWEN_PATTERN, from_package
from hubtok.families.bpe.drafts import GPT2_PATTERN
from hubtok.observing.running.indexes import uv_environment
from hubtok.spec.vocabulary.found import FoundFile
from hubtok.spec.vocabulary.tokens import as_bytes

ROOT = Path(__file__).resolve().parents[2]
ENVS = ROOT / ".envs"

# Each bundle, and its kind of text. One that is not in bundles/ is made here.
TEXT_OF = {
    **dict.fromkeys(["bet", "blt", "evo1", "byt5", "specials-10k"], "mixed"),
    "rinalmo": "rna",
    "esm2": "proteins",
    "dna-6mer": "dna",
    "dna-6mer-overlap": "dna",
    "smiles": "molecules",
    "genes": "genes",
    "genes-250k": "genes",
    **dict.fromkeys(["rwkv7", "qwen", "tekken", "gpt2", "mistral", "t5", "bert", "bert-stock"], "mixed"),
    "dna-bpe-4k": "dna",
    "dna-bpe-32k": "dna",
    "protein-bpe": "proteins",
    "rna-python": "rna",
}
_TRAINED_SIZES = {"dna-bpe-4k": 4096, "dna-bpe-32k": 32_000, "protein-bpe": 10_000}
_GENE_COUNTS = {"genes": 25_000, "genes-250k": 250_000}
_HEAD = 'format = 1\nclass_name = "BenchTokenizer"\n'
_SPECIALS = """[vocab]
family = "bytes"
[special_tokens]
"<audio_{n}>" = { id = 256, count = 10000 }
"""
_KEPT = """remote_code = "required"
vocab.family = "python"
code = { file = "tokenization_rna.py", files = { vocab_file = "vocab.json" } }
special_tokens = { "<pad>" = 0, "<unk>" = 1, "<mask>" = 2 }
config = { pad_token = "<pad>", unk_token = "<unk>", mask_token = "<mask>" }
"""


def environment(name: str, *packages: str) -> Path:
    """The Python of a virtual environment with the packages, which is made once."""
    folder = ENVS / name
    python, stamp = folder / ("Scripts" if os.name == "nt" else "bin") / "python", folder / "packages.txt"
    if not stamp.exists() or stamp.read_text().split() != list(packages):
        print(f"Installing {' '.join(packages)}", file=sys.stderr)
        install = ["pip", "install", "--compile-bytecode", "--python", python, *packages]
        for arguments in (["venv", "--clear", "--no-project", "--python", sys.executable, folder], install):
            subprocess.run([find_uv_bin(), "--quiet", *map(str, arguments)], check=True, env=uv_environment())
        stamp.write_text("\n".join(packages))
    return python


def bundle(name: str, checkout: Path = ROOT) -> Path:
    """The folder of a bundle, as that checkout of hubtok renders it."""
    if (checkout / "bundles" / name).is_dir():
        return checkout / "bundles" / name
    folder = ENVS / ("bench-bundles" if checkout == ROOT else f"bench-bundles-of-{checkout.name}") / name
    folder.parent.mkdir(parents=True, exist_ok=True)

    def hubtok(*arguments: object) -> None:
        settings = {**os.environ, "PYTHONPATH": str(checkout / "scripts")}
        command = [sys.executable, "-m", "hubtok", *map(str, arguments)]
        subprocess.run(command, check=True, env=settings, stdout=subprocess.DEVNULL)

    spec = folder / "hubtok.toml"
    if not spec.exists():
        if source := _source_of(name, folder):
            hubtok("new", folder, "--vocab", source, *["--family", "stock"] * (name == "bert-stock"))
        if name in ("qwen", "tekken", "gpt2") and source:
            spec.write_text(spec.read_text("utf-8").replace(GPT2_PATTERN, _usual_pattern(name)), "utf-8")
            _write_for_tiktoken(FoundFile.read(source), folder)
    sources = [*checkout.glob("templates/*/*.py"), *checkout.glob("scripts/hubtok/**/*.py"), spec]
    stamp = folder.with_suffix(".rendered")
    if not stamp.exists() or stamp.stat().st_mtime < max(path.stat().st_mtime for path in sources):
        hubtok("render", folder)
        stamp.touch()
    return folder


def _source_of(name: str, folder: Path) -> Path | None:
    """The vocabulary to start the bundle from. None if its spec has been written here."""
    if name in ("qwen", "tekken", "mistral"):
        return from_package(name.replace("mistral", "mistral-v1"))
    if name == "gpt2":
        hf_hub_download("openai-community/gpt2", "merges.txt")
        return Path(hf_hub_download("openai-community/gpt2", "vocab.json"))
    if name == "t5":
        return Path(hf_hub_download("google-t5/t5-small", "spiece.model"))
    if name.startswith("bert"):
        return Path(hf_hub_download("google-bert/bert-base-cased", "vocab.txt" if name == "bert" else "tokenizer.json"))
    if name in _GENE_COUNTS:
        tokens = ["<pad>", "<unk>", *corpus.gene_names(_GENE_COUNTS[name])]
        folder.with_suffix(".txt").write_text("\n".join(tokens) + "\n")
        return folder.with_suffix(".txt")

    folder.mkdir(exist_ok=True)
    if name == "rna-python":
        for file in ("tokenization_rna.py", "vocab.json"):
            shutil.copy(ROOT / "examples/rna-model" / file, folder)
    if name in _TRAINED_SIZES:
        (folder / "ranks.tiktoken").write_bytes(_as_ranks(_trained(TEXT_OF[name], _TRAINED_SIZES[name])))
    trained = "[vocab]\nfamily = 'bpe'\nfile = 'ranks.tiktoken'\npattern = '\\S+|\\s+'\n"
    (folder / "hubtok.toml").write_text(_HEAD + {"specials-10k": _SPECIALS, "rna-python": _KEPT}.get(name, trained))
    return None


def _trained(kind: str, size: int) -> dict[bytes, int]:
    tokenizer = Tokenizer(models.BPE())
    sequence = "".join(corpus.sequences(kind, 1.5, seed=1))
    stretches = [sequence[start : start + 100] for start in range(0, len(sequence), 100)]
    tokenizer.train_from_iterator(stretches, trainers.BpeTrainer(vocab_size=size, show_progress=False))
    ids = tokenizer.get_vocab()
    learned = sorted(ids, key=ids.__getitem__)
    tokens = dict.fromkeys([*(bytes([byte]) for byte in range(256)), *map(str.encode, learned)])
    return {token: rank for rank, token in enumerate(tokens)}


def _as_ranks(ranks: dict[bytes, int]) -> bytes:
    return b"".join(b"%s %d\n" % (base64.b64encode(token), rank) for token, rank in ranks.items())


def _usual_pattern(name: str) -> str:
    return QWEN_PATTERN if name == "qwen" else GPT2_PATTERN


def _write_for_tiktoken(found: FoundFile, folder: Path) -> None:
    ranks = {as_bytes(entry.token, found.is_byte_level) or b"": entry.id for entry in found.file.entries}
    folder.with_suffix(".tiktoken").write_bytes(_as_ranks(ranks))
    folder.with_suffix(".pattern").write_text(found.file.pattern or _usual_pattern(folder.name), "utf-8")


def stock_form(folder: Path, sample: list[str]) -> Path:
    """A folder that `AutoTokenizer` loads with the stock class, in the fastest form that has the bundle's ids.

    A bundle's tokenizer.json may be slower than a plain one, for the sake of `word_ids` or of streaming.
    """
    stock = ENVS / "bench-stock" / folder.name
    stock.mkdir(parents=True, exist_ok=True)
    config = json.loads((folder / "tokenizer_config.json").read_bytes())
    config = {key: value for key, value in config.items() if key != "auto_map"}
    (stock / "tokenizer_config.json").write_text(json.dumps({**config, "tokenizer_class": "PreTrainedTokenizerFast"}))

    source = (folder / "tokenizer.json").read_text("utf-8")
    content = json.loads(source)
    whole = content["pre_tokenizer"] or {"type": "Sequence", "pretokenizers": []}
    steps = [step for step in whole.get("pretokenizers", [whole]) if step["type"] != "Split"]
    plain = {"type": "Sequence", "pretokenizers": steps}
    backend = Tokenizer.from_str(source)
    ids, seconds = _tried(backend, sample)
    backend.pre_tokenizer = Tokenizer.from_str(
        json.dumps({"model": {"type": "BPE", "vocab": {}, "merges": []}, "pre_tokenizer": plain})
    ).pre_tokenizer
    plain_ids, plain_seconds = _tried(backend, sample)
    changes = {"pre_tokenizer": plain} if plain_ids == ids and plain_seconds < seconds else {}
    if "streams = true" in (folder / "hubtok.toml").read_text("utf-8"):
        changes["decoder"] = {"type": "Sequence", "decoders": [{"type": "ByteFallback"}, {"type": "Fuse"}]}
    if changes:
        source = json.dumps({**content, **changes}, indent=2, ensure_ascii=False)
    (stock / "tokenizer.json").write_text(source, "utf-8")
    return stock


def _tried(backend: Tokenizer, texts: list[str]) -> tuple[list[list[int]], float]:
    start = time.thread_time()
    return [backend.encode(text).ids for text in texts], time.thread_time() - start
