"""Runs the example's job for each tokenizer given on stdin, on one Ray instance."""

import json
import os
import pickle
import shutil
import sys

from ray_data import local_ray, ray, tokenize
from transformers import AutoTokenizer


def error_by_name(pickled):
    """Why a worker cannot take a plain pickle, which only names the class."""
    try:
        ray.get(ray.remote(lambda data: len(pickle.loads(data))).remote(pickled))
    except ModuleNotFoundError as error:
        return str(error)
    return ""


jobs = json.load(sys.stdin)
tokenizers = {name: AutoTokenizer.from_pretrained(job["source"], trust_remote_code=True) for name, job in jobs.items()}
for name, tokenizer in tokenizers.items():
    tokenizer(jobs[name]["texts"])  # One that has been used holds tables and locks.
by_name = pickle.dumps(tokenizer)
shutil.rmtree(os.environ["HF_MODULES_CACHE"])

with local_ray():
    answer = {
        "addresses": [node["NodeManagerAddress"] for node in ray.nodes()],
        "error by name": error_by_name(by_name),
        "ids": {name: tokenize(tokenizer, jobs[name]["texts"]) for name, tokenizer in tokenizers.items()},
    }
print(json.dumps(answer))
