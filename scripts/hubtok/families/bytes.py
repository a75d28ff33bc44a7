"""One id for each byte of UTF-8."""

from collections.abc import Iterator
from typing import Annotated, ClassVar, Literal

from hubtok.families.base import NO_JAVASCRIPT, STREAM_NOTE, Family, Pipeline, RuntimeGap, Setting
from hubtok.families.drafting import Drafter, draft_of
from hubtok.families.evidence import Evidence
from hubtok.pipeline import components as parts
from hubtok.pipeline.regexes import ANY, END, START
from hubtok.spec.blocks import token_key
from hubtok.spec.draft import Draft
from hubtok.spec.model import Lower, Vocab
from hubtok.spec.problems import quoted
from hubtok.spec.vocabulary.readings import HEX_BYTE
from hubtok.spec.vocabulary.spelling import BYTE_LEVEL, spell
from hubtok.spec.vocabulary.table import Ordinary

SPELLINGS = {"hex": "<0x{:02X}>", "decimal": "{}", "char": "{:c}"}
_WORDS = r"[ \t\n\r]+[^ \t\n\r]*|[^ \t\n\r]+"
_DIGITS = "0123456789"
_AS_IT_IS = "<0x--\0"  # The ByteLevel decoder leaves a token alone that holds a NUL.
_MOST_TOKENS = 5000  # A larger vocabulary merges bytes, and only starts with the 256 single ones.


class BytesKeys(Vocab):
    """One id for each byte of UTF-8."""

    family: Literal["bytes"]
    """The algorithm."""
    file: ClassVar[None] = None  # type: ignore[misc]  # The one family that reads no file, so this is no key.
    spelling: Annotated[Literal["hex", "decimal", "char"], Lower] = "hex"
    """The token of byte 65 is <0x41> with "hex", 65 with "decimal", and A with "char". Its id is `first_id` + 65."""
    streams: bool = False
    """With "hex": whether a `DecodeStream` goes on after any invalid byte. The backend then decodes more slowly."""


class BytesDrafter(Drafter):
    preference = 10

    def sample(self) -> Draft:
        draft = _blank()
        draft.set("vocab.first_id", 0, "the id of byte 0")
        draft.set("vocab.streams", True, "a server's DecodeStream goes on after any invalid byte")
        for token_id, name in enumerate(["pad", "bos", "eos"], 256):
            draft.add_special(f"<{name}>", token_id, f"{name}_token")
        draft.examples = [("hi<eos>", [104, 105, 258])]
        return draft

    def candidates(self, evidence: Evidence) -> Iterator[Draft]:
        first_id = _id_of_byte_0(evidence)
        if first_id is None or len(evidence.plain) > _MOST_TOKENS:
            return

        def spelled(spelling: str) -> dict[int, str]:
            return {first_id + byte: SPELLINGS[spelling].format(byte) for byte in range(256)}

        def matches(spelling: str) -> int:
            return sum(evidence.vocabulary.get(token) == token_id for token_id, token in spelled(spelling).items())

        for spelling in sorted(SPELLINGS, key=matches, reverse=True):
            draft = evidence.draft(_blank())
            draft.set("vocab.first_id", first_id, "the id of byte 0")
            draft.set("vocab.spelling", spelling, "byte 65 is <0x41> (hex), 65 (decimal) or A (char)")
            evidence.declare_rest(draft, spelled(spelling))
            yield draft


def _id_of_byte_0(evidence: Evidence) -> int | None:
    """Only a character of several bytes tells this family from an alphabet in ASCII's order."""
    characters = ["中", "😀", "é"]
    for char, ids in zip(characters, evidence.encode(characters), strict=True):
        data = char.encode()
        if ids and ids[0] >= data[0]:
            first_id = ids[0] - data[0]
            if ids == [first_id + byte for byte in data]:
                return first_id
    return None


def _blank() -> Draft:
    return draft_of("bytes", "one id for each byte of UTF-8", "A tokenizer of raw bytes.")


class Bytes(Family):
    Keys = BytesKeys
    keys: BytesKeys
    engine = "bytes"
    drafter = BytesDrafter()

    def ordinary(self) -> dict[int, Ordinary]:
        spelled = SPELLINGS[self.keys.spelling].format
        return {self.keys.first_id + byte: Ordinary(spelled(byte), bytes([byte])) for byte in range(256)}

    def check(self) -> None:
        """With byte_fallback, the model prefers a token for a whole character, and the decoder reads any <0x..>."""
        if self.keys.streams and self.keys.spelling != "hex":
            self.problems.at_key("vocab.streams", 'needs spelling = "hex". Remove one of the two.')
        if self.keys.spelling == "char":
            return
        for token in self.vocabulary.others():
            is_character = len(token) == 1 and self.keys.spelling == "hex"
            if is_character or HEX_BYTE.fullmatch(token):
                fix = 'Give it another name, or use spelling = "char".'
                message = f"{quoted(token)} would be taken for an ordinary token. {fix}"
                self.problems.at_key(token_key(self.spec, token), message)
                return

    def pipeline(self) -> Pipeline:
        changes = self.step_normalizers()
        if self.keys.spelling == "hex":
            model = parts.bpe(self.vocabulary.ids, byte_fallback=True)
            return Pipeline(changes, [parts.split(_WORDS)], model, _hex_decoders(self._joining_decoders()))
        if self.keys.spelling == "decimal":
            model = parts.word_level(self.vocabulary.ids, "<unk>")  # The model needs the name, and never uses it.
            return Pipeline(changes + _decimal_normalizers(), [{"type": "WhitespaceSplit"}], model, _decimal_decoders())
        respelled = {chr(byte): char for byte, char in enumerate(BYTE_LEVEL) if char != chr(byte)}
        normalizers = [*changes, parts.TO_BYTE_LEVEL, *(parts.replace(char, own) for own, char in respelled.items())]
        decoders = parts.byte_level_decoders(self.spec, (parts.replace(own, char) for own, char in respelled.items()))
        return Pipeline(normalizers, [parts.split(_WORDS)], parts.bpe(self.vocabulary.ids), decoders)

    def _joining_decoders(self) -> list[parts.Component]:
        """The steps that make characters of the bytes outside ASCII.

        ByteLevel keeps the valid bytes beside an invalid one, but needs a pass over every token for each of 128 bytes.
        ByteFallback then has nothing to do but to tell xgrammar, llguidance and `stop_strings` how to read the tokens.
        """
        if not self.keys.streams:
            return [parts.BYTE_FALLBACK, parts.FUSE]
        mark_text = parts.replace_matches(
            f"{START}(?!<0x..\0)(?=[!-~]*[^!-~])", _AS_IT_IS
        )  # As "café", if it is added.
        # In JavaScript the mark does not work, so the spec's own tokens are spelled as bytes.
        declared = [token for token in self.spec.declared_ids if spell(token.encode()) != token]
        return [
            mark_text,
            *(parts.replace_token(f"<0x{byte:02X}>", BYTE_LEVEL[byte]) for byte in range(128, 256)),
            *(parts.replace_token(_AS_IT_IS + token, spell(token.encode())) for token in declared),
            parts.BYTE_FALLBACK,
            parts.BYTE_LEVEL_STEP,
            parts.FUSE,
            parts.replace(_AS_IT_IS, ""),
        ]

    def summary(self) -> str:
        start = "Each byte of the UTF-8 text is one token, whose id is the byte's value"
        if self.keys.first_id:
            return f"{start} plus {self.keys.first_id}."
        return f"{start}."

    @property
    def keeps_text(self) -> bool:
        return True

    def engine_settings(self) -> list[Setting]:
        return [
            Setting("first_id", self.keys.first_id, "The id of byte 0."),
            *self.change_settings(self.changes, ascii_only=self.steps.changes_case),
        ]

    def runtime_gaps(self) -> list[RuntimeGap]:
        if self.keys.spelling == "hex":
            return []
        wrong_bytes = "every byte"
        if self.keys.spelling == "char":
            wrong_bytes = "the space and all bytes outside printable ASCII"
        reason = (
            f"guess a token's bytes from its spelling, and are silently wrong for {wrong_bytes}. "
            'A bundle with `spelling = "hex"` has the same ids, and they read it correctly.'
        )
        return [NO_JAVASCRIPT, RuntimeGap("xgrammar and llguidance", reason, is_silent=True)]

    def notes(self) -> list[str]:
        if self.keys.spelling == "char" or self.keys.streams:
            return super().notes()
        return [*super().notes(), STREAM_NOTE]

    def cause_of_gaps(self) -> str:
        return f'vocab.spelling = "{self.keys.spelling}"'


def _hex_decoders(joining_steps: list[parts.Component]) -> list[parts.Component]:
    """ByteFallback makes U+FFFD of a whole run of byte tokens if one is invalid, which would silence a stream for good.

    So ASCII bytes are kept from it, and end a run: <0x41> waits as "<0x41" and a NUL. NUL itself is restored last, so
    no decoded text can look like a byte that is waiting.
    """
    disguise = parts.replace_matches(f">{END}(?<=<0x[0-7][0-9A-F]>)(?<!{ANY}{{7}})", "\0")
    restoring_steps = [parts.replace(f"<0x{byte:02X}\0", chr(byte)) for byte in reversed(range(128))]
    return [disguise, *joining_steps, *restoring_steps]


def _decimal_normalizers() -> list[parts.Component]:
    """Each byte is rewritten as its number between spaces. Digits move aside first, or numbers would be rewritten."""
    aside = {digit: chr(0xE000 + int(digit)) for digit in _DIGITS}
    moving_steps = [parts.replace(digit, place) for digit, place in aside.items()]
    numbering_steps = [parts.replace(aside.get(char, char), f" {byte} ") for byte, char in enumerate(BYTE_LEVEL)]
    return [parts.TO_BYTE_LEVEL, *moving_steps, *numbering_steps]


def _decimal_decoders() -> list[parts.Component]:
    """ASCII bytes become their characters, which end a run of ByteFallback. Digits come last: "1" is a token too.

    ByteLevel would be simpler. But with that, generate(stop_strings=...) reads the token "65" as two digits.
    """
    ascii_bytes = sorted(range(128), key=lambda byte: chr(byte) in _DIGITS)
    high_steps = [parts.replace_token(str(byte), f"<0x{byte:02X}>") for byte in range(128, 256)]
    ascii_steps = [parts.replace_token(str(byte), chr(byte)) for byte in ascii_bytes]
    return [*high_steps, *ascii_steps, parts.BYTE_FALLBACK, parts.FUSE]


FAMILY = Bytes
