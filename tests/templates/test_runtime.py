"""The sections of a module, imported as they are and joined."""

import ast
from collections import Counter
from pathlib import Path
from types import CodeType

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reference.drawing import quick
from templates.accelerator.runs import _as_matrix, _fill_lists, _Run

MODULES = sorted((Path(__file__).parents[2] / "bundles").glob("*/tokenization_*.py"))
each_module = pytest.mark.parametrize("path", MODULES, ids=lambda path: path.parent.name)


@quick(100)
@given(
    rows=st.lists(st.lists(st.integers(0, 255), max_size=5), min_size=1, max_size=4),
    form=st.sampled_from([bytes, list, lambda row: np.array(row, np.int32)]),
)
def test_runs_give_the_same_as_lists_and_as_a_matrix(rows, form):
    lengths = list(map(len, rows))
    runs = [
        _Run(lengths, rows=list(map(form, rows))),
        _Run([1] * len(rows), value=300),
        _Run([5 - length for length in lengths], value=0),
    ]
    expected = [[*row, 300, *[0] * (5 - len(row))] for row in rows]
    assert _as_matrix(runs).tolist() == expected
    lists = [[] for _ in rows]
    _fill_lists(lists, runs)
    assert lists == expected


def constants_of(code):
    for constant in code.co_consts:
        yield from constants_of(constant) if isinstance(constant, CodeType) else [constant]


@each_module
def test_a_module_pickles_alike_in_every_process(path):
    """`datasets` hashes the class by value. A set's order, also inside transformers' lazy module, is not stable."""
    source = path.read_text("utf-8")
    assert not [value for value in constants_of(compile(source, path, "exec")) if isinstance(value, frozenset)]
    assert "\nimport transformers\n" not in source


@each_module
def test_no_name_is_defined_twice_when_the_files_are_joined(path):
    statements = ast.parse(path.read_bytes()).body
    names = [statement.name for statement in statements if isinstance(statement, ast.FunctionDef | ast.ClassDef)]
    names += [ast.unparse(statement.targets[0]) for statement in statements if isinstance(statement, ast.Assign)]
    assert [name for name, count in Counter(names).items() if count > 1] == []


def test_many_small_ids_become_the_same_lists():
    rows = [np.arange(2**15, dtype=np.int16)[::-1]] * 4
    lists = [[7] for _ in rows]
    _fill_lists(lists, [_Run([2**15] * 4, rows=rows)])
    assert lists == [[7, *reversed(range(2**15))]] * 4
