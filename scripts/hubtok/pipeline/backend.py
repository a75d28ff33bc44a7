"""Someone else's tokenizer.json: loads it, and finds out what it does by running it."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from operator import itemgetter
from typing import Any

from hubtok.spec.limits import MAX_IDS
from hubtok.spec.wrapping import wrapping_seen

# Each of these costs a few texts in every trial, and a file may have thousands that are all alike.
_MOST_ADDED_TOKENS_TRIED = 40
_MOST_STRINGS_OF_A_REGEX = 20
_OVERLONG_WORD = 120  # WordPiece's usual limit is 100 characters.
_matching_flags = itemgetter("lstrip", "rstrip", "single_word", "normalized")


class BackendError(ValueError):
    """Why a file is no tokenizer.json that can be run, with the fix."""


@dataclass(frozen=True)
class Backend:
    content: dict[str, Any]
    """The file, less what only held while it was saved or trained: padding, truncation and dropout."""
    tokenizer: Any
    """A `tokenizers.Tokenizer`. It is shared, so nothing may change it."""

    @cached_property
    def ids(self) -> dict[str, int]:
        """Every token, added ones too, in the order of the ids."""
        return dict(sorted(self.tokenizer.get_vocab().items(), key=lambda item: (item[1], item[0])))

    @cached_property
    def added_tokens(self) -> dict[str, dict[str, Any]]:
        """The id and the flags of each. The ids are those that tokenizers gives them, whatever the file says."""
        added = sorted(self.tokenizer.get_added_tokens_decoder().items())
        return {token.content: {**token.__getstate__(), "id": token_id} for token_id, token in added}

    @property
    def normalizers(self) -> list[dict[str, Any]]:
        normalizer = self.content.get("normalizer")
        if normalizer is None:
            return []
        return list(normalizer.get("normalizers", [normalizer]))

    @property
    def unknown_token(self) -> str | None:
        model = self.content["model"]
        token = model.get("unk_token")
        if model.get("unk_id") is not None:
            token = self.tokenizer.id_to_token(model["unk_id"])
        return token if token in self.ids else None

    @cached_property
    def wrappings(self) -> dict[str, str]:
        """`single` and `pair` in a spec's notation, where that can say what the post-processor does."""
        from tokenizers import Tokenizer, models

        first_id, second_id = MAX_IDS, MAX_IDS + 1
        wrapper = Tokenizer(models.WordLevel({"A": first_id, "B": second_id}, "A"))
        if self.tokenizer.post_processor is not None:
            wrapper.post_processor = self.tokenizer.post_processor
        names = {token_id: token for token, token_id in self.ids.items() if " " not in token}
        wrappings = {}
        for key, texts in (("single", "A"), ("pair", "AB")):
            seen = _encoding(wrapper, *texts)
            own_ids = [[first_id], [second_id]][: len(texts)]
            notation = seen and wrapping_seen(seen.ids, seen.type_ids, own_ids, names)
            if notation:
                wrappings[key] = notation
        return wrappings

    def telling_texts(self, word: str) -> list[str]:
        """Texts that set off this file's own rules, which random texts would miss. `word` is an ordinary one."""
        strings = [*_strings_in(self.content.get("normalizer")), *_strings_in(self.content.get("pre_tokenizer"))]
        one_of_each_kind = {_matching_flags(entry): token for token, entry in self.added_tokens.items()}
        strings += [*list(self.added_tokens)[:_MOST_ADDED_TOKENS_TRIED], *one_of_each_kind.values()]
        texts = [word * _OVERLONG_WORD, word.upper(), word.lower()]
        for string in dict.fromkeys(strings):
            texts += [string, word + string + word, f"{word} {string} {word}", word + string.swapcase() + string * 3]
        return texts


@lru_cache(maxsize=1)  # A large file takes seconds, and one command reads it several times.
def read_backend(text: str) -> Backend:
    """Raises BackendError."""
    from tokenizers import Tokenizer

    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise BackendError(f"is not valid JSON ({str(error)[:100]}). Give a tokenizer.json.") from None
    if not isinstance(content, dict) or not isinstance(content.get("model"), dict):
        raise BackendError('has no "model", so it is no tokenizer.json. Give one, or choose another family.')
    content |= {"padding": None, "truncation": None}
    if content["model"].get("dropout") is not None:
        content["model"]["dropout"] = None
    try:
        backend = Backend(content, Tokenizer.from_str(json.dumps(content)))
    except BaseException as error:
        if not _is_from_tokenizers(error):
            raise
        reason = re.sub(r" at line \d+ column \d+$", "", str(error))[:200]
        raise BackendError(f"cannot be loaded by tokenizers ({reason!r}). Restore the file.") from None
    if not 0 <= max(backend.ids.values(), default=-1) < MAX_IDS:
        raise BackendError(f"must have tokens, with ids below {MAX_IDS:,}, which is the limit. Correct it.")
    return backend


def ids_of(tokenizer: Any, text: str) -> list[int] | None:
    """Without special tokens around it. None if it raises, as a model does that lacks its unknown token."""
    encoding = _encoding(tokenizer, text, add_special_tokens=False)
    if encoding is None:
        return None
    return list(encoding.ids)


def _encoding(tokenizer: Any, *texts: str, add_special_tokens: bool = True) -> Any:
    try:
        return tokenizer.encode(*texts, add_special_tokens=add_special_tokens)
    except BaseException as error:
        if not _is_from_tokenizers(error):
            raise
        return None


def _is_from_tokenizers(error: BaseException) -> bool:
    """It raises a plain Exception, or panics. A panic's class cannot be imported."""
    return type(error) is Exception or type(error).__name__ == "PanicException"


def _strings_in(component: Any) -> Iterator[str]:
    """The strings that a component looks for or inserts, and the runs of letters in its regexes."""
    if isinstance(component, list):
        for part in component:
            yield from _strings_in(part)
    elif isinstance(component, dict):
        for key, value in component.items():
            if key in ("String", "content", "delimiter") and value:
                yield value
            elif key == "Regex":
                yield from re.findall(r"[^\\|()\[\]{}*+?]{2,40}", value)[:_MOST_STRINGS_OF_A_REGEX]
            else:
                yield from _strings_in(value)
