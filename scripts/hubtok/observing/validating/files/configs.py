"""The files' syntax, and the keys of tokenizer_config.json."""

import ast
import json
import warnings
from collections.abc import Iterator

from hubtok.files import CHAT_TEMPLATE, UTF8, decode_text, encoding_of
from hubtok.hub.repo.auto_map import has_code, tokenizer_entry
from hubtok.hub.repo.names import BACKEND, MAX_FILE_BYTES, MODEL_CONFIG, TOKENIZER_CONFIG
from hubtok.observing.child.checks.registry import check
from hubtok.observing.child.faults import Fault, Skip, brief
from hubtok.observing.validating.files.code import modules_of
from hubtok.observing.validating.files.folder import Folder

OBJECTS = (
    TOKENIZER_CONFIG,
    BACKEND,
    MODEL_CONFIG,
    "special_tokens_map.json",
    "added_tokens.json",
    "chat_template.json",
)
_CLASSES_OF_VERSION_5 = ("TokenizersBackend", "SentencePieceBackend", "PythonBackend")


@check("files.parse", "Mend the file at that place, and save it as UTF-8 without a BOM.")
def files_parse(folder: Folder) -> Iterator[Fault]:
    """The JSON files and the tokenizer's modules parse as transformers reads them."""
    vocabularies = {name for name in folder.names if name.endswith("vocab.json")} - folder.sources
    documents = [name for name in folder.names if name in OBJECTS or name in vocabularies]
    for name in (*documents, *modules_of(folder)):
        if (folder.path / name).stat().st_size <= MAX_FILE_BYTES and (problem := _problem(folder, name)):
            place, got = problem
            wanted = "Python" if name.endswith(".py") else "a JSON object" if name in OBJECTS else "JSON"
            pointer = folder.text(name).startswith("version https://git-lfs")
            fix = "It is a Git LFS pointer: run `git lfs pull`." if pointer else ""
            yield Fault(f"{name} cannot be read", got, f"{wanted} in UTF-8", call=f"{name}{place}", fix=fix)


def _problem(folder: Folder, name: str) -> tuple[str, str] | None:
    data = (folder.path / name).read_bytes()
    if encoding_of(data) != UTF8:
        return "", f"{encoding_of(data).upper()}, which transformers does not read"
    try:
        if data.decode() != decode_text(data):
            return ", line 1", "a byte order mark (BOM), which transformers does not skip"
        if name.endswith(".py"):
            with warnings.catch_warnings(action="ignore"):
                ast.parse(data.decode())
        elif not isinstance(content := json.loads(data.decode()), dict) and name in OBJECTS:
            return "", brief(content, 80)
    except UnicodeDecodeError as error:
        return f", line {len(data[: error.start + 1].splitlines())}", f"the byte 0x{data[error.start]:02X}"
    except (json.JSONDecodeError, SyntaxError) as error:
        return f", line {error.lineno or 1}", error.msg
    except (ValueError, RecursionError, MemoryError) as error:
        return "", f"{type(error).__name__}: {error}"
    return None


@check("config.portable", "Write the key in the form that every version reads.")
def config_is_portable(folder: Folder) -> Iterator[Fault]:
    """`tokenizer_config.json` has no key, and lacks none, in a way that one supported version mishandles."""
    if not (config := folder.json(TOKENIZER_CONFIG)):
        raise Skip(f"there is no readable {TOKENIZER_CONFIG}")

    def warn(key: str, message: str, got: object, wanted: str, fix: str) -> Fault:
        return Fault(message, brief(got, 120), wanted, call=f"{TOKENIZER_CONFIG}: {key}", warning=True, fix=fix)

    if (extra := config.get("extra_special_tokens")) and isinstance(extra, list):
        message = "a list in extra_special_tokens crashes transformers 4.57 and is ignored by 4.46"
        yield warn("extra_special_tokens", message, extra, "no list", "Rename the key to additional_special_tokens.")
    if config.get("tokenizer_class") in _CLASSES_OF_VERSION_5 and not has_code(folder.tree):
        message = "transformers 4 has no such tokenizer_class, and fails to load it"
        call, fix = f"{TOKENIZER_CONFIG}: tokenizer_class", 'Write "PreTrainedTokenizerFast", which every version has.'
        yield Fault(message, repr(config["tokenizer_class"]), "'PreTrainedTokenizerFast'", call=call, fix=fix)
    entry = tokenizer_entry(folder.tree)
    if isinstance(entry, list) and len(entry) == 2 and entry[0] is None and entry[1]:
        message = "without a first class, use_fast=False crashes transformers 4"
        yield warn("auto_map", message, entry, "a class in the first place", 'Write ["module.Class", null].')
    if CHAT_TEMPLATE in folder.names:
        template, inline = folder.text(CHAT_TEMPLATE), config.get("chat_template")
        if inline is None:
            message = f"transformers 4.46 ignores {CHAT_TEMPLATE}, and so has no chat template"
            yield warn(
                "chat_template", message, None, "the template", f"Copy the template into {TOKENIZER_CONFIG} too."
            )
        elif isinstance(inline, str) and inline.replace("\r\n", "\n").strip() != template.strip():
            message = f"{CHAT_TEMPLATE} replaces another chat template, but only from transformers 4.57"
            yield warn("chat_template", message, inline, brief(template, 120), "Make the two the same.")
