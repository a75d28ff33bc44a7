from drawn.kit import FIRST_IDS, Drawn, Rule, one_of
from sources import SINGLE_BYTES


def draw_vocabulary(draw):
    first = draw(FIRST_IDS)
    vocab = {"first_id": first, "spelling": draw(one_of("hex", "decimal", "char"))}
    if vocab["spelling"] == "hex":
        vocab["streams"] = draw(one_of(True, False))
    return Drawn(vocab, dict(enumerate(SINGLE_BYTES, first)), Rule("by_bytes", {"first_id": first}))
