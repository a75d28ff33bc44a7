"""The bytes that a token may stand for, when only its spelling is known."""

import ast
import re
from contextlib import suppress

from hubtok.spec.vocabulary.spelling import unspell

HEX_BYTE = re.compile(r"<0x([0-9A-Fa-f+][0-9A-Fa-f])>")  # What ByteFallback decodes as a byte.
_USUAL_LITERAL = re.compile(r"b'((?:[ -&(-\[\]-~]|\\x[0-9a-f]{2}|\\[\\tnr])*)'")


def bytes_written_out(spelling: str) -> bytes | None:
    """What b'\\xe4' or <0xE4> says."""
    if hex_byte := HEX_BYTE.fullmatch(spelling):
        return bytes([int(hex_byte[1], 16)])
    if usual := _USUAL_LITERAL.fullmatch(spelling):  # A vocabulary may have 150,000, and the parser is slow.
        return usual[1].encode().decode("unicode_escape").encode("latin-1")
    if spelling.startswith(("b'", 'b"')):
        with suppress(ValueError, SyntaxError):
            data = ast.literal_eval(spelling)
            if isinstance(data, bytes):
                return data
    return None


def readings(spelling: str) -> set[bytes]:
    """Written out; or else as text, in GPT-2's spelling, or as the character of a byte."""
    written = bytes_written_out(spelling)
    if written is not None:
        return {written}
    found = {spelling.encode(errors="surrogatepass"), unspell(spelling) or b""}
    if len(spelling) == 1 and ord(spelling) < 256:
        found.add(spelling.encode("latin-1"))
    return found - {b""}
