"""Loads each tokenizer that stdin describes, all in this one process, and reports on it."""

import json
import sys

from datasets.fingerprint import Hasher
from transformers import AutoTokenizer


def answer(source, texts, **options):
    tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=True, **options)
    return {
        "class": type(tokenizer).__name__,
        "fingerprint": Hasher.hash(tokenizer),
        "ids": tokenizer(texts, padding=True)["input_ids"],
    }


print(json.dumps({name: answer(**job) for name, job in json.load(sys.stdin).items()}))
