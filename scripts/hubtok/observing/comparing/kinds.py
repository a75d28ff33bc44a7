"""The kinds of difference, and which of them `--allow` waives."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import get_args

from hubtok.errors import UsageError
from hubtok.observing.comparing.differences import Difference, Effect, Scope

EMBEDDING = "vocab-size"
"""What `push` and `adopt` take to waive ids that the model has no embedding for."""
REFUSALS = ("interface", "decoding", "transformers")
"""What `push` and `adopt` take to waive harm to the rest of the repo."""
UNREACHED = "unreached"
"""What `adopt` takes to choose a family although some of the original's code was never run."""

KINDS: dict[str, tuple[Effect, str]] = {
    "load.old": ("ids", "the old tokenizer cannot be loaded or stops, so the comparison is incomplete"),
    "load.new": ("ids", "the new tokenizer cannot be loaded or stops, so the comparison is incomplete"),
    "vocab.moved": ("ids", "a token has another id"),
    "vocab.respelled": ("ids", "an id has another token"),
    "vocab.spelling": ("other", "an id has the same bytes under another spelling"),
    "vocab.removed": ("ids", "a token is gone"),
    "vocab.added": ("ids", "there is a new ordinary token"),
    "vocab.added-special": ("appended", "there is a new special token, on an id that was unused"),
    "vocab.added-placeholder": ("appended", "there is a new placeholder, which decodes to nothing"),
    "special.changed": ("ids", "a role has another id, or none"),
    "special.added": ("defaults", "a role that had no token has one"),
    "special.named": ("defaults", "a named token, such as image_token, is on one side only"),
    "special.status": ("decoding", "a token is special on one side only"),
    "special.mask": ("other", "special_tokens_mask differs"),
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
    "ids.ties": ("ids", "a text with two cuts of the same score may get the other one"),
    "ids.unicode": ("ids", "a recent character of Unicode is normalized on one side only"),
    "ids.wrapped": ("ids", "a call puts other special tokens around a text"),
    "ids.encode": ("ids", "encode or encode_plus gives other ids"),
    "ids.tokenize": ("ids", "tokenize gives other ids"),
    "ids.batch": ("ids", "a batch gets other ids"),
    "ids.pair": ("ids", "a pair gets other ids"),
    "ids.types": ("ids", "a text or a pair gets other type ids"),
    "ids.fields": ("ids", "a call no longer returns a field, or returns type ids that it did not"),
    "ids.words": ("ids", "pre-split words get other ids"),
    "ids.padded": ("ids", "a text is padded differently"),
    "ids.truncated": ("ids", "a text is truncated differently"),
    "ids.masks": ("ids", "a text gets another attention mask, or other positions"),
    "ids.option": ("ids", "a call with text_target, return_tensors or add_special_tokens=True gives other ids"),
    "ids.chat": ("ids", "a chat gets other ids, although its template is the same"),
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
    "stock.convention": ("other", "transformers' Python and fast classes themselves differ on this call with a pair"),
    "api.switch": ("other", "setting add_bos_token or add_eos_token has another effect"),
    "api.size": ("other", "len, vocab_size or all_special_ids differs"),
    "api.attribute": ("other", "a public attribute or method is gone, or has another value"),
    "api.method": ("other", "a method gives another result"),
    "api.script": ("other", "the function of --script gives another result"),
    "api.argument": ("other", "an argument of the constructor is gone"),
}


def describe(kind: str) -> tuple[Effect, str]:
    """A kind such as "old-raises.ids.pair" is the kind "ids.pair" where one side raises."""
    if kind in KINDS:
        return KINDS[kind]
    side, _, plain_kind = kind.partition("-raises.")
    effect = KINDS[plain_kind][0]
    if side == "old":
        effect = "old-raises"
    return effect, f"only the {side} tokenizer raises"


def parse_allowances(given: str | Iterable[str]) -> tuple[str, ...]:
    """The ids in `given`, which may be separated by commas or spaces."""
    text = given if isinstance(given, str) else ",".join(given)
    allowances = tuple(dict.fromkeys(text.lower().replace(",", " ").split()))
    for allowance in allowances:
        kind, has_scope, scope = allowance.partition(":")
        if kind.removeprefix("old-raises.").removeprefix("new-raises.") not in (
            *KINDS,
            EMBEDDING,
            UNREACHED,
            *REFUSALS,
        ):
            nearest = "".join(f" Did you mean {match}?" for match in get_close_matches(kind, KINDS, 1))
            raise UsageError(
                f"--allow: there is no difference {kind!r}. Give an id that `hubtok diff` prints.{nearest}"
            )
        if has_scope and scope not in get_args(Scope):
            raise UsageError(f"--allow: there is no scope {scope!r}. Write corpus, own or foreign after the colon.")
    return allowances


def is_allowed(difference: Difference, allowances: tuple[str, ...]) -> bool:
    return difference.id in allowances or difference.kind in allowances
