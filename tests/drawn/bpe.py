import json

from hypothesis import strategies as st
from transformers.convert_slow_tokenizer import bytes_to_unicode

from drawn.kit import UNKNOWN, Drawn, Rule, byte_strings, one_of
from sources import SINGLE_BYTES, as_ranks

GPT2 = r"""'(?:[sdmt]|ll|ve|re)| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"""
PATTERNS = [GPT2, r"\s*\S+|\s+", r" ?\p{L}+|\p{N}{1,3}+|[^\s\p{L}]|\s++$|\s", r"(?i:a[cs])|^.|[a-zé]{2}"]


def draw_vocabulary(draw):
    if draw(st.booleans()):
        return _with_merges(draw)
    ids, pattern = byte_strings(draw), draw(st.sampled_from(PATTERNS))
    rule = Rule("by_tiktoken", {"ids": ids, "pattern": pattern})
    return Drawn({"file": "v", "pattern": pattern}, dict(enumerate(ids)), rule, {"v": as_ranks(ids)})


def _with_merges(draw):
    """The ids are in no order, and a token may have two merges."""
    parts, merges = [b"a", b"c", b"s", b" ", b"\xc3", b"\xa9", b"A"], []
    for _ in range(draw(st.integers(1, 30))):
        pair = draw(st.sampled_from(parts)), draw(st.sampled_from(parts))
        if pair not in merges and len(b"".join(pair)) < 20:
            merges.append(pair)
            parts.append(b"".join(pair))
    missing = draw(one_of(None, "drop", "unknown"))
    singles = [byte for byte in SINGLE_BYTES if missing is None or byte not in (b"G", b"\xb8")]
    ids = {token: index for index, token in enumerate(draw(st.permutations(sorted({*singles, *parts}))))}

    vocab = {"file": "v.json", "merges": "merges.txt", "pattern": GPT2}
    if missing:
        vocab["missing_bytes"] = missing
    files = {
        "v.json": json.dumps({_spelled(token): index for token, index in ids.items()}),
        "merges.txt": "".join(f"{_spelled(left)} {_spelled(right)}\n" for left, right in merges),
    }
    arguments = {"ids": ids, "merges": merges, "pattern": GPT2, "unknown": UNKNOWN if missing == "unknown" else None}
    return Drawn(vocab, dict(enumerate(ids)), Rule("by_merges", arguments), files)


def _spelled(token):
    return token.decode("latin-1").translate(bytes_to_unicode())
