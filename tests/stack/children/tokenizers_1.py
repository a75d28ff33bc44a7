"""Encodes texts and decodes ids with tokenizers 1.0, for each folder given on stdin."""

import json
import sys

import tokenizers


def answer(folder, texts, rows, split):
    tokenizer = tokenizers.Tokenizer.from_file(f"{folder}/tokenizer.json").compile()
    return {
        "version": tokenizers.__version__,
        "ids": [tokenizer.encode(text, encode_special_tokens=split).ids for text in texts],
        "texts": [tokenizer.decode(ids) for ids in rows],
    }


print(json.dumps({name: answer(**job) for name, job in json.load(sys.stdin).items()}))
