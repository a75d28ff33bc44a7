"""A rule answers on hubtok's base as it did on the base of the transformers that it was written for."""

import json
import os
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hubtok.observing.running.environments import python_for
from kept import answers, kit
from reference.loading import load
from templates.kept.splitting import _AddedTokenTrie, _StockTrie

CASES = [("pairs", {}), ("pairs", {"do_lower_case": True, "width": 1}), ("wrapped", {})]
PATTERNS = ["bos", "eos", "bos_eos", "cls_sep", "cls_double_sep", "prefix_suffix"]
CASES_OF_VERSION = {"4.33.3": [*CASES[2:], ("old", {})], "4.46.3": CASES, "4.57.6": [*CASES, ("early", {})]}


def both(folder, name, arguments, written_for):
    written = ", ".join(f"{key} = {json.dumps(value)}" for key, value in arguments.items())
    keys = f'written_for = "{written_for}"\narguments = {{ {written} }}'
    kept = kit.bundle(
        folder / f"kept_{name}_{len(arguments)}", kit.rule(name), keys, class_name=f"{name.title()}Tokenizer"
    )
    return kit.original(folder / f"original_{name}_{len(arguments)}", name, **arguments), kept


def answers_on(version, mode, folders, home):
    command = [python_for(version), answers.__file__, mode, *folders]
    run = subprocess.run(command, capture_output=True, text=True, timeout=600, env={**os.environ, "HF_HOME": str(home)})
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout)


def assert_same(got, wanted):
    for call, answer in wanted.items():
        assert got.get(call) == answer, call


@pytest.mark.parametrize(("name", "arguments"), [*CASES, *(("recent", {"pattern": each}) for each in PATTERNS)])
def test_answers_as_transformers_5(tmp_path, name, arguments):
    original, kept = both(tmp_path, name, arguments, "5")
    assert_same(answers.answers(load(kept)), answers.answers(load(original)))


@pytest.mark.parametrize(
    ("written_on", "written_for", "run_on"),
    [
        pytest.param("4.46.3", "4.46", ["4.46.3"], marks=pytest.mark.slow),
        pytest.param("4.57.6", "4.46", ["4.57.6", "5.0.0"], marks=pytest.mark.exhaustive),
        pytest.param("4.33.3", "4.33", ["4.46.3", "4.57.6", "5.0.0"], marks=pytest.mark.exhaustive),
    ],
)
def test_answers_as_transformers_4_on_every_version(tmp_path, written_on, written_for, run_on):
    cases = CASES_OF_VERSION[written_on]
    originals, bundles = zip(*(both(tmp_path, *case, written_for) for case in cases), strict=True)
    wanted = answers_on(written_on, "loaded", originals, tmp_path / "home")
    runs = [[answers.answers(load(folder)) for folder in bundles]]
    runs += [answers_on(version, "copied", bundles, tmp_path / version) for version in run_on]
    for run in runs:
        for got, answer in zip(run, wanted, strict=True):
            assert_same(got, answer)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.text("ab<>.", min_size=1, max_size=3), max_size=4), st.text("ab<>. ", min_size=1, max_size=12))
def test_added_tokens_are_found_as_by_the_trie_of_transformers(tokens, text):
    assert _AddedTokenTrie(tokens).split(text) == _StockTrie(tokens).split(text)
