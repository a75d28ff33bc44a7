"""The pages are up to date, and their links lead somewhere."""

import re
import runpy

import pytest

from sources import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def test_the_reference_pages_are_what_the_code_says():
    pages = runpy.run_path(str(ROOT / "scripts/write_reference.py"))["pages"]()
    stale = [name for name, text in pages.items() if (ROOT / "docs" / name).read_text("utf-8") != text]
    assert not stale, "Run `make docs`."
    assert not [line for text in pages.values() for line in text.splitlines() if "| None" in line]


def test_the_readme_lists_every_bundle_and_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    listed = re.findall(r"^\| \[`([\w-]+)`\]\(bundles/", readme, re.MULTILINE)
    assert sorted(listed) == sorted(spec.parent.name for spec in ROOT.glob("bundles/*/hubtok.toml"))
    assert {ROOT / name for name in re.findall(r"\((docs/[^)#]+)", readme)} == set(PAGES[1:])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / (file or page.name)
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
