"""What SentencePiece does with spaces: the dummy one before a text, dropping extra ones, and writing each as ▁."""

from typing import NamedTuple

from hubtok.pipeline import components as parts
from hubtok.pipeline.regexes import END, START

SPACE = "▁"

# These two stand at the start of a stretch for a moment, so text that holds them is not mistaken.
_TEXT_START = "\ue000"
_SPARE_DUMMY = "\ue001"
MARKS = _TEXT_START + _SPARE_DUMMY


class Spaces(NamedTuple):
    has_dummy: bool
    only_first: bool
    """Whether the dummy goes before the start of a text only, and not after a special token."""
    removes_extra: bool

    def normalizers(self, character_steps: list[parts.Component]) -> list[parts.Component]:
        """Prepend and Replace do this, since Metaspace would put no dummy before " a"."""
        steps = []
        if self.has_dummy:
            steps.append({"type": "Prepend", "prepend": " "})
        steps += character_steps
        if self.removes_extra:
            steps += self._removing_steps()
        return [*steps, parts.replace(" ", SPACE)]

    def _removing_steps(self) -> list[parts.Component]:
        steps = [parts.replace_matches(f"(?<![ {SPACE}])[ {SPACE}]+{END}", "")]
        if self.only_first:
            # A stretch that loses its dummy keeps a space of its own, so the two must not become one.
            steps.append(parts.replace_matches(f"{START} (?= )", _SPARE_DUMMY))
        if self.has_dummy:
            return [*steps, parts.replace_matches("(?<= ) +", "")]
        return [*steps, parts.replace_matches("(?<![^ ]) +", "")]

    def pre_tokenizers(self) -> list[parts.Component]:
        """Only Metaspace knows which stretch starts a text. It marks that one, and the others lose their dummy."""
        if not self.only_first:
            return []
        mark_or_dummy = f"{START}(?:{_TEXT_START}{_SPARE_DUMMY}?|[{_SPARE_DUMMY}{SPACE}])"
        return [parts.metaspace(_TEXT_START, prepend="first"), parts.drop_matches(mark_or_dummy)]

    def decoders(self) -> list[parts.Component]:
        steps = [parts.replace(SPACE, " "), parts.BYTE_FALLBACK, parts.FUSE]
        if self.removes_extra:
            return [*steps, parts.replace_matches(f"{START} +", "")]
        if self.has_dummy:
            return [*steps, {"type": "Strip", "content": " ", "start": 1, "stop": 0}]
        return steps
