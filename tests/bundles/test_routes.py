"""Every bundle against its naive reference, and its direct path against the backend."""

import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reference.drawing import ARGUMENTS, id_lists, quick, texts
from reference.loading import is_direct
from reference.routes import assert_decodes, assert_every_route, assert_same_call, outcome


@quick(5)
@given(data=st.data())
def test_each_bundle_encodes_and_decodes_as_its_reference(each_bundle, data):
    naive = each_bundle.naive
    batch = data.draw(st.lists(texts(naive), min_size=3, max_size=3))
    rows = data.draw(st.lists(id_lists(naive), min_size=3, max_size=3))
    assert (is_direct(each_bundle.tokenizer("A")), is_direct(each_bundle.core("A"))) == (True, False)
    for tokenizer in (each_bundle.tokenizer, each_bundle.core):
        assert tokenizer(batch)["input_ids"] == list(map(naive.ids, batch))
        assert tokenizer.batch_decode(rows) == list(map(naive.decode, rows))


@quick(15)
@given(data=st.data())
def test_every_route_gives_the_reference_ids(bundle, data):
    drawn = texts(bundle.naive, surrogates=bundle.naive.surrogates != "strict")
    batch = data.draw(st.lists(drawn, min_size=1, max_size=3))
    for tokenizer in (bundle.tokenizer, bundle.core):
        assert_every_route(bundle.naive, tokenizer, bundle.stock, bundle.bare, batch)


@quick(60)
@given(data=st.data(), arguments=ARGUMENTS, side=st.sampled_from(["left", "right"]), columns=st.sampled_from([1, 1, 2]))
def test_the_direct_path_equals_the_backend(bundle, data, arguments, side, columns):
    count = data.draw(st.sampled_from([0, 1, 3]))
    column = st.lists(texts(bundle.naive), min_size=count, max_size=count) if count else texts(bundle.naive)
    inputs = [data.draw(column) for _ in range(columns)]
    try:
        bundle.tokenizer.truncation_side = bundle.stock.truncation_side = side
        assert_same_call(bundle.tokenizer, bundle.stock, inputs, arguments)
    finally:
        bundle.tokenizer.truncation_side = bundle.stock.truncation_side = "right"


@quick(40)
@given(data=st.data())
def test_decoding_gives_the_reference_text(bundle, data):
    rows = data.draw(st.lists(id_lists(bundle.naive), min_size=1, max_size=3))
    assert_decodes(bundle.naive, bundle.tokenizer, rows)
    for skip in (False, True):
        wanted = [bundle.naive.decode(row, skip) for row in rows]
        assert bundle.core.batch_decode(rows, skip_special_tokens=skip) == wanted


@quick(25)
@given(data=st.data())
def test_tokenizer_json_decodes_valid_text(bundle, data):
    ids = bundle.naive.ids(data.draw(texts(bundle.naive)))
    unclamped = type(bundle.naive)(**{**vars(bundle.naive), "clamp": None})
    assert bundle.bare.decode(ids, skip_special_tokens=False) == unclamped.decode(ids, skip=False)


@quick(40)
@given(data=st.data(), limit=st.integers(4, 12), stride=st.integers(0, 3), side=st.sampled_from(["left", "right"]))
def test_windows_equal_the_backends(bundle, data, limit, stride, side):
    batch = data.draw(st.lists(texts(bundle.naive), min_size=1, max_size=3))
    arguments = {"truncation": True, "max_length": limit + stride, "stride": stride, "return_overflowing_tokens": True}
    try:
        bundle.tokenizer.truncation_side = bundle.stock.truncation_side = side
        assert_same_call(bundle.tokenizer, bundle.stock, [batch], {**arguments, "padding": data.draw(st.booleans())})
    finally:
        bundle.tokenizer.truncation_side = bundle.stock.truncation_side = "right"


@quick(60)
@given(
    rows=st.lists(st.lists(st.integers(0, 20), max_size=6), min_size=1, max_size=4),
    fields=st.sets(st.sampled_from(["attention_mask", "token_type_ids", "special_tokens_mask", "label"])),
    arguments=st.fixed_dictionaries(
        {"return_tensors": st.sampled_from(["np", "np", None])},
        optional={
            "padding": st.sampled_from([True, False, "max_length"]),
            "max_length": st.sampled_from([None, 3, 8]),
            "pad_to_multiple_of": st.just(4),
            "padding_side": st.sampled_from(["left", "right"]),
            "return_attention_mask": st.booleans(),
        },
    ),
)
def test_pad_equals_the_stock_method(loaded, rows, fields, arguments):
    def padded(tokenizer):
        examples = [{"input_ids": [*row], **{field: [i % 2 for i in row] for field in fields}} for row in rows]
        if "label" in fields:
            examples = [{**example, "label": 0.5} for example in examples]
        return list(map(comparable, tokenizer.pad(examples, **arguments).items()))

    def comparable(item):
        return item[0], type(item[1]), [np.asarray(row).tolist() for row in item[1]]

    bet = loaded("bet")
    assert outcome(lambda: sorted(padded(bet.tokenizer))) == outcome(lambda: sorted(padded(bet.stock)))


@pytest.mark.parametrize("size", [60, 499, 999, 1000, 1001, 1999, 2001, 9000])
def test_texts_on_both_sides_of_each_size_threshold(bundle, size):
    pieces = [piece.decode(errors="ignore") for piece in bundle.naive.pieces.values()]
    choices = random.Random(size).choices
    text = "".join(choices([*choices(pieces, k=200), "N", " ", "?", "a"], k=size))[:size]
    ascii_text = "".join(char if char.isascii() else "A" for char in text)
    rows = [bundle.naive.ids(each) for each in (text, ascii_text)]
    assert [bundle.tokenizer.encode(each) for each in (text, ascii_text)] == rows
    assert bundle.tokenizer.batch_decode(rows) == [bundle.naive.decode(row) for row in rows]


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"padding": True, "return_tensors": "np"},
        {"padding": "max_length", "truncation": True, "max_length": 8, "pad_to_multiple_of": 4},
        {"return_token_type_ids": True, "truncation": True, "max_length": 7, "return_overflowing_tokens": True},
        {"return_special_tokens_mask": True, "return_length": True},
        {"return_offsets_mapping": False, "stride": 0, "is_split_into_words": False, "text_target": None},
    ],
    ids=str,
)
def test_common_calls_take_the_direct_path(bundle, arguments):
    assert is_direct(bundle.tokenizer(["ACGT", "A"], **arguments))
    assert is_direct(bundle.tokenizer("ACGT"))


@pytest.mark.parametrize(
    ("inputs", "arguments"),
    [
        ([["AC", "G T"]], {"is_split_into_words": True}),
        (["ACGTACGTACGT" * 4], {"truncation": True, "max_length": 6, "stride": 1, "return_overflowing_tokens": True}),
        (["AC", "GGGGGGGG" * 9], {"truncation": "only_second", "max_length": 9}),
        (["AC"], {"text_target": "GT"}),
        (["AC"], {"text_target": ""}),
        (["AC"], {"return_offsets_mapping": True}),
        ([[]], {}),
        ([None], {}),
        ([[1, 2]], {}),
        ([["A", "C"], ["G"]], {}),
        (["A"], {"padding": "sideways"}),
    ],
    ids=str,
)
def test_other_calls_give_what_the_backend_gives(bundle, inputs, arguments):
    assert outcome(bundle.tokenizer, *inputs, **arguments) == outcome(bundle.stock, *inputs, **arguments)
