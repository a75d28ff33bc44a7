"""The formats in JSON: a list, an object of {token: id} or {id: token}, a tokenizer.json and Mistral's tekken.json."""

import base64
import json
import re
from collections import Counter
from typing import Any

from hubtok.spec.limits import MAX_IDS
from hubtok.spec.problems import quoted
from hubtok.spec.vocabulary.entries import TOO_MANY, Entry, Refused, VocabFile

_KEEP_TOKENS_AND_IDS = (
    "Save it as one object of {token: id}. For tokens with scores, give the .model or tokenizer.json."
)


def read_json(name: str, text: str) -> VocabFile | None:
    """None if the file is not JSON. A vocab.txt may well start with [PAD] or {."""
    must_be_json = name.lower().endswith(".json") or bool(re.match(r'\s*(\[\s*)?[\[{]\s*"[^"\n]+"\s*[:,]', text))
    if not must_be_json and not re.match(r'\s*[\[{]\s*"', text):
        return None
    if _rough_count(text) > MAX_IDS:
        raise Refused("", TOO_MANY)
    try:
        content = json.loads(text, object_pairs_hook=lambda pairs: _without_repeats(pairs, text))
    except (ValueError, RecursionError) as error:
        if not must_be_json:
            return None
        if isinstance(error, json.JSONDecodeError) and error.msg == "Extra data" and error.lineno == 2:
            raise Refused("", f"is JSON Lines, with a value on each line. {_KEEP_TOKENS_AND_IDS}") from None
        if isinstance(error, json.JSONDecodeError):
            raise Refused(f"line {error.lineno}", f"not valid JSON: {error.msg}. Correct it.") from None
        raise Refused("", "not valid JSON: a value is too large or too deeply nested. Correct it.") from None
    return _read_content(name, content)


def _read_content(name: str, content: Any) -> VocabFile:
    if isinstance(content, list) and content and isinstance(content[0], list | dict):
        raise Refused("", f"is a list of records, not of tokens. {_KEEP_TOKENS_AND_IDS}")
    if isinstance(content, list):
        return VocabFile(name, "json list", [_entry(token, token_id) for token_id, token in enumerate(content)])
    if not isinstance(content, dict):
        raise Refused("", "must be a JSON object of {token: id}, a list of tokens, or a tokenizer.json.")
    if isinstance(content.get("model"), dict):
        return _read_tokenizer_json(name, content)
    if isinstance(content.get("config"), dict) and isinstance(content.get("vocab"), list):
        return _read_tekken(name, content)
    if any(isinstance(value, dict | list) for value in content.values()):
        return _read_content(name, _only_collection(content))
    if content and all(isinstance(token, str) and re.fullmatch("[0-9]{1,9}", key) for key, token in content.items()):
        return VocabFile(name, "json object", _entries_by_id(content))
    return VocabFile(name, "json object", [_entry(token, token_id) for token, token_id in content.items()])


def _only_collection(content: dict[str, Any]) -> Any:
    """The vocabulary in a file such as {"vocab": {...}}. Any other key might change the ids."""
    if list(content) != ["vocab"] or not content["vocab"]:
        key = next(key for key, value in content.items() if isinstance(value, dict | list))
        fix = "Save the vocabulary alone, as {token: id}."
        raise Refused(
            quoted(key), f"holds a list or an object where an id belongs, so the file has several parts. {fix}"
        )
    return content["vocab"]


def _entries_by_id(content: dict[str, str]) -> list[Entry]:
    if all(token.isdecimal() for token in content.values()):
        raise Refused("", "has numbers in quotes on both sides. Write {token: id}, with no quotes around the ids.")
    return [Entry(int(token_id), token) for token_id, token in content.items()]


def _rough_count(text: str) -> int:
    """About how many tokens the JSON has, counted far sooner than it could be parsed."""
    if re.match(r"\s*\[", text):
        return text.count('",') - text.count('\\",') + 1
    start = 0
    if vocab := re.search(r'"vocab"\s*:\s*\{', text):
        start = vocab.end()
    return text.count('":', start) - text.count('\\":', start)


def _without_repeats(pairs: list[tuple[str, Any]], text: str) -> dict[str, Any]:
    table = dict(pairs)
    if len(table) == len(pairs):
        return table
    ((repeated, _),) = Counter(key for key, _ in pairs).most_common(1)
    forms = "|".join(re.escape(json.dumps(repeated, ensure_ascii=escaped)) for escaped in (False, True))
    ends = [found.end() for found in re.finditer(rf"(?:{forms})\s*:", text)]
    place = ""
    if ends:
        line = text.count("\n", 0, ends[-1]) + 1
        place = f"line {line}"
    raise Refused(place, f"the key {quoted(repeated)} is repeated, so one of its ids would be lost. Keep one.")


def _entry(token: Any, token_id: Any) -> Entry:
    if not isinstance(token, str):
        raise Refused(f"entry {str(token_id)[:20]}", "a token must be a string. Put it in quotes.")
    if isinstance(token_id, float):
        raise Refused(quoted(token), f"has {token_id}, which is a score or a share, not an id. {_KEEP_TOKENS_AND_IDS}")
    if type(token_id) is not int:
        raise Refused(quoted(token), "an id must be a whole number, without quotes. Correct it.")
    return Entry(token_id, token)


def _read_tokenizer_json(name: str, content: dict[str, Any]) -> VocabFile:
    vocab = content["model"].get("vocab")
    added = content.get("added_tokens") or []
    if not isinstance(vocab, dict):
        raise Refused("model.vocab", "must be an object of {token: id}. For a Unigram model, give its .model file.")
    if not isinstance(added, list) or not all(isinstance(token, dict) for token in added):
        raise Refused("added_tokens", "must be a list of objects with id and content. Correct it.")
    entries = [_entry(token, token_id) for token, token_id in vocab.items()]
    for token in added:
        entry = _entry(token.get("content"), token.get("id"))
        if vocab.get(entry.token) != entry.id:
            entries.append(entry)
    return VocabFile(name, "tokenizer.json", entries, added=added, tokenizer=content)


def _read_tekken(name: str, content: dict[str, Any]) -> VocabFile:
    """Ids start after those for special tokens, and the ranks past the model's size are not used."""
    config = content["config"]
    pattern, first_id, size = map(config.get, ("pattern", "default_num_special_tokens", "default_vocab_size"))
    if not isinstance(pattern, str) or type(first_id) is not int or type(size) is not int or not 0 <= first_id < size:
        needed = "pattern, default_num_special_tokens and a larger default_vocab_size"
        raise Refused("config", f"a tekken.json needs {needed}. Restore the file.")
    if len(content["vocab"]) < size - first_id:
        raise Refused("vocab", f"has fewer tokens than default_vocab_size asks for, {size:,}. Restore the file.")
    file = VocabFile(name, "tekken", pattern=pattern)
    for rank, listed in enumerate(content["vocab"][: size - first_id]):
        file.entries.append(Entry(first_id + rank, _tekken_bytes(listed, rank)))
    try:
        file.names = {int(token["rank"]): str(token["token_str"]) for token in content.get("special_tokens") or []}
    except (KeyError, TypeError, ValueError, OverflowError):
        raise Refused("special_tokens", "must be a list of objects with rank and token_str. Correct it.") from None
    return file


def _tekken_bytes(listed: Any, rank: int) -> bytes:
    try:
        if listed["rank"] == rank:
            return base64.b64decode(listed["token_bytes"], validate=True)
    except (KeyError, TypeError, ValueError):
        pass
    raise Refused(f"vocab[{rank}]", f"must have the rank {rank}, and token_bytes in base64. Correct it.")
