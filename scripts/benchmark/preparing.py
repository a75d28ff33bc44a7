"""Renders the bundles that are too large, or not ours, to keep. It runs where hubtok is installed."""

import json
from pathlib import Path

from huggingface_hub import hf_hub_download

import hubtok
from benchmark.vocabularies import QWEN_PATTERN, from_package
from hubtok.families.bpe.drafts import GPT2_PATTERN
from hubtok.spec.vocabulary.found import FoundFile, as_ranks
from hubtok.spec.vocabulary.tokens import as_bytes


def prepare(root: Path) -> None:
    """Each gets a folder. Beside a byte-pair one is what tiktoken needs."""
    root.mkdir(parents=True, exist_ok=True)
    genes = root / "genes.txt"
    genes.write_text("".join(f"{name}\n" for name in ["<pad>", "<unk>", *(f"ENSG{n:011}" for n in range(25_000))]))
    hf_hub_download("openai-community/gpt2", "merges.txt")
    sources = {
        "qwen": from_package("qwen"),
        "tekken": from_package("tekken"),
        "gpt2": Path(hf_hub_download("openai-community/gpt2", "vocab.json")),
        "mistral": from_package("mistral-v1"),
        "genes": genes,
    }
    for name, source in sources.items():
        spec = root / name / "hubtok.toml"
        if not spec.exists():
            hubtok.new(spec.parent, vocab=source)
            if name == "qwen":
                spec.write_text(spec.read_text("utf-8").replace(GPT2_PATTERN, QWEN_PATTERN), "utf-8")
            if name in ("qwen", "tekken", "gpt2"):
                _write_for_tiktoken(
                    FoundFile.read(source), root / name, QWEN_PATTERN if name == "qwen" else GPT2_PATTERN
                )
        hubtok.render(spec.parent)


def _write_for_tiktoken(found: FoundFile, folder: Path, usual_pattern: str) -> None:
    ranks = {as_bytes(entry.token, found.is_byte_level) or b"": entry.id for entry in found.file.entries}
    folder.with_suffix(".tiktoken").write_bytes(as_ranks(ranks))
    folder.with_suffix(".json").write_text(json.dumps({"pattern": found.file.pattern or usual_pattern}))
