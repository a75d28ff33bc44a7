"""Which family, and which steps, a running tokenizer is taken for."""

import json
from contextlib import ExitStack

import pytest
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from hubtok.hub.repo.targets import open_target
from hubtok.inference.adopting.gathering import gather
from hubtok.inference.adopting.search import fitting_drafts
from hubtok.inference.adopting.string_pairs import string_pairs
from hubtok.inference.adopting.trials import Examiner
from hubtok.observing.comparing.descriptions import Description
from hubtok.observing.comparing.repertoire import Repertoire
from hubtok.observing.running.sides import Setup, open_side
from hubtok.progress import silent
from sources import write

MODULE = """\
import re
import unicodedata

from transformers import PreTrainedTokenizer

TOKENS = {tokens!r}
SPACES = re.compile(r"\\s+")


def without_accents(text):
    return "".join(char for char in unicodedata.normalize("NFD", text) if unicodedata.category(char) != "Mn")


class OwnTokenizer(PreTrainedTokenizer):
    vocab_size = len(TOKENS)

    def __init__(self, **kwargs):
        super().__init__(**{{"unk_token": "<unk>", **kwargs}})

    def get_vocab(self):
        return {{token: number for number, token in enumerate(TOKENS)}}

    def _tokenize(self, text):
        return list({rule})

    def _convert_token_to_id(self, token):
        return self.get_vocab().get(token, 0)

    def _convert_id_to_token(self, index):
        return TOKENS[index]
"""
LETTERS = ["<unk>", *"acegnt -"]


def own_tokenizer(rule, tokens=LETTERS):
    config = {"tokenizer_class": "OwnTokenizer", "auto_map": {"AutoTokenizer": ["own.OwnTokenizer", None]}}
    return {"own.py": MODULE.format(rule=rule, tokens=tokens), "tokenizer_config.json": json.dumps(config)}


def closest(folder, files):
    (write(folder, "", files) / "hubtok.toml").unlink()
    with ExitStack() as stack:
        side = open_side(stack, stack.enter_context(open_target(folder)), Setup.of(None, (), 120), silent)
        original = Repertoire(Description.of(side))
        evidence = gather(original)
        trials = fitting_drafts(evidence, Examiner(original, list(evidence.base.declared_ids)), silent)
    return min(trials, key=lambda trial: trial.penalty)


def test_strings_that_stand_side_by_side_are_found_in_order(tmp_path):
    code = "A = re.compile('x+')\nB = 'b'\nt.replace('1', B).replace('2', n)\nself.A.sub('', t)\nT = {'k': 'v', 'n': 1}"
    write(tmp_path, "", {"a.py": code, "b.py": "print 'not Python 3'"})
    assert string_pairs(sorted(tmp_path.glob("*.py"))) == [("1", "b"), ("x+", ""), ("k", "v")]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rule", "keys"),
    [
        ("without_accents(text).strip().lower()", {"steps": ["strip-accents", "strip", "lower"]}),
        (
            "SPACES.sub(' ', text.replace('tag', '-').lower())",
            {"steps": [{"replace": "tag", "with": "-"}, "lower", {"pattern": r"\s+", "with": " "}]},
        ),
        ("text.lower().translate({ord('u'): 't'})", {"case": "lower", "replace": {"u": "t"}}),
    ],
)
def test_steps(tmp_path, rule, keys):
    trial = closest(tmp_path, own_tokenizer(rule))
    assert (trial.family, trial.draft.encode, trial.wrong) == ("alphabet", keys, [])


@pytest.mark.slow
def test_no_table_is_invented_for_a_rule_that_it_does_not_explain(tmp_path):
    trial = closest(tmp_path, own_tokenizer("sorted(text.translate({ord('!'): '-'}))"))
    assert trial.wrong
    assert "replace" not in trial.draft.encode


@pytest.mark.slow
@pytest.mark.parametrize(("normalizer", "family"), [(None, "words"), (normalizers.Replace("zq-x", "cat"), "stock")])
def test_a_fast_class_gets_its_own_backend_unless_a_family_says_the_same(tmp_path, normalizer, family):
    backend = Tokenizer(models.WordLevel({"<unk>": 0, "cat": 1, "dog": 2, "bird": 3}, "<unk>"))
    backend.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    if normalizer:
        backend.normalizer = normalizer
    config = {"tokenizer_class": "PreTrainedTokenizerFast", "unk_token": "<unk>"}
    trial = closest(tmp_path, {"tokenizer.json": backend.to_str(), "tokenizer_config.json": json.dumps(config)})
    assert (trial.family, trial.wrong) == (family, [])
