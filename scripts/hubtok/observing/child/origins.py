"""Where a tokenizer's code lies, and how it was built. `adopt` needs that to keep the code."""

from __future__ import annotations

import inspect
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from types import FrameType
from typing import Any

from .interface import own_names
from .subject import Subject

_BASES = ["PreTrainedTokenizer", "PythonBackend", "PreTrainedTokenizerFast", "TokenizersBackend"]
_BASES += ["PreTrainedTokenizerBase", "SpecialTokensMixin", "PushToHubMixin"]
_METHODS_WITH_KEYWORDS = ("__call__", "encode", "tokenize", "decode", "_decode", "batch_decode")
# transformers calls these if a class has them, so no base class need have them.
_HOOKS = ("_switch_to_input_mode", "_switch_to_target_mode", "_build_translation_inputs", "_decode_asr")
_FLAGS = ("lstrip", "rstrip", "single_word")


class _NotData(Exception):
    """A value that a spec cannot hold."""


def origins(subject: Subject) -> dict[str, Any]:
    import transformers

    tok = subject.tok.raw
    classes = [kind for kind in type(tok).__mro__ if kind.__module__.startswith("transformers")]
    bases = [kind for kind in classes if kind.__name__ in _BASES and kind.__module__.startswith("transformers.")]
    own = [kind for kind in classes if kind not in bases]
    inherited = [name for kind in [*bases, transformers.PreTrainedTokenizer] for name in dir(kind)]
    return {
        "classes": [[kind.__module__, kind.__name__] for kind in own],
        "names": dir(tok),
        "properties": [name for name in own_names(tok) if isinstance(getattr(type(tok), name, None), property)],
        "base_names": sorted({*_HOOKS, *inherited}),
        "transformers": str(Path(transformers.__file__).parent),
        "search_path": sys.path,
        "imported": sorted({name.partition(".")[0] for name in sys.modules}),
        "added_tokens": _added_tokens(tok),
        "keyword_defaults": _keyword_defaults(tok),
        **_construction(subject),
    }


def _added_tokens(tok: Any) -> list[dict[str, Any]]:
    """The tokens that the base class splits out of a text."""
    if hasattr(tok, "added_tokens_decoder") and not all(isinstance(t, str) for t in tok.added_tokens_decoder.values()):
        return [_entry(token, number) for number, token in tok.added_tokens_decoder.items()]
    # Before transformers 4.34, a token that is a plain string swallows the spaces on both sides.
    extended = {str(token): token for token in getattr(tok, "all_special_tokens_extended", ())}
    entries = []
    for token in getattr(tok, "unique_no_split_tokens", ()):
        entry = _entry(extended.get(token, token), tok.convert_tokens_to_ids(token))
        if isinstance(extended.get(token, token), str):
            entry.update(lstrip=True, rstrip=True)
        entries.append(entry)
    return entries


def _entry(token: Any, number: Any) -> dict[str, Any]:
    return {"token": str(token), "id": number, **{flag: True for flag in _FLAGS if getattr(token, flag, False)}}


def _keyword_defaults(tok: Any) -> dict[str, Any]:
    defaults = {}
    for method in filter(None, (getattr(tok, name, None) for name in _METHODS_WITH_KEYWORDS)):
        for name, parameter in inspect.signature(method).parameters.items():
            with suppress(_NotData):
                defaults[name] = _as_data(parameter.default)
    return defaults


def _construction(subject: Subject) -> dict[str, Any]:
    """The constructor's arguments, sorted into files, data, and objects that no spec can hold."""
    folder = subject.folder.resolve()
    files, arguments, objects = {}, {}, []
    for name, value in _constructor_call(subject).items():
        path = _path_in(folder, value)
        if path == folder:
            arguments[name] = {"__type": "Folder"}
        elif path is not None and path.is_file():
            files[name] = path.relative_to(folder).as_posix()
        elif path is not None:
            objects.append(name)
        else:
            try:
                arguments[name] = _as_data(value)
            except _NotData:
                objects.append(name)
    return {"files": files, "arguments": arguments, "objects": objects}


def _constructor_call(subject: Subject) -> dict[str, Any]:
    """Loads the tokenizer once more, and looks at its constructor as that starts. So defaults are included."""
    class_name = type(subject.tok.raw).__name__
    given: dict[str, Any] = {}

    def watch(frame: FrameType, event: str, _: Any) -> None:
        if event != "call" or frame.f_code.co_name != "__init__":
            return
        names, _, keywords, values = inspect.getargvalues(frame)
        if names and type(values[names[0]]).__name__ == class_name:
            sys.setprofile(None)
            given.update({name: values[name] for name in names[1:]})
            given.update(values[keywords] if keywords else {})
            # The constructor may change a list that it is given.
            given.update({name: value.copy() for name, value in given.items() if isinstance(value, (list, dict))})

    sys.setprofile(watch)
    try:
        subject.load()
    finally:
        sys.setprofile(None)
    return given


def _path_in(folder: Path, value: Any) -> Path | None:
    if not isinstance(value, (str, Path)) or folder.name not in str(value):
        return None
    with suppress(OSError, ValueError):
        path = Path(value).resolve()
        if path == folder or folder in path.parents:
            return path
    return None


def _as_data(value: Any) -> Any:
    if value is None or isinstance(value, (bool, int, float, str)):
        return value
    if type(value).__name__ == "AddedToken":
        options = {name: getattr(value, name) for name in (*_FLAGS, "normalized", "special") if hasattr(value, name)}
        return {"__type": "AddedToken", "content": value.content, **options}
    if isinstance(value, list):
        return list(map(_as_data, value))
    if isinstance(value, tuple):
        return {"__type": "tuple", "items": list(map(_as_data, value))}
    if not isinstance(value, dict):
        raise _NotData
    if all(isinstance(key, str) for key in value):
        return {key: _as_data(item) for key, item in value.items()}
    return {"__type": "dict", "items": [[_as_data(key), _as_data(item)] for key, item in value.items()]}


def failing_lines(subject: Subject, text: str) -> list[str]:
    """The lines of the folder's code, innermost first, at which loading it or encoding `text` raises."""
    from transformers import AutoTokenizer

    try:
        AutoTokenizer.from_pretrained(str(subject.folder), trust_remote_code=True)(text)
    except Exception as error:
        frames = traceback.extract_tb((error.__context__ or error).__traceback__)
        frames += traceback.extract_tb(error.__traceback__)
        return [frame.line or "" for frame in reversed(frames) if "transformers_modules" in frame.filename]
    return []
