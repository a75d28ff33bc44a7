"""The engines that merge, on the oldest Python and the newest, whose tables of Unicode differ from the backend's."""

import json
import random
import subprocess
import unicodedata

import pytest
import tiktoken
from sentencepiece import SentencePieceProcessor
from uv import find_uv_bin

import conda
import hubtok
from drawn.sentencepiece import trained
from families.test_merging_engines import PATTERNS, drawn_texts, drawn_tokens
from hubtok.observing.running.environments import python_for
from hubtok.observing.running.indexes import uv_environment
from sources import HEAD, as_ranks, write

pytestmark = pytest.mark.exhaustive

NEWEST = "3.15"
ENCODE = """
import json, sys
from transformers import AutoTokenizer
tokenizer, texts = AutoTokenizer.from_pretrained(sys.argv[1], trust_remote_code=True), json.load(sys.stdin)
result = tokenizer(texts)
assert not isinstance(result.encodings, list), "The direct path did not take the call."
by_backend = [encoding.ids for encoding in tokenizer.backend_tokenizer.encode_batch_fast(texts)]
print(json.dumps([result["input_ids"], by_backend]))
"""


@pytest.fixture(scope="module")
def pythons(tmp_path_factory):
    newest = conda.install(tmp_path_factory.mktemp("newest") / "env", f"python={NEWEST}") / "python"
    command = [find_uv_bin(), "pip", "install", "--quiet", "--python", newest, "transformers"]
    subprocess.run(command, check=True, env=uv_environment())
    return [python_for("4.46.3"), newest]


@pytest.fixture(scope="module")
def texts():
    """Drawn texts, long pieces, and all the planes in which Unicode adds letters, marks and digits."""
    characters = [chr(code) for code in range(0x35000) if unicodedata.category(chr(code)) != "Cs"]
    stretches = [characters[start : start + 16] for start in range(0, len(characters), 16)]
    with_marks = ["".join(f"a{character}\u0316" for character in stretch) for stretch in stretches]
    return drawn_texts(random.Random(0), 1000) + ["as" * 300 + "a" * size for size in range(200)] + with_marks


def by_both_routes(python, folder, texts, monkeypatch):
    monkeypatch.setenv("HF_MODULES_CACHE", str(folder / "modules"))
    output = subprocess.check_output([python, "-I", "-c", ENCODE, folder], input=json.dumps(texts), text=True)
    return json.loads(output)


def differing(texts, rows, wanted):
    return [text for text, row, ids in zip(texts, rows, wanted, strict=True) if row != ids]


def test_bpe(pythons, texts, tmp_path, monkeypatch):
    pattern, tokens = PATTERNS["cases"], drawn_tokens(random.Random(0), in_order=True)
    spec = f"{HEAD}[vocab]\nfamily = 'bpe'\nfile = 'r'\npattern = '''{pattern}'''\n[encode]\nunicode = 'NFC'"
    hubtok.render(write(tmp_path, spec, {"r": as_ranks(tokens)}))
    ranks = {token: rank for rank, token in enumerate(tokens)}
    theirs = tiktoken.Encoding("", pat_str=pattern, mergeable_ranks=ranks, special_tokens={})
    by_library = [theirs.encode(unicodedata.normalize("NFC", text)) for text in texts]
    for python in pythons:
        direct, by_backend = by_both_routes(python, tmp_path, texts, monkeypatch)
        assert differing(texts, direct, by_backend)[:3] == [], python
        # Each version of tokenizers has its own tables, so tiktoken is the judge only of old characters.
        assert list(filter(has_only_old_characters, differing(texts, direct, by_library)))[:3] == [], python


def has_only_old_characters(text):
    return "Cn" not in map(unicodedata.ucd_3_2_0.category, text)


def test_sentencepiece(pythons, texts, tmp_path, monkeypatch):
    model = tmp_path / "m"
    model.write_bytes(trained(byte_fallback=True, normalization_rule_name="identity", remove_extra_whitespaces=False))
    hubtok.render(hubtok.new(tmp_path / "bundle", vocab=model).folder)
    by_library = SentencePieceProcessor(model_file=str(model)).encode(texts)
    for python in pythons:
        for rows in by_both_routes(python, tmp_path / "bundle", texts, monkeypatch):
            assert differing(texts, rows, by_library)[:3] == [], python
