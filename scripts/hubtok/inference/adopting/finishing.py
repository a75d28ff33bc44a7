"""The keys that do not change how a text is cut: what surrounds it, surrogates, decoding, and the config."""

from typing import get_args

from hubtok.families import FAMILIES
from hubtok.files import CHAT_TEMPLATE, TEMPLATE_FOLDER
from hubtok.hub.repo.auto_map import AUTO_TOKENIZER, auto_map
from hubtok.hub.repo.names import TOKENIZER_CONFIG
from hubtok.inference.adopting.string_pairs import has_surrogate
from hubtok.inference.adopting.trials import Examiner, Trial
from hubtok.observing.comparing.descriptions import UNLIMITED, Description
from hubtok.observing.comparing.probes import random_text, spread
from hubtok.observing.comparing.repertoire import Repertoire
from hubtok.spec.draft import Draft
from hubtok.spec.model import InputName
from hubtok.spec.wrapping import parse_wrapping, wrapping_seen

_SURROGATE_STAND_INS = {"unknown": "\uf8ff", "replace": "?", "ignore": "", "fffd": "\ufffd"}
_LONGEST_EXAMPLE = 24


def finished(trial: Trial, examiner: Examiner) -> Draft:
    original = examiner.original
    draft = trial.draft.copy()
    _learn_skipped_tokens(draft, original)
    _learn_wrapping(draft, original)
    _learn_empty_second_text(draft, original)
    _learn_surrogates(draft, trial, examiner)
    _learn_decoding(draft, trial, original)
    _learn_fields(draft, original)
    copy_settings(draft, original)
    _say_whether_code_is_needed(draft)
    _fill_size(draft, trial, original.old)
    take_examples(draft, original, _texts_that_agree(draft, trial, original))
    return draft


def _learn_skipped_tokens(draft: Draft, original: Repertoire) -> None:
    """A token that skip_special_tokens removes is special, whether or not the original lists it."""
    if draft.config.get("split_special_tokens"):
        return  # As a special token it would no longer be found in a text.
    tokens = list(draft.added_tokens)
    rows = [[draft.added_tokens[token]["id"]] for token in tokens]
    skipped, kept = (original.old.side.values(route, rows) for route in ("decode-skip", "decode-keep"))
    for token, without, whole in zip(tokens, skipped, kept, strict=True):
        if whole and without == "":
            draft.special_tokens[token] = draft.added_tokens.pop(token)


def _learn_wrapping(draft: Draft, original: Repertoire) -> None:
    side = original.old.side
    names = {entry["id"]: token for token, entry in (draft.special_tokens | draft.added_tokens).items()}
    first, second = original.sample, original.sample + original.glue + original.sample
    for key, route, texts in (("single", "wrapped", [first]), ("pair", "pair", [first, second])):
        (ids,) = side.values(route, [texts if key == "pair" else first])
        (type_ids,) = side.values("types", [texts])
        own_ids = [row or [] for row in original.encode(texts)]
        notation = ids and wrapping_seen(ids, type_ids or [0] * len(ids), own_ids, names)
        if notation:
            draft.set(f"encode.{key}", notation, f"what a call puts around {'a text' if key == 'single' else 'a pair'}")
        elif key == "pair" and "single" in draft.encode:
            single = draft.encode["single"]
            comment = "The original has no way with pairs that a spec can say, so each text is wrapped alone."
            draft.set("encode.pair", f"{single} {single.replace('$A', '$B')}", comment)


def _learn_empty_second_text(draft: Draft, original: Repertoire) -> None:
    side, word = original.old.side, original.sample
    if original.old.is_fast and side.values("pair", [[word, ""]]) == side.values("wrapped", [word]):
        draft.set("encode.empty_second_text", "single", 'tok("A", "") is tok("A"), as in the original')


def _learn_surrogates(draft: Draft, trial: Trial, examiner: Examiner) -> None:
    original = examiner.original
    word = original.sample
    (wanted,) = original.encode([f"{word}\ud800{word}"])
    fitting = [name for name, text in _SURROGATE_STAND_INS.items() if trial.encode([word + text + word]) == [wanted]]
    if "unknown" in fitting and not _can_give_unknown(trial, examiner, wanted or []):
        fitting.remove("unknown")
    if fitting:
        draft.set("encode.surrogates", fitting[0], "what becomes of a lone surrogate")


def _can_give_unknown(trial: Trial, examiner: Examiner, ids: list[int]) -> bool:
    if examiner.original.unknown_ids.isdisjoint(ids):
        return False
    draft = trial.draft.copy()
    draft.set("encode.surrogates", "unknown")
    return examiner.trial(draft) is not None


def _learn_decoding(draft: Draft, trial: Trial, original: Repertoire) -> None:
    def decode(ids: list[int], route: str = "decode") -> str | None:
        (text,) = original.old.side.values(route, [ids])
        return text if isinstance(text, str) else None

    first_id = next(iter(trial.encode([original.sample])[0]), 0)
    once, twice = decode([first_id]) or "", decode([first_id] * 2) or ""
    separator = twice[len(once) : len(twice) - len(once)]
    family = FAMILIES[draft.vocab["family"]]
    if family.takes("decode.separator"):
        if separator and twice == once + separator + once:
            draft.set("decode.separator", separator, "what stands between two tokens")
        _learn_decoded_replacements(draft, original, first_id, once + separator, separator + once)

    (half_a_character, *rest) = trial.encode(["\U0001f9ff"])[0] or [0]
    has_bytes = rest and half_a_character not in original.unknown_ids and family.takes("decode.errors")
    if has_bytes and decode(rest[-1:]) == "":
        draft.set("decode.errors", "ignore", "invalid UTF-8 decodes to nothing")
    special_ids = [entry["id"] for entry in draft.special_tokens.values()]
    if special_ids and decode(special_ids) == "" and decode(special_ids, "decode-keep"):
        draft.set("decode.skip_special_tokens", True, "the default of that argument")


def _learn_decoded_replacements(draft: Draft, original: Repertoire, word_id: int, before: str, after: str) -> None:
    """Such as the "|" that stands for a space in vocabularies for speech."""
    signs = [token for token in original.old.vocab if len(token) == 1 and not token.isalnum()][:100]
    rows = [[word_id, original.old.vocab[sign], word_id] for sign in signs]
    texts = original.old.side.values("decode", rows)
    replacements = {sign: " " for sign, text in zip(signs, texts, strict=True) if text == f"{before} {after}"}
    replacements.pop(" ", None)
    if replacements:
        draft.set("decode.replace", replacements)


def _learn_fields(draft: Draft, original: Repertoire) -> None:
    (fields,) = original.old.side.values("fields", [original.sample])
    fields = [name for name in get_args(InputName) if name in (fields or ())]
    if "input_ids" in fields and fields != ["input_ids", "attention_mask"]:
        draft.set("config.model_input_names", fields, "the fields that a call returns")


def copy_settings(draft: Draft, original: Repertoire) -> None:
    old = original.old
    longest = old.settings["model_max_length"]
    if isinstance(longest, int | float) and 1 <= longest < min(UNLIMITED, 2**63):
        draft.set("config.model_max_length", int(longest))
    for key in ("padding_side", "truncation_side"):
        if old.settings[key] == "left":
            draft.set(f"config.{key}", "left")

    config = old.side.target.tree.loose_table(TOKENIZER_CONFIG)
    if isinstance(config.get("processor_class"), str):
        draft.set("config.processor_class", config["processor_class"])
    others = {key: value for key, value in auto_map(config).items() if key != AUTO_TOKENIZER and isinstance(value, str)}
    if others:
        draft.set("config.auto_map", others)
    _copy_chat_templates(draft, old)


def _say_whether_code_is_needed(draft: Draft) -> None:
    draft.comments["remote_code"] = "AutoTokenizer loads it as it is, and trust_remote_code=True makes it faster"
    if "position_ids" in draft.config.get("model_input_names", ()):
        draft.remote_code = "required"
        draft.comments["remote_code"] = "only the module gives position_ids"


def _copy_chat_templates(draft: Draft, old: Description) -> None:
    for name, template in old.chat_templates.items():
        file_name = CHAT_TEMPLATE if name == "default" else f"{TEMPLATE_FOLDER}{name}.jinja"
        if isinstance(template, str) and name.replace("-", "_").isidentifier() and "default" in old.chat_templates:
            draft.files[file_name] = template.encode(errors="replace")


def _fill_size(draft: Draft, trial: Trial, old: Description) -> None:
    size = old.sizes.get("tok.vocab_size")
    can_fill = FAMILIES[draft.vocab["family"]].takes("vocab.size")
    if can_fill and isinstance(size, int) and size > trial.backend.get_vocab_size():
        draft.set("vocab.size", size, "as the original's vocab_size")


def _texts_that_agree(draft: Draft, trial: Trial, original: Repertoire) -> list[str]:
    """Texts for examples. Those on which the two differ are for `diff` to show."""
    word = original.sample
    texts = [random_text(original, 12, seed=1), f"{word}\u2603{word.swapcase()}"]
    texts += [word + token + word for token in spread(list(draft.special_tokens), 1)[:1]]
    rows = zip(texts, original.old.side.values("wrapped", texts), trial.encode(texts), strict=True)
    added_count = len(trial.backend.encode("").ids)
    if "single" in draft.encode:
        added_count = len(parse_wrapping(draft.encode["single"], draft.declared_ids)) - 1
    return [
        text
        for text, ids, own_ids in rows
        if own_ids == original.encode([text])[0] and len(own_ids) + added_count == len(ids or ())
    ]


def take_examples(draft: Draft, original: Repertoire, texts: list[str]) -> None:
    texts = [text for text in texts if not has_surrogate(text)]
    examples = zip(texts, original.old.side.values("wrapped", texts), strict=True)
    draft.examples = [(text, ids) for text, ids in examples if ids and len(ids) <= _LONGEST_EXAMPLE and min(ids) >= 0]
    draft.comments["examples"] = "These ids are the original's."
