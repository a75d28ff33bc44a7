"""Which tokens look special, going by their spelling alone. A SMILES atom such as [NH] or [S] does not."""

import re

_ROLE_OF_NAME = {
    **dict.fromkeys(["unk", "unknown"], "unk_token"),
    "pad": "pad_token",
    **dict.fromkeys(["bos", "s", "startoftext", "begin_of_text"], "bos_token"),
    **dict.fromkeys(["eos", "/s", "endoftext", "end_of_text"], "eos_token"),
    "cls": "cls_token",
    "sep": "sep_token",
    "mask": "mask_token",
}
_IN_SQUARE_BRACKETS = re.compile(
    r"\[(unk|pad|cls|sep|mask|bos|eos|sos|nop|start|end|reserved|unused)_?\d*]", re.IGNORECASE
)
_IN_ANGLE_BRACKETS = re.compile(r"<(?!0x..>)[^<>]*\w[^<>]*>")


def looks_special(token: str) -> bool:
    return bool(_IN_SQUARE_BRACKETS.fullmatch(token) or _IN_ANGLE_BRACKETS.fullmatch(token))


def role_of(token: str) -> str | None:
    if not looks_special(token):
        return None
    return _ROLE_OF_NAME.get(token.strip("<>[]|").lower())
