"""Real files through `new --vocab`, unedited, against their own libraries. None of them is kept in this project."""

import base64
import json
import random
import shutil
import subprocess
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path

import pytest
import tiktoken
from huggingface_hub import hf_hub_download
from sentencepiece import SentencePieceProcessor
from tokenizers import Tokenizer

import hubtok
from benchmark.vocabularies import QWEN_PATTERN, from_package
from hubtok.errors import UsageError
from hubtok.families import load_spec
from hubtok.observing.running.environments import python_for
from reference.loading import load, load_bare

pytestmark = pytest.mark.exhaustive

ATOMS = [*" " * 6, *"\t\n\r\0\x01▁\xa0\u3000\u200d\u0301\u0323\u3099\u1100\u1161¨ªＡｶﾞﬁé😀🏻가'.0<>", "\r\n", "<0x41>"]
ATOMS += ["今天天气很好。", "Привет, мир", "It's 12345.6, isn'T it?", "مرحبا", "ACGT" * 80, "=" * 70]


@cache
def mixed_texts():
    draw, code = random.Random(0), Path(random.__file__).read_text("utf-8") + Path(json.__file__).read_text("utf-8")

    def fragment():
        start = draw.randrange(len(code))
        kinds = [code[start : start + draw.randrange(120)], chr(draw.randrange(0xD800)), " " * draw.randrange(40)]
        return draw.choice(kinds + draw.choices(ATOMS, k=4))

    return ["".join(fragment() for _ in range(draw.randrange(12))) for _ in range(2000)]


def from_hub(folder, repo_id, *names):
    paths = [Path(shutil.copy(hf_hub_download(repo_id, name), folder)) for name in names]
    return paths[0]


def ids_by_both_routes(folder, vocab, family, edit=str):
    result = hubtok.new(folder / "bundle", vocab=vocab)
    assert result.family == family
    spec = result.folder / "hubtok.toml"
    spec.write_text(edit(spec.read_text("utf-8")), "utf-8")
    hubtok.render(spec.parent)
    rows = load(spec.parent)(mixed_texts(), add_special_tokens=False)["input_ids"]
    bare = load_bare(spec.parent, False).encode_batch_fast(mixed_texts(), add_special_tokens=False)
    assert differing(rows, [encoding.ids for encoding in bare]) == []
    return rows


def differing(rows, wanted):
    return [text for text, row, ids in zip(mixed_texts(), rows, wanted, strict=True) if row != ids][:3]


@pytest.mark.parametrize(
    ("repo_id", "files"),
    [
        ("openai-community/gpt2", ["vocab.json", "merges.txt"]),
        ("FacebookAI/roberta-base", ["vocab.json", "merges.txt"]),
        ("HuggingFaceTB/SmolLM2-135M-Instruct", ["tokenizer.json"]),
    ],
)
def test_merges(tmp_path, repo_id, files):
    theirs = Tokenizer.from_file(hf_hub_download(repo_id, "tokenizer.json"))
    wanted = [encoding.ids for encoding in theirs.encode_batch_fast(mixed_texts(), add_special_tokens=False)]
    assert differing(ids_by_both_routes(tmp_path, from_hub(tmp_path, repo_id, *files), "bpe"), wanted) == []


def test_ids_that_are_no_ranks_are_refused_without_merges(tmp_path):
    with pytest.raises(UsageError, match=r"vocab\.merges: is required, since the ids are no ranks"):
        hubtok.new(tmp_path / "bundle", vocab=from_hub(tmp_path, "FacebookAI/roberta-base", "vocab.json"))


def test_a_vocabulary_for_speech(tmp_path):
    hubtok.render(
        hubtok.new(tmp_path / "b", vocab=from_hub(tmp_path, "facebook/wav2vec2-base-960h", "vocab.json")).folder
    )
    tokenizer = load(tmp_path / "b")
    assert (tokenizer.encode("A T"), tokenizer.decode([7, 4, 6])) == ([7, 4, 6], "A T")


def test_tekken(tmp_path):
    path = from_package("tekken")
    content = json.loads(path.read_bytes())
    reserved = content["config"]["default_num_special_tokens"]
    tokens = content["vocab"][: content["config"]["default_vocab_size"] - reserved]
    ranks = {base64.b64decode(token["token_bytes"]): token["rank"] + reserved for token in tokens}
    theirs = tiktoken.Encoding("t", pat_str=content["config"]["pattern"], mergeable_ranks=ranks, special_tokens={})
    assert differing(ids_by_both_routes(tmp_path, path, "bpe"), map(theirs.encode_ordinary, mixed_texts())) == []
    assert len(load(tmp_path / "bundle")) == 131072


def test_ranks_say_that_their_pattern_is_a_guess(tmp_path):
    path = from_package("qwen")
    command = [sys.executable, "-m", "hubtok", "new", tmp_path / "said", "--vocab", path]
    assert "Guessed vocab.pattern: The file has no pattern" in subprocess.check_output(command, text=True)
    guessed = load_spec(tmp_path / "said").vocab.pattern
    ranks = {base64.b64decode(token): int(rank) for token, rank in map(bytes.split, path.read_bytes().splitlines())}
    theirs = tiktoken.Encoding("q", pat_str=QWEN_PATTERN, mergeable_ranks=ranks, special_tokens={})
    rows = ids_by_both_routes(tmp_path, path, "bpe", lambda spec: spec.replace(guessed, QWEN_PATTERN))
    assert differing(rows, map(theirs.encode_ordinary, mixed_texts())) == []


@pytest.mark.parametrize("name", ["mistral-v1", "mistral-v3"])
def test_sentencepiece_bpe(tmp_path, name):
    theirs = SentencePieceProcessor(model_file=str(from_package(name)))
    rows = ids_by_both_routes(tmp_path, from_package(name), "sentencepiece")
    assert differing(rows, theirs.encode(mixed_texts())) == []
    assert load(tmp_path / "bundle").batch_decode(rows) == theirs.decode(rows)


BY_PEERS = """
import json, sys, fastokens, gigatoken
texts = json.load(sys.stdin)
giga, fast = gigatoken.Tokenizer(sys.argv[1]), fastokens.Tokenizer.from_file(sys.argv[1])
print(json.dumps([giga.encode_batch_list(texts), [fast.encode(text).ids for text in texts]]))
"""


def test_gigatoken_and_fastokens_read_a_model_like_llamas(tmp_path):
    model = from_package("mistral-v1")
    hubtok.render(hubtok.new(tmp_path, vocab=model).folder)
    python = python_for(version("transformers"), ["gigatoken==0.10.0", "fastokens==0.3.5"])
    command = [python, "-c", BY_PEERS, tmp_path / "tokenizer.json"]
    by_gigatoken, by_fastokens = json.loads(
        subprocess.check_output(command, input=json.dumps(mixed_texts()), text=True)
    )
    wanted = SentencePieceProcessor(model_file=str(model)).encode(mixed_texts())
    assert differing(by_gigatoken, wanted) == []
    rows = zip(mixed_texts(), by_fastokens, wanted, strict=True)
    assert [text for text, row, ids in rows if row != ids and "<0x41>" not in text] == []  # It takes that for the byte.


@pytest.mark.parametrize(
    ("repo_id", "file"),
    [("google-t5/t5-small", "spiece.model"), ("FacebookAI/xlm-roberta-base", "sentencepiece.bpe.model")],
)
def test_unigram_differs_only_where_two_cuts_have_the_same_score(tmp_path, repo_id, file):
    theirs = SentencePieceProcessor(model_file=hf_hub_download(repo_id, file))
    rows = ids_by_both_routes(tmp_path, from_hub(tmp_path, repo_id, file), "sentencepiece")
    wanted = theirs.encode(mixed_texts())
    assert differing(list(map(sorted, rows)), map(sorted, wanted)) == []


@pytest.mark.parametrize(
    ("repo_id", "file", "family"),
    [
        ("google-bert/bert-base-uncased", "vocab.txt", "wordpiece"),
        ("google-bert/bert-base-cased", "vocab.txt", "wordpiece"),
        ("google-bert/bert-base-multilingual-cased", "vocab.txt", "wordpiece"),
        ("google-bert/bert-base-uncased", "tokenizer.json", "stock"),
        ("google-bert/bert-base-cased", "tokenizer.json", "stock"),
        ("google-t5/t5-small", "tokenizer.json", "stock"),
        ("FacebookAI/xlm-roberta-base", "tokenizer.json", "stock"),
    ],
)
def test_a_family_without_an_engine_answers_as_tokenizers_does(tmp_path, repo_id, file, family):
    theirs = Tokenizer.from_file(hf_hub_download(repo_id, "tokenizer.json"))
    result = hubtok.new(tmp_path / "bundle", vocab=from_hub(tmp_path, repo_id, file))
    assert result.family == family
    hubtok.render(result.folder)
    ours = load(result.folder)
    assert ours.get_vocab() == theirs.get_vocab()

    wanted = [encoding.ids for encoding in theirs.encode_batch_fast(mixed_texts())]
    assert differing(ours(mixed_texts())["input_ids"], wanted) == []
    decoded = ours.batch_decode(wanted, skip_special_tokens=True, clean_up_tokenization_spaces=False)
    assert differing(decoded, theirs.decode_batch(wanted)) == []
    first, second = mixed_texts()[:300], [f"{text}." for text in mixed_texts()[300:600]]
    pairs = theirs.encode_batch(list(zip(first, second, strict=True)))
    got = ours(first, second, return_token_type_ids=True, return_offsets_mapping=True)
    assert got["input_ids"] == [pair.ids for pair in pairs]
    assert got["token_type_ids"] == [pair.type_ids for pair in pairs]
    assert got["offset_mapping"] == [pair.offsets for pair in pairs]
