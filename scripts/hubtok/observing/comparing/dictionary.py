"""The words that a tokenizer's own files hold: a rule that random text does not set off is written there.

The code is only parsed, and a word is only ever text to tokenize.
"""

import ast
import json
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import product
from typing import Any

from hubtok.hub.repo.names import BACKEND, TOKENIZER_CONFIG, is_standard_tokenizer_file
from hubtok.hub.repo.selection import tokenizer_files, tokenizer_modules
from hubtok.hub.repo.tree import TooLarge, Tree
from hubtok.observing.child.tracing.patterns import examples_of
from hubtok.observing.comparing.probes import spread
from hubtok.observing.comparing.repertoire import Repertoire
from hubtok.observing.running.origins import generated_module, is_generated, is_hand_written
from hubtok.spec.vocabulary.special import looks_special

_README = "README.md"
_MOST_WORDS = 3000
_MOST_EXAMPLES = 300
_LONGEST_WORD = 5000
_MOST_MARKERS = 64
_MOST_SIGNS = 24
_LARGEST_FILE_OF_RULES = 100_000
_STOCK_KEYS = ("added_tokens_decoder", "auto_map", "chat_template", "tokenizer_class")
_FIELD = re.compile(r"[^\s,;=]+")
_QUOTED = re.compile(r""""(?:[^"\\\n]|\\.){1,2000}"|'(?:[^'\\\n]|\\.){1,2000}'""")
_INLINE_CODE = re.compile(r"`([^`\n]{1,200})`")
_PATTERN_SIGN = re.compile(r"[\\\[(|*+?{^$]")
_MARKUP = re.compile(r"\[/?[A-Z_]{4,}\d*]|<\|.+\|>")
_SIGN = re.compile(r"[^\w\s]{1,4}|[^\w\s]\S{1,14}[^\w\s]")


def is_marker(word: str) -> bool:
    """Whether it is spelled like a special token."""
    return looks_special(word) or bool(_MARKUP.fullmatch(word))


def words_of_files(tree: Tree, repertoire: Repertoire) -> list[str]:
    """The strings of its code and data, and texts that its patterns match."""
    words = []
    for strings in (_strings_of_code(tree), _strings_of_data(tree, repertoire.old.vocab)):
        plain = [string for string in dict.fromkeys(strings) if 0 < len(string) <= _LONGEST_WORD]
        patterns = spread([word for word in plain if len(word) > 1 and _PATTERN_SIGN.search(word)], _MOST_EXAMPLES)
        examples = [example for pattern in patterns for example in examples_of(pattern, repertoire.letters)]
        quoted = [inner for word in plain for inner in _quoted(word)]
        words += spread(plain + quoted, _MOST_WORDS) + spread(examples, _MOST_WORDS)
    return list(dict.fromkeys(words))


def _strings_of_code(tree: Tree) -> list[str]:
    """Of a bundle, only the maintainer's files count."""
    names = tokenizer_modules(tree)
    if is_generated(tree):
        names = sorted(name for name in tree.names if name.endswith(".py") and name != generated_module(tree))
    return [literal for name in names for literal in _literals(tree.text(name))]


def _strings_of_data(tree: Tree, vocab: dict[str, int]) -> list[str]:
    """Those of the steps in tokenizer.json, of the config, and of any small file of rules."""
    backend = tree.loose_table(BACKEND)
    strings = list(_strings_in([backend.get(step) for step in ("normalizer", "pre_tokenizer", "decoder")]))
    if is_hand_written(tree):
        config = tree.loose_table(TOKENIZER_CONFIG)
        strings += _strings_in([value for key, value in config.items() if key not in _STOCK_KEYS])
        for name in tokenizer_files(tree):
            if not is_standard_tokenizer_file(name) and not name.endswith((".py", ".md")):
                strings += _strings_of_file(tree, name)
    return [string for string in strings if string not in vocab]


def _strings_of_file(tree: Tree, name: str) -> list[str]:
    text = ""
    with suppress(OSError, TooLarge):
        text = tree.text(name)
    if len(text) > _LARGEST_FILE_OF_RULES or "\x00" in text:
        return []
    with suppress(ValueError, RecursionError):
        return list(_strings_in(json.loads(text)))
    return [*text.splitlines(), *_FIELD.findall(text)]


def _strings_in(data: Any) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict):
        yield from _strings_in([*data, *data.values()])
    elif isinstance(data, list):
        for each in data:
            yield from _strings_in(each)


def examples_in_readme(tree: Tree) -> list[str]:
    if _README not in tree or is_generated(tree):
        return []
    text = tree.text(_README)
    return spread(list(dict.fromkeys([*_quoted(text), *_INLINE_CODE.findall(text)])), _MOST_EXAMPLES)


def _quoted(text: str) -> list[str]:
    return [literal for found in _QUOTED.findall(text) for literal in _literals(f"_ = {found}") or [found[1:-1]]]


def _literals(source: str) -> list[str]:
    with suppress(SyntaxError, ValueError, RecursionError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return list(_literals_under(ast.parse(source)))
    return []


def _literals_under(node: ast.AST) -> Iterator[str]:
    """The message of an exception is for people. So is a docstring, but for the examples that it quotes."""
    if isinstance(node, ast.Raise):
        return
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        yield from _quoted(str(node.value.value))
    elif isinstance(node, ast.Constant) and isinstance(node.value, bytes):
        yield node.value.decode(errors="ignore")
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    else:
        for child in ast.iter_child_nodes(node):
            yield from _literals_under(child)


def with_words(repertoire: Repertoire, words: Iterable[str]) -> list[str]:
    """Each word alone, and at each end of a text. Only these few texts go through a call with special tokens."""
    sample = repertoire.sample
    return [text for word in words for text in (word, word + sample, sample + word)]


def around_words(repertoire: Repertoire, words: Iterable[str]) -> list[str]:
    """Each word inside a text, twice, and in another letter case."""
    shapes = ("{1}{0}{1}", "{1} {0} {1}", "{0}{0}", "{1}\n{0}\n{1}")
    texts = [shape.format(word, repertoire.sample) for word in words for shape in shapes]
    return texts + [changed for word in words for changed in (word.lower(), word.upper())]


def between_markers(repertoire: Repertoire, spellings: list[str], words: list[str]) -> list[str]:
    """Ordinary text between every two special tokens, and between every two brackets or tags of the code."""
    markers = _without_long_series([*spellings, *filter(is_marker, [*words, *repertoire.old.vocab])])
    signs = spread([word for word in words if _SIGN.fullmatch(word) and word not in markers], _MOST_SIGNS)
    sample = repertoire.sample
    longer = repertoire.glue.join([sample, *spread(repertoire.plain_words, 5)])
    pairs = [*product(markers, repeat=2), *product(signs, repeat=2)]
    return [text for start, end in pairs for text in (start + sample + end, sample + start + longer + end + sample)]


def _without_long_series(tokens: list[str]) -> list[str]:
    """Of tokens that differ only in a number, such as <extra_0> to <extra_99>, the first two and the last do."""
    tokens = list(dict.fromkeys(tokens))
    if len(tokens) <= _MOST_MARKERS:
        return tokens
    series: dict[str, list[str]] = {}
    for token in tokens:
        series.setdefault(re.sub(r"\d+", "0", token), []).append(token)
    few = [token for members in series.values() for token in dict.fromkeys(members[:2] + members[-1:])]
    return spread(few, 2 * _MOST_MARKERS)
