"""The kinds of difference, and the count and shortest example of each."""

from dataclasses import replace

from hubtok.comparison.differences import Diff, Difference, Effect

KINDS: dict[str, tuple[Effect, str]] = {
    "load.old": ("ids", "the old tokenizer cannot be loaded or stops, so the comparison is incomplete"),
    "load.new": ("ids", "the new tokenizer cannot be loaded or stops, so the comparison is incomplete"),
    "vocab.moved": ("ids", "a token has another id"),
    "vocab.respelled": ("ids", "an id has another token"),
    "vocab.removed": ("ids", "a token is gone"),
    "vocab.added": ("ids", "there is a new ordinary token"),
    "vocab.added-special": ("appended", "there is a new special token, on an id that was unused"),
    "vocab.added-placeholder": ("appended", "there is a new placeholder, which decodes to nothing"),
    "special.changed": ("ids", "a role has another id, or none"),
    "special.added": ("defaults", "a role that had no token has one"),
    "special.status": ("decoding", "a token is special on one side only"),
    "default.padding_side": ("defaults", "it pads on the other side"),
    "default.truncation_side": ("defaults", "it truncates on the other side"),
    "default.model_max_length": ("defaults", "model_max_length differs"),
    "default.model_input_names": ("defaults", "a call returns other fields"),
    "chat.dropped": ("chat", "the chat template is gone"),
    "chat.added": ("chat", "there is a new chat template"),
    "chat.changed": ("chat", "the chat template differs"),
    "ids.text": ("ids", "a text gets other ids"),
    "ids.special-text": ("ids", "a text that holds a special token's spelling gets other ids"),
    "ids.added-special": ("appended", "a text that holds a new special token's spelling gets other ids"),
    "ids.wrapped": ("ids", "a call puts other special tokens around a text"),
    "ids.encode": ("ids", "encode gives other ids"),
    "ids.tokenize": ("ids", "tokenize gives other ids"),
    "ids.batch": ("ids", "a batch gets other ids"),
    "ids.pair": ("ids", "a pair gets other ids"),
    "ids.types": ("ids", "a pair gets other type ids"),
    "ids.words": ("ids", "pre-split words get other ids"),
    "ids.padded": ("ids", "a text is padded differently"),
    "ids.truncated": ("ids", "a text is truncated differently"),
    "decode.text": ("decoding", "the same ids decode to another text"),
    "decode.skip-special": ("decoding", "the same ids decode to another text with skip_special_tokens"),
    "decode.unused": ("decoding", "an id outside the vocabulary decodes to another text"),
    "lookup.token": ("other", "a token of the vocabulary looks up as another id"),
    "lookup.id": ("other", "an id of the vocabulary looks up as another token"),
    "lookup.unknown": ("other", "an unknown spelling looks up as another id"),
    "added-tokens": ("other", "tokens that a user adds behave differently"),
    "offsets.plain": ("other", "char_to_token differs"),
    "offsets.truncated": ("other", "char_to_token differs under left truncation"),
    "offsets.padded": ("other", "char_to_token differs with the argument padding_side"),
}


class Tally:
    """Keeps one example for each kind, so that memory does not grow with the corpus."""

    def __init__(self) -> None:
        self._found: dict[str, tuple[int, Difference]] = {}

    def __contains__(self, kind: str) -> bool:
        return kind in self._found

    def add(
        self, kind: str, example: str, old: str, new: str, *, size: int = 0, count: int = 1, ids: tuple[int, ...] = ()
    ) -> None:
        """Count a difference. Its example is kept if `size` is the smallest so far."""
        difference = Difference(kind, *_describe(kind), count, example, old, new, ids)
        if kind in self._found:
            best_size, best = self._found[kind]
            chosen = difference if size < best_size else best
            size, difference = min(size, best_size), replace(chosen, count=best.count + count, ids=best.ids + ids)
        self._found[kind] = size, difference

    def result(self, old: str, new: str, probes: int = 0, corpus_lines: int = 0) -> Diff:
        order = {kind: at for at, kind in enumerate(KINDS)}
        found = sorted((each for _, each in self._found.values()), key=lambda each: order.get(each.kind, len(order)))
        return Diff(old, new, tuple(found), probes, corpus_lines)


def _describe(kind: str) -> tuple[Effect, str]:
    """A kind such as "old-raises.ids.pair" is the kind "ids.pair" where one side raises."""
    if kind in KINDS:
        return KINDS[kind]
    side, _, plain = kind.partition("-raises.")
    return "old-raises" if side == "old" else KINDS[plain][0], f"only the {side} tokenizer raises"
