"""Pushes over a hand-written tokenizer that the rest of its repo uses. No step is stood in for."""

import json
import re

import pytest

from hub.pushing.kit import REPO, contents, kinds, published, write_bundle, write_files, writes
from hubtok import push

pytestmark = pytest.mark.slow

TOKENIZER = """
from transformers import PreTrainedTokenizer

VOCAB = {"<pad>": 0, "<unk>": 1, "A": 2, "C": 3, "G": 4, "T": 5}

class TheirTokenizer(PreTrainedTokenizer):
    model_input_names = ["input_ids", "attention_mask"]
    vocab_size = len(VOCAB)

    def __init__(self, upper=False, **kwargs):
        self._upper = upper
        super().__init__(**{"pad_token": "<pad>", "unk_token": "<unk>", **kwargs, "special_tokens_pattern": "none"})

    def get_vocab(self):
        return dict(VOCAB)

    def strands(self):
        return 2

    def _tokenize(self, text):
        return [letter.upper() if self._upper and letter in "acgt" else letter for letter in text]

    def _convert_token_to_id(self, token):
        return VOCAB.get(token, 1)

    def _convert_id_to_token(self, index):
        return list(VOCAB)[index]
"""
REPO_FILES = {
    "theirs.py": TOKENIZER,
    "tokenizer_config.json": json.dumps(
        {"auto_map": {"AutoTokenizer": ["theirs.TheirTokenizer", None]}, "upper": True}
    ),
    "net.py": "def forward(tokenizer):\n    return tokenizer.strands()\n",
    "processing.py": "from .theirs import TheirTokenizer\n",
    "requirements.txt": "transformers==4.30.2\n",
}
ENCODE = '[encode]\npair = "$A $B:1"\nsurrogates = "unknown"\nreplace = { a = "A", c = "C", g = "G", t = "T" }\n'
EXTRAS = "class Extras:\n    def strands(self) -> int:\n        return {}\n"


def test_each_way_to_break_the_repo_is_refused_with_its_place(tmp_path):
    model = write_files(tmp_path / "model", REPO_FILES)
    (tmp_path / "mine.py").write_text("def uses(tokenizer):\n    return tokenizer.strands() + 1\n")
    bundle = write_bundle(tmp_path / "dna", {"extras.py": EXTRAS.format(0)}, top='extras = "extras.py"', tail=ENCODE)
    (outcome,) = push(bundle, into=model, script=tmp_path / "mine.py", force=True, allow_id_changes=True).repos
    assert {reason.allow for reason in outcome.reasons} == {"interface", "decoding", "transformers"}
    said = "\n".join(reason.message for reason in outcome.reasons)
    for words in ("net.py:2", "mine.py:1", "processing.py:1", '{"upper": true}', "requirements.txt:1"):
        assert words in said
    assert not (model / "hubtok.lock").exists()


def test_a_bundle_that_keeps_all_of_it_is_proposed_with_what_was_measured(hub, tmp_path):
    hub.seed(REPO, REPO_FILES)
    tail = f'{ENCODE}[decode]\nseparator = " "\n[config.keep]\nupper = true'
    bundle = write_bundle(tmp_path / "dna", {"extras.py": EXTRAS.format(2)}, top='extras = "extras.py"', tail=tail)
    (outcome,) = push(bundle, trust_remote_code=True, create_pr=True, allow="transformers").repos
    assert outcome.status == "pushed", outcome.reasons
    assert json.loads(published(hub, revision="refs/pr/1")["tokenizer_config.json"])["upper"] is True
    (comment,) = hub.repo(REPO).pull_requests[0].comments
    for pattern in (
        "The ids are the same",
        r"Speed:.* on batches",
        r"given [\d,]{3,} test",
        "kept: `strands`",
        "`requirements.txt:1` asks for `transformers==4.30.2`",
        f'revision="{hub.commits(REPO)[0].oid}"',
    ):
        assert re.search(pattern, comment)


def test_a_bundle_without_code_is_refused_where_transformers_takes_the_models_class(hub, tmp_path):
    hub.seed(REPO, {"config.json": '{"model_type": "qwen2", "vocab_size": 100}'})
    (outcome,) = push(write_bundle(tmp_path / "dna", top='remote_code = "none"'), force=True, allow="ids").repos
    assert (kinds(outcome), writes(hub)) == ([("model-type", None)], [])
    assert "Qwen2Tokenizer" in outcome.reasons[0].message
    bundle = write_bundle(tmp_path / "dna", top='remote_code = "optional"')
    assert push(bundle).ok
    assert published(hub).items() >= contents(bundle).items()
