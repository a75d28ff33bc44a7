"""The sections of a module, imported as they are and joined."""

import ast
import marshal
import pickletools
import sys
from collections import Counter
from pathlib import Path
from types import CodeType, ModuleType

import cloudpickle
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


def bytes_in_pickle_of(code, monkeypatch):
    """cloudpickle takes a class by value if it cannot be imported, as vLLM and Ray have it do."""
    module = ModuleType("travelling")
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, module.__name__, module)
        exec(code, vars(module))
    pickled = cloudpickle.dumps(getattr(module, *module.__all__))
    return Counter(value for _, value, _ in pickletools.genops(pickled) if type(value) is bytes and len(value) == 1)


@each_module
def test_a_class_travels_by_value_alike_from_source_and_from_a_pyc(path, monkeypatch):
    """`datasets` hashes the class by value.

    A set's order, also inside transformers' lazy module, is not stable. A constant of one byte is the same object as a
    computed one only if the module was compiled in this process.
    """
    source = path.read_text("utf-8")
    code = compile(source, path, "exec")
    assert not [value for value in constants_of(code) if isinstance(value, frozenset)]
    assert "\nimport transformers\n" not in source
    assert bytes_in_pickle_of(code, monkeypatch) == bytes_in_pickle_of(marshal.loads(marshal.dumps(code)), monkeypatch)


@pytest.mark.slow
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
