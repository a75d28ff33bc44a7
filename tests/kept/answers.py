"""What a tokenizer answers to a fixed list of calls. As a script, it prints that for folders, on any transformers."""

import copy
import json
import pickle
import random
import sys
import tempfile

PIECES = ["a", "b", "c", "ab", "cab", " ", " ", ".", "A", "ΑΣ", "\n", "<mask>", "<r>", "<pad>", "<s>", "<end>", "<"]


def texts(count=120):
    draw = random.Random(0)
    return ["", *("".join(draw.choices(PIECES, k=draw.randint(1, 9))) for _ in range(count))]


def answers(tok):
    found = {"size": [len(tok), tok.vocab_size], "vocab": tok.get_vocab(), "special": sorted(tok.all_special_ids)}
    for text in texts():
        ids = tok.encode(text)
        found[f"text {text!r}"] = [tok.tokenize(text), dict(tok(text, return_special_tokens_mask=True))]
        found[f"split {text!r}"] = tok.tokenize(text + "a", split_special_tokens=True)
        found[f"decode {ids}"] = [
            tok.decode(ids),
            tok.decode(ids, skip_special_tokens=True),
            tok.decode(ids, clean_up_tokenization_spaces=True),
        ]
    long, short = "abcabcabcabcabc ab cc", "bbaaccbbaa"
    for side in ("left", "right"):
        tok.truncation_side = tok.padding_side = side
        for length in range(5, 14):
            cut = {"max_length": length, "truncation": True}
            found[f"{side} {length}"] = [
                dict(tok(long, short, **cut)),
                dict(tok(short, long, padding="max_length", **cut)),
                dict(tok([long, "a"], padding=True, return_length=True, **cut)),
                dict(tok([long, short], [short, "a"], padding=True, return_token_type_ids=True, **cut)),
                dict(tok(long * 2, stride=2, return_overflowing_tokens=True, **cut)),
                dict(tok("a", long * 2, max_length=length + 1, truncation="only_second")),
            ]
    found["multiple"] = dict(tok([long, "a"], padding=True, pad_to_multiple_of=8))
    found["arrays"] = {
        name: rows.tolist() for name, rows in tok([long, "a"], padding=True, return_tensors="np").items()
    }
    found["words"] = [dict(tok(words, is_split_into_words=True)) for words in (["abc", "a"], [["abc", "a"], ["b"]])]
    found["labels"] = dict(tok([long], text_target=[short]))
    found["batch_decode"] = tok.batch_decode([[5, 6], [0, 7]], skip_special_tokens=True)
    tok.add_tokens(["New", "<r>b"])
    tok.add_special_tokens({"bos_token": "<b>", "additional_special_tokens": ["<x>"]})
    ids = tok.encode("a New <b> new<x> b")
    found["added"] = [ids, tok.decode(ids), tok.decode(ids, skip_special_tokens=True), len(tok)]
    return json.loads(json.dumps(found))


def _main(mode, *folders):
    from transformers import AutoTokenizer

    results = []
    for folder in folders:
        tok = AutoTokenizer.from_pretrained(folder, trust_remote_code=True)
        if mode == "copied":
            with tempfile.TemporaryDirectory() as saved:
                tok.save_pretrained(saved)
                tok = AutoTokenizer.from_pretrained(saved, trust_remote_code=True)
            tok = copy.deepcopy(pickle.loads(pickle.dumps(tok)))
        results.append(answers(tok))
    print(json.dumps(results))


if __name__ == "__main__":
    _main(*sys.argv[1:])
