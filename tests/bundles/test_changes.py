"""A tokenizer stays right when it is changed, copied, saved or shared."""

import copy
import json
import pickle
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import pytest
from tokenizers import AddedToken, Tokenizer, decoders, normalizers, pre_tokenizers, processors

from reference.loading import class_in, cold, is_direct, load, load_stock, warmed
from reference.naive import two_words
from reference.routes import outcome

TEXT = "ACGT acgu <x1> [PAD2] ACGTAC<x12>"


def by_backend(tokenizer, text):
    tokenizer._tokenizer.encode_special_tokens = tokenizer.split_special_tokens
    return tokenizer._tokenizer.encode(text).ids


@pytest.mark.filterwarnings("ignore:This class decodes the new token")
def test_added_tokens_get_fresh_ids(own):
    tokenizer, naive = own
    assert tokenizer.add_tokens(["<x1>", AddedToken("<x12>"), AddedToken("é中 z", normalized=False)]) == 3
    assert tokenizer.add_special_tokens({"pad_token": "[PAD2]"}) == 1
    naive.added |= {"<x1>": naive.size, "<x12>": naive.size + 1, "é中 z": naive.size + 2}
    naive.special["[PAD2]"] = naive.size + 3
    text = TEXT + "é中 z"
    result = warmed(tokenizer)([text, ""], padding=True, padding_side="right")
    assert is_direct(result)
    assert result["input_ids"][0] == naive.ids(text) == by_backend(tokenizer, text)
    assert result["input_ids"][1][-1] == naive.size + 3
    assert len(tokenizer) == len(tokenizer.get_vocab()) == naive.size + 4
    for skip, route in product((False, True), (warmed, cold)):
        ids = [*naive.ids(text), naive.size + 3]
        assert route(tokenizer).decode(ids, skip_special_tokens=skip) == naive.decode(ids, skip)


def test_a_thousand_added_tokens_and_ones_that_strip(own):
    tokenizer, naive = own
    words = [f"<x{n}>" for n in range(1000)] + ["@~" * n for n in range(2, 30)]
    tokenizer.add_tokens([*words, AddedToken("[L]", lstrip=True)])
    naive.added |= {word: naive.size + n for n, word in enumerate([*words, "[L]"])}
    naive.lstrip.add("[L]")
    texts = [TEXT, "<x999><x99<x9>", "@~" * 45, "A  [L] C"]
    for route in (cold, warmed):
        assert route(tokenizer)(texts)["input_ids"] == [naive.ids(text) for text in texts]


@pytest.mark.parametrize(
    ("name", "spelling"), [("bet", "<0x41>"), ("blt", "65"), ("evo1", "é"), ("sentencepiece-bpe", "▁the")]
)
def test_adding_the_spelling_of_other_bytes_changes_no_id(loaded, name, spelling):
    tokenizer = copy.deepcopy(loaded(name).tokenizer)
    assert tokenizer.add_tokens([spelling]) == 0
    assert tokenizer.encode(spelling) == loaded(name).naive.ids(spelling)


def test_a_reassigned_pad_token_pads(own):
    tokenizer, naive = own
    spelling, index = list(naive.special.items())[-1]
    tokenizer.pad_token, tokenizer.padding_side = spelling, "left"
    assert tokenizer(["A", "ACGT 1234"], padding=True, return_tensors="np")["input_ids"][0, 0] == index
    tokenizer.pad_token = None
    with pytest.raises(ValueError, match="padding token"):
        tokenizer(["A", "AC"], padding=True)


def append_seven(backend):
    backend.post_processor = processors.TemplateProcessing("$A end", "$A $B end", [("end", 7)])


EDITS = {
    "post-processor": append_seven,
    "other post-processor": lambda backend: setattr(
        backend, "post_processor", processors.BertProcessing(("a", 7), ("b", 8))
    ),
    "text twice": lambda backend: setattr(backend, "post_processor", processors.TemplateProcessing("$A $A")),
    "normalizer": lambda backend: setattr(backend, "normalizer", normalizers.Replace("A", "C")),
    "pre-tokenizer": lambda backend: setattr(backend, "pre_tokenizer", pre_tokenizers.Split("C", "removed")),
    "new token": lambda backend: backend.add_tokens([AddedToken("<x1>", normalized=False)]),
    "normalized token": lambda backend: backend.add_tokens(["<x1>"]),
}


@pytest.mark.parametrize("edit", EDITS)
def test_the_direct_path_notices_an_edited_backend(own, edit):
    tokenizer, _ = own
    backend = tokenizer.backend_tokenizer
    before = tokenizer.encode(TEXT)
    EDITS[edit](backend)
    assert outcome(tokenizer.encode, TEXT) == outcome(by_backend, tokenizer, TEXT) != (list, before)


def test_a_model_of_the_same_size_is_noticed(own):
    tokenizer, naive = own
    word = two_words(naive)[0]
    first = tokenizer.tokenize(word)[0]
    content = json.loads(tokenizer._tokenizer.to_str())
    vocab = content["model"]["vocab"]
    second = tokenizer.convert_ids_to_tokens(vocab[first] + 1)
    vocab[first], vocab[second] = vocab[second], vocab[first]
    tokenizer.backend_tokenizer.model = Tokenizer.from_str(json.dumps(content)).model
    assert tokenizer.encode(word, add_special_tokens=False) == [vocab[first]]
    assert tokenizer.decode([vocab[first], -100]) == word


def test_a_replaced_decoder_decodes(own):
    tokenizer, naive = own
    tokenizer._tokenizer.decoder = decoders.Sequence([decoders.Fuse(), decoders.Strip("?", 0, 0)])
    ids = naive.bare("ACG")
    assert tokenizer.decode(ids) == "".join(tokenizer.convert_ids_to_tokens(ids))


def test_a_component_written_in_python_is_obeyed(loaded):
    class Lower:
        def normalize(self, text):
            text.lowercase()

    tokenizer = copy.deepcopy(loaded("bet").tokenizer)
    tokenizer.backend_tokenizer.normalizer = normalizers.Normalizer.custom(Lower())
    assert tokenizer.encode("A") == [97]


def test_encodings_outlive_changes_to_the_tokenizer(own):
    tokenizer, naive = own
    texts = [TEXT, "A"]
    result = tokenizer(texts)
    texts[0] = "C"
    tokenizer.add_tokens(["<x1>"])
    append_seven(tokenizer.backend_tokenizer)
    assert result.encodings[0].ids == result["input_ids"][0] == naive.ids(TEXT)
    assert [encoding.ids for encoding in pickle.loads(pickle.dumps(result)).encodings] == result["input_ids"]
    assert result[-1].ids == result[1:][0].ids == naive.ids("A")


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))])
def test_copies_give_the_same_ids(own, duplicate):
    tokenizer, naive = own
    tokenizer.add_tokens(["<x1>"])
    naive.added["<x1>"] = naive.size
    result = warmed(duplicate(tokenizer))(TEXT)
    assert result["input_ids"] == naive.ids(TEXT)
    assert is_direct(result)


def test_changes_survive_saving_twice(own, tmp_path):
    tokenizer, naive = own
    tokenizer.add_special_tokens({"pad_token": "[PAD2]", "additional_special_tokens": ["<x12>"]})
    tokenizer.add_tokens(["<x1>"])
    naive.special |= {token: tokenizer.convert_tokens_to_ids(token) for token in ("[PAD2]", "<x12>")}
    naive.added["<x1>"] = naive.size + 2
    tokenizer.padding_side, tokenizer.model_max_length = "left", 77
    tokenizer(TEXT, truncation=True, max_length=8, padding="max_length", return_offsets_mapping=True)
    tokenizer.save_pretrained(tmp_path / "first")
    load(tmp_path / "first").save_pretrained(tmp_path / "second")
    again = load(tmp_path / "second")
    assert again.encode(TEXT) == load_stock(tmp_path / "second")(TEXT)["input_ids"] == naive.ids(TEXT)
    assert is_direct(warmed(again)(TEXT))
    assert (again.pad_token, again.padding_side, again.model_max_length) == ("[PAD2]", "left", 77)
    assert "<x12>" in again.all_special_tokens
    saved = json.loads((tmp_path / "second/tokenizer.json").read_bytes())
    assert (saved["truncation"], saved["padding"]) == (None, None)


def test_threads_share_one_tokenizer(bundle):
    def work(n):
        text, limit = "ACGT " * (n % 9 + 8), n % 5 + 3
        options = {"truncation": True, "max_length": limit, "add_special_tokens": False}
        result = bundle.tokenizer([text] * 2, return_offsets_mapping=bool(n % 2), **options)
        return result["input_ids"][0] == result.encodings[1].ids == bundle.naive.bare(text)[:limit]

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(8) as pool:
            assert all(pool.map(work, range(300)))
    finally:
        sys.setswitchinterval(interval)


def test_constructed_with_no_arguments_it_reads_the_files_beside_it(bundle):
    made, loaded = class_in(bundle.folder)(), bundle.tokenizer
    assert made.encode(TEXT) == bundle.naive.ids(TEXT)
    assert set(made.all_special_tokens) == set(loaded.all_special_tokens) == set(bundle.naive.special)
    for name in ("padding_side", "model_max_length", "split_special_tokens", "pad_token", "unk_token", "eos_token"):
        assert getattr(made, name) == getattr(loaded, name)


def test_a_subclass_with_its_own_init_and_decode_works(loaded):
    class Shouting(class_in(loaded("byt5").folder)):
        def __init__(self, **kwargs):
            super().__init__(**kwargs)

        def decode(self, ids, **kwargs):
            return super().decode(ids, **kwargs).upper()

    tokenizer = Shouting.from_pretrained(loaded("byt5").folder)
    assert tokenizer.batch_decode(tokenizer(["hé"])["input_ids"], skip_special_tokens=True) == ["HÉ"]


def test_a_subclass_that_overrides_a_private_method_is_obeyed_on_long_texts_too(loaded):
    class OneLine(class_in(loaded("rinalmo").folder)):
        def _encode_plus(self, text, *args, **kwargs):
            return super()._encode_plus(text.replace("\n", ""), *args, **kwargs)

    tokenizer = warmed(OneLine.from_pretrained(loaded("rinalmo").folder))
    assert tokenizer("A\nC")["input_ids"] == tokenizer.encode("A\nC") == [0, 5, 6, 2]


@pytest.mark.parametrize(
    ("content", "message"), [(None, "is missing"), (b"{", "not a valid tokenizer.json"), ("other", "does not fit")]
)
def test_an_unsuitable_tokenizer_json_is_a_value_error(bundle, loaded, tmp_path, content, message):
    folder = shutil.copytree(bundle.folder, tmp_path / "copy")
    (folder / "tokenizer.json").unlink()
    other = loaded("bet" if bundle.name != "bet" else "rinalmo").folder / "tokenizer.json"
    if content:
        (folder / "tokenizer.json").write_bytes(other.read_bytes() if content == "other" else content)
    with pytest.raises(ValueError, match=message):
        class_in(folder)()


def test_tokenizer_json_edited_by_hand_is_obeyed(bundle, tmp_path):
    folder = shutil.copytree(bundle.folder, tmp_path / "copy")
    content = json.loads((folder / "tokenizer.json").read_bytes())
    vocab = content["model"]["vocab"]
    first, second = (bundle.tokenizer.tokenize(word)[0] for word in two_words(bundle.naive))
    vocab[first], vocab[second] = vocab[second], vocab[first]
    (folder / "tokenizer.json").write_text(json.dumps(content))
    assert warmed(load(folder)).encode(two_words(bundle.naive)[0]) == bundle.naive.ids(two_words(bundle.naive)[1])
