"""A family gives the ids, and the kept class its own methods, attributes and arguments."""

import copy
import pickle
import re

import pytest

from hubtok.errors import SpecError
from hubtok.rendering.bundle import build
from hubtok.rendering.parts import all_sections
from kept import kit
from reference.loading import load

A, B, C, AB = (kit.VOCAB[token] for token in ("a", "b", "c", "ab"))
LETTERS = 'family = "alphabet"\nsymbols = " abc"\nfirst_id = 4'
TOKENS = """
[special_tokens]
"<pad>" = 0
"<unk>" = 1
[config]
pad_token = "<pad>"
unk_token = "<unk>"
"""
LETTERS_CLASS = '''
import json

from transformers import PreTrainedTokenizer

CALLS = 0
GREETING = """a
b"""


class Letters(PreTrainedTokenizer):
    GREETING = GREETING

    def __init__(self, vocab_file, width=1, **kwargs):
        with open(vocab_file, encoding="utf-8") as file:
            self.vocab = json.load(file)
        self.width = width
        self.start_id = 2
        super().__init__(**kwargs)

    @property
    def vocab_size(self):
        return len(self.vocab)

    def tokenize(self, text, backwards=False, **kwargs):
        return super().tokenize(text[::-1] if backwards else text, **kwargs)

    def _tokenize(self, text):
        return [text[start : start + self.width] for start in range(0, len(text), self.width)]

    def _convert_token_to_id(self, token):
        return self.vocab.get(token, 1)

    def _convert_id_to_token(self, index):
        return list(self.vocab)[index]

    def decode(self, ids, **kwargs):
        return super().decode(ids, **kwargs).upper()

    def prompts(self, texts):
        rows = [[self.start_id, *self.encode(text)] for text in texts]
        return self.batch_encode_plus(rows, is_split_into_words=True, padding=True)["input_ids"]

    def widen(self):
        self.width += 1

    def count(self):
        global CALLS
        CALLS += 1
        return CALLS
'''
KEYS = """
keep = ["prompts", "start_id", "widen", "count", "GREETING", "width"]
keep_arguments = ["backwards"]
fixed = { legacy = true }
"""
FAST_CLASS = """
from transformers import PreTrainedTokenizerFast


class Fast(PreTrainedTokenizerFast):
    def __init__(self, *args, prefix="c", **kwargs):
        super().__init__(*args, **kwargs)
        self.prefix = prefix

    def encode(self, text, **kwargs):
        return super().encode(self.prefix + text, **kwargs)

    def twice(self, text):
        return self.encode(text) * 2
"""
REVERSING = """
    def _batch_encode_plus(self, batch_text_or_text_pairs, **kwargs):
        return super()._batch_encode_plus([text[::-1] for text in batch_text_or_text_pairs], **kwargs)
"""


def letters_bundle(folder, code=LETTERS_CLASS, keys=KEYS):
    return kit.bundle(folder, code, keys, TOKENS, vocab=LETTERS)


@pytest.fixture(scope="module")
def letters(tmp_path_factory):
    return letters_bundle(tmp_path_factory.mktemp("letters"))


def test_a_plain_call_needs_none_of_its_packages(tmp_path):
    from transformers.dynamic_module_utils import check_imports

    folder = letters_bundle(tmp_path, "import no_such_package\n" + LETTERS_CLASS)
    assert check_imports(folder / "tokenization_kept.py") == []
    tok = load(folder)
    assert tok("ab", return_offsets_mapping=True)["offset_mapping"] == [(0, 1), (1, 2)]
    tok.save_pretrained(tmp_path / "saved")
    assert pickle.loads(pickle.dumps(tok)).decode(tok.encode("ab")) == "ab"
    with pytest.raises(ImportError, match="no_such_package"):
        tok.prompts(["a"])


def test_kept_names_answer_and_plain_calls_stay_with_the_family(letters):
    tok = load(letters)
    assert tok.prompts(["ab", "c"]) == [[2, A, B], [2, C, 0]]
    assert (tok.start_id, tok.GREETING, tok.count(), tok.count()) == (2, "a\nb", 1, 2)
    assert tok("abc", backwards=True)["input_ids"] == [C, B, A]
    assert tok("ab").word_ids() == [0, 1]


def test_the_kept_class_follows_settings_and_added_tokens(letters):
    tok = load(letters, padding_side="left")
    assert tok.prompts(["ab", "c"]) == [[2, A, B], [0, 2, C]]
    tok.padding_side = "right"
    tok.add_tokens(["<new>"])
    assert tok.prompts(["a<new>", "c"]) == [[2, A, tok.convert_tokens_to_ids("<new>")], [2, C, 0]]


def _given_to_the_constructor(folder):
    return load(folder, width=2)


def _assigned(folder):
    tok = load(folder)
    tok.width = 2
    return tok


def _set_by_a_method(folder):
    tok = load(folder)
    tok.widen()
    return tok


@pytest.mark.parametrize("changed", [_given_to_the_constructor, _assigned, _set_by_a_method])
def test_a_change_of_the_kept_class_changes_ids_in_every_copy(letters, tmp_path, changed):
    tok = changed(letters)
    tok.save_pretrained(tmp_path)
    for twin in (tok, copy.deepcopy(tok), pickle.loads(pickle.dumps(tok)), load(tmp_path)):
        assert twin(["abc"])["input_ids"] == [[AB, C]]
        assert (twin.convert_ids_to_tokens(AB), twin.vocab_size) == ("ab", len(kit.VOCAB))


def test_a_kept_decode_answers_for_batches_too(tmp_path):
    tok = load(letters_bundle(tmp_path, keys='keep = ["decode"]'))
    assert tok.batch_decode([[A, B], [C]]) == ["A B", "C"]


def test_a_fixed_argument_needs_no_code(tmp_path):
    spec = f'format = 1\nclass_name = "FixedTokenizer"\n[vocab]\n{LETTERS}\n{TOKENS}[code]\nfixed = {{ k = 1 }}'
    (tmp_path / "hubtok.toml").write_text(spec)
    folder = kit.rendered(tmp_path)
    assert load(folder, k=1).encode("ab", k=1) == [A, B]
    with pytest.raises(ValueError, match="k is always 1"):
        load(folder, k=3)
    with pytest.raises(ValueError, match="k is always 1"):
        load(folder).encode("ab", k=3)


def test_a_fast_class_is_kept_on_the_generated_one(tmp_path):
    folder = letters_bundle(tmp_path, FAST_CLASS, 'keep = ["twice", "encode", "prefix"]')
    tok = load(folder)
    assert (tok.twice("a"), tok.encode("a"), tok("a")["input_ids"], tok.prefix) == ([C, A] * 2, [C, A], [A], "c")
    tok.add_tokens(["<new>"])
    tok.prefix = "<new>"
    for twin in (tok, pickle.loads(pickle.dumps(tok))):
        assert twin.encode("a") == [tok.convert_tokens_to_ids("<new>"), A]
    assert load(folder, prefix="b").twice("a") == [B, A] * 2


@pytest.mark.parametrize(
    ("code", "keys", "message"),
    [
        (LETTERS_CLASS, "", "nothing of the class would be used"),
        (LETTERS_CLASS, 'keep = ["a b"]', "is not a Python name"),
        (LETTERS_CLASS, 'keep = ["save_pretrained"]', "cannot be kept"),
        ("from os import *" + LETTERS_CLASS, KEYS, r"line 1: a \* import"),
    ],
)
def test_a_fault_is_named(tmp_path, code, keys, message):
    with pytest.raises(SpecError, match=message):
        build(kit.sources(tmp_path, code, keys, TOKENS, vocab=LETTERS))


def test_the_runtime_for_kept_code_shares_no_name_with_the_rest_of_a_module():
    def names_in(chosen):
        return {name for each in chosen for name in re.findall(r"(?m)^(?:def |class )?(_\w+)[(: ]", each.source)}

    kept = [each for each in all_sections() if each.path.startswith("kept/")]
    others = [each for each in all_sections() if each not in kept]
    assert "_KeptBase" in names_in(kept)
    assert names_in(kept) & names_in(others) == set()


def test_a_fast_class_for_transformers_4_has_its_batch_method_called(tmp_path):
    tok = load(letters_bundle(tmp_path, FAST_CLASS + REVERSING, 'keep = ["__call__", "twice"]'))
    assert tok("ab")["input_ids"] == [B, A]
    assert tok(["ab", "c"], padding=True)["input_ids"] == [[B, A], [C, 0]]
    assert tok("abc", max_length=2, truncation=True, return_tensors="np")["input_ids"].tolist() == [[C, B]]
    assert tok.twice("a") == [A, C] * 2
