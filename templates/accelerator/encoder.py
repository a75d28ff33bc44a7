"""From texts to ids: added tokens are found first, and the engine encodes the stretches between them."""

from __future__ import annotations

import re
from itertools import groupby, takewhile
from typing import Any

from tokenizers import Encoding, Tokenizer

from templates.accelerator.options import _Truncation
from templates.accelerator.runs import _concatenated
from templates.core.encoding import _without_surrogates
from templates.core.template import _read_template
from templates.engines.base import Row, _bare_copy, _BaseEngine


class _Encoder:
    """Gives the ids that the backend would give, as it was when this was made."""

    def __init__(self, backend: Tokenizer, engine: _BaseEngine, split_special_tokens: bool) -> None:
        added_tokens = dict(sorted(backend.get_added_tokens_decoder().items()))
        template = _read_template(backend, "A")
        places_of_text = [place for place, slot in enumerate(template) if slot.text]
        has_plain_template = len(places_of_text) == 1 and not any(slot.type_id for slot in template)
        self.is_usable = has_plain_template and not any(token.normalized for token in added_tokens.values())
        if not self.is_usable:
            return
        self.engine = engine
        self.ids_before: list[Any] = [slot.token_id for slot in template[: places_of_text[0]]]
        self.ids_after: list[Any] = [slot.token_id for slot in template[places_of_text[0] + 1 :]]

        # It keeps today's added tokens, and never truncates or pads. So threads can share it, with no lock.
        self.snapshot = _bare_copy(backend)
        self.snapshot.add_tokens(list(added_tokens.values()))
        self.snapshot.encode_special_tokens = split_special_tokens
        self.post_processor = backend.post_processor
        self.encoding_of("", True, _Truncation(1, 0, "right")).pad(1)  # If this library cannot, it must fail now.

        matched = {i: token for i, token in added_tokens.items() if not (split_special_tokens and token.special)}
        self.plain_ids = {
            token.content.encode(): token_id
            for token_id, token in matched.items()
            if not (token.lstrip or token.rstrip or token.single_word)
        }
        self.added_token = None
        if matched:
            spellings = sorted(token.content.encode() for token in added_tokens.values())
            self.added_token = re.compile(b"(" + _regex_for_longest(spellings) + b")")

    def encode(self, texts: list[str]) -> list[Row]:
        """The ids of each text, without the template's."""
        try:
            utf8 = list(map(str.encode, texts))
        except UnicodeEncodeError:
            utf8 = list(map(str.encode, _without_surrogates(texts)))
        if self.added_token is None or not any(map(self.added_token.search, utf8)):
            return self.engine.encode(utf8)
        # The parts of a text are a stretch, an added token, a stretch, and so on.
        parts_of_texts = list(map(self.added_token.split, utf8))

        # The engine is fastest on many texts at once. So it gets all first stretches together, then all later ones.
        rows = self.engine.encode([parts[0] for parts in parts_of_texts])
        later_stretches = [stretch for parts in parts_of_texts for stretch in parts[2::2]]
        later_rows = iter(self.engine.encode_continuations(later_stretches))
        for number, parts in enumerate(parts_of_texts):
            added_ids = list(map(self.plain_ids.get, parts[1::2]))
            pieces: list[Any] = [rows[number]]
            for added_id in added_ids:
                pieces += [[added_id], next(later_rows)]
            if None in added_ids:  # Only the backend knows the rules of a token that swallows spaces, for example.
                rows[number] = self.snapshot.encode(utf8[number].decode()).ids
            elif added_ids:
                rows[number] = _concatenated(pieces)
        return rows

    def encoding_of(self, text: str, add_special_tokens: bool, truncation: _Truncation | None = None) -> Encoding:
        """The backend's own Encoding, before padding."""
        encoding = self.snapshot.encode(_without_surrogates(text))
        if truncation is not None:
            encoding.truncate(truncation.room, truncation.stride, truncation.side)
        if self.post_processor is None:
            return encoding
        return self.post_processor.process(encoding, None, add_special_tokens)


def _regex_for_longest(words: list[bytes], depth: int = 8) -> bytes:
    """A regex for the longest of the sorted words: <a> and <b> give <(?:a>|b>).

    Words that start alike share that part of it, down to `depth` branchings, so it stays fast with thousands.
    """
    alike = takewhile(lambda pair: pair[0] == pair[1], zip(words[0], words[-1]))
    stem = bytes(byte for byte, _ in alike)
    tails = [word[len(stem) :] for word in words if word != stem]
    if not tails:
        return re.escape(stem)
    if depth > 0:
        branches = [_regex_for_longest(list(group), depth - 1) for _, group in groupby(tails, lambda tail: tail[0])]
    else:
        branches = [re.escape(tail) for tail in sorted(tails, key=len, reverse=True)]
    regex = re.escape(stem) + b"(?:" + b"|".join(branches) + b")"
    if words[0] == stem:
        regex += b"?"
    return regex
