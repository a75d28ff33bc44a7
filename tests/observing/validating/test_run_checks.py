"""Each check that runs a tokenizer passes a sound one and catches a broken one. One process serves them all."""

from dataclasses import asdict
from itertools import count

import pytest

from hubtok.hub.repo.targets import open_target
from hubtok.observing.child.checks import CHECKS
from hubtok.observing.running.process import Probe
from hubtok.observing.validating.files.folder import Folder
from observing.validating.broken import CHAT, ERRORS, INIT, MARKED_CHAT, TOKENIZE, WARNINGS, method, on_call
from observing.validating.handwritten import FAST_MODULE, STOCK, backend, tiny_files, write
from reference.versions import MASKS_ASSISTANT_RIGHTLY

OF_FAST_CLASSES = ("output.offsets", "use.assistant-mask", "agree.stock")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    root, numbers = tmp_path_factory.mktemp("tokenizers"), count()
    with Probe(timeout=600) as probe:
        assert probe.versions["transformers"]

        def run(files, check, **facts):
            folder = write(root / f"tiny{next(numbers)}", files)
            with open_target(folder) as target:
                probe.ask("open", folder=str(folder), facts=asdict(Folder(target).facts()) | facts)
            loaded = probe.ask("check", check_id="load.auto")
            if check == "load.auto":
                return loaded
            assert loaded["faults"] == []
            return probe.ask("check", check_id=check)

        yield run


@pytest.mark.parametrize(
    ("check", "files", "message", "call", "warning"),
    [
        pytest.param(*case, cases is WARNINGS, id=f"{case[0]}: {case[2]}")
        for cases in (ERRORS, WARNINGS)
        for case in cases
    ],
)
def test_a_check_catches_a_broken_tokenizer(run, check, files, message, call, warning):
    faults = run(files, check)["faults"]
    found = [fault for fault in faults if message in fault["message"]]
    assert found, faults
    assert call in found[0]["call"]
    assert found[0]["warning"] is warning
    assert found[0]["got"] != found[0]["wanted"]


def test_every_check_has_a_broken_tokenizer():
    assert {case[0] for case in ERRORS + WARNINGS} | {"load.examples"} == set(CHECKS)


@pytest.mark.parametrize("check", [check for check in CHECKS if check not in ("copy.spawn", *OF_FAST_CLASSES)])
def test_a_sound_tokenizer_passes(run, check):
    files = {"tokenizer.json": backend(), "config.json": {"vocab_size": 259}}
    answer = run(tiny_files(config={"chat_template": CHAT}, files=files), check, examples=[("a", [1, 100, 2])])
    assert (answer["faults"], answer["skipped"]) == ([], None)


@pytest.mark.parametrize("check", OF_FAST_CLASSES)
def test_a_sound_fast_class_passes(run, check):
    if check == "use.assistant-mask" and not MASKS_ASSISTANT_RIGHTLY:
        pytest.xfail("this transformers makes a wrong mask itself")
    config = {**STOCK, "chat_template": MARKED_CHAT}
    answer = run(tiny_files(module=FAST_MODULE, config=config, files={"tokenizer.json": backend()}), check)
    assert (answer["faults"], answer["skipped"]) == ([], None)


def test_a_wrong_example_shows_both_lists(run):
    (fault,) = run(tiny_files(), "load.examples", examples=[("a", [1, 100, 2]), ("b", [1, 100, 2])])["faults"]
    assert (fault["call"], fault["got"], fault["wanted"]) == ("tok('b')", "[1, 101, 2]", "[1, 100, 2]")


def test_being_lossy_is_no_fault_unless_the_spec_says_lossless(run):
    lower = method(TOKENIZE, "return super()._tokenize(text.lower())")
    assert run(lower, "decode.round-trip")["faults"] == []
    (fault,) = run(lower, "decode.round-trip", lossless=True)["faults"]
    assert (fault["got"], fault["wanted"]) == ("'a'", "'A'")


@pytest.mark.parametrize(
    ("files", "check", "reason"),
    [
        (tiny_files(config={"pad_token": None}), "pad.sides", "no pad token"),
        (tiny_files(), "use.chat", "no chat template"),
        (tiny_files(), "agree.json", "no tokenizer.json"),
        (on_call("text.encode()"), "agree.batch", "tok(['Th', 'The quic']) raises"),
        (on_call("raise ValueError"), "truncate.sides", "no text could be encoded"),
    ],
)
def test_a_check_that_does_not_apply_says_why(run, files, check, reason):
    answer = run(files, check)
    assert answer["faults"] == []
    assert reason in answer["skipped"]


def test_an_exception_names_its_line_in_the_module(run):
    files = method(INIT, "raise KeyError('vocab')")
    line = files["tokenization_tiny.py"].count("\n")
    assert run(files, "load.auto")["faults"][0]["got"] == f"KeyError: 'vocab' (tokenization_tiny.py, line {line})"


def test_a_deliberate_value_error_on_foreign_characters_is_one_warning(run):
    lines = ["if set(text) - set('ACGT'):", "    raise ValueError('not DNA')", "return super()._tokenize(text)"]
    found = [fault for check in CHECKS for fault in run(method(TOKENIZE, *lines), check)["faults"]]
    assert [fault["warning"] for fault in found if "not DNA" in fault["got"] or not fault["warning"]] == [True]
