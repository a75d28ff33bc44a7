"""Reports as JUnit XML: a suite for each target, and a case for each check on each version."""

from collections.abc import Iterable
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from hubtok.observing.validating.report import Outcome, Report


def _legal(text: str) -> str:
    """XML cannot hold most control characters, even as references."""
    return "".join(char if char.isprintable() or char == "\n" else ascii(char)[1:-1] for char in text)


def to_junit(reports: Iterable[Report], errors: Iterable[tuple[str, str]] = ()) -> bytes:
    """`errors` are the targets that could not be checked, each with the reason."""
    root = Element("testsuites", name="hubtok validate")
    for report in reports:
        suite = SubElement(root, "testsuite", name=_legal(report.target))
        facts = {"commit": report.commit, "ignore": ",".join(report.ignore), "left_out": report.left_out}
        facts |= {"strict": str(report.strict).lower(), **{f"python for {v}": p for v, p in report.pythons.items()}}
        properties = SubElement(suite, "properties")
        for name, value in facts.items():
            if value:
                SubElement(properties, "property", name=name, value=value)
        suite.extend([_case(report, outcome) for outcome in report.outcomes])
    for target, message in errors:
        suite = SubElement(root, "testsuite", name=_legal(target))
        SubElement(
            SubElement(suite, "testcase", classname=_legal(target), name="validate"), "error", message=_legal(message)
        )
    for parent in (root, *root):
        for name, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
            parent.set(name, str(len(parent.findall(f".//{tag}"))))
    ElementTree.indent(root)
    return ElementTree.tostring(root, "utf-8", xml_declaration=True) + b"\n"


def _case(report: Report, outcome: Outcome) -> Element:
    name = f"{outcome.check} [{outcome.version}]" if outcome.version else outcome.check
    case = Element("testcase", classname=_legal(report.target), name=name)
    found = [each for each in report.findings if each.check == outcome.check]
    found = [each for each in found if outcome.version is None or outcome.version in each.versions]
    text = _legal("\n".join(line for each in found for line in each.lines()))
    if failed := [each for each in found if each in report.failures]:
        SubElement(case, "failure", message=_legal(failed[0].message), type=failed[0].severity).text = text
    elif outcome.status in ("skipped", "ignored"):
        SubElement(case, "skipped", message=_legal(outcome.reason or "waived with --ignore"))
    if found and not failed:
        SubElement(case, "system-out").text = text
    return case
