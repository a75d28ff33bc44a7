"""The words that a tokenizer's own files hold: a rule that random text does not set off is written there.

The code is only parsed, and a word is only ever text to tokenize.
"""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import product

from hubtok.hub.repo.selection import tokenizer_modules
from hubtok.hub.repo.tree import Tree
from hubtok.observing.child.tracing.patterns import examples_of
from hubtok.observing.comparing.probes import spread
from hubtok.observing.comparing.repertoire import Repertoire
from hubtok.observing.running.origins import generated_module, is_generated
from hubtok.spec.vocabulary.special import looks_special

_README = "README.md"
_MOST_WORDS = 3000
_MOST_EXAMPLES = 300
_LONGEST_WORD = 5000
_MOST_MARKERS = 64
_MOST_SIGNS = 24
_QUOTED = re.compile(r""""(?:[^"\\\n]|\\.){1,2000}"|'(?:[^'\\\n]|\\.){1,2000}'""")
_INLINE_CODE = re.compile(r"`([^`\n]{1,200})`")
_PATTERN_SIGN = re.compile(r"[\\\[(|*+?{^$]")
_MARKUP = re.compile(r"\[/?[A-Z_]{4,}\d*]|<\|.+\|>")
_SIGN = re.compile(r"[^\w\s]{1,4}|[^\w\s]\S{1,14}[^\w\s]")


def is_marker(word: str) -> bool:
    """Whether it is spelled like a special token."""
    return looks_special(word) or bool(_MARKUP.fullmatch(word))


def words_of_code(tree: Tree, letters: str) -> list[str]:
    """Its strings, and texts that its patterns match. Of a bundle, only the maintainer's files count."""
    names = tokenizer_modules(tree)
    if is_generated(tree):
        names = sorted(name for name in tree.names if name.endswith(".py") and name != generated_module(tree))
    literals = dict.fromkeys(literal for name in names for literal in _literals(tree.text(name)))
    words = [literal for literal in literals if 0 < len(literal) <= _LONGEST_WORD]
    patterns = [word for word in words if len(word) > 1 and _PATTERN_SIGN.search(word)]
    examples = [example for pattern in spread(patterns, _MOST_EXAMPLES) for example in examples_of(pattern, letters)]
    return list(dict.fromkeys(spread(words, _MOST_WORDS) + spread(examples, _MOST_WORDS)))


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
