"""Each bundle's contract, line by line. Every id here is the model's own."""

import json
from hashlib import sha256

import numpy as np
import pytest
import transformers
from hypothesis import assume, given
from hypothesis import strategies as st

from reference.contracts import BUNDLES
from reference.drawing import id_lists, quick, texts
from reference.loading import class_in, load
from reference.naive import two_words

IDS = {
    "bet": {"<eos>": [60, 101, 111, 115, 62], "a\ud800": [97, 63]},
    "blt": {"a</s>": [1, 101, 64, 51, 119, 66, 2], "a\ud800": [1, 101, 2]},
    "evo1": {"hé": [104, 195, 169]},
    "rwkv7": {" Hello": [36786], "Hello ": [33155, 33], "a<|endoftext|>b": [98, 0, 99], "": []},
    "rinalmo": {
        "acgu x": [0, 5, 6, 7, 8, 3, 3, 2],
        "A<mask>C": [0, 5, 4, 6, 2],
        "ß": [0, 14, 14, 2],
        "\ud800": [0, 3, 2],
    },
    "esm2": {"MJJK": [0, 20, 3, 15, 2], "MJ JK": [0, 20, 3, 3, 15, 2]},
    "byt5": {"a </s> b": [100, 1, 101, 1], "<extra_id_124>": [383, 1]},
    "dna-6mer": {"ACNGTACGTAC": [3, 4100, 4102, 4104, 3377, 4100, 4102]},
    "smiles": {"C[C@H](Cl)Br": [2, 5, 47, 21, 19, 22, 20, 3], "CXXC[Xx]": [2, 5, 1, 5, 1, 3]},
    "dna-6mer-overlap": {"aaaaacgN": [2, 6, 11, 1, 3], "ACGTA": [2, 3]},
    "sentencepiece-bpe": {"the Work, é": [1, 269, 300, 748, 730, 199, 173]},
}
# pad id, padding side, unknown id, end id
ROLES = {
    "bet": (256, "left", None, 258),
    "blt": (0, "right", None, 2),
    "evo1": (1, "right", None, None),
    "rwkv7": (0, "left", 0, 0),
    "rinalmo": (1, "right", 3, 2),
    "esm2": (1, "right", 3, 2),
    "byt5": (0, "right", 2, 1),
    "dna-6mer": (1, "right", 0, 4105),
    "smiles": (0, "right", 1, None),
    "dna-6mer-overlap": (0, "right", 1, None),
    "sentencepiece-bpe": (3, "right", 0, 2),
}


def test_the_contracts_examples(each_bundle):
    for text, ids in IDS[each_bundle.name].items():
        for tokenizer in (each_bundle.tokenizer, each_bundle.core):
            assert dict(tokenizer(text)) == {"input_ids": ids, "attention_mask": [1] * len(ids)}
        assert each_bundle.naive.ids(text) == ids


def test_sizes_roles_and_lookups(each_bundle):
    bundle = each_bundle
    tok, naive = bundle.tokenizer, bundle.naive
    assert (tok.pad_token_id, tok.padding_side, tok.unk_token_id, tok.eos_token_id) == ROLES[bundle.name]
    assert len(tok) == tok.vocab_size == naive.size
    assert sorted(tok.get_vocab().values()) == list(range(naive.size))
    assert {token: tok.convert_tokens_to_ids(token) for token in naive.special} == naive.special
    assert tok.convert_tokens_to_ids("no such token") == tok.unk_token_id
    assert tok.decode([-100, naive.size, naive.size + 1000]) == ""


@pytest.mark.parametrize("name", ["evo1", "rwkv7", "byt5", "dna-6mer"])
@pytest.mark.parametrize("arguments", [{}, {"return_offsets_mapping": True}, {"truncation": True, "max_length": 4}])
def test_surrogates_raise(loaded, name, arguments):
    with pytest.raises(UnicodeEncodeError):
        loaded(name).tokenizer("A" * 9000 + "\ud800", **arguments)


def test_the_helpers_of_python_tokenizers_follow_the_template(bundle):
    tok, naive = bundle.tokenizer, bundle.naive
    word, other = two_words(naive)
    first, second = naive.bare(word + other), naive.bare(other)
    typed = naive.typed(word + other, other)
    assert tok.build_inputs_with_special_tokens(first) == naive.ids(word + other)
    assert tok.build_inputs_with_special_tokens(first, second) == naive.ids(word + other, other)
    assert tok.create_token_type_ids_from_sequences(first, second) == [kind for _, kind in typed]
    mask = [int(index in naive.special.values()) for index, _ in typed]
    assert tok.get_special_tokens_mask(first, second) == mask
    assert tok.get_special_tokens_mask(naive.ids(word + other, other), already_has_special_tokens=True) == mask
    assert tok.encode(first) == naive.ids(word + other)
    assert tok.prepare_for_model(first, second)["input_ids"] == naive.ids(word + other, other)
    limit = len(naive.ids(word))
    assert tok.prepare_for_model(naive.bare(word) + second, truncation=True, max_length=limit)[
        "input_ids"
    ] == naive.ids(word)
    assert tok.convert_tokens_to_string(tok.tokenize(word + other)) == naive.decode(first)


def test_decoding_takes_ids_in_any_container(bundle):
    words = two_words(bundle.naive)
    tok, ids = bundle.tokenizer, [bundle.naive.bare(word)[0] for word in words]
    text = bundle.naive.decode(ids)
    for form in (tuple(ids), np.array(ids, np.int32), list(np.array(ids)), iter(ids), {"input_ids": ids}):
        assert tok.decode(form) == text
    assert tok.decode(ids[0]) == tok.decode(np.int64(ids[0])) == bundle.naive.decode(ids[:1])
    assert tok.batch_decode(np.array([ids, ids])) == tok.batch_decode([np.array(ids), tuple(ids)]) == [text, text]
    assert "".join(tok.batch_decode(ids)).replace(" ", "") == "".join(words)
    assert (tok.decode([]), tok.batch_decode([]), tok.batch_decode([[]])) == ("", [], [""])


def test_add_bos_and_eos_mean_the_same_on_every_version(loaded, tmp_path):
    tok = load(loaded("bet").folder, add_eos_token=True)
    assert tok("a", "b")["input_ids"] == [97, 258, 98, 258]
    tok.add_bos_token = True
    tok.save_pretrained(tmp_path)
    assert load(tmp_path).encode("a") == [257, 97, 258]
    assert load(loaded("rinalmo").folder, add_bos_token=False).encode("A") == [0, 5, 2]


def test_bet(loaded, tmp_path):
    tok = loaded("bet").tokenizer
    assert tok.convert_ids_to_tokens([0, 255]) == ["<0x00>", "<0xFF>"]
    assert tok.model_max_length == 1024
    assert tok.decode([104, 195, 258, 105]) == "h\ufffd<eos>i"
    assert tok.decode([104, 228, 184, 105]) == "h\ufffdi"
    assert tok.decode(list(b"a , b ."), clean_up_tokenization_spaces=True) == "a, b."
    assert type(tok)("any.json").vocab_file == "any.json"
    tok.save_pretrained(tmp_path)
    assert json.loads((tmp_path / "byte_vocab.json").read_bytes()) == tok.get_vocab()
    assert (tmp_path / "byte_vocab.json").read_bytes() == (BUNDLES / "bet/byte_vocab.json").read_bytes()
    assert tok.save_vocabulary(str(tmp_path), "x") == (str(tmp_path / "x-byte_vocab.json"),)


def test_blt(loaded):
    tok = loaded("blt").tokenizer
    assert (tok.boe_id, tok.bos_id, tok.eos_id, tok.bpe_id, tok.pad_id, tok.n_words) == (0, 1, 2, 3, -1, 260)
    assert (tok.vocab_size_unit_1, tok.offsetting_special_char, tok.get_vocab_size()) == (256, 4, 260)
    assert (tok.boe_token, tok.pad_token, tok.unk_token) == ("<boe>", "<boe>", None)
    assert tok.convert_ids_to_tokens([4, 259]) == ["0", "255"]
    assert tok.encode("a", False) == tok.encode("a", add_bos=False) == [101, 2]
    assert tok.encode("a", add_eos=True, add_special_tokens=False) == [101, 2]
    assert tok.encode("abc", add_eos=False, truncation=True, max_length=3) == [1, 101, 102]
    assert tok.encode("a", "b") == [1, 101, 2, 1, 102, 2]
    assert tok.decode([1, 108, 199, 109, 2, 101]) == "hia"
    assert tok.decode([1, 108, 2, 109], cut_at_eos=True) == tok.decode(np.array([108, 2, 109]), True) == "h"
    assert tok.decode(tokens=[108, -1]) == tok.decode(token_ids=[108]) == "h"
    assert tok.decode([1, 108], skip_special_tokens=False) == "<s>h"
    assert tok.batch_decode([[108, 2, 109], [109]], cut_at_eos=True) == ["h", "i"]


@pytest.mark.parametrize("route", ["constructor", "from_pretrained"])
def test_blt_arguments_survive_saving(loaded, tmp_path, route):
    folder, arguments = loaded("blt").folder, {"add_bos_token": False, "boe_token": "<start>"}
    made = class_in(folder)(**arguments) if route == "constructor" else load(folder, **arguments)
    made.save_pretrained(tmp_path)
    for tok in (made, load(tmp_path), class_in(tmp_path).from_pretrained(tmp_path)):
        assert (tok.add_bos_token, tok.add_eos_token, tok.boe_token) == (False, True, "<start>")
        assert (len(tok), tok.convert_tokens_to_ids("<start>"), tok.pad_token_id) == (260, 0, 0)
        assert tok("a")["input_ids"] == tok.encode("a") == [101, 2]
        assert tok.decode([101, 0xC3 + 4]) == "a"


def test_evo1(loaded):
    tok = loaded("evo1").tokenizer
    assert tok.get_vocab() == {chr(index): index for index in range(512)}
    assert (tok.byte_level, tok.clamp(0), tok.clamp(600), tok.clamp(70)) == (True, 32, 512, 70)
    assert type(tok)(False).byte_level is False
    assert (tok.byte_tokenize("hé").tolist(), tok.byte_tokenize("h").dtype) == ([104, 195, 169], np.uint8)
    assert tok.decode([65, 10, 0, 1, 300]) == "A   \ufffd"
    assert tok.decode([65, 1], skip_special_tokens=True) == "A"


@pytest.mark.slow
def test_rwkv7(loaded):
    tok, folder = loaded("rwkv7").tokenizer, loaded("rwkv7").folder
    digest = sha256((folder / "rwkv_vocab_v20230424.txt").read_bytes()).hexdigest()
    assert digest == "e6dee3d4e31b4d5c40ac99508ac6c701ceef4bed681bf2167ce9a908552bca89"
    assert (tok.encoder["ĠHello"], tok.decoder[36786], tok.decoder[65535]) == (36786, "ĠHello", "\ue00065535\ue001")
    assert tok.tokenizer_file == str(folder / "tokenizer.json")
    assert len(tok("a<|endoftext|>b", split_special_tokens=True)["input_ids"]) == 9
    assert tok.decode([98, 65530, 99]) == "ab"
    assert tok("Hello world").char_to_token(7) == 1
    assert tok(["Hello", "world"], is_split_into_words=True).word_ids() == [0, 1]
    padded = tok(["Hello world", "Hello"], padding=True, padding_side="right")
    assert padded.encodings[1].offsets == [(0, 5), (0, 0)]
    with pytest.raises(ValueError, match="no BOS"):
        type(tok)(add_bos_token=True)


@pytest.mark.slow
@pytest.mark.parametrize(("token", "index", "message"), [("Ġthe", 65536, "gap"), ("a", None, "single byte 0x61")])
def test_rwkv7_checks_its_vocabulary(loaded, tmp_path, token, index, message):
    content = json.loads((loaded("rwkv7").folder / "tokenizer.json").read_bytes())
    vocab = content["model"]["vocab"]
    vocab[token if index else "no token"] = index or vocab.pop(token)
    (tmp_path / "tokenizer.json").write_text(json.dumps(content))
    with pytest.raises(ValueError, match=message):
        type(loaded("rwkv7").tokenizer)(tmp_path / "tokenizer.json")


def test_rinalmo(loaded, tmp_path):
    tok = loaded("rinalmo").tokenizer
    assert tok.decode([5, 6, 7, 8]) == "ACGT"
    assert tok("ACG").word_ids() == [None, 0, 1, 2, None]
    other = ["<pad>", "<unk>", "X", "A", "T", "<eos>", "<cls>", "<mask>"]
    (tmp_path / "other.json").write_text(json.dumps({token: index for index, token in enumerate(other)}))
    custom = type(tok)(str(tmp_path / "other.json"))
    custom.save_pretrained(tmp_path / "saved")
    for each in (
        custom,
        load(tmp_path / "saved"),
        load(loaded("rinalmo").folder, vocab_file=str(tmp_path / "other.json")),
    ):
        assert (each.encode("xauC<mask>"), each.pad_token_id, len(each)) == ([6, 2, 3, 4, 1, 7, 5], 0, 8)


@pytest.mark.slow
def test_rinalmo_maps_every_character_as_str_upper_does(loaded):
    rinalmo = loaded("rinalmo")
    text = "".join(char for char in map(chr, range(0x110000)) if char.upper() != char or char.isascii())
    assert rinalmo.tokenizer.encode(text) == rinalmo.naive.ids(text)


@pytest.fixture(scope="session")
def esm(tmp_path_factory):
    path = tmp_path_factory.mktemp("esm") / "vocab.txt"
    path.write_text(
        "\n".join(["<cls>", "<pad>", "<eos>", "<unk>", *"LAGVSERTIDPKQNFYMHWCXBUZO.-", "<null_1>", "<mask>"])
    )
    return transformers.EsmTokenizer(str(path))


@pytest.mark.slow
@quick(100)
@given(data=st.data())
def test_esm2_equals_esm_tokenizer(loaded, esm, data):
    tok, naive = loaded("esm2").tokenizer, loaded("esm2").naive
    text, pair = data.draw(texts(naive)), data.draw(texts(naive))
    assert tok.encode(text) == esm.encode(text)
    assert tok(text, pair + "A")["input_ids"] == esm(text, pair + "A")["input_ids"]
    for skip in (False, True):
        ids = esm.encode(text)
        assert tok.decode(ids, skip) == esm.decode(ids, skip_special_tokens=skip, clean_up_tokenization_spaces=False)


@pytest.fixture(scope="session")
def byt5():
    return transformers.ByT5Tokenizer()


@pytest.mark.slow
@quick(100)
@given(data=st.data())
def test_byt5_equals_byt5_tokenizer(loaded, byt5, data):
    tok, naive = loaded("byt5").tokenizer, loaded("byt5").naive
    text = data.draw(texts(naive))
    assume("\x1c" not in text and "\x1d" not in text and "\x1e" not in text and "\x1f" not in text)
    assert tok.encode(text + "a") == byt5.encode(text + "a")
    if int(transformers.__version__.split(".")[0]) >= 5:
        ids = [index for index in data.draw(id_lists(naive)) if 0 <= index < 384]
        assert [tok.decode(ids, skip) for skip in (False, True)] == [byt5.decode(ids, skip) for skip in (False, True)]
