"""Vocabulary files as people have them."""

import base64
import gzip
import json
import pickle
import tomllib
from itertools import product

import pytest
from tokenizers import Tokenizer, pre_tokenizers

from hubtok import HubtokError, new
from hubtok.rendering import build
from sources import HEAD, ROOT, SINGLE_BYTES, UNKNOWN, as_ranks, problems, write

LETTERS = ["<unk>", "A", " ", '"', "'", "#", "\u2028", "\x85", "\x0c", "{", "é", "\\", "中"]
LETTER_IDS = {token: index for index, token in enumerate(LETTERS)}
WORDS = [*SINGLE_BYTES, b" a", b"'\"", b"#\n", "\u2028".encode(), "é".encode(), b"\\x41"]
VISIBLE = sorted(char for char in pre_tokenizers.ByteLevel.alphabet() if ord(char) < 256)
HIDDEN = [byte for byte in range(256) if chr(byte) not in VISIBLE]
SPELLED = ["".join(chr(256 + HIDDEN.index(b)) if b in HIDDEN else chr(b) for b in word) for word in WORDS]
WORD_IDS = {token: index for index, token in enumerate(SPELLED)}


def rwkv_line(index, word):
    return f"{index} {word.decode() if len(word) > 1 else word!r} {len(word)}\n"


FILES = {
    "letter lines": ("alphabet", "vocab.txt", "\n".join(LETTERS) + "\n"),
    "letter object": ("alphabet", "vocab.json", json.dumps(dict(reversed(LETTER_IDS.items())), indent=1)),
    "letter list": ("alphabet", "vocab.txt", json.dumps(LETTERS, ensure_ascii=False)),
    "letter tokenizer": ("alphabet", "t.json", json.dumps({"model": {"vocab": LETTER_IDS}, "added_tokens": None})),
    "rwkv": ("greedy", "vocab.txt", "".join(map(rwkv_line, range(999), WORDS))),
    "tiktoken": ("greedy", "ranks.tiktoken", as_ranks(WORDS).decode()),
    "spelled lines": ("greedy", "vocab.txt", "\n".join(SPELLED)),
    "spelled object": ("greedy", "vocab.json", json.dumps(WORD_IDS)),
    "plain list": (
        "greedy",
        "v.json",
        json.dumps([f"<0x{w.hex().upper()}>" if len(w) == 1 else w.decode() for w in WORDS]),
    ),
}
SAVED = {
    "clean": lambda text: text.encode(),
    "BOM and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "no final newline": lambda text: text.rstrip("\n").encode(),
    "blank lines at the end": lambda text: (text + "\n\r\n\n").encode(),
}


def spec_for(family, name, tail=None):
    tokens = UNKNOWN if family == "alphabet" else ""
    return f'{HEAD}[vocab]\nfamily = "{family}"\nfile = "{name}"\n{tokens if tail is None else tail}'


def ids_of(folder):
    return json.loads(build(folder).files["tokenizer.json"].data)["model"]["vocab"]


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("kind", FILES)
def test_each_format_however_it_was_saved(tmp_path, kind, saved):
    family, name, text = FILES[kind]
    folder = write(tmp_path, spec_for(family, name), {name: SAVED[saved](text)})
    assert ids_of(folder) == (LETTER_IDS if family == "alphabet" else WORD_IDS)


def test_stray_spaces_at_the_ends_of_lines_change_nothing(tmp_path):
    folder = write(tmp_path, spec_for("alphabet", "v"), {"v": "<unk> \nA\t\n \nC  \n   \n"})
    assert ids_of(folder) == {"<unk>": 0, "A": 1, " ": 2, "C": 3}


def test_first_id_moves_a_list_and_holes_get_placeholders(tmp_path):
    folder = write(tmp_path, spec_for("alphabet", "v", "first_id = 2\n" + UNKNOWN), {"v": "[\nC\n"})
    assert ids_of(folder) == {"<unk>": 0, "<unused1>": 1, "[": 2, "C": 3}


TOKENIZER = {"model": {"vocab": {"<unk>": 0, "A": 1}}, "added_tokens": [{"id": 2, "content": "<s>", "special": True}]}
RWKV = "".join(map(rwkv_line, range(999), SINGLE_BYTES))


@pytest.mark.parametrize(
    ("family", "name", "content", "problem"),
    [
        ("alphabet", "v", "<unk>\nA\n\nC\n", "v: line 3: a blank line may shift every id after it"),
        ("alphabet", "v", "\n<unk>\nA\n", "v: line 1: a blank line may shift"),
        ("alphabet", "v", "<unk>\nA\nC\nA\n", "v: line 4: 'A' repeats line 2; removing one may shift ids"),
        ("alphabet", "v", '{"<unk>": 0,\n"A": 1,\n"A": 2}', "v: line 3: the key 'A' is repeated"),
        ("alphabet", "v", '{"<unk>": 0, "A": 1, "C": 1}', "v: id 1: 'C' and 'A' share id 1"),
        ("alphabet", "v", '{"<unk>": 0, "A": -1}', "v: 'A': an id is between 0 and 1,999,999"),
        ("alphabet", "v", '{"<unk>": 0, "A": 2000000}', "v: 'A': an id is between 0 and 1,999,999"),
        ("alphabet", "v", '{"<unk>": 0, "A": "1"}', "v: 'A': an id must be a whole number"),
        ("alphabet", "v", '["<unk>", 7]', "v: entry 1: a token must be a string"),
        ("alphabet", "v", '["<unk>", "\\ud800"]', "v: id 1: '\\ud800' has a lone surrogate"),
        ("alphabet", "v", '{"<unk>": 0,\n"A": 1,}', "v: line 2: not valid JSON"),
        ("alphabet", "v.json", "7", "v.json: must be a JSON object"),
        ("alphabet", "v", "<unk>\nA\ne\u0301", "v: line 3: 'e\\u0301' is a letter and an accent"),
        ("alphabet", "v", "", "v: has no tokens"),
        ("alphabet", "v", b"<unk>\n\xe9\n", "v: line 2: not valid UTF-8. Save the file as UTF-8."),
        ("alphabet", "v", "<unk>\nA\n".encode("utf-16-le"), "v: is binary, or UTF-16 with no byte order mark"),
        ("alphabet", "v", "<unk>\nA\n<pad>\n", "v: line 3: '<pad>' is not one character. If it is a special token"),
        ("alphabet", "v", "A\n<unk>\n", 'hubtok.toml: special_tokens."<unk>": has id 0 here but 1 in v (line 2)'),
        (
            "alphabet",
            "v",
            json.dumps(TOKENIZER),
            "v: added_tokens: '<s>' is not in the spec. Add it to [special_tokens]",
        ),
        ("alphabet", "v", '{"model": {"vocab": []}}', "v: model.vocab: must be an object"),
        ("greedy", "v", RWKV.replace("65 b'A' 1\n", ""), "v: lacks the single byte 0x41"),
        ("greedy", "v", RWKV + "300 'A' 1\n", "v: line 257: b'A' repeats line 66"),
        ("greedy", "v", RWKV + "300 'é' 1\n", "v: line 257: b'\\xc3\\xa9' has 2 bytes, not 1"),
        ("greedy", "v", RWKV + "300 'a' + __import__('os').name + '' 6\n", "v: line 257: a line of RWKV's format is"),
        ("greedy", "v", RWKV + f"300 '{'a' * 1025}' 1025\n", "v: line 257: a token has 1 to 1,024 bytes"),
        ("greedy", "v", json.dumps([*SPELLED, "é" * 1025]), "v: id 262: a token has 1 to 1,024 bytes"),
        ("greedy", "v", json.dumps([*(f"<0x{b:02X}>" for b in range(256)), "é" * 513]), "v: id 256: a token has 1 to"),
        ("greedy", "v", as_ranks(SINGLE_BYTES) + b"YWI 256\n", "v: line 257: a line of tiktoken ranks is"),
        ("greedy", "v", json.dumps([*SPELLED, "中"]), "v: id 262: '中' is not in GPT-2's byte spelling"),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) and ": " in value else "",
)
def test_a_fault_is_named_with_its_place(tmp_path, family, name, content, problem):
    assert problems(tmp_path, spec_for(family, name), {name: content})[0].startswith(problem)


def test_files_past_the_limits_are_refused(tmp_path):
    with (tmp_path / "v").open("wb") as sparse:
        sparse.truncate(64 * 2**20 + 1)
    assert "is over the limit of 64 MB" in problems(tmp_path, spec_for("greedy", "v"))[0]
    assert problems(tmp_path, spec_for("greedy", "v"), {"v": "a\n" + "a" * 2**24})[0].startswith(
        "v: line 2: a token has"
    )
    pairs = '"a": 1, ' * 2_000_001
    for content in ("a\n" * 2_000_001, json.dumps(["a"] * 2_000_001), "{" + pairs, '{"model": {"vocab": {' + pairs):
        assert "more than 2,000,000 tokens" in problems(tmp_path, spec_for("greedy", "v"), {"v": content})[0]


def test_a_thousand_faults_give_a_short_list(tmp_path):
    found = problems(tmp_path, spec_for("alphabet", "v"), {"v": "\n" * 1000 + "A"})
    assert (len(found), found[-1]) == (51, "... and 950 more problems.")
    found = problems(tmp_path, spec_for("alphabet", "v"), {"v": "\n" * 100_000 + "A"})
    assert (len(found), found[-1]) == (51, "... and 1,000 more problems, or more.")


def started(tmp_path, files):
    """`new --vocab` on the first of the files: its result, its spec, and its tokenizer.json."""
    for name, content in files.items():
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    result = new(tmp_path / "bundle", vocab=tmp_path / next(iter(files)))
    spec = tomllib.loads((result.folder / "hubtok.toml").read_text("utf-8"))
    return result, spec, Tokenizer.from_str(build(result.folder).files["tokenizer.json"].data.decode())


def as_json(tokens):
    return json.dumps({token: index for index, token in enumerate(tokens)}, ensure_ascii=False, indent=1)


def tekken(words):
    config = {"pattern": r"\S+|\s+", "default_num_special_tokens": 4, "default_vocab_size": 4 + 258}
    vocab = [{"rank": rank, "token_bytes": base64.b64encode(word).decode()} for rank, word in enumerate(words)]
    return json.dumps({"config": config, "vocab": vocab}, indent=1)


ATOMS = "[PAD]\n[UNK]\n[CLS]\nC\n(\n)\nCl\nBr\n[C@H]\n[NH]\n"
TRIPLETS = "\n".join(["[PAD]", "[UNK]", *map("".join, product("ATCG", repeat=3))]) + "\n"
COUNTS = "the 100\n, 90\ncafé 50\n1990 20\n"
TEKKEN = tekken([*SINGLE_BYTES, b"th", b"the", b"then"])
# Merges rank "he" before "th", and the ids do not.
MERGED = {"vocab.json": as_json([*SPELLED[:256], "th", "he"]), "merges.txt": "#version: 0.2\nh e\nt h\n"}
STARTS = {
    "merges beside": (MERGED, "bpe", "the", [116, 257], "vocab.pattern"),
    "tekken": ({"tekken.json": TEKKEN}, "bpe", "then", [261, 114], "special_tokens"),
    "atoms": ({"atoms.txt": ATOMS}, "words", "C[C@H](Cl)Br", [3, 8, 4, 6, 5, 7], "vocab.pattern"),
    "3-mers": ({"vocab.txt": TRIPLETS}, "kmer", "AAT GGGNNN", [3, 65, 1], "vocab.stride"),
    "genes": ({"genes.txt": "TP53\nHLA-A\nSEPT2\n"}, "words", "SEPT2 MYC HLA-A", [2, 3, 1], "vocab.split"),
    "fairseq": ({"dict.txt": COUNTS}, "words", "the café </s> x 1990", [4, 6, 2, 3, 7], "vocab.split"),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("kind", STARTS)
def test_new_is_right_however_the_file_was_saved_and_says_what_it_guessed(tmp_path, kind, saved):
    files, family, text, ids, guessed_key = STARTS[kind]
    result, _, tokenizer = started(tmp_path, {name: SAVED[saved](content) for name, content in files.items()})
    assert (result.family, tokenizer.encode(text).ids) == (family, ids)
    assert any(guess.startswith(f"{guessed_key}:") for guess in result.guesses)


def test_an_atom_in_brackets_is_not_special(tmp_path):
    _, spec, tokenizer = started(tmp_path, {"atoms.txt": ATOMS})
    assert list(spec["special_tokens"]) == ["[PAD]", "[UNK]", "[CLS]"]
    assert tokenizer.decode(tokenizer.encode("C[C@H](Cl)Br").ids) == "C[C@H](Cl)Br"


def test_the_bar_of_a_vocabulary_for_speech_is_a_space(tmp_path):
    _, _, tokenizer = started(tmp_path, {"vocab.json": as_json(["<pad>", "<unk>", "|", "E", "T", "'"])})
    assert (tokenizer.encode("E T").ids, tokenizer.decode([3, 2, 4])) == ([3, 2, 4], "E T")


def test_an_empty_token_in_ranks_is_a_placeholder(tmp_path):
    result, _, tokenizer = started(tmp_path, {"ranks.tiktoken": as_ranks(SINGLE_BYTES) + b"= 256\n"})
    assert (tokenizer.get_vocab_size(), tokenizer.encode("=").ids) == (257, [61])
    assert any("GPT-2's" in guess for guess in result.guesses)


def test_merges_that_are_cut_off_at_a_line_end_are_refused(tmp_path):
    pairs = list(product(SPELLED[65:95], repeat=2))
    vocab = as_json([*SPELLED[:256], *map("".join, pairs)])
    with pytest.raises(HubtokError, match=r"merges\.txt: has no merge for 100 tokens"):
        started(tmp_path, {"vocab.json": vocab, "merges.txt": "\n".join(map(" ".join, pairs[:-100]))})
    assert started(tmp_path, {"vocab.json": vocab, "merges.txt": "\n".join(map(" ".join, pairs))})[0].family == "bpe"


def test_a_byte_that_the_merges_vocabulary_lacks_is_dropped(tmp_path):
    _, _, tokenizer = started(tmp_path, {**MERGED, "vocab.json": as_json([*SPELLED[1:256], "th", "he"])})
    assert tokenizer.encode("a\0b").ids == [96, 97]


@pytest.mark.parametrize(
    ("content", "ids"),
    [
        ("a 9\nb 9\n \t\n", {"<s>": 0, "<pad>": 1, "</s>": 2, "<unk>": 3, "a": 4, "b": 5}),
        ("<unk> 9 #fairseq:overwrite\na 5\n", {"<s>": 0, "<pad>": 1, "</s>": 2, "<unused3>": 3, "<unk>": 4, "a": 5}),
        ("<unk> 9\na 5\n", {"<unk>": 0, "a": 1}),
        ("a\t0\nb\t1\n", {"a": 0, "b": 1, "<unk>": 2}),
    ],
)
def test_tokens_with_counts_get_fairseqs_ids_unless_the_file_has_its_own(tmp_path, content, ids):
    assert started(tmp_path, {"dict.txt": content})[2].get_vocab() == ids


PIECES = (ROOT / "bundles/sentencepiece-bpe/tokenizer.model").read_bytes()


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("dict.txt", COUNTS + "of", "line 5: a line of a fairseq dictionary"),
        ("vocab.txt", "a 5\nb 7\nc 9\n", "they may be ids"),
        ("merges.txt", MERGED["merges.txt"], "Give the vocab.json"),
        ("vocab.json", MERGED["vocab.json"][:500], "not valid JSON"),
        ("tekken.json", TEKKEN[:5000], "not valid JSON"),
        ("pieces.model", PIECES[: len(PIECES) // 2], "cut off"),
        ("vocab.txt.gz", gzip.compress(ATOMS.encode(), mtime=0), "Unpack it"),
        ("tokens.pkl", pickle.dumps({"a": 0}), "is a pickle"),
        ("model.safetensors", b"\x10\0\0\0\0\0\0\0{}\xff\xfe", "is binary"),
        ("vocab.txt", "<!DOCTYPE html>\n<html>\n<head>\n", "is a web page"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_cut_off_or_foreign_file_gets_one_line(tmp_path, name, content, words):
    with pytest.raises(HubtokError) as caught:
        started(tmp_path, {name: content})
    (line,) = str(caught.value).splitlines()
    assert words in line
    assert not (tmp_path / "bundle").exists()
