"""Hypothesis settings and strategies."""

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

# Characters whose case or normal form is the same in every Unicode version that the tests run on.
TRICKY = [
    *"\0\x01\t\n\r \x1c\x85\xa0\u2028\u3000?<>|\\$éßŉſıİﬅΐΣ①中\ue000\ue001😀",
    "e\u0301",
    "  ",
    "\r\n",
    "65",
    "\U0010ffff",
]


def quick(examples):
    return settings(
        max_examples=examples, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
    )


def texts(naive, *, any_character=True, surrogates=False):
    """Texts made of the tokenizer's own tokens, halves of its special ones, and any Unicode."""
    declared = [*naive.special, *naive.added, *naive.reserved][:12]
    pieces = list(naive.pieces.values())
    ordinary = [piece.decode(errors="ignore") for piece in pieces[:: len(pieces) // 500 + 1]]
    fragments = [
        st.sampled_from(ordinary),
        st.sampled_from(ordinary).map(str.lower),
        st.sampled_from(TRICKY),
        st.text(st.characters(max_codepoint=127), max_size=6),
    ]
    if declared:
        fragments.append(
            st.sampled_from([*declared, *declared, *(t[:-1] for t in declared), *(t[1:] for t in declared)])
        )
    if any_character:
        fragments.append(st.text(max_size=4))
    if surrogates:
        fragments.append(st.sampled_from(["\ud800", "\udfff"]))
    return st.lists(st.one_of(fragments), max_size=10).map("".join)


def id_lists(naive):
    declared = [*naive.special.values(), *naive.added.values(), 0]
    low = st.integers(0, min(naive.size, 256) - 1)
    anything = st.one_of(low, st.integers(-2, naive.size + 2), st.sampled_from([*declared, -100, 2**40]))
    return st.one_of(st.lists(low, max_size=12), st.lists(anything, max_size=12))


SHAPES = st.one_of(
    st.just({}),
    st.fixed_dictionaries(
        {"truncation": st.sampled_from([True, "longest_first"]), "max_length": st.integers(1, 24)},
        optional={"padding": st.sampled_from([True, False, "max_length"])},
    ),
    st.fixed_dictionaries({"padding": st.sampled_from([True, "longest"])}),
    st.fixed_dictionaries(
        {},
        optional={
            "padding": st.sampled_from([True, False, "max_length", "do_not_pad"]),
            "truncation": st.sampled_from([True, False, None, "do_not_truncate", "only_first"]),
            "max_length": st.sampled_from([None, 0, 8, 16]),
        },
    ),
)
FLAGS = st.fixed_dictionaries(
    {},
    optional={
        "add_special_tokens": st.booleans(),
        "split_special_tokens": st.booleans(),
        "pad_to_multiple_of": st.sampled_from([None, 1, 4]),
        "padding_side": st.sampled_from([None, "left", "right"]),
        "return_tensors": st.sampled_from([None, "np"]),
        "return_token_type_ids": st.sampled_from([None, True, False]),
        "return_attention_mask": st.sampled_from([None, True, False]),
        "return_special_tokens_mask": st.booleans(),
        "return_length": st.booleans(),
        "return_offsets_mapping": st.just(False),
    },
)
ARGUMENTS = st.builds(lambda shape, flags: {**shape, **flags}, SHAPES, FLAGS)
