"""Cuts a text where the pattern of tokenizer.json would, with two automata in place of a regex.

The first reads the text backwards. Its state at a character sums up all that the pattern can see ahead.
The second reads those states forwards, and its own state tells whether a piece starts at the character.
"""

from __future__ import annotations

import numpy as np
from tokenizers import Regex, normalizers

from templates.engines.segments import _END, _Segments

_RUN_UP = 12  # How many symbols are read before a stretch, to guess the state that it starts in.
_NO_CLASS_YET = 255


class _Automaton:
    """`rows[state]` has the next state for each symbol, in hexadecimal. It starts in state 0, as after symbol 0."""

    def __init__(self, rows: list[str]) -> None:
        self.rows = [bytes.fromhex(row) for row in rows]
        # In this table a state is held times 256, so that a state plus a symbol is an index.
        self.table = np.frombuffer(b"".join(row.ljust(256, b"\0") for row in self.rows), np.uint8).astype(np.intp) * 256

    def states(self, symbols: np.ndarray) -> np.ndarray:
        """The state after each symbol. The symbols are cut into stretches, which numpy reads side by side."""
        stretch_size = min(max(int(len(symbols) ** 0.5) // 8, _RUN_UP), 250)
        stretch_count = -(-len(symbols) // stretch_size)
        padded = np.zeros(_RUN_UP + stretch_count * stretch_size, np.uint8)
        padded[_RUN_UP : _RUN_UP + len(symbols)] = symbols
        steps = np.ndarray((_RUN_UP + stretch_size, stretch_count), np.uint8, padded, strides=(1, stretch_size)).copy()

        state = np.zeros(stretch_count, np.intp)
        states_by_step = np.empty(steps.shape, np.uint16)
        for number, step in enumerate(steps):
            state += step
            states_by_step[number] = state = self.table.take(state, mode="wrap")
        states = (states_by_step[_RUN_UP:] >> 8).astype(np.uint8).T.ravel()[: len(symbols)]

        started_wrongly = states_by_step[_RUN_UP - 1, 1:] != states_by_step[-1, :-1]
        for stretch in (np.flatnonzero(started_wrongly) + 1).tolist():
            self._correct(states.data, padded[_RUN_UP:].data, stretch * stretch_size)
        return states

    def _correct(self, states: memoryview, symbols: memoryview, start: int) -> None:
        """Redo a stretch whose guessed first state was wrong, a symbol at a time, until the states agree again."""
        state = states[start - 1]
        for place in range(start, len(states)):
            state = self.rows[state][symbols[place]]
            if state == states[place]:
                return
            states[place] = state


class _Cutter:
    """The automata read classes of characters. A class is a signature: the `sets` that hold it, as a number's bits."""

    def __init__(
        self,
        *,
        sets: list[str],
        signatures: list[int],
        backward: list[str],
        forward: list[str],
        starting_states: list[int],
        skipping_states: list[int],
    ) -> None:
        self.set_removers = [normalizers.Replace(Regex(regex), "") for regex in sets]
        self.class_of_signature = {signature: number for number, signature in enumerate(signatures, 1)}
        self.backward = _Automaton(backward)
        self.forward = _Automaton(forward)
        self.is_boundary = bytes(state in starting_states + skipping_states for state in range(256))
        self.is_skipped = np.isin(np.arange(256), skipping_states)
        self.skips_text = bool(skipping_states)

        self.class_of = np.full(0x110000, _NO_CLASS_YET, np.uint8)
        self.class_of[ord(_END.decode(errors="surrogateescape"))] = 0
        self._classify(list(range(128)))

    def _classify(self, code_points: list[int]) -> None:
        """The backend's own regex engine is asked, since Python's tables of Unicode are not the same."""
        characters = "".join(map(chr, code_points))
        signatures = dict.fromkeys(characters, 0)
        for number, remover in enumerate(self.set_removers):
            for character in signatures.keys() - remover.normalize_str(characters):
                signatures[character] |= 1 << number
        self.class_of[code_points] = [self.class_of_signature.get(each, _NO_CLASS_YET) for each in signatures.values()]

    def segments(self, text: bytes) -> _Segments | None:
        """The pieces of texts that each end in _END, which is a piece too. None if a character has no class."""
        characters = text.decode(errors="surrogateescape")
        code_points = np.frombuffer(characters.encode("utf-32-le", "surrogatepass"), "<i4")
        classes = self.class_of.take(code_points, mode="wrap")
        if classes.max() == _NO_CLASS_YET:
            self._classify(np.unique(code_points[classes == _NO_CLASS_YET]).tolist())
            classes = self.class_of.take(code_points, mode="wrap")
            if classes.max() == _NO_CLASS_YET:
                return None

        states = self.forward.states(self.backward.states(classes[::-1])[::-1])
        first_characters = np.frombuffer(states.tobytes().translate(self.is_boundary), bool).nonzero()[0]
        starts = first_characters
        if len(characters) < len(text):
            continues_character = np.frombuffer(text, np.int8) < -0x40
            starts = np.flatnonzero(~continues_character).take(first_characters)
        stops = np.append(starts[1:], len(text))
        if self.skips_text:
            is_kept = ~self.is_skipped.take(states.take(first_characters))
            return _Segments(starts[is_kept], stops[is_kept])
        return _Segments(starts, stops)
