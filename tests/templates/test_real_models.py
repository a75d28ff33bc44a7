"""The class on real SentencePiece models, with drawn texts, ids and added words."""

import re
from functools import partial

import pytest
from huggingface_hub import hf_hub_download
from hypothesis import given
from hypothesis import strategies as st
from sentencepiece import SentencePieceProcessor

import hubtok
from benchmark.vocabularies import from_package
from reference.drawing import TRICKY, quick
from reference.loading import cold, is_direct, load, load_stock, warmed

pytestmark = pytest.mark.exhaustive

MODELS = {
    "mistral-v1": partial(from_package, "mistral-v1"),
    "t5": partial(hf_hub_download, "google-t5/t5-small", "spiece.model"),
}


def rendered(name, folder, size=None):
    hubtok.new(folder, vocab=MODELS[name]())
    if size:
        spec = folder / "hubtok.toml"
        spec.write_text(re.sub(r"(?m)^family = ", f"size = {size}\nfamily = ", spec.read_text("utf-8")), "utf-8")
    hubtok.render(folder)
    return folder


@pytest.mark.parametrize("name", MODELS)
def test_both_routes_decode_as_the_library_and_encode_as_the_stock_class(name, tmp_path):
    folder, library = rendered(name, tmp_path / name), SentencePieceProcessor(str(MODELS[name]()))
    fast, core, stock = warmed(load(folder)), cold(load(folder)), load_stock(folder)
    ordinary_ids = st.one_of(st.integers(3, 300), st.integers(3, 31_999))
    fragments = st.one_of(ordinary_ids.map(lambda i: library.decode([i])), st.sampled_from([*TRICKY, " ", "</s>"]))
    assert is_direct(fast("a"))

    @quick(200)
    @given(st.lists(fragments, max_size=12).map("".join), st.lists(ordinary_ids, max_size=12))
    def agree(text, ids):
        batch = [text, text * 300]
        assert fast(batch)["input_ids"] == core(batch)["input_ids"] == stock(batch)["input_ids"]
        assert fast.decode(ids) == core.decode(ids)
        if library.decode(ids).isascii() and library.id_to_piece(ids[:1]) != ["<0x20>"]:
            assert core.decode(ids) == library.decode(ids)

    agree()


def test_t5_with_room_for_its_sentinels(tmp_path):
    tokenizer = load(rendered("t5", tmp_path / "t5", size=32128))
    assert [route(tokenizer).decode([8774, 32100, 296]) for route in (cold, warmed)] == ["Hello world"] * 2
    tokenizer.save_pretrained(tmp_path / "saved")
    assert is_direct(tokenizer("Hello")) and is_direct(warmed(load(tmp_path / "saved"))("Hello"))


def test_mistral_with_added_words(tmp_path):
    folder = rendered("mistral-v1", tmp_path / "mistral")
    tokenizer, stock = warmed(load(folder)), load_stock(folder)
    words = ["Plainword", *(f"Zq{number}x" for number in range(2000))]
    for each in (tokenizer, stock):
        each.add_tokens(words)
    assert tokenizer.encode("a Plainword b", add_special_tokens=False) == [264, 32000, 287]

    @quick(100)
    @given(st.lists(st.sampled_from([*words[:20], words[-1], "a", "the", "é中"]), min_size=1, max_size=8).map(" ".join))
    def agree(text):
        ids = tokenizer.encode(text, add_special_tokens=False)
        assert ids == stock.encode(text, add_special_tokens=False)
        assert tokenizer.decode(ids) == text

    agree()
