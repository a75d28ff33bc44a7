"""Unicode's four normalization forms."""

import unicodedata
from collections.abc import Iterator
from typing import ClassVar, Literal

from hubtok.pipeline.components import Component
from hubtok.steps.base import Probe, Step

_ACCENTED = ("e\u0301", "\xe9")
_LIGATURE = "\ufb01"


class UnicodeForm(Step):
    form: ClassVar[Literal["NFC", "NFKC", "NFD", "NFKD"]]
    loses = "the difference between equivalent Unicode characters"
    usual_place = 10

    @classmethod
    def suggested_by(cls, probe: Probe) -> Iterator[Step]:
        for text in (*_ACCENTED, _LIGATURE):
            if probe.alike(probe.word + text, probe.word + unicodedata.normalize(cls.form, text)):
                yield cls()
                return

    def normalizers(self) -> list[Component]:
        return [{"type": self.form}]

    @property
    def keeps_first_character(self) -> bool:
        return True

    def examples(self, word: str) -> list[str]:
        return [word + text for text in (*_ACCENTED, _LIGATURE)]


class Nfc(UnicodeForm):
    key = "nfc"
    form = "NFC"
    description = "Text is normalized to NFC, which joins a letter and its accent."


class Nfkc(UnicodeForm):
    key = "nfkc"
    form = "NFKC"
    description = "Text is normalized to NFKC, which is NFC with plain letters for ligatures and other variants."


class Nfd(UnicodeForm):
    key = "nfd"
    form = "NFD"
    description = "Text is normalized to NFD, which separates a letter from its accent."
    usual_place = 11


class Nfkd(UnicodeForm):
    key = "nfkd"
    form = "NFKD"
    description = "Text is normalized to NFKD, which is NFD with plain letters for ligatures and other variants."
    usual_place = 11
