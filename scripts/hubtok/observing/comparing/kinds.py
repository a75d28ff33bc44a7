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
DECODED_TEXT = ("decode.text", "decode.skip-special")
"""The kinds in which ids of the vocabulary decode to another text."""

KINDS: dict[str, tuple[Effect, str]] = {
    "load.old": ("ids", "the old tokenizer does not load, or stops, so the comparison is incomplete"),
    "load.new": ("ids", "the new tokenizer does not load, or stops, so the comparison is incomplete"),
    "vocab.moved": ("ids", "a token has another id"),
    "vocab.respelled": ("ids", "an id belongs to another token"),
    "vocab.spelling": ("other", "a token is written another way, but has the same id and the same bytes"),
    "vocab.removed": ("ids", "a token is gone"),
    "vocab.added": ("ids", "there is a new ordinary token"),
    "vocab.added-special": ("appended", "there is a new special token, on an id that was unused"),
    "vocab.added-placeholder": ("appended", "an id that was unused now has a filler token, which decodes to nothing"),
    "special.changed": ("ids", "a special token such as pad_token has another id, or is no longer set"),
    "special.added": ("defaults", "a special token such as pad_token is set, and was not before"),
    "special.named": ("defaults", "only one of the two has a named token such as image_token"),
    "special.status": ("decoding", "a token counts as special in only one of the two"),
    "special.mask": ("other", "special_tokens_mask marks other tokens"),
    "default.padding_side": ("defaults", "padding goes on the other side by default"),
    "default.truncation_side": ("defaults", "truncation removes tokens from the other side by default"),
    "default.model_max_length": ("defaults", "model_max_length has another value"),
    "default.model_input_names": ("defaults", "model_input_names lists other fields"),
    "chat.dropped": ("chat", "the chat template is gone"),
    "chat.added": ("chat", "there is a new chat template"),
    "chat.changed": ("chat", "the chat template has changed"),
    "ids.text": ("ids", "a text gets other ids"),
    "ids.special-text": ("ids", "a text with a special token written in it gets other ids"),
    "ids.added-special": ("appended", "a text with a new special token written in it now gets that token"),
    "ids.ties": ("ids", "where two ways to split a text score the same, the other one may be taken"),
    "ids.unicode": ("ids", "only one of the two normalizes a character that is new in Unicode"),
    "ids.wrapped": ("ids", "other special tokens are added around a text"),
    "ids.encode": ("ids", "encode or encode_plus gives other ids"),
    "ids.tokenize": ("ids", "tokenize gives other tokens"),
    "ids.batch": ("ids", "a text gets other ids in a batch"),
    "ids.pair": ("ids", "a pair of texts gets other ids"),
    "ids.types": ("ids", "a text or a pair gets other token_type_ids"),
    "ids.fields": ("ids", "a call no longer returns a field, or now returns token_type_ids"),
    "ids.words": ("ids", "words given with is_split_into_words get other ids"),
    "ids.padded": ("ids", "a text is padded differently"),
    "ids.truncated": ("ids", "a text is truncated differently"),
    "ids.masks": ("ids", "a text gets another attention_mask, or other position_ids"),
    "ids.option": ("ids", "a call with an option such as text_target or return_tensors gives other ids"),
    "ids.chat": ("ids", "apply_chat_template gives another text or other ids"),
    "decode.text": ("decoding", "the same ids decode to another text"),
    "decode.skip-special": ("decoding", "the same ids decode to another text with skip_special_tokens"),
    "decode.unused": ("decoding", "an id that is not in the vocabulary decodes to another text"),
    "lookup.token": ("other", "convert_tokens_to_ids gives another id for a token"),
    "lookup.id": ("other", "convert_ids_to_tokens gives another token for an id"),
    "lookup.unknown": ("other", "convert_tokens_to_ids gives another id for a string that is no token"),
    "added-tokens": ("other", "tokens that you add with add_tokens get other ids, or are found differently in text"),
    "offsets.plain": ("other", "char_to_token gives another token for a character"),
    "offsets.truncated": ("other", "char_to_token gives another token when a text is truncated on the left"),
    "offsets.padded": ("other", "char_to_token gives another token when padding_side is passed to the call"),
    "stock.convention": ("other", "transformers' own fast and Python classes handle this pair differently"),
    "pair.dropped": ("old-raises", "the old tokenizer drops the second text of a pair, and the new one keeps it"),
    "api.encode-list": ("other", "encode gives something else for a list of tokens or of ids"),
    "api.switch": ("other", "setting add_bos_token or add_eos_token has another effect"),
    "api.size": ("other", "len, vocab_size or all_special_ids has another value"),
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
    return effect, f"only the {side} tokenizer raises an error"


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
