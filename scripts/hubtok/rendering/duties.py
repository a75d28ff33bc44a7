"""Which sections a module holds: only those that its settings can reach."""

from hubtok.families.base import Family
from hubtok.files import LICENSE
from hubtok.rendering.parts import Section, sections
from hubtok.spec import Spec

_FIRST_MIXIN = "_Sharing"

# How the families whose tokens can be parts of characters spell them.
_SPELLING_OF_BYTES = {
    "bytes": "core/single_bytes",
    "greedy": "core/byte_strings",
    "bpe": "core/byte_strings",
    "sentencepiece": "core/byte_fallback",
}
_OF_SINGLE_BYTES = ("bytes", "alphabet")
_WITH_SOURCE_IN_COPIES = ("sentencepiece", "greedy")


def chosen_sections(family: Family, *, copies_files: bool) -> list[Section]:
    """In the order of the module. The mixin of a later section overrides those of earlier ones."""
    spec = family.spec
    name = spec.vocab.family
    has_own_rules = family.engine is not None  # Any other family adds and decodes tokens as the stock class does.
    is_spelled = has_own_rules and (name in _SPELLING_OF_BYTES or bool(spec.decode.replace))
    is_wanted = {
        "core/sharing": True,
        "core/loading": True,
        "core/saving": True,
        "core/optional_code": spec.remote_code == "optional",
        "core/export": spec.vocab.export is not None,
        "core/copied_files": copies_files,
        "core/named_tokens": bool(spec.config.extra_special_tokens),
        "core/encoding": True,
        "core/empty_pair": spec.encode.empty_second_text == "pair",
        "core/decoding": True,
        "core/added_tokens": has_own_rules,
        "core/new_words": has_own_rules and _has_space_after_added_tokens(family),
        "core/spellings": is_spelled,
        **{path: _SPELLING_OF_BYTES.get(name) == path for path in _SPELLING_OF_BYTES.values()},
        "core/placeholders": bool(placeholder_ids(family)),
        "core/clamp": spec.decode.clamp is not None,
        "core/template": True,
        "core/bos_and_eos": True,
        "core/positions": "position_ids" in spec.config.model_input_names,
    }
    paths = [path for path, wanted in is_wanted.items() if wanted]
    if family.is_accelerated:
        paths += [*(f"accelerator/{name}" for name in _of_accelerator(family.spec)), f"engines/{family.engine_file()}"]
    return sections(paths)


def _of_accelerator(spec: Spec) -> list[str]:
    decode = spec.decode
    has_pieces_of_one_byte = spec.vocab.family in _OF_SINGLE_BYTES and not decode.separator
    is_wanted = {
        **dict.fromkeys(("guide", "tables", "options", "batch", "padding"), True),
        "translating": has_pieces_of_one_byte,
        "gathering": not has_pieces_of_one_byte,
        "clamping": decode.clamp is not None,
        "separating": bool(decode.separator or decode.replace),
    }
    return [name for name, wanted in is_wanted.items() if wanted]


def mixins_of(chosen: list[Section]) -> list[str]:
    """The bases of the module's class, in their order."""
    mixins = [_FIRST_MIXIN]
    for section in chosen:
        mixins += [name for name, bases in section.classes.items() if set(bases).intersection(mixins)]
    if "_Positions" in mixins:  # It adds a field to the results of the core and of the accelerator alike.
        mixins.append(mixins.pop(mixins.index("_Positions")))
    return mixins[:0:-1]


def placeholder_ids(family: Family) -> list[int]:
    vocabulary = family.vocabulary
    return [vocabulary.ids[token] for token in vocabulary.others() if token not in family.spec.declared_ids]


def source_files_of_copies(family: Family) -> list[str]:
    """The vocabulary in its makers' format, with its licence. llama.cpp converts a model from that."""
    file = family.spec.vocab.file
    if file is None or family.spec.vocab.family not in _WITH_SOURCE_IN_COPIES:
        return []
    return [name for name in (file, f"{file}.{LICENSE}") if family.sources.exists(name)]


def _has_space_after_added_tokens(family: Family) -> bool:
    spaces = getattr(family, "spaces", None)
    return spaces is not None and spaces.has_dummy and not spaces.only_first
