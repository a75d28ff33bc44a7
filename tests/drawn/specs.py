"""The keys that all families share, drawn around one family's vocabulary."""

from dataclasses import dataclass
from importlib import import_module

from hypothesis import strategies as st

from drawn.kit import LETTERS, Drawn, maybe, one_of
from hubtok.families import FAMILIES
from reference import naive as rules
from reference.naive import Naive

SPELLINGS = ["<s>", "</s>", "<s", "[P]", "<é>", "a b", "中文", "x:1", "AC", "§", "\x01", "7", '"""', "<" * 200]
RESERVED = ["[R]", "AA", "?", "N", "CAT", "a c"]
ROLES = ["pad_token", "bos_token", "eos_token", "cls_token", "sep_token", "mask_token"]
DRAWN_FAMILIES = [name for name, family in FAMILIES.items() if family.engine]
CHARACTERS = st.sampled_from(LETTERS)


@dataclass
class Bundle:
    spec: dict
    drawn: Drawn
    naive: Naive


def draw_vocabulary(draw, family):
    return import_module(f"drawn.{family}").draw_vocabulary(draw)


@st.composite
def bundles(draw, family):
    drawn = draw_vocabulary(draw, family)
    tables = _token_tables(draw, drawn)
    special, added, reserved = tables.values()
    tokens = special | added
    strips = {side: {token for token in tokens if draw(one_of(0, 0, 0, 1))} for side in ("lstrip", "rstrip")}
    size = max([*drawn.pieces, *tokens.values(), *reserved.values()]) + 1 + draw(one_of(0, 0, 5))
    vocab = drawn.vocab | {"family": family, "size": size}
    vocab |= draw(maybe(placeholder=one_of("<u{id}>", "<u{id}>", "[{char}]", "{char}"), export=one_of("out.json")))

    encode = _encode(draw, drawn)
    encode["single"], single = _wrapping(draw, tokens, ["$A"])
    encode["pair"], pair = _wrapping(draw, tokens, ["$A", "$B"])
    decode = _decode(draw, family, size)
    config = _config(draw, special)
    spec = {
        "format": 1,
        "class_name": draw(one_of("ATokenizer", "Tokenizer" + "X" * 39)),
        "remote_code": draw(one_of("required", "optional")),
        "vocab": vocab,
        "config": config,
        "encode": encode,
        "decode": decode,
        "special_tokens": {t: {"id": i, **{side: t in strips[side] for side in strips}} for t, i in special.items()},
        "added_tokens": {t: {"id": i, **{side: t in strips[side] for side in strips}} for t, i in added.items()},
        "reserved_tokens": reserved,
        "hub": draw(maybe(card=st.booleans(), description=st.text(CHARACTERS), repo_id=one_of("org/name"))),
    }

    options = {key: encode[key] for key in ("unicode", "case", "replace", "whitespace") if key in encode}
    options |= {key: decode[key] for key in ("errors", "separator", "clamp") if key in decode}
    if encode.get("whitespace") == "drop" and drawn.fuse_unknown:
        options["whitespace"] = "gap"
    if drawn.later_rule:
        options["cut_later"] = cutter(drawn.later_rule, special)
    naive = Naive(
        cutter(drawn.rule, special),
        drawn.pieces,
        size,
        special,
        added,
        single=single,
        pair=pair,
        reserved=reserved,
        surrogates=encode.get("surrogates", "error").replace("error", "strict"),
        split=config.get("split_special_tokens", False),
        skip=decode.get("skip_special_tokens", False),
        decoded=decode.get("replace", {}),
        to_text=drawn.to_text,
        **strips,
        **options,
    )
    return Bundle(spec, drawn, naive)


def cutter(rule, special):
    return getattr(rules, rule.name)(**rule.with_unknown(special.get("<unk>")))


def _token_tables(draw, drawn):
    spellings = ["<unk>"] * drawn.has_unknown + draw(st.lists(st.sampled_from(SPELLINGS), unique=True, max_size=4))
    spellings += draw(st.lists(st.sampled_from(RESERVED), unique=True, max_size=2))
    spellings = [token for token in spellings if token not in drawn.special]
    if len(drawn.pieces) >= 256 and draw(one_of(1, 1, 1, 0)):
        spellings = [token for token in spellings if len(token) > 1]  # A byte has that name, so it would be refused.
    taken = {*drawn.pieces, *drawn.special.values()}
    free = [index for index in range(max(taken) + 9) if index not in taken]
    tables = {"special": dict(drawn.special), "added": {}, "reserved": {}}
    for token, index in zip(spellings, draw(st.permutations(sorted({*free[:3], *free[-5:]}))), strict=False):
        if token in RESERVED:
            tables["reserved"][token] = index
        else:
            tables["special" if token == "<unk>" else draw(one_of("special", "special", "added"))][token] = index
    return tables


def _encode(draw, drawn):
    changes_case_quickly = len(drawn.pieces) < 256
    encode = maybe(
        unicode=one_of("NFC", "NFKC"),
        case=one_of("keep", "upper", "lower") if changes_case_quickly or draw(one_of(0, 0, 1)) else one_of("keep"),
        replace=st.dictionaries(CHARACTERS, st.text(CHARACTERS, max_size=draw(one_of(1, 3))), max_size=3),
        whitespace=one_of("keep", "drop"),
        surrogates=one_of("error", "replace", "ignore"),
    )
    return draw(encode) | {"fuse_unknown": drawn.fuse_unknown}


def _wrapping(draw, tokens, names):
    """The spec's notation, and the naive reference's."""
    around = st.lists(st.sampled_from([t for t in tokens if " " not in t] or [None]), max_size=2)
    pieces = [piece for name in names for piece in (*draw(around), name)] + draw(around)
    typed = [(piece, draw(one_of(0, 0, 1))) for piece in pieces if piece]
    notation = " ".join(f"{piece}:{type_id}" if type_id else piece for piece, type_id in typed)
    return notation, tuple((tokens.get(piece, piece[1:]), type_id) for piece, type_id in typed)


def _decode(draw, family, size):
    replacements = one_of({"A": " "}, {"AC": "G", "GG": ""})
    decode = draw(maybe(errors=one_of("replace", "ignore"), skip_special_tokens=st.booleans(), replace=replacements))
    if "decode.separator" in FAMILIES[family].optional_keys:
        decode |= draw(maybe(separator=one_of(" ", "", "A|", "é")))
    if draw(one_of(0, 0, 0, 1)):
        decode["clamp"] = [min(2, size - 1), max(size - 2, min(2, size - 1))]
    return decode


def _config(draw, special):
    config = draw(
        maybe(
            padding_side=one_of("left", "right"),
            truncation_side=one_of("left", "right"),
            split_special_tokens=st.booleans(),
            model_max_length=one_of(16, 1000),
            model_input_names=one_of(["input_ids"], ["input_ids", "token_type_ids", "attention_mask"]),
            chat_template=one_of("{{ messages }}"),
        )
    )
    if special:
        config |= draw(maybe(**dict.fromkeys(ROLES, one_of(*special))))
    if "<unk>" in special:
        config["unk_token"] = "<unk>"
    return config
