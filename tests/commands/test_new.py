"""`hubtok new`."""

import json
import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

import hubtok
from hubtok.errors import UsageError
from hubtok.families import FAMILIES, load_spec
from hubtok.rendering.lock import read_lock
from reference.contracts import BUNDLES, NAMES, contract
from reference.loading import load
from sources import SINGLE_BYTES, as_ranks, cli, snapshot


def started(folder, **options):
    hubtok.render(hubtok.new(folder, **options).folder)
    return load(folder)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_family_starts_with_a_true_example(tmp_path, family):
    tokenizer = started(tmp_path / "2nd tokenizer.v1", family=family.upper(), repo_id="org/name")
    spec = load_spec(tmp_path / "2nd tokenizer.v1")
    (example,) = spec.examples
    assert (spec.class_name, spec.hub.repo_id) == ("My2ndV1Tokenizer", "org/name")
    assert tokenizer.encode(example.text) == example.ids


@pytest.mark.parametrize("name", [pytest.param(name, marks=[pytest.mark.slow] * (name == "rwkv7")) for name in NAMES])
def test_like_copies_a_bundles_sources(tmp_path, name):
    hubtok.new(tmp_path, like=name)
    sources = [file for file, entry in read_lock(BUNDLES / name).files.items() if entry.role == "source"]
    assert sorted(snapshot(tmp_path)) == sorted(sources)
    spec, theirs = load_spec(tmp_path), load_spec(BUNDLES / name)
    assert spec.model_dump(exclude={"hub"}) == theirs.model_dump(exclude={"hub"})
    assert (spec.hub.description, spec.hub.model_credit, spec.hub.differences) == (None, None, [])
    assert spec.hub.vocab_credit == theirs.hub.vocab_credit


def test_like_with_names_of_ones_own(tmp_path):
    tokenizer = started(tmp_path, like="rinalmo", class_name="OwnTokenizer", repo_id="org/own")
    assert (type(tokenizer).__name__, load_spec(tmp_path).hub.repo_id) == ("OwnTokenizer", "org/own")
    assert (tmp_path / "tokenization_own.py").exists()


def test_like_with_another_vocabulary_keeps_the_rules_for_text(tmp_path):
    (tmp_path / "v.txt").write_text("<eos>\n<cls>\nT\nA\n")
    assert started(tmp_path / "b", like="rinalmo", vocab=tmp_path / "v.txt").encode("uaG") == [1, 2, 3, 4, 0]


def test_a_vocab_txt_gives_an_alphabet_with_its_roles(tmp_path):
    (tmp_path / "vocab.txt").write_bytes('[PAD]\r\n[UNK]\r\n<x"\\>\r\ns\r\né\r\n'.encode("utf-16"))
    tokenizer = started(tmp_path, vocab=tmp_path / "vocab.txt")
    assert (tokenizer.pad_token_id, tokenizer.encode('é?<x"\\>s')) == (0, [4, 1, 2, 3])


def test_ranks_give_bpe(tmp_path):
    (tmp_path / "r").write_bytes(as_ranks([*SINGLE_BYTES, b"bc", b"ab"]))
    assert started(tmp_path / "b", vocab=tmp_path / "r").encode("abc") == [97, 256]


@pytest.mark.exhaustive
def test_a_tokenizer_json_of_wordpiece_over_bytelevel_gives_greedy(tmp_path):
    content = json.loads((BUNDLES / "rwkv7/tokenizer.json").read_bytes())
    content |= {"normalizer": None, "pre_tokenizer": {"type": "ByteLevel", "use_regex": False}, "post_processor": None}
    (tmp_path / "tokenizer.json").write_text(json.dumps(content))
    tokenizer, text = started(tmp_path / "b", vocab=tmp_path / "tokenizer.json"), " Hello 中文<|endoftext|>"
    assert (tokenizer.encode(text), len(tokenizer), tokenizer.decode([65535])) == (
        contract("rwkv7").ids(text),
        65536,
        "",
    )
    assert load_spec(tmp_path / "b").vocab.file == "source_tokenizer.json"


def test_rwkvs_list_is_in_the_bundle_and_in_a_saved_copy(tmp_path):
    listed = "".join(f"{number} {token!r} {len(token)}\n" for number, token in enumerate([*SINGLE_BYTES, b"ab"], 1))
    (tmp_path / "rwkv_vocab_v20230424.txt").write_text(listed)
    tokenizer = started(tmp_path / "b", vocab=tmp_path / "rwkv_vocab_v20230424.txt")
    assert tokenizer.encode("abc<|endoftext|>") == [257, 100, 0]
    tokenizer.save_pretrained(tmp_path / "saved")
    assert [(tmp_path / folder / "rwkv_vocab_v20230424.txt").read_text() for folder in ("b", "saved")] == [listed] * 2


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "extras.py").write_text("mine")
    with pytest.raises(UsageError, match=r"extras\.py: exists, and is never overwritten"):
        hubtok.new(tmp_path, like="blt")
    assert snapshot(tmp_path) == {"extras.py": b"mine"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Give one starting point"),
        ({"like": "bet", "family": "bytes"}, "Give one starting point"),
        ({"like": "rwkv"}, "Did you mean rwkv7?"),
        ({"family": "../bytes"}, "choose one of bytes, alphabet"),
        ({"family": "bytes", "class_name": 'A"\nB'}, "class_name: must be a Python name"),
        ({"family": "bytes", "repo_id": "no slash"}, "hub.repo_id: must be org/name"),
        ({"family": "greedy", "vocab": "no such file"}, "no such file"),
        ({"family": "bytes", "vocab": BUNDLES / "rinalmo/vocab.json"}, "takes no vocabulary file"),
        ({"family": "greedy", "vocab": BUNDLES / "rinalmo/vocab.json"}, "lacks the single byte"),
    ],
)
def test_a_refusal_writes_nothing(tmp_path, options, message):
    with pytest.raises(UsageError, match=message):
        hubtok.new(tmp_path / "b", **options)
    assert snapshot(tmp_path) == {}


@pytest.mark.slow
def test_the_next_command_is_printed(tmp_path):
    result = cli("new", "a b", "--family", "kmer", "--no-accelerate", cwd=tmp_path)
    assert "hubtok render 'a b' && hubtok validate 'a b'" in result.stdout
    assert not load_spec(tmp_path / "a b").accelerate


@pytest.mark.slow
def test_the_shell_completes_bundle_names():
    words = {"_HUBTOK_COMPLETE": "complete_bash", "COMP_WORDS": "hubtok new x --like r", "COMP_CWORD": "4"}
    script = shutil.which("hubtok", path=Path(sysconfig.get_path("scripts")))
    result = subprocess.run([script], env={**os.environ, **words}, capture_output=True, text=True)
    assert result.stdout.split() == ["rinalmo", "rwkv7"]


def test_the_bar_is_a_space_for_speech_and_a_character_for_ocr(tmp_path):
    (tmp_path / "speech.txt").write_text("\n".join(["<pad>", "<unk>", *"|EA'"]))
    (tmp_path / "ocr.txt").write_text("\n".join([*"|EA'ab!", "<pad>"]))
    speech, ocr = (started(tmp_path / name, vocab=tmp_path / f"{name}.txt") for name in ("speech", "ocr"))
    assert (speech.encode("A E"), speech.decode([4, 2, 3])) == ([4, 2, 3], "A E")
    assert (ocr.encode("a|b"), ocr.decode([4, 0, 5])) == ([4, 0, 5], "a|b")


@pytest.mark.parametrize("start", [{"family": "alphabet"}, {"like": "rinalmo"}])
def test_no_accelerate_gives_a_shorter_module_with_the_same_ids(tmp_path, start):
    fast, short = started(tmp_path / "fast", **start), started(tmp_path / "short", accelerate=False, **start)
    assert not load_spec(tmp_path / "short").accelerate
    assert short.encode("GATXu") == fast.encode("GATXu")
    fast_module, short_module = (next(tmp_path.glob(f"{name}/tokenization_*.py")) for name in ("fast", "short"))
    assert short_module.stat().st_size < fast_module.stat().st_size * 0.6


def test_an_interrupt_leaves_no_folder(tmp_path, monkeypatch):
    def replace_unless_in_the_bundle(source, target, replace=os.replace):
        if Path(target).is_relative_to(tmp_path):
            raise KeyboardInterrupt
        replace(source, target)

    monkeypatch.setattr(os, "replace", replace_unless_in_the_bundle)
    with pytest.raises(KeyboardInterrupt):
        hubtok.new(tmp_path / "b", family="bytes")
    assert list(tmp_path.iterdir()) == []
