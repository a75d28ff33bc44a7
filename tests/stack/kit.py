"""Loading, tiny models and new processes."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch
import transformers

HERE = Path(__file__).parent
SMALL = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}


def only(*bundles):
    return pytest.mark.parametrize("bundle", bundles)


def load(source, **options):
    return transformers.AutoTokenizer.from_pretrained(source, trust_remote_code=True, **options)


def copy_of(bundle, parent):
    return Path(shutil.copytree(bundle.folder, parent / bundle.name, ignore=shutil.ignore_patterns("__pycache__")))


def causal_model(bundle):
    torch.manual_seed(0)
    ids = {"pad_token_id": bundle.pad, "eos_token_id": bundle.eos, "bos_token_id": None}
    return transformers.LlamaForCausalLM(transformers.LlamaConfig(vocab_size=bundle.size, **ids, **SMALL)).eval()


def encoder_model(bundle, kind, **options):
    torch.manual_seed(0)
    return kind(transformers.BertConfig(vocab_size=bundle.size, pad_token_id=bundle.pad, **SMALL, **options)).eval()


def seq2seq_model(bundle):
    torch.manual_seed(0)
    ids = {"pad_token_id": bundle.pad, "decoder_start_token_id": bundle.pad}
    sizes = {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 1, "num_heads": 2}
    return transformers.T5ForConditionalGeneration(transformers.T5Config(vocab_size=bundle.size, **ids, **sizes))


class Collator:
    """Tokenizes (a bundle's name, texts). It is here because a spawned worker cannot import a test file."""

    def __init__(self, tokenizers):
        self.tokenizers = tokenizers

    def __call__(self, item):
        name, texts = item
        return self.tokenizers[name](texts, padding=True, return_tensors="pt")


def run(*command, input=None, **variables):
    """What a command prints. It must succeed."""
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    done = subprocess.run(command, input=input, env=environment, capture_output=True, encoding="utf-8", timeout=400)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-6000:]
    return done.stdout


def in_new_process(script, request, **variables):
    """Give JSON to one of the scripts in children/, and return the JSON that it prints last."""
    program = "node" if script.endswith(".mjs") else sys.executable
    output = run(program, HERE / "children" / script, input=json.dumps(request, default=str), **variables)
    return json.loads(output.rstrip("\n").rpartition("\n")[2])
