"""Severities, waivers, and the three forms of the report."""

import json
import re
from xml.etree import ElementTree

import pytest

from hubtok.commands.validate import print_report
from hubtok.observing.child.faults import Fault
from hubtok.observing.validating.catalogue import CATALOGUE
from hubtok.observing.validating.junit import to_junit
from hubtok.observing.validating.ledger import Column, add_up
from hubtok.observing.validating.report import Report
from observing.validating.handwritten import hubtok

ODD = "[bold]<a>&\x00\x1b[31m\ud800"


def report_of(*, warning=False, stock=False, strict=False, ignore=()):
    files, old, new = Column(None), Column("4.46.3"), Column("5.0.0")
    files.record("files.parse")
    for column in (old, new):
        column.record("input.batch")
        column.record("use.chat", skipped="there is no chat template")
        column.record("pad.sides", Fault("padding raises", ODD, "no exception", call="tok('a')", warning=warning))
        column.excused |= {"pad.sides"} if stock else set()
    return Report("folder", None, ("4.46.3", "5.0.0"), *add_up([files, old, new], ignore), strict, ignore)


@pytest.mark.parametrize(
    ("options", "ok", "status"),
    [
        ({}, False, "error"),
        ({"warning": True}, True, "warning"),
        ({"warning": True, "strict": True}, False, "warning"),
        ({"stock": True}, True, "warning"),
        ({"ignore": ("pad.sides",), "strict": True}, True, "ignored"),
        ({"ignore": ("input.batch",)}, False, "error"),
    ],
)
def test_errors_fail_and_warnings_only_when_strict(options, ok, status):
    report = report_of(**options)
    assert report.ok is ok
    assert [outcome.status for outcome in report.outcomes if outcome.check == "pad.sides"] == [status, status]
    assert ElementTree.fromstring(to_junit([report])).get("failures") == ("0" if ok else "2")


def test_a_finding_of_several_versions_is_given_once():
    (finding,) = report_of().findings
    assert finding.versions == ("4.46.3", "5.0.0")
    assert finding.fix == CATALOGUE["pad.sides"].fix


def test_a_fault_in_a_class_of_transformers_names_the_version():
    assert "transformers' own, in 4.46.3, 5.0.0" in report_of(stock=True).findings[0].fix


def test_the_table_leaves_out_what_passed_and_shows_waivers_and_reasons(capsys):
    print_report(report_of(ignore=("pad.sides",)))
    text = capsys.readouterr().out
    assert re.search(r"pad\.sides +ignored +ignored", text)
    assert "input.batch" not in text
    assert "skipped 1 check; --verbose says which and why" in text
    assert "waived with --ignore: pad.sides" in text
    assert r"[bold]<a>&\x00\x1b[31m\ud800" in text


def test_verbose_lists_every_check(capsys):
    print_report(report_of(), verbose=True)
    assert re.search(r"input\.batch +passed +passed", capsys.readouterr().out)


def test_json_and_junit_carry_the_same_data():
    report = report_of()
    data = json.loads(json.dumps(report.to_json()))
    root = ElementTree.fromstring(to_junit([report], [("gone", "no such folder")]))
    cases = root[0].findall("testcase")
    names = [f"{each['check']} [{each['version']}]" if each["version"] else each["check"] for each in data["checks"]]
    assert [case.get("name") for case in cases] == names
    assert [case.get("message") for case in root.iter("skipped")] == ["there is no chat template"] * 2
    assert data["findings"][0]["got"] == ODD
    assert all(data["findings"][0][key] in next(root.iter("failure")).text for key in ("input", "wanted", "fix"))
    assert next(root.iter("error")).get("message") == "no such folder"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--ignore", "pad.side"], "Did you mean pad.sides?"),
        (["--transformers", "newest"], "'newest' is no version"),
        (["--transformers", "4.30"], "older than 4.46"),
        (["--transformers", ""], "is empty"),
        (["--timeout", "0"], "above 0"),
        (["--with", "regex"], "--transformers"),
        (["--junit", "."], "is a folder"),
        (["./missing"], "no such folder"),
        (["."], "holds no tokenizer"),
    ],
)
def test_bad_usage_exits_2_with_the_fix(tmp_path, arguments, words):
    code, _, errors = hubtok("validate", *arguments, cwd=tmp_path)
    assert code == 2
    assert words in errors
