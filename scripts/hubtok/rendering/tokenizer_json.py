"""tokenizer.json and tokenizer_config.json, as plain data."""

from typing import Any

from hubtok.families.base import Family
from hubtok.pipeline import components as parts
from hubtok.pipeline.components import Component
from hubtok.spec.model import Spec
from hubtok.spec.wrapping import TEXTS, parse_wrapping

STOCK_CLASS = "PreTrainedTokenizerFast"
DEFAULT_TEMPLATE = "default"
_PLAIN_CONFIG_KEYS = {
    "model_max_length",
    "padding_side",
    "truncation_side",
    "split_special_tokens",
    "model_input_names",
    "clean_up_tokenization_spaces",
}


def tokenizer_json(family: Family) -> dict[str, Any]:
    pipeline = family.pipeline()
    return {
        "version": "1.0",
        "truncation": None,
        "padding": None,
        "added_tokens": [{"id": token_id, **token} for token_id, token in _added_tokens(family.spec).items()],
        "normalizer": _sequence("normalizers", pipeline.normalizers),
        "pre_tokenizer": _sequence("pretokenizers", pipeline.pre_tokenizers),
        "post_processor": pipeline.post_processor or _post_processor(family),
        "decoder": _sequence("decoders", pipeline.decoders + _replacing_decoders(family.spec)),
        "model": pipeline.model,
    }


def _added_tokens(spec: Spec) -> dict[int, dict[str, Any]]:
    return {
        token.id: {
            "content": spelling,
            "single_word": token.single_word,
            "lstrip": token.lstrip,
            "rstrip": token.rstrip,
            "normalized": token.normalized,
            "special": spelling in spec.special_tokens,
        }
        for spelling, token in spec.tokens.items()
    }


def _sequence(key: str, steps: list[Component]) -> Component | None:
    if not steps:
        return None
    if len(steps) == 1:
        return steps[0]
    return {"type": "Sequence", key: steps}


def _replacing_decoders(spec: Spec) -> list[Component]:
    """Every family's decoders end with one text, so these see across tokens."""
    return [parts.replace(old, new) for old, new in spec.decode.replace.items()]


def _post_processor(family: Family) -> Component:
    """There is always one: without, the second text of a pair would get type id 1, and 5.x would write its own."""
    spec, ids = family.spec, family.vocabulary.ids
    single = parse_wrapping(spec.encode.single, spec.tokens)
    pair = parse_wrapping(spec.encode.pair, spec.tokens)
    used_tokens = sorted({piece.name for piece in [*single, *pair]}.difference(TEXTS))
    return {
        "type": "TemplateProcessing",
        "single": [_template_entry(*piece) for piece in single],
        "pair": [_template_entry(*piece) for piece in pair],
        "special_tokens": {name: {"id": name, "ids": [ids[name]], "tokens": [name]} for name in used_tokens},
    }


def _template_entry(name: str, type_id: int) -> Component:
    if name in TEXTS:
        return {"Sequence": {"id": name.removeprefix("$"), "type_id": type_id}}
    return {"SpecialToken": {"id": name, "type_id": type_id}}


def defaults(spec: Spec) -> dict[str, Any]:
    """The constructor's defaults, which the config repeats for those who load without the module."""
    return {**spec.config.roles(), **spec.config.model_dump(include=_PLAIN_CONFIG_KEYS, exclude_none=True)}


def tokenizer_config(spec: Spec, chat_templates: dict[str, str]) -> dict[str, Any]:
    """`added_tokens_decoder` keeps leftover files from changing ids, and 4.46 reads chat templates only from here."""
    auto_map: dict[str, Any] = dict(spec.config.auto_map)
    if spec.has_module:
        auto_map = {"AutoTokenizer": [f"{spec.module_name}.{spec.class_name}", None], **auto_map}
    tokenizer_class = STOCK_CLASS
    if spec.remote_code == "required":
        tokenizer_class = spec.class_name
    named_tokens = spec.config.extra_special_tokens
    config = {
        "tokenizer_class": tokenizer_class,
        "auto_map": auto_map or None,
        **defaults(spec),
        "additional_special_tokens": _roleless_tokens(spec) or None,
        "extra_special_tokens": named_tokens or None,
        **named_tokens,
        "processor_class": spec.config.processor_class or None,
        "chat_template": _inline_templates(chat_templates) or None,
        "added_tokens_decoder": {str(token_id): token for token_id, token in _added_tokens(spec).items()},
    }
    return {key: value for key, value in config.items() if value is not None} | spec.config.keep


def _roleless_tokens(spec: Spec) -> list[str]:
    """Named tokens are among them, since 4.46 knows no names and would not count those as special."""
    roles = set(spec.config.roles().values())
    return [spelling for spelling in spec.tokens if spelling in spec.special_tokens and spelling not in roles]


def _inline_templates(templates: dict[str, str]) -> str | list[dict[str, str]]:
    if list(templates) == [DEFAULT_TEMPLATE]:
        return templates[DEFAULT_TEMPLATE]
    return [{"name": name, "template": text} for name, text in templates.items()]
