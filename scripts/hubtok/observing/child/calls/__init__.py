"""The table of calls that `diff` compares and `validate` checks, each with the simpler calls that it depends on."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from . import actions, shaping
from .call import IDS, PYTHON_CLASS, SWITCHES, TEXT, TWO, Call, option

SIDES = ("right", "left")

_FIELDS = {"attention_mask": "ids.masks", "position_ids": "ids.masks", "token_type_ids": "ids.types"}
_LENGTH = "len(tok(text).input_ids)"
_PADDED_BY_TWO = f"padding='max_length', max_length={_LENGTH} + 2"
_PADS, _TRUNCATES = ("padding_side",), ("truncation_side",)

_OF_ONE_TEXT = {
    "text": Call("tok({0}, add_special_tokens=False)", actions.bare_ids, "ids.text", TEXT),
    "tokenize": Call(
        "tok.convert_tokens_to_ids(tok.tokenize({0}))", actions.ids_of_tokens, "ids.tokenize", TEXT, ("text",)
    ),
    "wrapped": Call("tok({0})", actions.ids, "ids.wrapped", TEXT, ("text",)),
    "asked-to-wrap": option(
        "tok({0}, add_special_tokens=True)",
        partial(actions.ids, add_special_tokens=True),
        "ids.option",
        TEXT,
        "wrapped",
    ),
    "without-mask": option(
        "tok({0}, return_attention_mask=False)",
        partial(actions.ids, return_attention_mask=False),
        "ids.option",
        TEXT,
        "wrapped",
    ),
    "form": option("type(tok({0}).input_ids)", actions.form, "ids.option", TEXT, "wrapped", most=1),
    "target": option("tok(text_target={0})", actions.target_ids, "ids.option", TEXT, "wrapped"),
    "array": option("tok({0}, return_tensors='np')", actions.array_of_ids, "ids.option", TEXT, "wrapped"),
    "special-mask": option(
        "tok({0}, return_special_tokens_mask=True).special_tokens_mask",
        partial(actions.field, name="special_tokens_mask", return_special_tokens_mask=True),
        "special.mask",
        TEXT,
        "wrapped",
        most=None,
    ),
    **{
        name: option(f"tok({{0}}).{name}", partial(actions.field, name=name), kind, TEXT, "wrapped", most=None)
        for name, kind in _FIELDS.items()
    },
    **{
        name: option(
            f"[tok({{0}}) for tok.{name} in (True, False)]",
            partial(actions.switched, name=name),
            "api.switch",
            TEXT,
            "wrapped",
            most=1,
            only_for=name,
        )
        for name in SWITCHES
    },
}

_OF_TWO_TEXTS = {
    "batch": Call("tok({0})", actions.rows, "ids.batch", TWO, ("wrapped",)),
    "bare-batch": option(
        "tok({0}, add_special_tokens=False)", partial(actions.rows, add_special_tokens=False), "ids.batch", TWO, "batch"
    ),
    "batch-of-one": option("tok({0}[:1])", actions.batch_of_one, "ids.batch", TWO, "batch"),
    "large-batch": option("tok({0} * 150)", actions.large_batch, "ids.batch", TWO, "batch", most=1),
    "words": Call(
        "tok({0}, is_split_into_words=True)",
        partial(actions.ids, is_split_into_words=True),
        "ids.words",
        TWO,
        ("wrapped",),
    ),
    "pair": Call("tok(*{0})", actions.pair_ids, "ids.pair", TWO, ("wrapped",)),
    "bare-pair": option(
        "tok(*{0}, add_special_tokens=False)",
        partial(actions.pair_ids, add_special_tokens=False),
        "ids.pair",
        TWO,
        "pair",
    ),
    "pairs-as-tuples": option("tok([tuple({0})] * 2)", actions.pairs_as_tuples, "ids.pair", TWO, "pair", "batch"),
    "pairs-as-columns": option(
        "tok(*[[text] * 2 for text in {0}])", actions.pairs_as_columns, "ids.pair", TWO, "pair", "batch"
    ),
    "types": Call(
        "tok(*{0}, return_token_type_ids=True).token_type_ids", actions.type_ids, "ids.types", TWO, ("pair",)
    ),
    "special-mask-of-pair": option(
        "tok(*{0}, return_special_tokens_mask=True).special_tokens_mask",
        actions.special_mask_of_pair,
        "special.mask",
        TWO,
        "pair",
        "special-mask",
    ),
    "bare-types": option(
        "tok(*{0}, add_special_tokens=False).token_type_ids", actions.bare_type_ids, "ids.types", TWO, "types"
    ),
}

_PADDING = {
    **{
        f"padded-{side}": Call(
            f"tok.padding_side = '{side}'; text = {{0}}; tok(text, {_PADDED_BY_TWO})",
            partial(shaping.padded, side=side),
            "ids.padded",
            TEXT,
            ("wrapped",),
        )
        for side in SIDES
    },
    **{
        f"padded-batch-{side}": option(
            f"tok.padding_side = '{side}'; tok({{0}}, padding=True)",
            partial(shaping.padded_batch, side=side),
            "ids.padded",
            TWO,
            "batch",
        )
        for side in SIDES
    },
    **{
        f"padded-to-multiple-{side}": option(
            f"tok.padding_side = '{side}'; tok({{0}}, padding=True, pad_to_multiple_of=7)",
            partial(shaping.padded_batch, side=side, pad_to_multiple_of=7),
            "ids.padded",
            TWO,
            f"padded-batch-{side}",
        )
        for side in SIDES
    },
    **{
        f"padded-by-argument-{side}": option(
            f"text = {{0}}; tok(text, {_PADDED_BY_TWO}, padding_side='{side}')",
            partial(shaping.padded_by_argument, side=side),
            "ids.padded",
            TEXT,
            f"padded-{side}",
        )
        for side in SIDES
    },
    "padded-alone": option(
        "tok({0}, padding=True)", partial(actions.ids, padding=True), "ids.padded", TEXT, "wrapped", most=2
    ),
    "padded-batch": option("tok({0}, padding=True)", shaping.padded_rows, "ids.padded", TWO, "batch", settings=_PADS),
    "padded-to-longest": option(
        "tok({0}, padding='longest')",
        partial(shaping.padded_rows, padding="longest"),
        "ids.padded",
        TWO,
        "padded-batch",
    ),
    "padded-array": option(
        "tok({0}, padding=True, return_tensors='np')", shaping.padded_array, "ids.padded", TWO, "padded-batch"
    ),
    "collated": option("tok.pad([tok(text) for text in {0}])", shaping.collated, "ids.padded", TWO, "padded-batch"),
    **{
        f"padded-{name}": option(
            f"tok({{0}}, padding=True).{name}", partial(shaping.padded_field, name=name), kind, TWO, "padded-batch"
        )
        for name, kind in _FIELDS.items()
    },
}

_CUT_PAIR = "tok(*{0}, truncation=True, max_length=tok.num_special_tokens_to_add(pair=True) + %d)"
_TRUNCATION = {
    **{
        f"truncated-{side}": Call(
            f"tok.truncation_side = '{side}'; tok({{0}}, truncation=True, max_length={shaping.MAX_LENGTH})",
            partial(shaping.truncated, side=side),
            "ids.truncated",
            TEXT,
            ("wrapped",),
        )
        for side in SIDES
    },
    **{
        f"truncated-batch-{side}": option(
            f"tok.truncation_side = '{side}'; tok({{0}}, truncation=True, max_length={shaping.MAX_LENGTH})",
            partial(shaping.truncated, side=side),
            "ids.truncated",
            TWO,
            "batch",
            f"truncated-{side}",
        )
        for side in SIDES
    },
    "truncated-by-a-third": option(
        f"tok.truncation_side = 'right'; text = {{0}}; tok(text, truncation=True, max_length={_LENGTH} * 2 // 3)",
        shaping.truncated_by_a_third,
        "ids.truncated",
        TEXT,
        "truncated-right",
    ),
    "truncated-by-default": option(
        "ids = tok({0} * 2 * tok.model_max_length, truncation=True).input_ids; [len(ids), ids[-8:]]",
        shaping.truncated_by_default,
        "ids.truncated",
        TEXT,
        "wrapped",
        settings=("model_max_length", *_TRUNCATES),
        most=1,
    ),
    "pair-cut-by-name": option(
        "pair = {0}; length = len(tok(*pair).input_ids); "
        "[tok(*pair, truncation=name, max_length=length - 1) for name in ('only_first', 'only_second')]",
        shaping.pair_cut_by_name,
        "ids.truncated",
        TWO,
        "pair",
        settings=_TRUNCATES,
    ),
    "pair-cut-evenly": option(
        _CUT_PAIR % shaping.EVEN_ROOM,
        partial(shaping.truncated_pair, room=shaping.EVEN_ROOM),
        "ids.truncated",
        TWO,
        "pair",
        settings=_TRUNCATES,
    ),
    "pair-cut-oddly": option(
        _CUT_PAIR % shaping.ODD_ROOM,
        partial(shaping.truncated_pair, room=shaping.ODD_ROOM),
        "ids.truncated",
        TWO,
        "pair-cut-evenly",
    ),
}

_ENCODE = {
    "encode": Call("tok.encode({0})", actions.encoded, "ids.encode", TEXT, ("wrapped",)),
    "encode-bare": option(
        "tok.encode({0}, add_special_tokens=False)",
        partial(actions.encoded, add_special_tokens=False),
        "ids.encode",
        TEXT,
        "encode",
    ),
    "encode-plus": option(
        "tok.encode_plus({0}), tok.batch_encode_plus([{0}])", actions.encoded_plus, "ids.encode", TEXT, "encode"
    ),
    "encode-truncated": option(
        f"tok.encode({{0}}, truncation=True, max_length={shaping.MAX_LENGTH})",
        shaping.truncated_by_encode,
        "ids.encode",
        TEXT,
        "encode",
        "truncated-right",
    ),
    "encode-pair": option("tok.encode(*{0})", actions.encoded_pair, "ids.encode", TWO, "encode", "pair"),
    "encode-tokens": option(
        "tok.encode(tok.tokenize({0}))",
        actions.encoded_tokens,
        "api.encode-list",
        TEXT,
        "encode",
        "tokenize",
        only_for=PYTHON_CLASS,
    ),
    "encode-ids": option(
        "tok.encode(tok.encode({0}, add_special_tokens=False))",
        actions.encoded_ids,
        "api.encode-list",
        TEXT,
        "encode-bare",
        only_for=PYTHON_CLASS,
    ),
}

_OFFSETS = {
    "offsets": option("tok({0}).char_to_token", actions.tokens_of_characters, "offsets.plain", TEXT, "text", most=None),
    "offsets-truncated": option(
        "tok.truncation_side = 'left'; tok({0}, truncation=True, max_length=2).char_to_token",
        shaping.offsets_truncated,
        "offsets.truncated",
        TEXT,
        "offsets",
    ),
    "offsets-padded": option(
        "tok({0}, padding='max_length', max_length=8, padding_side='right').char_to_token",
        shaping.offsets_padded,
        "offsets.padded",
        TEXT,
        "offsets",
    ),
}

_DECODING = {
    "decode": Call("tok.decode({0})", actions.decoded, "decode.text", IDS),
    "decode-skip": Call(
        "tok.decode({0}, skip_special_tokens=True)",
        partial(actions.decoded, skip_special_tokens=True),
        "decode.skip-special",
        IDS,
        ("decode",),
    ),
    "decode-keep": option(
        "tok.decode({0}, skip_special_tokens=False)",
        partial(actions.decoded, skip_special_tokens=False),
        "decode.text",
        IDS,
        "decode",
    ),
    "decode-batch": option("tok.batch_decode([{0}] * 2)", actions.decoded_batch, "decode.text", IDS, "decode"),
    "decode-batch-skip": option(
        "tok.batch_decode([{0}] * 2, skip_special_tokens=True)",
        partial(actions.decoded_batch, skip_special_tokens=True),
        "decode.skip-special",
        IDS,
        "decode-skip",
        "decode-batch",
    ),
    "decode-array": option("tok.decode(numpy.array({0}))", actions.decoded_array, "decode.text", IDS, "decode"),
}

# These take other inputs, so they are only ever asked by name.
_BY_NAME = {
    "decode-unused": Call("tok.decode({0})", actions.decoded, "decode.unused"),
    "token-to-id": Call("tok.convert_tokens_to_ids({0})", actions.token_to_id, "lookup.token"),
    "id-to-token": Call("tok.convert_ids_to_tokens({0})", actions.id_to_token, "lookup.id"),
    "unknown": Call("tok.convert_tokens_to_ids({0})", actions.unknown_id, "lookup.unknown"),
    "added": Call("[tok.add_tokens([token]) for token in {0}]", actions.added, "added-tokens"),
    "fields": Call("tok({0}).keys()", actions.field_names, "ids.fields"),
    "text-digest": Call("tok({0}, add_special_tokens=False)", partial(actions.digest, add_special_tokens=False)),
    "wrapped-digest": Call("tok({0})", actions.digest),
    "placeholder": Call("tok.decode(tok.convert_tokens_to_ids([{0}]))", actions.is_placeholder),
    "normalized-by-python": Call("unicodedata.normalize(form, {0})", actions.normalized_by_python),
    "normalized-by-tokenizers": Call("normalizer.normalize_str({0})", actions.normalized_by_tokenizers),
}

CALLS: dict[str, Call] = {
    **_OF_ONE_TEXT,
    **_OF_TWO_TEXTS,
    **_PADDING,
    **_TRUNCATION,
    **_ENCODE,
    **_OFFSETS,
    **_DECODING,
    **_BY_NAME,
}

AT_ONCE: dict[str, Callable[[Any, Any], Any]] = {
    "text": actions.ids_of_many,
    "decode": actions.decoded_rows,
    "token-to-id": actions.token_to_id,
    "id-to-token": actions.id_to_token,
}
"""Faster ways to the answers of some calls, for a whole vocabulary."""
