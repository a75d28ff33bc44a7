"""A spec that is being written, by `new` or `adopt`, with a comment on each choice and the files that it names."""

import copy
import json
import re
import textwrap
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from hubtok.files import SPEC_NAME
from hubtok.spec.model import ROLES, SPEC_FORMAT, TOKEN_TABLES

_WIDTH = 120
_FEWEST_IN_BLOCK = 4  # Fewer tokens read better one by one.
_MOST_LINES_OF_A_LIST = 20  # A longer list would push the other keys off the screen.
_NUMBERED = re.compile(r"(.*?)(0|[1-9][0-9]{0,9})([^0-9]*)", re.DOTALL)
_USUAL_TABLES = ("vocab", *TOKEN_TABLES, "config", "encode", "decode", "hub")
_TABLE_COMMENTS = {
    "special_tokens": "token = id",
    "added_tokens": "like special tokens, but kept by skip_special_tokens",
    "reserved_tokens": "looked up and decoded, but no text encodes to them",
    "config": "token roles, and other keys of tokenizer_config.json",
    "hub": "where it is published, and what its card says",
}

Table = dict[str, Any]


@dataclass
class Draft:
    """A token's value in its table is a dict with "id", and perhaps "lstrip", "rstrip" and "single_word"."""

    class_name: str = "MyTokenizer"
    module: str | None = None
    extras: str | None = None
    remote_code: str = "optional"
    accelerate: bool = True
    vocab: Table = field(default_factory=dict)
    special_tokens: Table = field(default_factory=dict)
    added_tokens: Table = field(default_factory=dict)
    reserved_tokens: Table = field(default_factory=dict)
    config: Table = field(default_factory=dict)
    encode: Table = field(default_factory=dict)
    decode: Table = field(default_factory=dict)
    hub: Table = field(default_factory=dict)
    tables: dict[str, Table] = field(default_factory=dict)
    """Any other tables, by name."""
    examples: list[tuple[str, list[int]]] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    """By key, such as "vocab.k"."""
    guesses: dict[str, str] = field(default_factory=dict)
    """By key, what was chosen without evidence. The maintainer must check these."""

    def copy(self) -> "Draft":
        return copy.deepcopy(self)

    def table(self, name: str) -> Table:
        if name not in _USUAL_TABLES:
            return self.tables.setdefault(name, {})
        table: Table = getattr(self, name)
        return table

    def set(self, key: str, value: Any, comment: str = "") -> None:
        table, _, name = key.partition(".")
        self.table(table)[name] = value
        if comment:
            self.comments[key] = comment

    def guess(self, key: str, value: Any, doubt: str) -> None:
        self.set(key, value)
        self.guesses[key] = doubt

    def add_special(self, spelling: str, token_id: int, *roles: str) -> None:
        self.special_tokens[spelling] = {"id": token_id}
        for role in roles:
            self.config.setdefault(role, spelling)

    def remove_token(self, token: str) -> None:
        """From its table, and from every role that it has."""
        for table in TOKEN_TABLES:
            self.table(table).pop(token, None)
        self.config = {key: value for key, value in self.config.items() if key not in ROLES or value != token}
        named = self.config.pop("extra_special_tokens", {})
        if other_names := {name: value for name, value in named.items() if value != token}:
            self.config["extra_special_tokens"] = other_names

    @property
    def declared_ids(self) -> dict[str, int]:
        return {token: entry["id"] for table in TOKEN_TABLES for token, entry in getattr(self, table).items()}

    def sources(self) -> dict[str, bytes]:
        return {SPEC_NAME: self.text().encode(), **self.files}

    def text(self) -> str:
        lines = ["# `hubtok schema` describes every key, in a form that editors can complete."]
        head: Table = {"format": SPEC_FORMAT, "class_name": self.class_name, "module": self.module}
        head |= {"extras": self.extras, "remote_code": self.remote_code}
        if not self.accelerate:
            head["accelerate"] = False
        for key, value in head.items():
            if value is not None:
                lines += self._entry(key, f"{key} = {toml_value(value)}")
        for table in (*_USUAL_TABLES, *self.tables):
            lines += self._table(table)
        return "\n".join(lines + self._examples()) + "\n"

    def _table(self, table: str) -> list[str]:
        entries = self.table(table)
        if not entries:
            return []
        lines = ["", *self._entry(table, f"[{table}]", _TABLE_COMMENTS.get(table, ""))]
        if table in TOKEN_TABLES:
            return lines + [f"{_string(token)} = {toml_value(entry)}" for token, entry in _in_blocks(entries).items()]
        for key, value in entries.items():
            lines += self._entry(f"{table}.{key}", f"{key} = {toml_value(value)}")
        return lines

    def _entry(self, key: str, line: str, usual_comment: str = "") -> list[str]:
        if key in self.guesses:
            return [*_comment(f"A GUESS: {self.guesses[key]}"), line]
        comment = self.comments.get(key, usual_comment)
        if not comment:
            return [line]
        if len(line) + len(comment) + 4 <= _WIDTH and "\n" not in line:
            return [f"{line}  # {comment}"]
        return [*_comment(comment), line]

    def _examples(self) -> list[str]:
        advice = "Take their ids from the tokenizer that the model was trained with."
        lines = ["", *_comment(f"`hubtok validate` checks each example. {self.comments.get('examples', advice)}")]
        if not self.examples:
            return [*lines, "# [[examples]]", '# text = "..."', "# ids = []"]
        for text, ids in self.examples:
            lines += ["[[examples]]", f"text = {toml_value(text)}", f"ids = {ids}", ""]
        return lines[:-1]


def _comment(text: str) -> list[str]:
    return [f"# {line}" for line in textwrap.wrap(text, _WIDTH - 2)]


def toml_value(value: Any) -> str:
    """Invisible characters are escaped, and a regex keeps its backslashes."""
    if isinstance(value, dict):
        entries = [f"{_toml_key(key)} = {toml_value(item)}" for key, item in value.items()]
        return f"{{ {', '.join(entries)} }}" if entries else "{}"
    if isinstance(value, list):
        items = list(map(toml_value, value))
        if sum(map(len, items)) > _WIDTH and len(items) < _MOST_LINES_OF_A_LIST:
            return "[\n" + "".join(f"    {item},\n" for item in items) + "]"
        return f"[{', '.join(items)}]"
    if isinstance(value, str) and _reads_as_regex(value):
        return f"'''{value}'''"
    if isinstance(value, str):
        return _string(value)
    if isinstance(value, float):
        return repr(value)  # JSON spells inf and nan otherwise.
    return json.dumps(value)


def _string(value: str) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return "".join(char if char.isprintable() else f"\\U{ord(char):08X}" for char in text)


def _reads_as_regex(text: str) -> bool:
    return "\\" in text and "|" in text and text.isprintable() and "''" not in text


def _toml_key(key: str) -> str:
    if re.fullmatch(r"[a-z_]{2,}", key):
        return key
    return _string(key)


def _in_blocks(tokens: Table) -> Table:
    """The table as the spec has it: in the order of the ids, with runs of numbered tokens as blocks."""
    members_of: dict[tuple[str, Any], dict[int, str]] = defaultdict(dict)
    for token, entry in tokens.items():
        numbered = _NUMBERED.fullmatch(token)
        if numbered and "{n}" not in token:
            flags = entry.get("lstrip"), entry.get("rstrip"), entry.get("single_word")
            members_of[f"{numbered[1]}{{n}}{numbered[3]}", flags][int(numbered[2])] = token

    written = dict(tokens)
    for (block, _), members in members_of.items():
        numbers, step = _longest_run({number: tokens[token]["id"] for number, token in members.items()})
        if len(numbers) < _FEWEST_IN_BLOCK or block in written:
            continue
        options = {"count": len(numbers), "start": numbers.start, "step": step if step < 0 else None}
        written[block] = tokens[members[numbers.start]] | {key: value for key, value in options.items() if value}
        for number in numbers:
            del written[members[number]]
    in_order = sorted(written.items(), key=lambda item: item[1]["id"])
    return {token: entry["id"] if len(entry) == 1 else entry for token, entry in in_order}


def _longest_run(id_of_number: dict[int, int]) -> tuple[range, int]:
    """The most numbers in a row whose ids are in a row too, and the step between those ids."""
    runs = []
    for step in (1, -1):
        start = min(id_of_number)
        for number, token_id in sorted(id_of_number.items()):
            if id_of_number.get(number - 1) != token_id - step:
                start = number
            if id_of_number.get(number + 1) != token_id + step:
                runs.append((range(start, number + 1), step))
    return max(runs, key=lambda run: len(run[0]))
