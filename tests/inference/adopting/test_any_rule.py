"""A tokenizer gets through whatever its rule is. [PAD], [UNK] and [SEP] are 0 to 2, and A, C, G, T and N are 3 to 7."""

import json
import pickle

import pytest

import hubtok
from inference.adopting.handwritten import MODULE, adopted, loaded, preparing, spec_of, with_tokens
from observing.validating.handwritten import write

FIELDS_IN_FEWEST_TOKENS = '''
def _tokenize(self, text):
    """A field is letters, or a letter and how often it is repeated."""
    tokens = []
    for letters, count in re.findall(r"([A-Z]+)([1-9]?)", text):
        tokens += self._fewest(letters + letters[-1] * (int(count or 1) - 1))
    return tokens + ["[PAD]"] * (len(tokens) % 2)

def _fewest(self, text):
    best = [[]]
    for end in range(1, min(len(text), 40) + 1):
        starts = [start for start in range(end) if text[start:end] in TOKENS or start == end - 1]
        best.append(min((best[start] + [text[start:end]] for start in starts), key=len))
    return best[-1]

def _switch_to_input_mode(self):
    self._end = 2

def _switch_to_target_mode(self):
    self._end = 0

def build_inputs_with_special_tokens(self, token_ids_0, token_ids_1=None):
    return [*token_ids_0, *(token_ids_1 or []), getattr(self, "_end", 2)]
'''
TWO_UNKNOWN_TOKENS = """
def _tokenize(self, text):
    import random

    start = random.randint(0, max(len(text) - 12, 0))
    kept = [char for char in text[start : start + 12] if char in TOKENS or not char.isalpha()]
    return ["[PUNCT]" if char in ".,;!?" else char for char in kept]
"""
PREFIX_AND_NO_PAIRS = """
def _prepared(self, text):
    return text.strip()

def build_inputs_with_special_tokens(self, token_ids_0, token_ids_1=None):
    return [8, 9, *token_ids_0]
"""
BUILT_BY_ITS_LOADER = """
@classmethod
def from_pretrained(cls, folder, *args, **kwargs):
    import json

    tokenizer = cls()
    with open(os.path.join(folder, "tokenizer_config.json")) as file:
        tokenizer._motif = re.compile(json.load(file)["motif"])
    with open(os.path.join(folder, "tables", "mask_vocab.json")) as file:
        tokenizer._mask = min(json.load(file))
    return tokenizer

def _prepared(self, text):
    return self._motif.sub(lambda found: self._mask * len(found[0]), text)
"""
ALL_BY_ITSELF = """\
import json
import os

import numpy
from transformers import PreTrainedTokenizerBase


class Plain(PreTrainedTokenizerBase):
    def __init__(self, vocab=None, **kwargs):
        self.vocab = vocab or {}

    @classmethod
    def from_pretrained(cls, folder, **kwargs):
        with open(f"{folder}/tokenizer.json") as file:
            tokenizer = cls(json.load(file))
        tokenizer.words = {number: word for word, number in tokenizer.vocab.items()}
        return tokenizer

    def get_vocab(self):
        return self.vocab

    def encode(self, text):
        return [self.vocab.get(word, 0) for word in text.split()]

    def decode(self, ids):
        return " ".join(self.words[number] for number in ids)

    def __call__(self, text):
        return {"input_ids": numpy.array([self.encode(text)], dtype=int)}


class TinyTokenizer(Plain):
"""
CODE_POINTS = """\
from transformers import PreTrainedTokenizer


class CodePoints(PreTrainedTokenizer):
    vocab_size = 0xE002

    def __init__(self, **kwargs):
        super().__init__(**{"pad_token": "\\0", "cls_token": "\\ue000", "sep_token": "\\ue001", **kwargs})

    def get_vocab(self):
        return {chr(number): number for number in range(self.vocab_size)}

    def _tokenize(self, text):
        return list(text)

    def _convert_token_to_id(self, token):
        return ord(token) % self.vocab_size

    def _convert_id_to_token(self, index):
        return chr(index)

    def convert_tokens_to_string(self, tokens):
        return "".join(tokens)


class TinyTokenizer(CodePoints):
"""
WORDPIECE = """
def _tokenize(self, text):
    return [piece for word in text.split() for piece in self._pieces(word)]

def _pieces(self, word):
    pieces, start = [], 0
    while start < len(word):
        mark = "##" if start else ""
        end = min(len(word), start + 4)
        while end > start and mark + word[start:end] not in TOKENS:
            end -= 1
        if end == start or len(word) > 100:
            return ["[UNK]"]
        pieces.append(mark + word[start:end])
        start = end
    return pieces

def convert_tokens_to_string(self, tokens):
    return " ".join(tokens).replace(" ##", "")
"""


@pytest.mark.slow
def test_a_rule_that_parses_fields_takes_the_fewest_tokens_and_pads_to_an_even_length(tmp_path):
    result = adopted(tmp_path, FIELDS_IN_FEWEST_TOKENS, module=with_tokens("AC", "CGT"))
    tok = loaded(result, "python")
    assert tok(["ACGT", "G3", "AC;T"])["input_ids"] == [[3, 9, 2], [5, 5, 5, 0, 2], [8, 6, 2]]
    assert tok(text_target="ACGT")["input_ids"] == [3, 9, 0]
    assert '"""A field is letters' in (result.folder / result.code).read_text()


@pytest.mark.exhaustive
def test_two_unknown_tokens_dropped_letters_and_a_crop_at_random(tmp_path):
    tok = loaded(adopted(tmp_path, TWO_UNKNOWN_TOKENS, module=with_tokens("[PUNCT]")), "python")
    assert tok.encode("A!x7C") == [3, 8, 1, 4, 2]
    assert {tok.encode("ACGT" * 20)[0] for _ in range(200)} == {3, 4, 5, 6}


@pytest.mark.slow
def test_stripping_a_prefix_of_no_roles_and_a_dropped_second_text_need_neither_code_nor_flag(tmp_path):
    prefix = ["<dna>", "<fwd>"]
    config = {"additional_special_tokens": prefix}
    result = adopted(tmp_path, PREFIX_AND_NO_PAIRS, module=with_tokens(*prefix), config=config, accelerate=False)
    assert loaded(result, "alphabet").encode(" AC\n") == [8, 9, 3, 4]
    assert (result.code, result.allow, spec_of(result)["accelerate"]) == (None, [], False)
    assert "pair.dropped" in [each.kind for each in result.differences]


@pytest.mark.slow
def test_a_class_that_its_own_from_pretrained_builds(tmp_path):
    files = {"tables/mask_vocab.json": {"[PAD]": 5, "N": 0}}
    (tmp_path / "old/tables").mkdir(parents=True)
    result = adopted(tmp_path, BUILT_BY_ITS_LOADER, config={"motif": "CG+"}, files=files)
    tok = pickle.loads(pickle.dumps(loaded(result, "python")))
    assert tok.encode("ACGGT") == [3, 7, 7, 7, 6, 2]


@pytest.mark.exhaustive
def test_a_class_that_uses_nothing_of_its_base_and_returns_arrays(tmp_path):
    result = adopted(tmp_path, module=ALL_BY_ITSELF, files={"tokenizer.json": {"?": 0, "e2e4": 1, "e7e5": 2}})
    tok = loaded(result, "python")
    assert tok("e2e4 e7e5 x")["input_ids"].tolist() == [[1, 2, 0]]
    assert tok.decode([2, 1]) == "e7e5 e2e4"


@pytest.mark.exhaustive
def test_one_that_is_slow_on_long_texts(tmp_path, monkeypatch):
    monkeypatch.setenv("HUBTOK_PROBES", "all")
    slow = preparing("time.sleep((len(text) / 20_000) ** 3) or text")
    result = adopted(tmp_path, slow, timeout=60, transformers="4.57.6", allow="unreached")
    assert loaded(result, "alphabet").encode("AC") == [3, 4, 2]
    assert "slow on long texts" in " ".join(result.notes)


@pytest.mark.exhaustive
def test_every_code_point_as_a_token(tmp_path):
    tok = loaded(adopted(tmp_path, module=CODE_POINTS), "python")
    assert tok.encode("a\ud800中") == [0x61, 0xD800, 0x4E2D]


@pytest.mark.exhaustive
def test_wordpiece_in_python(tmp_path):
    module = MODULE.replace('*"ACGTN"]', '*"AC", "AC", "##A", "##C", "##CA"]')
    tok = loaded(adopted(tmp_path, WORDPIECE, module=module), "wordpiece")
    assert tok.encode("ACCA CA G") == [5, 8, 4, 6, 1, 2]


@pytest.mark.exhaustive
def test_ctc(tmp_path):
    vocab = {token: number for number, token in enumerate(["<pad>", "<s>", "</s>", "<unk>", *"|EHLO"])}
    files = {"vocab.json": json.dumps(vocab), "tokenizer_config.json": {"tokenizer_class": "Wav2Vec2CTCTokenizer"}}
    result = hubtok.adopt(
        write(tmp_path / "old", files), tmp_path / "new", allow="ids.special-text:foreign,dropped,decoding"
    )
    tok = loaded(result, "stock")
    assert tok.encode("HE O") == [6, 5, 4, 8]
    assert tok.batch_decode([[6, 6, 0, 5, 7, 7, 0, 7, 8, 8]]) == ["HELLO"]
    assert tok.decode([6, 4, 5], skip_special_tokens=True) == "H E"


RAISES_ON_UNKNOWN_LETTERS = """
def __init__(self, **kwargs):
    PreTrainedTokenizer.__init__(self, **{"pad_token": "[PAD]", "sep_token": "[SEP]", **kwargs})

def _convert_token_to_id(self, token):
    return TOKENS.index(token)
"""


@pytest.mark.exhaustive
def test_a_new_unknown_token_is_announced_and_the_rule_can_be_kept_instead(tmp_path):
    without_unknown = MODULE.replace('"[UNK]", "[SEP]"', '"-", "[SEP]"')
    result = adopted(tmp_path / "family", RAISES_ON_UNKNOWN_LETTERS, module=without_unknown)
    assert loaded(result, "alphabet").encode("Ax") == [3, 8, 2]
    assert any("with the new id 8" in note and "--keep-rule" in note for note in result.notes)
    kept = adopted(tmp_path / "kept", RAISES_ON_UNKNOWN_LETTERS, module=without_unknown, keep_rule=True)
    with pytest.raises(ValueError, match="'x' is not in list"):
        loaded(kept, "python").encode("Ax")


HAS_A_PROPERTY_THAT_RAISES = """
from functools import cached_property

@cached_property
def dictionary(self):
    raise RuntimeError("No dictionary is installed.")
"""


@pytest.mark.exhaustive
def test_a_cached_property_that_raises(tmp_path):
    assert loaded(adopted(tmp_path, HAS_A_PROPERTY_THAT_RAISES), "alphabet").encode("AC") == [3, 4, 2]


ENCODES_WITH_NOISE = """
def encode(self, text, **kwargs):
    return {"input_ids": super().encode(text, **kwargs), "noise": os.urandom(8).hex()}
"""


@pytest.mark.exhaustive
def test_an_encode_that_gives_a_random_field_beside_the_ids(tmp_path):
    assert loaded(adopted(tmp_path, ENCODES_WITH_NOISE, keep_rule=True), "python").encode("AC")["input_ids"] == [
        3,
        4,
        2,
    ]


FAST_WITH_ITS_OWN_DECODING = """
from tokenizers import Regex, Tokenizer, models, pre_tokenizers
from transformers import PreTrainedTokenizerFast

SQUARES = ["<unk>", *(file + rank for file in "abc" for rank in "123")]


class TinyTokenizer(PreTrainedTokenizerFast):
    def __init__(self, **kwargs):
        backend = Tokenizer(models.WordLevel({square: number for number, square in enumerate(SQUARES)}, "<unk>"))
        backend.pre_tokenizer = pre_tokenizers.Split(Regex("[a-c][1-3]"), "isolated")
        super().__init__(tokenizer_object=backend, unk_token="<unk>")

        def in_moves(token_ids, **options):
            squares = [SQUARES[number] for number in token_ids]
            return " ".join("".join(squares[at : at + 2]) for at in range(0, len(squares), 2))

        self._decode = in_moves
"""


@pytest.mark.exhaustive
def test_a_fast_class_with_a_private_decode_of_its_own(tmp_path):
    config = {"tokenizer_class": "TinyTokenizer", "auto_map": {"AutoTokenizer": [None, "moves.TinyTokenizer"]}}
    original = write(tmp_path / "old", {"moves.py": FAST_WITH_ITS_OWN_DECODING, "tokenizer_config.json": config})
    result = hubtok.adopt(original, tmp_path / "new")
    assert result.ok, result
    tok = loaded(result, result.family)
    assert tok.decode([1, 2, 9, 8]) == "a1a2 c3c2"
    assert pickle.loads(pickle.dumps(tok)).batch_decode([[1, 2, 9]]) == ["a1a2 c3"]
