"""The ways to load a rendered folder."""

import importlib.util
import json
import sys
from hashlib import sha256

from tokenizers import Tokenizer
from transformers import PreTrainedTokenizerFast


def class_in(folder):
    """The folder's class, imported directly. Each folder gets a module of its own, and no __pycache__."""
    module_name, class_name = json.loads((folder / "tokenizer_config.json").read_bytes())["auto_map"]["AutoTokenizer"][
        0
    ].split(".")
    path = folder / f"{module_name}.py"
    name = f"rendered_{sha256(bytes(path) + path.read_bytes()).hexdigest()[:12]}"
    if f"{name}.{module_name}" not in sys.modules:
        package = importlib.util.spec_from_loader(name, None, is_package=True)
        sys.modules[name] = importlib.util.module_from_spec(package)
        spec = importlib.util.spec_from_file_location(f"{name}.{module_name}", path)
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        exec(compile(path.read_bytes(), path, "exec"), module.__dict__)
    return getattr(sys.modules[f"{name}.{module_name}"], class_name)


def load(folder, **kwargs):
    return class_in(folder).from_pretrained(folder, **kwargs)


def load_stock(folder):
    return PreTrainedTokenizerFast.from_pretrained(folder)


def load_bare(folder, split):
    backend = Tokenizer.from_file(str(folder / "tokenizer.json"))
    backend.encode_special_tokens = split
    return backend


def is_direct(result):
    """The backend's Encodings are a list, and the direct path's are built on demand."""
    return not isinstance(result.encodings, list)


def warmed(tokenizer):
    """The direct path starts only when enough text has come to pay for its tables. This one need not wait."""
    if hasattr(tokenizer, "_accelerator"):
        tokenizer._accelerator.warm_up = -(10**15)
    return tokenizer


def cold(tokenizer):
    """One whose accelerator never starts, so that the core gives every answer."""
    if hasattr(tokenizer, "_accelerator"):
        tokenizer._accelerator.start_over()
        tokenizer._accelerator.warm_up = 10**15
    return tokenizer
