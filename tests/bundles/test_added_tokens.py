"""Added tokens in their thousands, and added words, against the backend and the stock class."""

import random
from copy import deepcopy

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import AddedToken

from reference.drawing import quick
from reference.loading import cold, is_direct, load, load_stock, warmed

SHAPES = ["<audio_{}>", "[{}]", "<|é{}|>", "<{}", "@@{}@"]


@pytest.mark.slow
@quick(4)
@given(count=st.integers(500, 6000), shapes=st.sets(st.sampled_from(SHAPES), min_size=1), seed=st.integers(0, 99))
@pytest.mark.filterwarnings("ignore:This class decodes the new token")
def test_thousands_are_found_and_decoded_as_written(bundle, count, shapes, seed):
    draw = random.Random(seed)
    tokenizer = warmed(deepcopy(bundle.tokenizer))
    tokenizer.split_special_tokens = False
    tokens = [draw.choice(sorted(shapes)).format(number) for number in range(count)]
    first_id = len(tokenizer)
    assert tokenizer.add_tokens(tokens[: count // 2], special_tokens=True) + tokenizer.add_tokens(tokens) >= count
    assert tokenizer.convert_tokens_to_ids(tokens) == list(range(first_id, first_id + count))

    fragments = [*draw.sample(tokens, 30), *(token[:-1] for token in draw.sample(tokens, 10)), "ACGTAC", " ", "1"]
    texts = ["".join(draw.choices(fragments, k=12)) for _ in range(20)]
    result = tokenizer(texts)
    assert is_direct(result)
    assert result["input_ids"] == cold(tokenizer)(texts)["input_ids"]

    numbers = draw.sample(range(count), 50)
    for route in (cold, warmed):
        for skip in (False, True):
            kept = [tokens[number] for number in numbers if number >= count // 2 or not skip]
            text = route(tokenizer).decode([first_id + number for number in numbers], skip_special_tokens=skip)
            assert text == bundle.naive.separator.join(kept)


class Counting:
    """A backend that counts how often it is asked for all of its added tokens, which takes long."""

    def __init__(self, backend):
        vars(self).update(backend=backend, asked=[])

    def __getattr__(self, name):
        if name == "get_added_tokens_decoder":
            self.asked.append(name)
        return getattr(self.backend, name)


def test_adding_and_decoding_in_turn_reads_all_added_tokens_only_once(loaded):
    tokenizer = load(loaded("bet").folder)
    tokens = [f"<audio_{number}>" for number in range(300)]
    tokenizer._tokenizer = backend = Counting(tokenizer._tokenizer)
    tokenizer.add_special_tokens({"additional_special_tokens": tokens})
    for number, token in enumerate(tokens[:20]):
        tokenizer.add_tokens([token, f"<new_{number}>"])
        assert tokenizer.backend_tokenizer is backend
        assert tokenizer.decode([65, 259 + number, 559 + number]) == f"A{token}<new_{number}>"
    assert len(backend.asked) == 1


@pytest.mark.parametrize("route", [cold, warmed])
def test_an_added_word_takes_its_space_as_in_the_stock_class(loaded, route, tmp_path):
    folder = loaded("sentencepiece-bpe").folder
    tokenizer, stock = load(folder), load_stock(folder)
    for each in (tokenizer, stock):
        each.add_tokens(["Plainword", AddedToken("Other", normalized=False)])
    tokenizer.add_tokens(["<tag>", "Plainword"])
    tokenizer.save_pretrained(tmp_path)
    for each in map(route, (tokenizer, load(tmp_path))):
        for text in ("a Plainword b", "Plainword é", "aOther"):
            ids = each.encode(text, add_special_tokens=False)
            assert (
                ids == stock.encode(text, add_special_tokens=False) == each.convert_tokens_to_ids(each.tokenize(text))
            )
            assert each.decode(ids) == each.convert_tokens_to_string(each.tokenize(text)) == text
        assert each.encode("a Plainword b", add_special_tokens=False) == [262, 801, 295]
        assert 803 in each.encode("a<tag>")


@pytest.mark.parametrize("name", ["rinalmo", "blt"])
def test_a_token_that_the_stock_class_added_decodes_as_written(loaded, name):
    tokenizer = load(loaded(name).folder)
    tokenizer.decode([5])
    tokenizer.backend_tokenizer.add_tokens(["<human>"])
    assert [route(tokenizer).decode([len(tokenizer) - 1]) for route in (cold, warmed)] == ["<human>"] * 2
