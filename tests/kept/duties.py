"""Asserts what hubtok supplies around a rule, on the transformers that runs this. It is given two folders."""

import copy
import pickle
import subprocess
import sys
from pathlib import Path

import cloudpickle
from transformers import AutoTokenizer, DataCollatorWithPadding

A, B, C, AB, START, END, IMAGE = 5, 6, 7, 13, 2, 3, 90
CHAT = [{"role": "user", "content": "ab"}]


def load(folder):
    return AutoTokenizer.from_pretrained(str(folder), trust_remote_code=True)


def check_calls(tok):
    assert tok.encode("a<img>b") == [START, A, IMAGE, B]
    assert dict(tok("ab", "c")) == {
        "input_ids": [START, AB, END, C, END],
        "token_type_ids": [0, 0, 0, 1, 1],
        "attention_mask": [1] * 5,
    }
    batch = tok(["ab" * 9, "c"], truncation=True, max_length=3, padding=True, padding_side="left", return_tensors="np")
    assert batch["input_ids"].tolist() == [[START, AB, AB], [0, START, C]]
    assert batch["attention_mask"].tolist() == [[1, 1, 1], [0, 1, 1]]
    assert tok.batch_decode(batch["input_ids"], skip_special_tokens=True) == ["ab ab", "c"]
    collated = DataCollatorWithPadding(tok, return_tensors="np")([tok("abc"), tok("")])
    assert collated["input_ids"].tolist() == [[START, AB, C], [START, 0, 0]]
    assert tok.apply_chat_template(CHAT, tokenize=False) == "ab<img>"
    assert tok.apply_chat_template(CHAT) == [AB, IMAGE]
    assert tok.apply_chat_template(CHAT, return_dict=True)["attention_mask"] == [1, 1]


def ids_in_another_process(tok, text):
    module = sys.modules[type(tok).__module__]
    cloudpickle.register_pickle_by_value(module)
    sent = cloudpickle.dumps(tok)
    script = f"import pickle, sys; print(pickle.load(sys.stdin.buffer).encode({text!r}))"
    return subprocess.run(
        [sys.executable, "-c", script], input=sent, stdout=subprocess.PIPE, check=True
    ).stdout.decode()


def main(bundle, saved):
    """It leaves a copy in `saved`, with one more token, for the next version to load."""
    tok = load(bundle)
    token = f"<{Path(saved).name}>"
    size = len(tok)
    assert tok.add_tokens([token], special_tokens=True) == 1
    wanted = tok.encode(f"a{token}")
    assert (len(wanted), len(tok), tok.decode(wanted[2:])) == (3, size + 1, token)
    tok.save_pretrained(saved)
    for twin in (tok, copy.deepcopy(tok), pickle.loads(pickle.dumps(tok)), load(saved)):
        check_calls(twin)
        assert twin.encode(f"a{token}") == wanted
    assert ids_in_another_process(load(bundle), "a<img>").strip() == str([START, A, IMAGE])


if __name__ == "__main__":
    main(*sys.argv[1:])
