"""GPT-2's spelling of bytes, which tokenizers' ByteLevel components use: one visible character for each byte."""

_VISIBLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
_SHIFTED = {byte: chr(0x100 + n) for n, byte in enumerate(sorted(set(range(256)).difference(_VISIBLE)))}
BYTE_LEVEL = "".join(_SHIFTED.get(byte, chr(byte)) for byte in range(256))
_BACK = {**dict.fromkeys(_SHIFTED, 0x100), **{ord(char): byte for byte, char in enumerate(BYTE_LEVEL)}}


def spell(data: bytes) -> str:
    return data.decode("latin-1").translate(BYTE_LEVEL)


def unspell(spelling: str) -> bytes | None:
    """The bytes that `spelling` stands for; None if it has a character that stands for none."""
    try:
        return spelling.translate(_BACK).encode("latin-1")
    except UnicodeEncodeError:
        return None
