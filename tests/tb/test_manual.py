"""Tests that the generated reference pages are up to date, and that the manual's links resolve."""

import re

import pytest
from programs import ROOT, run_program


@pytest.mark.parametrize("page", ["parameters", "counters"])
def test_reference_pages_are_up_to_date(page):
    committed_text = (ROOT / f"docs/{page}.md").read_text()
    assert committed_text == run_program("trilife", "reference", page), "run scripts/update_references.sh"


def get_anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda p: p.name)
def test_links_resolve(page):
    for file, anchor in re.findall(r"\]\((?!http)([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in get_anchors(target), f"{file}#{anchor}"
