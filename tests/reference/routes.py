"""Comparisons of a generated class with a naive tokenizer, and with the stock class."""

import warnings

import numpy as np


def assert_every_route(naive, tokenizer, stock, bare, texts):
    wanted = [naive.ids(text) for text in texts]
    assert tokenizer(texts)["input_ids"] == wanted
    assert tokenizer(texts, return_offsets_mapping=True)["input_ids"] == wanted
    assert [encoding.ids for encoding in tokenizer(texts).encodings] == wanted
    for text, ids in zip(texts, wanted):
        assert dict(tokenizer(text, return_attention_mask=True))["attention_mask"] == [1] * len(ids)
        assert tokenizer(text)["input_ids"] == ids
        assert tokenizer.encode(text) == ids
        assert tokenizer.encode(text, add_special_tokens=False) == naive.bare(text)
        assert tokenizer.convert_tokens_to_ids(tokenizer.tokenize(text)) == naive.bare(text)
        assert tokenizer(text, split_special_tokens=not naive.split)["input_ids"] == naive.ids(
            text, None, not naive.split
        )
    cleaned = [text.encode("utf-8", naive.surrogates).decode() for text in texts]
    assert stock(cleaned)["input_ids"] == wanted
    assert [encoding.ids for encoding in bare.encode_batch(cleaned)] == wanted
    assert tokenizer.encode(texts[0], "") == naive.ids(texts[0], "")
    assert tokenizer(texts[0], "", return_offsets_mapping=True)["input_ids"] == naive.ids(texts[0], "")
    pairs = tokenizer(texts, texts[::-1], return_token_type_ids=True)
    typed = [list(zip(*row)) for row in zip(pairs["input_ids"], pairs["token_type_ids"])]
    assert typed == [naive.typed(*pair) for pair in zip(texts, texts[::-1])]


def assert_decodes(naive, tokenizer, rows):
    for options in ({}, {"skip_special_tokens": True}, {"skip_special_tokens": False}):
        wanted = [naive.decode(row, options.get("skip_special_tokens")) for row in rows]
        assert [tokenizer.decode(row, **options) for row in rows] == wanted
        assert [tokenizer.decode(np.array(row, np.int64), **options) for row in rows] == wanted
        assert tokenizer.batch_decode(rows, **options) == wanted
        assert tokenizer.batch_decode(rows * 70, **options) == wanted * 70
        unsigned = [[index for index in row if 0 <= index < 2**32] for row in rows]
        assert tokenizer.batch_decode(unsigned * 70, **options) == wanted * 70


def outcome(call, *args, **kwargs):
    """A call's result as plain data, with its Encodings; or the type of its error."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            result = call(*args, **kwargs)
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # Rust's panics are no Exception.
        return type(error).__name__
    if not hasattr(result, "encodings"):
        return comparable(result)
    fields = (
        "ids",
        "type_ids",
        "attention_mask",
        "special_tokens_mask",
        "offsets",
        "word_ids",
        "sequence_ids",
        "tokens",
    )
    encodings = [[getattr(encoding, field) for field in fields] for encoding in result.encodings]
    return [(name, comparable(value)) for name, value in result.items()], encodings, result.n_sequences


def comparable(value):
    if isinstance(value, np.ndarray):
        return (
            value.shape,
            value.size and value.dtype,
            [comparable(row) for row in value] if value.dtype == object else value.tolist(),
        )
    return type(value), value


def assert_same_call(tokenizer, stock, inputs, arguments):
    if inputs[1:] == [""]:  # The stock class takes this for no pair, though not in a batch.
        inputs = [[text] for text in inputs]
    assert outcome(tokenizer, *inputs, **arguments) == outcome(stock, *inputs, **arguments)
    if isinstance(inputs[0], str):
        options = {"text_pair": inputs[1] if inputs[1:] else None, "split_special_tokens": stock.split_special_tokens}
        options |= {name: value for name, value in arguments.items() if name != "return_length"}
        assert outcome(tokenizer.encode, inputs[0], **options) == outcome(stock.encode, inputs[0], **options)
